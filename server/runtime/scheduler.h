// Decides which thread runs a model's jobs, and when the model is saved or evicted. Workers only
// compute. Loaders do whatever waits for the disk, and one saver writes the routine snapshots.
#pragma once

#include <atomic>
#include <memory>

#include "server/runtime/slot.h"
#include "server/runtime/thread_pool.h"
#include "server/runtime/turn.h"

namespace engram {

// Thread-safe.
class Scheduler {
 public:
  Scheduler(const Parts& parts, int workers, int64_t snapshot_points);

  // Waits until no slot is claimed.
  ~Scheduler();

  // Queues a job. If this returns true the caller has claimed the slot, and must pass it to
  // Start() or RunHere() once it holds no lock.
  bool Enqueue(Slot& slot, std::unique_ptr<Job> job);
  void Start(const SlotPointer& slot);

  // For a job so short that waking a worker would take longer.
  void RunHere(const SlotPointer& slot);

  // Enqueue() and Start(), for the runtime's own jobs.
  void Submit(const SlotPointer& slot, std::unique_ptr<Job> job);

  // Frees a slot whose shard was dropped, now or when its claimant is done.
  void Discard(const SlotPointer& slot);

 private:
  bool Claim(Slot& slot);
  bool NeedsLoader(Slot& slot) const;
  void Work(const SlotPointer& slot);
  void WorkOnLoader(const SlotPointer& slot);

  // Runs the first job. Returns false if the saver has taken over the claim.
  bool RunJob(const SlotPointer& slot);

  // Gives up the claim and returns true, unless the slot has jobs.
  bool Park(const SlotPointer& slot);

  // Passes the claim to the pool that the next job needs, or gives it up.
  void Resume(const SlotPointer& slot);

  bool SnapshotIsDue(const Slot& slot, Micros now) const;
  void Save(const SlotPointer& slot);
  void MakeRoom(int64_t extra_bytes);
  void Evict(const SlotPointer& slot);

  const Parts& parts_;
  const int64_t snapshot_points_;
  std::atomic<int64_t> claims_ = 0;
  std::atomic<bool> saving_ = false;
  std::atomic<bool> making_room_ = false;
  ThreadPool workers_;
  ThreadPool loaders_;
  ThreadPool saver_;
};

}  // namespace engram
