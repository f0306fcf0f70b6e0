// How a Prometheus series maps to a model.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "prometheus/remote_write.pb.h"

namespace engram {

using Series = prometheus::remote::TimeSeries;

// InvalidArgument if the labels or times break the remote-write specification.
absl::Status CheckSeries(const Series& series);

// The metric's name and a hash of all the labels. Stored models depend on it: it must never change.
std::string SeriesModelName(const Series& series);

// By the metric's suffix, unless the label `engram_type` says "counter" or "gauge".
bool IsCounterSeries(const Series& series);

// Engram's metrics and the alerts made from them. A model of one would export more of them, without
// end.
bool IsEngramSeries(const Series& series);

// The NaN by which a sender says that a series has ended.
bool IsStaleMarker(double value);

}  // namespace engram
