#include "server/http/series.h"

#include <xxhash.h>

#include <bit>
#include <cstdint>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/base/time.h"

namespace engram {
namespace {

// Leaves room for the hash in a model's name.
constexpr size_t kMaxMetricNameBytes = 200;

std::string_view SeriesLabel(const Series& series, std::string_view name) {
  for (const auto& label : series.labels()) {
    if (label.name() == name) return label.value();
  }
  return {};
}

}  // namespace

absl::Status CheckSeries(const Series& series) {
  const auto invalid = [&](const char* rule) {
    const std::string metric(SeriesLabel(series, "__name__").substr(0, kMaxMetricNameBytes));
    return absl::InvalidArgumentError(
        absl::StrCat("metric \"", absl::CHexEscape(metric), "\": ", rule));
  };
  if (series.labels().empty()) return invalid("a series must have labels");
  std::string_view previous;
  for (const auto& label : series.labels()) {
    if (label.name().empty() || label.value().empty()) {
      return invalid("label names and values must not be empty");
    }
    if (!IsUtf8(label.name()) || !IsUtf8(label.value())) return invalid("labels must be UTF-8");
    if (label.name() <= previous) return invalid("label names must be sorted and not repeated");
    previous = label.name();
  }
  for (const auto& sample : series.samples()) {
    if (sample.timestamp() < kEarliestTime / 1000 || sample.timestamp() > kLatestTime / 1000) {
      return invalid("timestamps must be in milliseconds since 1970");
    }
  }
  return absl::OkStatus();
}

std::string SeriesModelName(const Series& series) {
  // Each hash seeds the next, so no two ways of splitting the same text into labels agree.
  uint64_t hash = 0;
  for (const auto& label : series.labels()) {
    hash = XXH3_64bits_withSeed(label.name().data(), label.name().size(), hash);
    hash = XXH3_64bits_withSeed(label.value().data(), label.value().size(), hash);
  }
  std::string metric(SeriesLabel(series, "__name__").substr(0, kMaxMetricNameBytes));
  for (char& c : metric) {
    if (!absl::ascii_isgraph(c)) c = '_';
  }
  return absl::StrCat(metric.empty() ? "series" : metric, "-", absl::Hex(hash, absl::kZeroPad16));
}

bool IsCounterSeries(const Series& series) {
  const std::string_view type = SeriesLabel(series, "engram_type");
  if (type == "counter" || type == "gauge") return type == "counter";
  const std::string_view metric = SeriesLabel(series, "__name__");
  return metric.ends_with("_total") || metric.ends_with("_count") || metric.ends_with("_sum") ||
         metric.ends_with("_bucket");
}

bool IsEngramSeries(const Series& series) {
  const std::string_view metric = SeriesLabel(series, "__name__");
  // A recording rule is named "level:metric:operations".
  return metric.starts_with("engram_") || metric.starts_with("engram:") ||
         metric.find(":engram_") != std::string_view::npos ||
         (metric.starts_with("ALERTS") && SeriesLabel(series, "alertname").starts_with("Engram"));
}

bool IsStaleMarker(double value) { return std::bit_cast<uint64_t>(value) == 0x7ff0000000000002; }

}  // namespace engram
