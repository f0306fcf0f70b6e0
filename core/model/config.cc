#include "core/model/config.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/model/learner.h"
#include "core/model/parameters.h"
#include "core/model/timeline.h"

namespace engram {
namespace {

constexpr std::array<std::string_view, 5> kAlgorithmNames = {"hybrid", "htm", "htm_ai", "tpl_la",
                                                             "none"};

template <class... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

template <class T>
void SortAndMerge(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

absl::Status CheckFields(const std::vector<Field>& fields) {
  if (fields.size() > kMaxFields)
    return Invalid("a model may have at most ", kMaxFields, " fields");
  std::set<std::string_view> names;
  for (const Field& field : fields) {
    if (field.name.empty() || field.name.size() > kMaxNameBytes || !IsUtf8(field.name)) {
      return Invalid("a field's name must be 1 to ", kMaxNameBytes, " bytes of UTF-8");
    }
    if (field.kind > FieldKind::kCategory) return Invalid("a field must be a number or a category");
    if (!names.insert(field.name).second)
      return Invalid("two fields have the same name; rename one");
  }
  return absl::OkStatus();
}

absl::Status CheckOutputs(const Config& config) {
  if (config.horizons.size() > kMaxHorizons) {
    return Invalid("a model may have at most ", kMaxHorizons, " horizons");
  }
  if (!std::ranges::all_of(config.horizons, [](int h) { return h >= 1 && h <= kMaxHorizon; })) {
    return Invalid("each horizon must be from 1 to ", kMaxHorizon);
  }
  if (config.coverages.size() > kMaxCoverages) {
    return Invalid("a model may have at most ", kMaxCoverages, " coverages");
  }
  if (!std::ranges::all_of(config.coverages, [](double c) { return c > 0 && c <= 0.999; })) {
    return Invalid("each coverage must be above 0 and at most 0.999, such as 0.9 for 90%");
  }
  return absl::OkStatus();
}

// A zone's name is looked up as a file, so it must not be able to name any other.
absl::Status CheckTimes(const Config& config) {
  const std::string& zone = config.time_zone;
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '-' || c == '+';
  };
  if (zone.size() > 64 || !absl::ascii_isupper(zone.front()) ||
      !std::ranges::all_of(zone, allowed)) {
    return Invalid("the time zone must be an IANA name, such as Europe/Berlin");
  }
  if (config.interval < 0 || config.interval > kMaxInterval) {
    return Invalid("the interval must be positive and at most ", kMaxInterval / kDay, " days");
  }
  return absl::OkStatus();
}

}  // namespace

std::string_view AlgorithmName(Algorithm algorithm) {
  return kAlgorithmNames[static_cast<size_t>(algorithm)];
}

absl::StatusOr<Algorithm> ParseAlgorithm(std::string_view name) {
  const auto* found = std::ranges::find(kAlgorithmNames, name);
  if (found != kAlgorithmNames.end())
    return static_cast<Algorithm>(found - kAlgorithmNames.begin());
  return Invalid("the algorithm must be hybrid, htm, htm_ai, tpl_la or none");
}

absl::StatusOr<Config> Resolve(Config config) {
  if (config.preset.empty()) config.preset = "default";
  if (config.fields.empty()) config.fields = {{"value", FieldKind::kNumber}};
  if (config.horizons.empty()) config.horizons = {1, 5};
  if (config.coverages.empty()) config.coverages = {0.9};
  if (config.time_zone.empty()) config.time_zone = "UTC";
  if (config.algorithm > Algorithm::kNone) return ParseAlgorithm("").status();
  for (const absl::Status& status :
       {CheckFields(config.fields), CheckOutputs(config), CheckTimes(config)}) {
    if (!status.ok()) return status;
  }
  SortAndMerge(config.horizons);
  SortAndMerge(config.coverages);

  absl::StatusOr<Parameters> parameters = ParametersOf(config);
  if (!parameters.ok()) return parameters.status();
  config.algorithm = parameters->algorithm;
  parameters->ForEach([&](const std::string& name, auto member, double /*least*/, double /*most*/) {
    config.parameters[name] = member;
  });
  if (const size_t bytes = Learner::FullBytes(config, *parameters); bytes > kMaxModelBytes) {
    return Invalid("this model would grow to ", bytes >> 20, " MiB, and the limit is ",
                   kMaxModelBytes >> 20, " MiB; use fewer horizons or fields, or smaller memories");
  }
  return config;
}

absl::Status Validate(const Settings& settings) {
  const AlertSettings& alerts = settings.alerts;
  if (std::isnan(alerts.sensitivity) || alerts.sensitivity < 0 || alerts.sensitivity > 1) {
    return Invalid("the sensitivity must be from 0 to 1");
  }
  if (alerts.direction > Direction::kDown) return Invalid("the direction must be both, up or down");
  if (!std::isfinite(alerts.min_deviation) || alerts.min_deviation < 0) {
    return Invalid("the minimum deviation must be a finite number, zero or more");
  }
  return absl::OkStatus();
}

}  // namespace engram
