// The running figures behind Totals.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "absl/status/status.h"
#include "server/runtime/monitor.h"

namespace engram {

struct Counters {
  using Count = std::atomic<int64_t>;

  // Counts an error, and writes it to the server's log.
  void ReportStorageError(const absl::Status& error);
  void AddCommit(Micros duration, int64_t bytes);

  // All but the memory limit, the shards and the size of the store.
  Totals Read() const;

  std::array<Count, kPointStatuses> points = {};
  Count alerts = 0;
  Count loads = 0;
  Count snapshots = 0;
  Count evictions = 0;
  Count expirations = 0;
  Count storage_errors = 0;
  std::array<Count, kCommitBounds.size() + 1> commit_buckets = {};
  Count commit_time = 0;
  Count commit_bytes = 0;

  Count models = 0;
  Count resident_models = 0;
  Count damaged_models = 0;
  Count memory_bytes = 0;
  Count pending_points = 0;
};

}  // namespace engram
