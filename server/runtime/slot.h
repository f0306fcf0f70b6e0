// A model's place in the runtime, the shard that holds it, and the jobs that wait in it.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/status/status.h"
#include "server/runtime/live_model.h"
#include "server/runtime/monitor.h"
#include "server/storage/store.h"

namespace engram {

class Turn;
struct Shard;

// One call, or one batch of a call, for one model.
class Job {
 public:
  // A job that would wait for the disk, or make a model, runs on a loader and not on a worker.
  enum class Needs : uint8_t { kSummary, kModel, kModelOrNew, kLoader };

  Job(Needs needs, int64_t weight) : needs_(needs), weight_(weight) {}
  virtual ~Job() = default;

  virtual void Run(Turn& turn) = 0;

  // Called once: with OK when all that Run() saw and did is durable, and otherwise with the reason,
  // in which case Run() may not have been called.
  virtual void Finish(const absl::Status& committed) = 0;

  Needs needs() const { return needs_; }
  int64_t weight() const { return weight_; }  // In points, towards the limits on what is pending.

 private:
  Needs needs_;
  int64_t weight_;
};

// There is a slot for each model, in memory or not, and for a name with no model while it has jobs.
// One thread at a time has claimed it, and runs its jobs in order.
struct Slot {
  Slot(std::string_view name, std::shared_ptr<Shard> shard) : name(name), shard(std::move(shard)) {}

  bool exists() const { return summary.uid != 0; }
  bool Expired(Micros now) const;

  const std::string name;
  const std::shared_ptr<Shard> shard;
  std::atomic<int64_t> pending = 0;  // The weight of the jobs that are not finished.

  // Guarded by `mutex`, which is held only briefly. The claimant alone changes the summary and the
  // entry's state, so it may read those without the lock.
  std::mutex mutex;
  bool claimed = false;
  std::list<std::unique_ptr<Job>> jobs;
  ModelSummary summary;
  bool entry_stale = false;  // The stored entry trails the summary.
  Micros entry_time = 0;     // When it was written.
  bool has_log = false;

  // The claimant's.
  LiveModel::Pointer live;  // Null while the model is on disk.
  int64_t ticket = 0;       // The committer's, for the latest writes.
  Micros snapshot_time = 0;
  int64_t replayed_points = 0;  // By the loads since the last snapshot.

  // Held while a snapshot is written, which may outlast the claim under which it was taken.
  std::mutex disk_mutex;

  // Kept by Residency.
  struct Usage {
    std::atomic<Micros> last = 0;
    std::atomic<Micros> period = 0;
    size_t index = 0;
    int64_t bytes = 0;
    bool counted = false;
    bool resident = false;
    bool damaged = false;
  } usage;
};

using SlotPointer = std::shared_ptr<Slot>;

// One tenure of a shard. Acquiring it again makes a new one, so nothing stale carries over.
struct Shard {
  Shard(Lease lease, Micros now) : lease(lease), acquired_time(now) {}

  std::vector<SlotPointer> AllSlots();

  const Lease lease;
  const Micros acquired_time;
  std::atomic<bool> dropped = false;  // Nothing more is committed or answered.
  std::atomic<int64_t> models = 0;

  std::mutex mutex;  // Taken before a slot's.
  bool open = true;  // To new calls.
  absl::btree_map<std::string_view, SlotPointer> slots;
};

}  // namespace engram
