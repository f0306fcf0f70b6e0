#include "server/runtime/live_model.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "engram/storage/records.pb.h"
#include "proto/convert.h"
#include "proto/rules.h"

namespace engram {

absl::StatusOr<LiveModel::Pointer> LiveModel::Create(const Config& config, const Settings& settings,
                                                     bool counter) {
  absl::StatusOr<Pointer> live = Wrap(Model::Create(config, absl::LoadTimeZone), counter);
  if (!live.ok()) return live;
  Model& model = (*live)->model_;
  if (absl::Status status = model.Update(settings); !status.ok()) return status;
  storage::Record record;
  ToProto(model.config(), record.mutable_creation()->mutable_config());
  ToProto(settings, record.mutable_creation()->mutable_settings());
  (*live)->Log(record);
  return live;
}

absl::StatusOr<LiveModel::Pointer> LiveModel::Wrap(absl::StatusOr<Model> model, bool counter) {
  if (!model.ok()) return model.status();
  if (counter && model->config().fields[0].kind != FieldKind::kNumber) {
    return absl::InvalidArgumentError("the first field of a counter must be a number");
  }
  return std::make_unique<LiveModel>(*std::move(model), counter);
}

LiveModel::LiveModel(Model model, bool counter)
    : model_(std::move(model)),
      history_(model_.config()),
      result_bytes_{MaxResultBytes(model_.config(), false), MaxResultBytes(model_.config(), true)} {
  if (counter) counter_.emplace();
}

absl::Status LiveModel::Observe(v1::Batch& batch, v1::BatchResult* out, Tally* tally) {
  if (absl::Status status = CheckMatches(batch, model_.config()); !status.ok()) return status;
  if (batch.spec().counter() && !counter_) {
    return absl::FailedPreconditionError(
        "the model is not a counter; use another name, or delete the model");
  }
  const absl::StatusOr<std::vector<Point>> points = ReadPoints(batch);
  if (!points.ok()) return points.status();
  const absl::StatusOr<size_t> resent = window_.Match(batch, *points, offset_, out);
  if (!resent.ok()) return resent.status();
  if (*resent == points->size()) {
    window_.Acknowledge(batch);
    return absl::OkStatus();
  }

  batch.clear_model();
  batch.clear_fields();
  batch.clear_spec();
  batch.clear_model_uid();
  if (*resent == 0) {
    Learn(batch, *points, out, tally);
  } else {
    batch.mutable_points()->DeleteSubrange(0, static_cast<int>(*resent));
    batch.set_offset(offset_);
    v1::BatchResult rest;
    Learn(batch, std::span(*points).subspan(*resent), &rest, tally);
    out->MergeFrom(rest);
  }

  // The record only borrows the batch, to spare a copy.
  storage::Record record;
  record.unsafe_arena_set_allocated_batch(&batch);
  Log(record);
  record.unsafe_arena_release_batch();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Point>> LiveModel::ReadPoints(const v1::Batch& batch) const {
  std::vector<Point> points(batch.points_size());
  const size_t fields = model_.config().fields.size();
  for (int i = 0; i < batch.points_size(); ++i) {
    absl::Status status = FromProto(batch.points(i), fields, &points[i]);
    if (status.ok()) status = model_.Check(points[i]);
    if (!status.ok()) {
      return absl::Status(status.code(), absl::StrCat("points[", i, "]: ", status.message()));
    }
  }
  return points;
}

void LiveModel::Learn(const v1::Batch& batch, std::span<const Point> points, v1::BatchResult* out,
                      Tally* tally) {
  const std::vector<Field>& fields = model_.config().fields;
  if (!batch.omit_results()) out->mutable_results()->Reserve(static_cast<int>(points.size()));
  for (const Point& point : points) {
    if (counter_) {
      counter_->Observe(point, model_, &result_);
    } else {
      model_.Observe(point, &result_);
    }
    ++tally->points[static_cast<size_t>(result_.status)];
    if (result_.status == PointStatus::kOk) {
      const double* number = std::get_if<double>(point.values.data());
      const double value = number ? *number : std::numeric_limits<double>::quiet_NaN();
      history_.Add(point.time, counter_ ? counter_->rate() : value, result_);
      tally->alerts += result_.alert ? 1 : 0;
      tally->peak_score = std::max(tally->peak_score, result_.anomaly_score);
    }
    if (batch.omit_results()) continue;
    v1::Result* result = out->add_results();
    ToProto(result_, fields, result);
    if (!batch.precedents()) continue;
    for (const Precedent& precedent : model_.Precedents()) {
      ToProto(precedent, result->add_precedents());
    }
  }
  const size_t kept = kMaxUnreceivedBytes / result_bytes(batch.precedents());
  window_.Add(batch, points, *out, std::min(kept, kMaxUnreceivedPoints));
  offset_ += std::ssize(points);
  // A point takes longer with each horizon and field.
  const size_t parts = model_.config().horizons.size() + fields.size();
  log_points_ += std::ssize(points) * static_cast<int64_t>((parts + 2) / 3);
}

absl::Status LiveModel::Update(const Settings& settings) {
  if (settings == model_.settings()) return absl::OkStatus();
  if (absl::Status status = model_.Update(settings); !status.ok()) return status;
  storage::Record record;
  ToProto(settings, record.mutable_settings());
  Log(record);
  return absl::OkStatus();
}

void LiveModel::Summarize(ModelSummary* summary) const {
  summary->offset = offset_;
  summary->stats = model_.Stats();
  summary->forecasts = model_.forecasts();
  summary->memory_bytes = static_cast<int64_t>(sizeof *this + model_.MemoryBytes() +
                                               history_.HeapBytes() + window_.HeapBytes());
  history_.Summarize(summary);
}

void LiveModel::Log(const storage::Record& record) {
  std::string bytes = record.SerializeAsString();
  CountRecord(bytes.size());
  records_.push_back({sequence_, std::move(bytes)});
}

void LiveModel::CountRecord(size_t bytes) {
  constexpr size_t kBytesPerPoint = 512;
  ++sequence_;
  log_points_ += static_cast<int64_t>((bytes + kBytesPerPoint - 1) / kBytesPerPoint);
}

}  // namespace engram
