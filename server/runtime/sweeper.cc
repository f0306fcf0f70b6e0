#include "server/runtime/sweeper.h"

#include <pthread.h>

#include "server/runtime/jobs.h"
#include "server/runtime/machine.h"

namespace engram {
namespace {

constexpr int kStepsPerRound = 16;

// An entry matters only after a crash, so about one is written in this time, however many models
// there are.
constexpr Micros kTimePerEntry = 2000;

}  // namespace

Sweeper::Sweeper(const Parts& parts, const Registry& registry, Scheduler& scheduler,
                 absl::Duration interval)
    : parts_(parts),
      registry_(registry),
      scheduler_(scheduler),
      thread_([this, interval] { Work(interval); }) {
  pthread_setname_np(thread_.native_handle(), "engram-sweeper");
}

Sweeper::~Sweeper() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  thread_.join();
}

void Sweeper::Work(absl::Duration interval) {
  const auto pause = absl::ToChronoMicroseconds(interval / kStepsPerRound);
  std::unique_lock lock(mutex_);
  for (int step = 0; !stop_.wait_for(lock, pause, [this] { return stopping_; });) {
    for (int index = step; index < kShards; index += kStepsPerRound) {
      if (const std::shared_ptr<Shard> shard = registry_.Find(index)) Sweep(*shard);
    }
    parts_.residency.Measure(/*relax=*/step == 0);
    step = (step + 1) % kStepsPerRound;
  }
}

void Sweeper::Sweep(Shard& shard) {
  const Micros now = WallTime();
  const Micros delay = parts_.counters.models * kTimePerEntry;
  for (const SlotPointer& slot : shard.AllSlots()) {
    std::unique_lock lock(slot->mutex);
    const Micros spread = delay * static_cast<int64_t>(slot->summary.uid % 64) / 64;
    const Micros written = std::max(slot->entry_time, shard.acquired_time);
    const bool stale = slot->entry_stale && now - written >= delay / 2 + spread;
    const bool expired = !slot->claimed && slot->Expired(now);
    if (stale) slot->entry_time = now;  // So that a long queue gets one such job, not many.
    lock.unlock();
    if (expired) {
      scheduler_.Submit(slot, MakeChore(Job::Needs::kLoader, [](Turn& turn) { turn.Expire(); }));
    } else if (stale) {
      scheduler_.Submit(slot,
                        MakeChore(Job::Needs::kSummary, [](Turn& turn) { turn.RefreshEntry(); }));
    }
  }
}

}  // namespace engram
