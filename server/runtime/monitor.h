// What the runtime tells about itself and its models, for metrics and health checks.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/model/model.h"

namespace engram {

// The upper bounds of Totals::commit_buckets, in seconds.
inline constexpr std::array<double, 12> kCommitBounds = {
    0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5};

struct Totals {
  // Counts since the start.
  std::array<int64_t, kPointStatuses> points = {};  // By PointStatus, without resent points.
  int64_t alerts = 0;
  int64_t loads = 0;
  int64_t snapshots = 0;
  int64_t evictions = 0;
  int64_t expirations = 0;
  int64_t storage_errors = 0;
  // Synced commits to the log by duration, not cumulative. The last bucket has no bound.
  std::array<int64_t, kCommitBounds.size() + 1> commit_buckets = {};
  double commit_seconds = 0;
  int64_t commit_bytes = 0;

  // As things stand.
  int64_t models = 0;
  int64_t resident_models = 0;
  int64_t damaged_models = 0;  // Found so far: damage shows when a model is loaded.
  int64_t memory_bytes = 0;
  int64_t memory_limit_bytes = 0;
  int64_t pending_points = 0;
  int64_t shards = 0;
  int64_t storage_bytes = 0;
};

using Labels = std::vector<std::pair<std::string, std::string>>;  // Sorted by name.

// The highest score of the last two to three minutes. Reading does not reset it, so every scraper
// sees a spike.
class RecentPeak {
 public:
  void Add(Micros now, double score);
  double At(Micros now) const;

 private:
  int64_t minute_ = 0;
  std::array<double, 3> peaks_ = {};  // Of that minute and the two before it.
};

// What stays in memory of a model that is on disk.
struct ModelSummary {
  std::shared_ptr<const Labels> labels;  // Never null for a model that exists.
  bool counter = false;
  Micros idle_expiry = 0;  // Zero for never.
  uint64_t uid = 0;
  int64_t offset = 0;
  int64_t memory_bytes = 0;
  Micros active_time = 0;  // By the server's clock, when it was made or last took a point.
  Micros alert_time = 0;   // By the same clock, its latest alert on this node, or zero.
  absl::Status damage;

  ModelStats stats;
  std::vector<Forecast> forecasts;
  // Of the latest point that was `ok`. The value is NaN for a category, and a counter's rate.
  double value = std::numeric_limits<double>::quiet_NaN();
  // What had been forecast for it at the shortest horizon, with the widest interval, or NaN.
  double expected = std::numeric_limits<double>::quiet_NaN();
  double lower = std::numeric_limits<double>::quiet_NaN();
  double upper = std::numeric_limits<double>::quiet_NaN();
  double anomaly_score = 0;
  double raw_anomaly = 0;
  RecentPeak peak;

  // The highest of the latest score and those of the last two minutes or so.
  double PeakScore(Micros now) const;
};

// Thread-safe. Nothing here loads a model or waits for a worker.
class Monitor {
 public:
  using Visitor = absl::FunctionRef<void(std::string_view name, const ModelSummary& summary)>;

  virtual ~Monitor() = default;

  virtual Totals totals() const = 0;

  // Visits a copy of the summary of each model on this node, in an order that is stable.
  virtual void ForEachModel(Visitor visit) const = 0;

  // Not OK once storage has failed for good, or shutdown has begun.
  virtual absl::Status health() const = 0;
};

}  // namespace engram
