#include "server/runtime/counters.h"

#include <algorithm>

#include "spdlog/spdlog.h"

namespace engram {

void Counters::ReportStorageError(const absl::Status& error) {
  ++storage_errors;
  spdlog::error(std::string(error.message()));
}

void Counters::AddCommit(Micros duration, int64_t bytes) {
  const double seconds = static_cast<double>(duration) / kSecond;
  ++commit_buckets[std::ranges::lower_bound(kCommitBounds, seconds) - kCommitBounds.begin()];
  commit_time += duration;
  commit_bytes += bytes;
}

Totals Counters::Read() const {
  Totals totals{.alerts = alerts,
                .loads = loads,
                .snapshots = snapshots,
                .evictions = evictions,
                .expirations = expirations,
                .storage_errors = storage_errors,
                .commit_seconds = static_cast<double>(commit_time) / kSecond,
                .commit_bytes = commit_bytes,
                .models = models,
                .resident_models = resident_models,
                .damaged_models = damaged_models,
                .memory_bytes = memory_bytes,
                .pending_points = pending_points};
  std::ranges::copy(points, totals.points.begin());
  std::ranges::copy(commit_buckets, totals.commit_buckets.begin());
  return totals;
}

}  // namespace engram
