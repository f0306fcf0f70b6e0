#include "proto/rules.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "proto/convert.h"

namespace engram {
namespace {

constexpr std::string_view kModelFileHeader = "engram-model 1\n";

// The value that a point gives a field says what kind the field is, unless it is missing.
std::optional<FieldKind> KindOf(const Value& value) {
  if (const auto* category = std::get_if<std::string>(&value)) {
    return category->empty() ? std::nullopt : std::optional(FieldKind::kCategory);
  }
  return std::isnan(std::get<double>(value)) ? std::nullopt : std::optional(FieldKind::kNumber);
}

absl::StatusOr<std::vector<Field>> InferFields(const v1::Batch& batch) {
  std::vector<std::optional<FieldKind>> kinds(batch.fields_size());
  Point point;
  for (const v1::Point& message : batch.points()) {
    if (absl::Status status = FromProto(message, 0, &point); !status.ok()) return status;
    if (kinds.empty()) kinds.resize(point.values.size());
    for (size_t i = 0; i < std::min(kinds.size(), point.values.size()); ++i) {
      if (!kinds[i]) kinds[i] = KindOf(point.values[i]);
    }
  }
  std::vector<Field> fields;
  for (int i = 0; i < std::ssize(kinds); ++i) {
    const std::string unnamed = i == 0 ? "value" : absl::StrCat("value", i + 1);
    fields.push_back({batch.fields().empty() ? unnamed : batch.fields(i),
                      kinds[i].value_or(FieldKind::kNumber)});
  }
  return fields;
}

std::string DescribeFields(const std::vector<Field>& fields) {
  return absl::StrJoin(fields, ", ", [](std::string* out, const Field& field) {
    absl::StrAppend(out, field.name, field.kind == FieldKind::kCategory ? " (category)" : "");
  });
}

absl::Status Mismatch(const std::string& what, const absl::AlphaNum& existing,
                      const absl::AlphaNum& wanted) {
  constexpr size_t kMostQuoted = 1000;  // What is wanted has passed no limit yet.
  return absl::FailedPreconditionError(
      absl::StrCat("the model has ", what, " ", existing, ", not ",
                   wanted.size() > kMostQuoted ? "those asked for" : wanted.Piece(),
                   "; ask for the same, use another name, or delete the model"));
}

template <typename T>
absl::Status CheckSameSet(const char* what, const std::vector<T>& existing, std::vector<T> wanted) {
  const auto all_in = [](const std::vector<T>& some, const std::vector<T>& others) {
    return std::ranges::all_of(some, [&](T item) { return std::ranges::count(others, item) > 0; });
  };
  if (wanted.empty() || (all_in(wanted, existing) && all_in(existing, wanted))) return {};
  return Mismatch(what, absl::StrJoin(existing, ","), absl::StrJoin(wanted, ","));
}

absl::Status CheckSameConfig(const Config& existing, const Config& wanted) {
  if (!wanted.preset.empty() && wanted.preset != existing.preset) {
    return Mismatch("the preset", existing.preset, wanted.preset);
  }
  if (wanted.algorithm && wanted.algorithm != existing.algorithm) {
    return Mismatch("the algorithm",
                    std::string(AlgorithmName(existing.algorithm.value_or(Algorithm::kHybrid))),
                    std::string(AlgorithmName(*wanted.algorithm)));
  }
  if (!wanted.fields.empty() && wanted.fields != existing.fields) {
    return Mismatch("the fields", DescribeFields(existing.fields), DescribeFields(wanted.fields));
  }
  if (!wanted.time_zone.empty() && wanted.time_zone != existing.time_zone) {
    return Mismatch("the time zone", existing.time_zone, wanted.time_zone);
  }
  if (wanted.interval != 0 && wanted.interval != existing.interval) {
    const auto text = [](Micros interval) {
      return interval == 0 ? "tracked" : absl::FormatDuration(absl::Microseconds(interval));
    };
    return Mismatch("its interval", text(existing.interval), text(wanted.interval));
  }
  for (const auto& [name, value] : wanted.parameters) {
    const auto found = existing.parameters.find(name);
    if (found == existing.parameters.end()) return Mismatch("the parameters", "of its own", name);
    if (found->second != value) return Mismatch(name, found->second, value);
  }
  absl::Status status = CheckSameSet("the horizons", existing.horizons, wanted.horizons);
  status.Update(CheckSameSet("the coverages", existing.coverages, wanted.coverages));
  return status;
}

std::vector<std::string> PathsThatAreSet(const v1::Model& model) {
  const v1::AlertSettings& alerts = model.settings().alerts();
  std::vector<std::string> paths;
  if (!model.labels().empty()) paths.emplace_back("labels");
  if (model.has_idle_expiry()) paths.emplace_back("idle_expiry");
  if (model.settings().has_learning()) paths.emplace_back("settings.learning");
  if (alerts.has_sensitivity()) paths.emplace_back("settings.alerts.sensitivity");
  if (alerts.direction() != 0) paths.emplace_back("settings.alerts.direction");
  if (alerts.min_deviation() != 0) paths.emplace_back("settings.alerts.min_deviation");
  return paths;
}

// False if the path names nothing that can change.
bool CopyPath(const std::string& path, const v1::Model& from, v1::Model* to) {
  const v1::Settings& settings = from.settings();
  const v1::AlertSettings& alerts = settings.alerts();
  const auto to_alerts = [to] { return to->mutable_settings()->mutable_alerts(); };
  if (path == "labels") {
    *to->mutable_labels() = from.labels();
  } else if (path == "idle_expiry") {
    to->clear_idle_expiry();
    if (from.has_idle_expiry()) *to->mutable_idle_expiry() = from.idle_expiry();
  } else if (path == "settings") {
    *to->mutable_settings() = settings;
  } else if (path == "settings.learning") {
    to->mutable_settings()->set_learning(!settings.has_learning() || settings.learning());
  } else if (path == "settings.alerts") {
    *to_alerts() = alerts;
  } else if (path == "settings.alerts.sensitivity") {
    to_alerts()->clear_sensitivity();
    if (alerts.has_sensitivity()) to_alerts()->set_sensitivity(alerts.sensitivity());
  } else if (path == "settings.alerts.direction") {
    to_alerts()->set_direction(alerts.direction());
  } else if (path == "settings.alerts.min_deviation") {
    to_alerts()->set_min_deviation(alerts.min_deviation());
  } else {
    return false;
  }
  return true;
}

}  // namespace

size_t MaxResultBytes(const Config& config, bool precedents) {
  // Encoded sizes, each with its tag and length.
  constexpr size_t kText = kMaxNameBytes + 3;
  constexpr size_t kResult = 40;
  constexpr size_t kForecast = 35;
  constexpr size_t kInterval = 29;
  constexpr size_t kRankedCategories = 5 * (kText + 12);
  constexpr size_t kAlert = 64 + 64;  // The numbers, and the reason in words.
  constexpr size_t kPrecedents = size_t{16} * 30;

  size_t alert_text = 0;
  for (const Field& field : config.fields) {
    const size_t categories = field.kind == FieldKind::kCategory ? 2 * kText : 0;
    alert_text = std::max(alert_text, field.name.size() + 3 + categories);
  }
  const bool ranked = !config.fields.empty() && config.fields[0].kind == FieldKind::kCategory;
  const size_t spread = ranked ? kRankedCategories : config.coverages.size() * kInterval;
  return kResult + config.horizons.size() * (kForecast + spread) + kAlert + alert_text +
         (precedents ? kPrecedents : 0);
}

int64_t ResultRoom(const v1::ObserveRequest& request) {
  constexpr int64_t kMost = kMaxReplyResultBytes;
  return request.max_result_bytes() == 0 ? kMost
                                         : std::min<int64_t>(request.max_result_bytes(), kMost);
}

absl::StatusOr<Config> RequestedConfig(const v1::Batch& batch) {
  absl::StatusOr<Config> config = FromProto(batch.spec().config());
  if (!config.ok()) return config;
  if (batch.fields_size() > kMaxFields) {
    return absl::InvalidArgumentError(absl::StrCat("a model has at most ", kMaxFields, " fields"));
  }
  if (config->fields.empty()) {
    absl::StatusOr<std::vector<Field>> fields = InferFields(batch);
    if (!fields.ok()) return fields.status();
    config->fields = *std::move(fields);
  } else if (!batch.fields().empty() &&
             !std::ranges::equal(batch.fields(), config->fields, {}, {}, &Field::name)) {
    return absl::InvalidArgumentError("the batch's `fields` differ from those of its `spec`");
  }
  return config;
}

absl::Status CheckMatches(const v1::Batch& batch, const Config& existing) {
  if (!batch.fields().empty() &&
      !std::ranges::equal(batch.fields(), existing.fields, {}, {}, &Field::name)) {
    return Mismatch("the fields", DescribeFields(existing.fields),
                    absl::StrJoin(batch.fields(), ", "));
  }
  if (!batch.spec().has_config()) return absl::OkStatus();
  const absl::StatusOr<Config> wanted = FromProto(batch.spec().config());
  return wanted.ok() ? CheckSameConfig(existing, *wanted) : wanted.status();
}

absl::Status ApplyUpdate(const v1::UpdateModelRequest& request, v1::Model* model) {
  const auto& mask = request.update_mask().paths();
  const std::vector<std::string> paths =
      mask.empty() ? PathsThatAreSet(request.model()) : std::vector(mask.begin(), mask.end());
  for (const std::string& path : paths) {
    if (!CopyPath(path, request.model(), model)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "cannot update \"", path.size() > kMaxNameBytes ? "..." : path,
          "\": only labels, idle_expiry and settings can change once a model is created"));
    }
  }
  return absl::OkStatus();
}

std::string EncodeModelFile(const v1::ModelFile& file) {
  std::string bytes(kModelFileHeader);
  file.AppendToString(&bytes);
  return bytes;
}

absl::StatusOr<v1::ModelFile> DecodeModelFile(std::string_view bytes) {
  if (!bytes.starts_with(kModelFileHeader)) {
    return absl::InvalidArgumentError(
        bytes.starts_with("engram-model ")
            ? "this model file is from a later release of Engram; upgrade to read it"
            : "this is not a model file; make one with `engram models export`");
  }
  bytes.remove_prefix(kModelFileHeader.size());
  v1::ModelFile file;
  if (bytes.size() > kMaxModelFileBytes ||
      !file.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return absl::InvalidArgumentError("the model file is cut short or damaged");
  }
  return file;
}

}  // namespace engram
