#include "core/model/learner.h"

#include <algorithm>

namespace engram {
namespace {

NumberForecaster::Shape ShapeOf(const Config& config, const Parameters& parameters, size_t field) {
  if (field > 0) return {};
  return {
      .horizons = config.horizons,
      .coverages = config.coverages,
      .episodes = parameters.has_episodes(),
      .layout = Memories::Layout(parameters),
      .other_fields = std::min(static_cast<int>(config.fields.size()) - 1, Clues::kMostFromOthers)};
}

}  // namespace

Learner::Learner(const Config& config, const Parameters& parameters)
    : encoder_(parameters.encoder, config.fields),
      memories_(config, parameters),
      detector_(parameters.detector),
      surprises_(config.fields.size()),
      findings_(config.fields.size()) {
  fields_.reserve(config.fields.size());
  for (size_t field = 0; field < config.fields.size(); ++field) {
    const NumberForecaster::Shape shape = ShapeOf(config, parameters, field);
    if (config.fields[field].kind == FieldKind::kNumber) {
      fields_.emplace_back(NumberModel{NumberForecaster(parameters.readout, shape)});
    } else {
      fields_.emplace_back(CategoryModel{CategoryForecaster(shape.horizons, shape.layout.cells())});
    }
  }
}

size_t Learner::FullBytes(const Config& config, const Parameters& parameters) {
  size_t bytes = Memories::FullBytes(config, parameters);
  for (size_t field = 0; field < config.fields.size(); ++field) {
    const NumberForecaster::Shape shape = ShapeOf(config, parameters, field);
    bytes += config.fields[field].kind == FieldKind::kNumber
                 ? NumberForecaster::FullBytes(parameters.readout, shape) +
                       sizeof(double) * parameters.encoder.samples
                 : CategoryForecaster::FullBytes(shape.horizons, shape.layout.cells());
  }
  return bytes;
}

void Learner::Step(std::span<const Value> values, const Tick& tick, const AlertSettings& settings,
                   std::span<Forecast> forecasts, Result* result) {
  encoder_.Read(values, tick, memories_.episodes());
  memories_.Step(encoder_, tick);

  // At another sampling interval, what was usual for errors and patterns no longer holds.
  const bool restart = tick.retimed && tick.learn;
  if (restart) detector_.WarmUpAgain();

  // The first field goes last, so that its forecast can use the others' surprises.
  for (size_t field = fields_.size(); field-- > 0;) {
    FieldStep step{encoder_, field, tick};
    if (field == 0) {
      step.memories = &memories_;
      step.other_fields =
          std::span(surprises_)
              .subspan(1, std::min<size_t>(fields_.size() - 1, Clues::kMostFromOthers));
      step.forecasts = forecasts;
    }
    surprises_[field] = 0;
    findings_[field] = {};
    std::visit(
        [&](auto& model) {
          if (restart) model.watch = {};
          if (encoder_.reading(field).present)
            findings_[field] = model.Step(step, surprises_[field]);
        },
        fields_[field]);
  }

  const Verdict verdict = detector_.Judge(findings_, settings, tick.learn);
  result->anomaly_score = verdict.score;
  result->raw_anomaly = memories_.raw_anomaly();
  if (verdict.culprit) result->alert = Explain(values, *verdict.culprit, verdict.score);
  result->violation = std::holds_alternative<CategoryModel>(fields_.front()) &&
                      (encoder_.reading(0).unseen || memories_.surprised(tick));
}

Alert Learner::Explain(std::span<const Value> values, int field, double score) const {
  const Finding& finding = findings_[field];
  Alert alert;
  alert.reason = finding.reason;
  alert.field = field;
  alert.score = score;
  if (std::holds_alternative<NumberModel>(fields_[field])) {
    alert.value = finding.value;
    alert.expected = finding.expected;
  } else {
    alert.category = std::get<std::string>(values[field]);
    const Dictionary& dictionary = encoder_.dictionary(field);
    const int expected = Nearest(finding.expected, -1, kMaxCategories);
    if (expected >= 0 && expected < dictionary.size())
      alert.expected_category = dictionary.name(expected);
  }
  return alert;
}

const Accuracy& Learner::accuracy(size_t horizon_index) const {
  return std::visit(
      [&](const auto& first) -> const Accuracy& {
        return first.forecaster.accuracy(horizon_index);
      },
      fields_.front());
}

void Learner::Persist(Archive& archive) {
  archive(encoder_, memories_, detector_);
  archive.Scratch(fields_, surprises_, findings_);
  for (auto& field : fields_) std::visit([&](auto& model) { archive(model); }, field);
}

std::vector<Precedent> Learner::Precedents() const {
  std::vector<Precedent> precedents;
  const EpisodeMemory* episodes = memories_.episodes();
  if (episodes == nullptr) return precedents;
  for (const Episode& match : episodes->matches(0)) {
    precedents.push_back({episodes->time(match.location), 1 - match.mismatch});
  }
  return precedents;
}

}  // namespace engram
