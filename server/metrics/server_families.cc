#include <ctime>
#include <string>

#include "server/metrics/families.h"
#include "server/runtime/heap.h"

namespace engram {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

MetricFamily ServerCounter(const char* name, double value, const char* help) {
  return {name, help, MetricType::Counter, {MetricSample(value)}};
}

MetricFamily ServerGauge(const char* name, double value, const char* help) {
  return {name, help, MetricType::Gauge, {MetricSample(value)}};
}

MetricFamily PointCounts(const Totals& totals) {
  MetricFamily family{"engram_points_total", "Points by status.", MetricType::Counter, {}};
  for (int i = 0; i < kPointStatuses; ++i) {
    const std::string status(StatusName(static_cast<PointStatus>(i)));
    family.metric.push_back(MetricSample(totals.points[i], {{"status", status}}));
  }
  return family;
}

MetricFamily CommitDurations(const Totals& totals) {
  prometheus::ClientMetric sample;
  auto& histogram = sample.histogram;
  for (size_t i = 0; i < kCommitBounds.size(); ++i) {
    histogram.sample_count += totals.commit_buckets[i];
    histogram.bucket.push_back({histogram.sample_count, kCommitBounds[i]});
  }
  histogram.sample_count += totals.commit_buckets.back();
  histogram.sample_sum = totals.commit_seconds;
  return {"engram_storage_commit_duration_seconds",
          "The time that each synced write to the log took.",
          MetricType::Histogram,
          {sample}};
}

}  // namespace

Families ServerFamilies(const Monitor& monitor, absl::Time start_time) {
  const Totals totals = monitor.totals();
  return {
      ServerGauge("engram_healthy", monitor.health().ok(), "1 while the server can serve."),
      PointCounts(totals),
      ServerGauge("engram_pending_points", totals.pending_points,
                  "Points that were accepted and are not answered yet."),
      ServerCounter("engram_alerts_total", totals.alerts, "Alerts that any model raised."),

      ServerGauge("engram_models", totals.models, "Models on this node."),
      ServerGauge("engram_resident_models", totals.resident_models, "Models in memory."),
      ServerGauge("engram_damaged_models", totals.damaged_models,
                  "Models whose stored state was found to be damaged."),
      ServerCounter("engram_expirations_total", totals.expirations,
                    "Models deleted for being idle."),
      ServerGauge("engram_shards", totals.shards, "Shards that this node serves."),

      ServerGauge("engram_memory_bytes", totals.memory_bytes,
                  "Memory that counts against the limit."),
      ServerGauge("engram_memory_limit_bytes", totals.memory_limit_bytes,
                  "The memory above which models go to disk."),
      ServerCounter("engram_evictions_total", totals.evictions,
                    "Models that left memory to make room."),

      ServerGauge("engram_storage_bytes", totals.storage_bytes, "The size of the store."),
      CommitDurations(totals),
      ServerCounter("engram_storage_commit_bytes_total", totals.commit_bytes,
                    "Bytes written to the log."),
      ServerCounter("engram_storage_snapshots_total", totals.snapshots, "Snapshots written."),
      ServerCounter("engram_storage_loads_total", totals.loads, "Models read from the store."),
      ServerCounter("engram_storage_errors_total", totals.storage_errors,
                    "Reads and writes that failed."),

      ServerCounter("engram_process_cpu_seconds_total",
                    static_cast<double>(std::clock()) / CLOCKS_PER_SEC, "Processor time used."),
      ServerGauge("engram_process_resident_memory_bytes", ResidentBytes(),
                  "The resident memory of the whole process."),
      ServerGauge("engram_process_start_time_seconds", absl::ToUnixSeconds(start_time),
                  "When the server started, in Unix time."),
  };
}

}  // namespace engram
