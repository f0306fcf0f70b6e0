// The metrics that are read from the runtime at each scrape, and so cost nothing in between.
#pragma once

#include <prometheus/metric_family.h>

#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "server/runtime/monitor.h"

namespace engram {

using Families = std::vector<prometheus::MetricFamily>;
using MetricLabels = std::vector<prometheus::ClientMetric::Label>;

// A sample for a counter or a gauge: its family's type picks the member that is read.
inline prometheus::ClientMetric MetricSample(double value, MetricLabels labels = {}) {
  prometheus::ClientMetric sample;
  sample.label = std::move(labels);
  sample.counter.value = sample.gauge.value = value;
  return sample;
}

// Points, models, memory, storage and the process.
Families ServerFamilies(const Monitor& monitor, absl::Time start_time);

// Each model's results and accuracy, handed over a family at a time to keep memory small.
void CollectModelFamilies(const Monitor& monitor, int max_models,
                          absl::FunctionRef<void(const Families&)> write);

}  // namespace engram
