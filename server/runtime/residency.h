// Accounts for the memory of models, and chooses which one goes to disk.
#pragma once

#include <cstdint>
#include <mutex>
#include <random>
#include <vector>

#include "server/runtime/counters.h"
#include "server/runtime/slot.h"

namespace engram {

// Thread-safe. A slot that is passed in must be claimed by the caller.
class Residency {
 public:
  Residency(int64_t memory_limit, int64_t max_models, Counters* counters)
      : memory_limit_(memory_limit), max_models_(max_models), counters_(counters) {}

  // Counts a model that is about to be made, unless there are too many. If it is not made after
  // all,
  // Account() takes it off again.
  absl::Status Admit(Slot& slot);

  // Brings the totals up to date with the slot. A slot of a dropped shard counts for nothing.
  void Account(const SlotPointer& slot);

  static void NoteUse(Slot& slot, Micros now);

  // Claims the idle model that is likely to be needed last, or returns null.
  SlotPointer ClaimVictim(Micros now);

  // A model that is alone in memory stays there, however large it is.
  bool OverLimit(int64_t extra_bytes = 0) const {
    return counters_->memory_bytes + extra_bytes > memory_limit_ &&
           counters_->resident_models > (extra_bytes > 0 ? 0 : 1);
  }

  // Models have outgrown eviction, and the workers must wait for it.
  bool FarOverLimit() const { return OverLimit(-kGraceBytes); }

  int64_t memory_limit() const { return memory_limit_; }

 private:
  static constexpr int64_t kGraceBytes = 8 << 20;

  void SetResident(const SlotPointer& slot, bool resident);

  const int64_t memory_limit_;
  const int64_t max_models_;
  Counters* const counters_;

  std::mutex mutex_;  // Taken after a slot's.
  std::vector<SlotPointer> residents_;
  std::minstd_rand random_;
};

}  // namespace engram
