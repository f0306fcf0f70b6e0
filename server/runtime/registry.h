// The shards that this node holds, and the way from a name to its slot.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "absl/time/time.h"
#include "server/runtime/scheduler.h"
#include "server/runtime/slot.h"
#include "server/runtime/turn.h"

namespace engram {

// Thread-safe. Acquire() and Release() are those of Runtime.
class Registry {
 public:
  Registry(const Parts& parts, Scheduler& scheduler) : parts_(parts), scheduler_(scheduler) {}

  absl::Status Acquire(std::span<const Lease> leases);
  void Release(std::span<const int> shards, absl::Duration snapshot_time);

  void Drop(Shard& shard);
  void DropAll();

  // Null if the shard is not held.
  std::shared_ptr<Shard> Find(int shard) const;

  // Queues the job for its model, or finishes it with the reason why not. A `quick` one may be run
  // by the calling thread.
  void Submit(std::string_view name, std::unique_ptr<Job> job, bool quick = false);

  // From now on calls fail with this, unless there is an earlier reason.
  void Close(const absl::Status& reason);
  absl::Status health() const;

  // What a call for a shard that is not held gets.
  absl::Status NotHeld() const;

 private:
  const Parts& parts_;
  Scheduler& scheduler_;

  mutable std::mutex mutex_;
  std::array<std::shared_ptr<Shard>, kShards> shards_;
  absl::Status health_;
};

}  // namespace engram
