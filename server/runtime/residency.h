// Accounts for the memory of models, and chooses which one goes to disk.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <random>
#include <vector>

#include "server/runtime/counters.h"
#include "server/runtime/options.h"
#include "server/runtime/slot.h"

namespace engram {

// Thread-safe. A slot that is passed in must be claimed by the caller.
class Residency {
 public:
  Residency(const RuntimeOptions& options, Counters* counters);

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
    return counters_->memory_bytes + waste_ + extra_bytes > memory_limit_ &&
           counters_->resident_models > (extra_bytes > 0 ? 0 : 1);
  }

  // Models have outgrown eviction, and the workers must wait for it.
  bool FarOverLimit() const { return OverLimit(-kGraceBytes); }

  // Whether so much was allocated since the last Measure() that it is time for another.
  bool MeasureIsDue() const { return unmeasured_bytes_ >= kMeasureBytes; }

  // Compares the process's size with the limit, and if need be trims the heap and leaves the models
  // less room. With `relax` it also looks for room to give back. May take milliseconds.
  void Measure(bool relax);

  int64_t memory_limit() const { return memory_limit_; }

 private:
  static constexpr int64_t kGraceBytes = 8 << 20;
  static constexpr int64_t kMeasureBytes = 2 << 20;

  void SetResident(const SlotPointer& slot, bool resident);

  const int64_t memory_limit_;
  const int64_t max_models_;
  const bool measured_;
  Counters* const counters_;

  std::mutex measure_mutex_;
  std::atomic<int64_t> unmeasured_bytes_ = 0;
  std::atomic<int64_t> waste_ = 0;  // What the process holds beyond its models and its allowance.

  std::mutex mutex_;  // Taken after a slot's.
  std::vector<SlotPointer> residents_;
  std::minstd_rand random_;
};

}  // namespace engram
