// What /metrics shows: the requests that the doors record here, and what the runtime tells about
// itself and its models.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "server/runtime/monitor.h"

namespace prometheus {
class Counter;
class Histogram;
template <typename T>
class Family;
}  // namespace prometheus

namespace engram {

struct MetricsOptions {
  // The models that have series of their own. A tenth as many again may join them after an alert.
  int max_models = 1000;
};

// The latency and outcomes of one method. Thread-safe.
class MethodMetrics {
 public:
  MethodMetrics(std::string method, prometheus::Family<prometheus::Counter>& outcomes,
                prometheus::Family<prometheus::Histogram>& durations);

  void Record(absl::StatusCode code, std::chrono::nanoseconds duration);

 private:
  prometheus::Counter& Outcome(absl::StatusCode code);

  std::string method_;
  prometheus::Family<prometheus::Counter>& outcomes_;
  prometheus::Counter& successes_;
  prometheus::Histogram& duration_;
};

// Thread-safe. `monitor` must outlive it.
class Metrics {
 public:
  Metrics(const Monitor& monitor, MetricsOptions options);
  ~Metrics();

  // Call this once for each method and keep the result. The name becomes a label, so it must never
  // come from a caller.
  MethodMetrics& Method(std::string_view name);

  // Everything, in Prometheus's text format. Scraping changes nothing, so scrapers may be many.
  std::string Scrape() const;

 private:
  struct Requests;

  const Monitor& monitor_;
  MetricsOptions options_;
  std::unique_ptr<Requests> requests_;
};

}  // namespace engram
