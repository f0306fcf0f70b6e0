#include "server/runtime/catalog.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "engram/storage/records.pb.h"
#include "proto/convert.h"
#include "server/runtime/limits.h"

namespace engram {
namespace {

// UTF-8 with no control character: none of U+0000 to U+001F, or U+007F to U+009F.
bool IsPrintableText(std::string_view text) {
  uint8_t previous = 0;
  for (const uint8_t byte : text) {
    if (byte < 0x20 || byte == 0x7F || (previous == 0xC2 && byte < 0xA0)) return false;
    previous = byte;
  }
  return IsUtf8(text);
}

absl::Status CheckLabels(const v1::Model& model) {
  size_t bytes = 0;
  for (const auto& [name, value] : model.labels()) {
    if (name.empty() || !IsPrintableText(name) || !IsUtf8(value)) {
      return absl::InvalidArgumentError(
          "a label needs a name of printable UTF-8, and a value of UTF-8");
    }
    bytes += name.size() + value.size();
  }
  if (model.labels_size() > kMaxLabels || bytes > kMaxLabelBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a model has at most ", kMaxLabels, " labels, of ", kMaxLabelBytes, " bytes in all"));
  }
  return absl::OkStatus();
}

void WriteProgress(const ModelSummary& summary, v1::Model* model) {
  model->set_uid(summary.uid);
  model->set_offset(summary.offset);
  model->set_memory_bytes(summary.memory_bytes);
  ToProto(summary.stats, model->mutable_stats());
}

}  // namespace

absl::Status CheckModelName(std::string_view name) {
  if (!name.empty() && name.size() <= kMaxModelNameBytes && IsPrintableText(name)) return {};
  return absl::InvalidArgumentError(absl::StrCat("a model's name must be 1 to ", kMaxModelNameBytes,
                                                 " bytes of printable UTF-8"));
}

absl::Status ReadAttributes(const v1::Model& model, ModelSummary* summary) {
  if (absl::Status status = CheckLabels(model); !status.ok()) return status;
  const absl::StatusOr<Micros> expiry = FromProto(model.idle_expiry());
  if (!expiry.ok()) return expiry.status();
  Labels labels;
  labels.reserve(model.labels_size());
  for (const auto& [name, value] : model.labels()) labels.emplace_back(name, value);
  std::ranges::sort(labels);
  summary->labels = std::make_shared<const Labels>(std::move(labels));
  summary->idle_expiry = *expiry;
  summary->counter = model.counter();
  return absl::OkStatus();
}

void WriteAttributes(const ModelSummary& summary, v1::Model* model) {
  for (const auto& [name, value] : *summary.labels) (*model->mutable_labels())[name] = value;
  if (summary.idle_expiry != 0) ToProto(summary.idle_expiry, model->mutable_idle_expiry());
  model->set_counter(summary.counter);
}

v1::Model Describe(std::string_view name, const ModelSummary& summary, Micros now) {
  v1::Model model;
  model.set_name(std::string(name));
  WriteAttributes(summary, &model);
  WriteProgress(summary, &model);
  if (!std::isnan(summary.value)) model.set_last_value(summary.value);
  model.set_anomaly_score(summary.PeakScore(now));
  if (!summary.damage.ok()) ToProto(summary.damage, model.mutable_error());
  return model;
}

std::string EncodeEntry(const ModelSummary& summary, bool has_log) {
  storage::Entry entry;
  WriteAttributes(summary, entry.mutable_model());
  WriteProgress(summary, entry.mutable_model());
  entry.mutable_model()->set_last_value(summary.value);
  entry.mutable_model()->set_anomaly_score(summary.anomaly_score);
  for (const Forecast& forecast : summary.forecasts) {
    if (forecast.categories.empty()) ToProto(forecast, entry.add_forecasts());
  }
  entry.set_raw_anomaly(summary.raw_anomaly);
  entry.set_expected(summary.expected);
  entry.set_lower(summary.lower);
  entry.set_upper(summary.upper);
  entry.set_active_time(summary.active_time);
  entry.set_has_log(has_log);
  return entry.SerializeAsString();
}

CatalogEntry DecodeEntry(std::string_view name, std::string_view bytes) {
  storage::Entry entry;
  ModelSummary summary;
  if (!entry.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      entry.model().uid() == 0 || !ReadAttributes(entry.model(), &summary).ok()) {
    summary.uid = 1;
    summary.labels = std::make_shared<const Labels>();
    summary.damage = Damaged(name, absl::DataLossError("its catalogue entry is unreadable"));
    return {std::move(summary)};
  }
  const v1::Model& model = entry.model();
  summary.uid = model.uid();
  summary.offset = model.offset();
  summary.memory_bytes = model.memory_bytes();
  summary.active_time = entry.active_time();
  summary.stats = FromProto(model.stats());
  summary.forecasts.reserve(entry.forecasts_size());
  for (const v1::Forecast& forecast : entry.forecasts()) {
    summary.forecasts.push_back(FromProto(forecast));
  }
  summary.value = model.last_value();
  summary.expected = entry.expected();
  summary.lower = entry.lower();
  summary.upper = entry.upper();
  summary.anomaly_score = model.anomaly_score();
  summary.raw_anomaly = entry.raw_anomaly();
  return {std::move(summary), entry.has_log()};
}

absl::Status Damaged(std::string_view name, const absl::Status& cause) {
  return absl::DataLossError(absl::StrCat("the model \"", std::string(name), "\" is damaged (",
                                          cause.message(),
                                          "); import a backup over it, or delete it"));
}

size_t HeapBytes(const ModelSummary& summary) {
  size_t bytes = summary.stats.accuracy.capacity() * sizeof(Accuracy) +
                 summary.forecasts.capacity() * sizeof(Forecast);
  if (!summary.labels) return bytes;
  for (const auto& label : *summary.labels) {
    bytes += sizeof label + label.first.size() + label.second.size();
  }
  return bytes;
}

}  // namespace engram
