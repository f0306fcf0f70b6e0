// How a runtime is set up.
#pragma once

#include <cstdint>
#include <functional>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "server/runtime/limits.h"
#include "server/storage/store.h"

namespace engram {

struct RuntimeOptions {
  int workers = 0;           // Zero for one a core.
  int64_t memory_limit = 0;  // In bytes. Zero for half of the container's or the machine's memory.
  // The runtime has the process to itself, so what the allocator wastes counts towards the limit.
  bool limit_whole_process = true;
  int64_t max_models = kDefaultMaxModels;
  bool auto_create = true;

  // Start with no shards, for a cluster to hand them out. Otherwise the runtime serves them all,
  // and stops serving for good when a commit fails.
  bool clustered = false;

  // A shard was dropped, because its lease was lost or the outcome of a commit is unknown. To be
  // served again it must be acquired with a new epoch. Called on any thread; must not block.
  std::function<void(const Lease& lease, const absl::Status& cause)> on_shard_lost;

  // A snapshot is written once a model's log has this many points, or an eighth as many and the
  // last is half a minute old. More make a recovery slower, and fewer write more.
  int64_t snapshot_points = 16'384;

  // How often idle models are expired, and catalogue entries brought up to date.
  absl::Duration sweep_interval = absl::Seconds(2);
};

}  // namespace engram
