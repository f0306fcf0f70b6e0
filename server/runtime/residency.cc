#include "server/runtime/residency.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "server/runtime/catalog.h"
#include "server/runtime/heap.h"
#include "server/runtime/machine.h"

namespace engram {
namespace {

constexpr size_t kVictimCandidates = 32;
constexpr size_t kSlotOverheadBytes = 256;  // Its node in the shard, and the allocator's share.

// The process may exceed the limit by 96 MiB. It aims at the first of these, acts at the second,
// and leaves the rest for what is allocated meanwhile.
constexpr int64_t kAllowanceBytes = 48 << 20;
constexpr int64_t kTrimBytes = 68 << 20;

// A model is expected again one period after its last use. One that is overdue has probably gone
// quiet, the more so the longer it is overdue. So feeds that visit their models in a cycle lose
// the model just used, where LRU would always lose the one needed next.
Micros TimeToNextUse(const Slot::Usage& usage, Micros now) {
  return std::abs(usage.last.load(std::memory_order_relaxed) +
                  usage.period.load(std::memory_order_relaxed) - now);
}

// Sets `counted`, and returns by how much that changes the count.
int Recount(bool& counted, bool now) { return int{now} - int{std::exchange(counted, now)}; }

}  // namespace

Residency::Residency(const RuntimeOptions& options, Counters* counters)
    : memory_limit_(options.memory_limit > 0 ? options.memory_limit : AvailableMemory() / 2),
      max_models_(options.max_models),
      measured_(options.limit_whole_process && HeapIsMeasurable()),
      counters_(counters) {}

absl::Status Residency::Admit(Slot& slot) {
  if (slot.usage.counted) return absl::OkStatus();
  if (++counters_->models > max_models_) {
    --counters_->models;
    return absl::ResourceExhaustedError(absl::StrCat("the server has its limit of ", max_models_,
                                                     " models; delete some or raise --max-models"));
  }
  slot.usage.counted = true;
  ++slot.shard->models;
  return absl::OkStatus();
}

void Residency::Account(const SlotPointer& slot) {
  Slot::Usage& usage = slot->usage;
  const bool exists = slot->exists() && !slot->shard->dropped;
  const bool resident = exists && slot->live != nullptr;
  if (const int change = Recount(usage.counted, exists)) {
    counters_->models += change;
    slot->shard->models += change;
  }
  if (const int change = Recount(usage.damaged, exists && !slot->summary.damage.ok())) {
    counters_->damaged_models += change;
  }
  if (resident != usage.resident) SetResident(slot, resident);

  int64_t bytes = resident ? slot->summary.memory_bytes : 0;
  if (exists) {
    bytes += static_cast<int64_t>(sizeof(Slot) + kSlotOverheadBytes + slot->name.size() +
                                  HeapBytes(slot->summary));
  }
  const int64_t growth = bytes - std::exchange(usage.bytes, bytes);
  if (growth != 0) counters_->memory_bytes += growth;
  if (growth > 0) unmeasured_bytes_ += growth;
}

void Residency::Measure(bool relax) {
  const std::scoped_lock lock(measure_mutex_);
  unmeasured_bytes_ = 0;
  if (!measured_) return;
  if (!(relax && waste_ > 0) && ResidentBytes() - kTrimBytes <= memory_limit_) return;
  // Only after a trim: what evictions have freed must not pass for waste, and cause more of them.
  TrimHeap();
  // Requests in flight show here too, and must not be able to push every model out.
  waste_ = std::clamp<int64_t>(ResidentBytes() - kAllowanceBytes - counters_->memory_bytes, 0,
                               memory_limit_ / 2);
}

void Residency::SetResident(const SlotPointer& slot, bool resident) {
  counters_->resident_models += Recount(slot->usage.resident, resident);
  const std::scoped_lock lock(mutex_);
  if (resident) {
    slot->usage.index = residents_.size();
    residents_.push_back(slot);
  } else {
    residents_.back()->usage.index = slot->usage.index;
    std::swap(residents_[slot->usage.index], residents_.back());
    residents_.pop_back();
  }
}

void Residency::NoteUse(Slot& slot, Micros now) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const Micros last = slot.usage.last.load(kRelaxed);
  slot.usage.last.store(now, kRelaxed);
  if (last == 0) return;
  // The period shrinks slowly, so that a few calls in a burst do not hide it.
  slot.usage.period.store(std::max(now - last, slot.usage.period.load(kRelaxed) / 4 * 3), kRelaxed);
}

SlotPointer Residency::ClaimVictim(Micros now) {
  const std::scoped_lock lock(mutex_);
  const size_t start = random_();
  std::vector<std::pair<Micros, size_t>> candidates;
  for (size_t seen = 0; seen < residents_.size();) {
    candidates.clear();
    for (; seen < residents_.size() && candidates.size() < kVictimCandidates; ++seen) {
      // A prime stride visits every resident once, and neighbours, which came together, far apart.
      const size_t index = (start + seen * 1'000'000'007) % residents_.size();
      candidates.emplace_back(TimeToNextUse(residents_[index]->usage, now), index);
    }
    std::ranges::sort(candidates, std::greater());
    for (const auto& [wait, index] : candidates) {
      Slot& slot = *residents_[index];
      const std::unique_lock slot_lock(slot.mutex, std::try_to_lock);
      if (slot_lock && !std::exchange(slot.claimed, true)) return residents_[index];
    }
  }
  return nullptr;
}

}  // namespace engram
