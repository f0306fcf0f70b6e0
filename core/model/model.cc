#include "core/model/model.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/running_mean.h"
#include "core/base/text.h"
#include "core/model/learner.h"
#include "core/model/parameters.h"
#include "core/model/records.h"
#include "core/model/snapshot.h"
#include "core/model/timeline.h"

namespace engram {
namespace {

constexpr int64_t kMostPoints = int64_t{1} << 62;
constexpr size_t kBytesPerParameter = 112;  // A map's node and its name.

// Equal values give equal digests, and every way of being missing is the same.
uint64_t Digest(std::span<const Value> values) {
  uint64_t digest = 0;
  for (const Value& value : values) {
    uint64_t bits = 1;
    if (!IsMissing(value)) {
      const double* number = std::get_if<double>(&value);
      bits = number != nullptr ? std::bit_cast<uint64_t>(*number + 0.0)
                               : HashText(std::get<std::string>(value));
    }
    digest = Random(digest ^ bits).Next();
  }
  return digest;
}

absl::Status CheckValue(const Field& field, const Value& value) {
  if (IsMissing(value)) return absl::OkStatus();
  const auto invalid = [&](const auto&... rule) {
    return absl::InvalidArgumentError(
        absl::StrCat("the field \"", field.name, "\" takes ", rule...));
  };
  const std::string* category = std::get_if<std::string>(&value);
  if (field.kind == FieldKind::kNumber) {
    return category == nullptr ? absl::OkStatus() : invalid("numbers, not categories");
  }
  if (category == nullptr) return invalid("categories, not numbers");
  if (category->size() > kMaxNameBytes || !IsUtf8(*category)) {
    return invalid("categories of at most ", kMaxNameBytes, " bytes of UTF-8");
  }
  return absl::OkStatus();
}

}  // namespace

struct Model::State {
  State(Config resolved, const Parameters& parameters, absl::TimeZone time_zone)
      : config(std::move(resolved)),
        zone(time_zone),
        alerts_kept(parameters.detector.alerts_kept),
        timeline(config.interval),
        learner(config, parameters) {}

  void ShapeForecasts();
  void Learn(const Point& point, const Tick& tick, Result* result);
  void Persist(Archive& archive);

  const Config config;
  const absl::TimeZone zone;
  const size_t alerts_kept;
  Settings settings;
  Timeline timeline;
  Learner learner;
  std::vector<Forecast> forecasts;
  std::vector<Alert> alerts;
  int64_t points = 0;
  int64_t position = 0;
  int64_t alert_count = 0;
  RunningMean raw_anomaly{1000};
};

void Model::State::ShapeForecasts() {
  forecasts.resize(config.horizons.size());
  for (size_t i = 0; i < forecasts.size(); ++i) {
    forecasts[i].horizon = config.horizons[i];
    if (config.fields.front().kind == FieldKind::kCategory) continue;
    for (const double coverage : config.coverages) forecasts[i].intervals.push_back({coverage});
  }
}

void Model::State::Learn(const Point& point, const Tick& tick, Result* result) {
  if (forecasts.empty()) ShapeForecasts();
  for (Forecast& forecast : forecasts) forecast.time = tick.TimeAfter(forecast.horizon);
  learner.Step(point.values, tick, settings.alerts, forecasts, result);
  if (result->alert) {
    result->alert->time = tick.time;
    result->alert->index = points;
    alerts.reserve(alerts_kept);
    if (alerts.size() == alerts_kept) alerts.erase(alerts.begin());
    alerts.push_back(*result->alert);
    ++alert_count;
  }
  ++points;
  result->position = position = tick.starts_sequence ? 1 : position + 1;
  raw_anomaly.Add(result->raw_anomaly);
}

void Model::State::Persist(Archive& archive) {
  PersistRecord(archive, settings);
  archive(points, position, alert_count, raw_anomaly, timeline, learner);
  for (const int64_t count : {points, position, alert_count}) {
    archive.Require(count >= 0 && count <= kMostPoints);
  }
  if (points > 0 && forecasts.empty()) ShapeForecasts();
  archive.Scratch(forecasts);
  for (Forecast& forecast : forecasts) PersistRecord(archive, forecast);
  archive.Length(alerts, alerts_kept);
  for (Alert& alert : alerts) {
    PersistRecord(archive, alert);
    archive.Require(alert.field >= 0 && alert.field < std::ssize(config.fields));
  }
}

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

absl::StatusOr<Model> Model::Create(const Config& config, ZoneLoader load_zone) {
  absl::StatusOr<Config> resolved = Resolve(config);
  if (!resolved.ok()) return resolved.status();
  absl::TimeZone zone;
  if (!load_zone(resolved->time_zone, &zone)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the time zone ", resolved->time_zone,
                     " is unknown; use an IANA name, such as Europe/Berlin"));
  }
  const Parameters parameters = *ParametersOf(*resolved);
  return Model(std::make_unique<State>(*std::move(resolved), parameters, zone));
}

absl::StatusOr<Model> Model::Load(std::string_view snapshot, ZoneLoader load_zone) {
  const absl::StatusOr<std::string_view> body = SnapshotBody(snapshot);
  if (!body.ok()) return body.status();
  const absl::Status malformed = absl::DataLossError("the saved model's contents are malformed");
  Archive archive = Archive::Reader(*body);
  Config config;
  PersistRecord(archive, config);
  if (!archive.ok()) return malformed;
  absl::StatusOr<Model> model = Create(config, load_zone);
  if (!model.ok()) {
    return absl::DataLossError(
        absl::StrCat("the saved model's config cannot be used: ", model.status().message()));
  }
  archive(*model->state_);
  if (!archive.ok() || !archive.exhausted() || !Validate(model->settings()).ok()) return malformed;
  return model;
}

std::string Model::Save() const {
  std::string snapshot = BeginSnapshot();
  snapshot.reserve(MemoryBytes());
  Archive archive = Archive::Writer(&snapshot);
  Config config = state_->config;
  PersistRecord(archive, config);
  archive(*state_);
  SealSnapshot(&snapshot);
  return snapshot;
}

size_t Model::MemoryBytes() const {
  Archive archive = Archive::Sizer();
  archive(*state_);
  return sizeof(State) + archive.heap_bytes() + kBytesPerParameter * config().parameters.size();
}

absl::Status Model::Check(const Point& point) const {
  const std::vector<Field>& fields = config().fields;
  if (point.values.size() != fields.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a point has ", point.values.size(), " values, and the model needs one for each of its ",
        fields.size(), " fields"));
  }
  if (point.time && !IsValidTime(*point.time)) {
    return absl::InvalidArgumentError("a point's time must be in the years 1 to 9999");
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    if (absl::Status status = CheckValue(fields[i], point.values[i]); !status.ok()) return status;
  }
  return absl::OkStatus();
}

void Model::Observe(const Point& point, Result* result) {
  State& state = *state_;
  Tick tick;
  tick.starts_sequence = point.new_sequence || state.points == 0;
  tick.learn = point.learn && state.settings.learning;
  tick.zone = &state.zone;
  result->status = IsMissing(point.values.front())
                       ? PointStatus::kMissing
                       : state.timeline.Advance(point.time, Digest(point.values), &tick);
  result->anomaly_score = result->raw_anomaly = 0;
  result->alert.reset();
  result->position = 0;
  result->violation = false;
  result->warming_up = state.learner.warming_up();
  if (result->status == PointStatus::kOk) state.Learn(point, tick, result);
  result->forecasts = state.forecasts;
}

const std::vector<Forecast>& Model::forecasts() const { return state_->forecasts; }
std::vector<Precedent> Model::Precedents() const { return state_->learner.Precedents(); }
const std::vector<Alert>& Model::alerts() const { return state_->alerts; }
const Config& Model::config() const { return state_->config; }
const Settings& Model::settings() const { return state_->settings; }

ModelStats Model::Stats() const {
  ModelStats stats{.points = state_->points,
                   .alerts = state_->alert_count,
                   .last_time = state_->timeline.latest(),
                   .interval = state_->timeline.interval(),
                   .warming_up = state_->learner.warming_up(),
                   .mean_raw_anomaly = state_->raw_anomaly.mean(),
                   .accuracy = std::vector<Accuracy>(config().horizons.size())};
  for (size_t i = 0; i < stats.accuracy.size(); ++i)
    stats.accuracy[i] = state_->learner.accuracy(i);
  return stats;
}

absl::Status Model::Update(const Settings& settings) {
  absl::Status status = Validate(settings);
  if (status.ok()) state_->settings = settings;
  return status;
}

}  // namespace engram
