#include "server/metrics/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <map>
#include <mutex>
#include <sstream>
#include <utility>

#include "absl/time/clock.h"
#include "server/metrics/families.h"

namespace engram {

MethodMetrics::MethodMetrics(std::string method, prometheus::Family<prometheus::Counter>& outcomes,
                             prometheus::Family<prometheus::Histogram>& durations)
    : method_(std::move(method)),
      outcomes_(outcomes),
      successes_(Outcome(absl::StatusCode::kOk)),
      duration_(durations.Add(
          {{"method", method_}},
          prometheus::Histogram::BucketBoundaries{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005,
                                                  0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10})) {
}

void MethodMetrics::Record(absl::StatusCode code, std::chrono::nanoseconds duration) {
  (code == absl::StatusCode::kOk ? successes_ : Outcome(code)).Increment();
  duration_.Observe(std::chrono::duration<double>(duration).count());
}

prometheus::Counter& MethodMetrics::Outcome(absl::StatusCode code) {
  return outcomes_.Add({{"method", method_}, {"code", absl::StatusCodeToString(code)}});
}

struct Metrics::Requests {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& outcomes =
      prometheus::BuildCounter()
          .Name("engram_requests_total")
          .Help("Requests by method and status code. Each message of a stream is one.")
          .Register(registry);
  prometheus::Family<prometheus::Histogram>& durations =
      prometheus::BuildHistogram()
          .Name("engram_request_duration_seconds")
          .Help("The time from a request's arrival to its reply.")
          .Register(registry);
  absl::Time start_time = absl::Now();

  std::mutex mutex;
  std::map<std::string, MethodMetrics> methods;
};

Metrics::Metrics(const Monitor& monitor, MetricsOptions options)
    : monitor_(monitor), options_(options), requests_(std::make_unique<Requests>()) {}

Metrics::~Metrics() = default;

MethodMetrics& Metrics::Method(std::string_view name) {
  const std::string key(name);
  const std::lock_guard lock(requests_->mutex);
  return requests_->methods.try_emplace(key, key, requests_->outcomes, requests_->durations)
      .first->second;
}

std::string Metrics::Scrape() const {
  std::ostringstream text;
  const auto write = [&](const Families& families) {
    prometheus::TextSerializer().Serialize(text, families);
  };
  write(requests_->registry.Collect());
  write(ServerFamilies(monitor_, requests_->start_time));
  CollectModelFamilies(monitor_, options_.max_models, write);
  return std::move(text).str();
}

}  // namespace engram
