// How a runtime is set up.
#pragma once

#include <cstdint>

#include "absl/time/time.h"
#include "server/runtime/limits.h"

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

  // A snapshot is written once a model's log has this many points, or an eighth as many and the
  // last is half a minute old. More make a recovery slower, and fewer write more.
  int64_t snapshot_points = 16'384;

  // How often idle models are expired, and catalogue entries brought up to date.
  absl::Duration sweep_interval = absl::Seconds(2);
};

}  // namespace engram
