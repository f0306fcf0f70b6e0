#include "server/runtime/scheduler.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "server/runtime/machine.h"

namespace engram {
namespace {

// Loads and snapshots take milliseconds, so they give way to calls that take microseconds.
constexpr int kBackgroundNiceness = 5;

constexpr Micros kSnapshotAge = 30 * kSecond;

// Writing this many bytes of snapshot is taken to cost as much as replaying a point.
constexpr int64_t kSnapshotBytesPerPoint = 1024;

// Even the smallest snapshot costs a few syncs.
constexpr int64_t kLeastSnapshotPoints = 256;

int64_t SnapshotCost(const Slot& slot) {
  return std::max(kLeastSnapshotPoints, slot.summary.memory_bytes / kSnapshotBytesPerPoint);
}

// Up to half as much again, so that models that are fed in step are not all saved at once.
int64_t Spread(const Slot& slot, int64_t points) {
  return points + points * static_cast<int64_t>(slot.summary.uid % 64) / 128;
}

}  // namespace

Scheduler::Scheduler(const Parts& parts, int workers, int64_t snapshot_points)
    : parts_(parts),
      snapshot_points_(snapshot_points),
      workers_("engram-worker", workers),
      loaders_("engram-loader", std::clamp(workers + 1, 2, 8), kBackgroundNiceness),
      saver_("engram-saver", 1, kBackgroundNiceness) {}

Scheduler::~Scheduler() {
  // The pools post to one another, so none may stop before all are quiet, or go before all stop.
  while (claims_ > 0 || making_room_) absl::SleepFor(absl::Milliseconds(1));
  for (ThreadPool* pool : {&saver_, &loaders_, &workers_}) pool->Join();
}

bool Scheduler::Enqueue(Slot& slot, std::unique_ptr<Job> job) {
  slot.pending += job->weight();
  parts_.counters.pending_points += job->weight();
  const std::scoped_lock lock(slot.mutex);
  slot.jobs.push_back(std::move(job));
  return Claim(slot);
}

bool Scheduler::Claim(Slot& slot) {
  if (std::exchange(slot.claimed, true)) return false;
  ++claims_;
  return true;
}

void Scheduler::Submit(const SlotPointer& slot, std::unique_ptr<Job> job) {
  if (Enqueue(*slot, std::move(job))) Start(slot);
}

void Scheduler::Discard(const SlotPointer& slot) {
  std::unique_lock lock(slot->mutex);
  const bool claimed = Claim(*slot);
  lock.unlock();
  if (claimed) Resume(slot);
}

bool Scheduler::NeedsLoader(Slot& slot) const {
  if (slot.shard->dropped) return false;
  const std::scoped_lock lock(slot.mutex);
  switch (slot.jobs.front()->needs()) {
    case Job::Needs::kSummary:
      return false;
    case Job::Needs::kModel:
      if (!slot.exists()) return false;
      [[fallthrough]];
    case Job::Needs::kModelOrNew:
      return slot.live ? parts_.residency.FarOverLimit() : slot.summary.damage.ok();
    case Job::Needs::kLoader:
      break;
  }
  return true;
}

void Scheduler::Start(const SlotPointer& slot) {
  if (NeedsLoader(*slot)) return loaders_.Post([this, slot] { WorkOnLoader(slot); });
  workers_.Post([this, slot] { Work(slot); });
}

void Scheduler::RunHere(const SlotPointer& slot) {
  if (NeedsLoader(*slot) || RunJob(slot)) Resume(slot);
}

void Scheduler::Resume(const SlotPointer& slot) {
  if (!Park(slot)) Start(slot);
}

void Scheduler::Work(const SlotPointer& slot) {
  // A busy model keeps its thread, and so its cache, for as long as no other is waiting.
  while (!NeedsLoader(*slot)) {
    if (!RunJob(slot) || Park(slot)) return;
    if (workers_.backlogged()) break;
  }
  Start(slot);
}

void Scheduler::WorkOnLoader(const SlotPointer& slot) {
  MakeRoom(slot->live ? 0 : slot->summary.memory_bytes);
  if (!RunJob(slot)) return;
  MakeRoom(0);
  if (slot->live && parts_.residency.FarOverLimit()) Evict(slot);  // All the others are busy.
  Resume(slot);
}

bool Scheduler::RunJob(const SlotPointer& slot) {
  std::unique_lock lock(slot->mutex);
  std::unique_ptr<Job> job = std::move(slot->jobs.front());
  slot->jobs.pop_front();
  lock.unlock();

  const Micros now = WallTime();
  Turn turn(parts_, slot, now);
  if (!slot->shard->dropped) job->Run(turn);
  turn.End(std::move(job), /*more_coming=*/workers_.backlogged());

  const bool crowded = parts_.residency.OverLimit() || parts_.residency.MeasureIsDue();
  if (crowded && !making_room_.exchange(true)) {
    loaders_.Post([this] {
      MakeRoom(0);
      making_room_ = false;
    });
  }
  // A model never queues for the saver. If that is busy, the next job tries again.
  if (!SnapshotIsDue(*slot, now) || saving_.exchange(true)) return true;
  saver_.Post([this, slot] { Save(slot); });
  return false;
}

bool Scheduler::Park(const SlotPointer& slot) {
  Shard& shard = *slot->shard;
  std::unique_lock shard_lock(shard.mutex, std::defer_lock);
  if (!slot->exists()) shard_lock.lock();
  LiveModel::Pointer discarded;
  const std::scoped_lock lock(slot->mutex);
  if (!slot->jobs.empty()) return false;
  if (shard.dropped) {
    discarded = std::move(slot->live);
    parts_.residency.Account(slot);
  }
  if (shard_lock) {
    const auto found = shard.slots.find(slot->name);
    if (found != shard.slots.end() && found->second == slot) shard.slots.erase(found);
  }
  slot->claimed = false;
  --claims_;
  return true;
}

bool Scheduler::SnapshotIsDue(const Slot& slot, Micros now) const {
  if (!slot.live) return false;
  const bool old = now - slot.snapshot_time >= kSnapshotAge;
  const int64_t enough = old ? snapshot_points_ / 8 : snapshot_points_;
  // The bar is set for a model of up to 1 MiB, and a larger one is dearer to save.
  const int64_t mebibytes = std::max<int64_t>(1, slot.summary.memory_bytes >> 20);
  return slot.live->log_points() >= Spread(slot, enough * (old ? mebibytes : 1 + mebibytes / 8));
}

void Scheduler::Save(const SlotPointer& slot) {
  const std::scoped_lock disk(slot->disk_mutex);
  const Write snapshot = TakeSnapshot(*slot, WallTime());
  const int64_t ticket = slot->ticket;
  Resume(slot);
  parts_.committer.CommitSnapshot(*slot->shard, ticket, snapshot);
  saving_ = false;
}

void Scheduler::MakeRoom(int64_t extra_bytes) {
  if (parts_.residency.MeasureIsDue()) parts_.residency.Measure(/*relax=*/false);
  while (parts_.residency.OverLimit(extra_bytes)) {
    const SlotPointer victim = parts_.residency.ClaimVictim(WallTime());
    if (!victim) return;
    ++claims_;
    Evict(victim);
    Resume(victim);
  }
}

void Scheduler::Evict(const SlotPointer& slot) {
  // The log already holds everything. A snapshot is worth writing only once replaying the log, at
  // the next load and those before it, has cost as much.
  const int64_t log_points = slot->live->log_points();
  if (log_points > 0 && slot->replayed_points + log_points >= Spread(*slot, SnapshotCost(*slot))) {
    Turn(parts_, slot, WallTime()).Checkpoint();
  }
  slot->live.reset();
  ++parts_.counters.evictions;
  parts_.residency.Account(slot);
}

}  // namespace engram
