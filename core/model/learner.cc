#include "core/model/learner.h"

#include <algorithm>
#include <cmath>
#ifdef RESEARCH
#include <cstdio>
FILE* dump;
#endif

namespace engram {
namespace {

// Only the first field is forecast for the user and read off the memories. The others are forecast
// one step ahead, so that their surprises show.
NumberForecaster::Shape ShapeOf(const Config& config, const Parameters& parameters, size_t field) {
  if (field > 0) return {};
  return {
      .horizons = config.horizons,
      .episodes = parameters.has_episodes(),
      .layout = Memories::Layout(parameters),
      .other_fields = std::min(static_cast<int>(config.fields.size()) - 1, Clues::kMostFromOthers)};
}

}  // namespace

Learner::Learner(const Config& config, const Parameters& parameters)
    : encoder_(parameters.encoder, config.fields),
      memories_(config, parameters),
      surprises_(ShapeOf(config, parameters, 0).other_fields) {
  forecasters_.reserve(config.fields.size());
  for (size_t field = 0; field < config.fields.size(); ++field) {
    const NumberForecaster::Shape shape = ShapeOf(config, parameters, field);
    if (config.fields[field].kind == FieldKind::kNumber) {
      forecasters_.emplace_back(NumberForecaster(parameters.readout, shape));
    } else {
      forecasters_.emplace_back(CategoryForecaster(shape.horizons, shape.layout.cells));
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
                 : CategoryForecaster::FullBytes(shape.horizons, shape.layout.cells);
  }
  return bytes;
}

void Learner::Step(std::span<const Value> values, const Tick& tick, const AlertSettings&,
                   std::span<Forecast> forecasts, Result* result) {
  encoder_.Read(values, tick, memories_.episodes());
  memories_.Step(encoder_, tick);
  result->raw_anomaly = memories_.raw_anomaly();
  ++seen_, ++quiet_;
  for (size_t field = forecasters_.size(); field-- > 0;) {
    const Reading& reading = encoder_.reading(field);
    if (!reading.present) continue;
    if (auto* numbers = std::get_if<NumberForecaster>(&forecasters_[field])) {
      const Scale& scale = encoder_.scale(field);
      const double typical = numbers->typical_error();
      const auto expected = numbers->Observe(reading, scale, tick);
      const double z =
          expected ? Bound(std::abs(reading.value - expected->value) / expected->error, 0, 1e6) : 0;
      result->anomaly_score = std::max(result->anomaly_score, z / (z + 10));
      if (z > 10 && quiet_ > 20 && !warming_up()) {
        result->alert = Alert{};
        result->alert->value = reading.raw, result->alert->expected = expected->value,
        result->alert->field = field;
        result->alert->score = result->anomaly_score;
        quiet_ = 0;
      }
      NumberForecaster::Recalled recalled;
      if (field == 0)
        recalled = {memories_.episodes(), memories_.cells(), surprises_,
                    memories_.decoded_numbers()};
      numbers->Predict(scale, recalled, tick, forecasts);
#ifdef RESEARCH
      if (dump) {
        auto* e = memories_.episodes();
        auto& t = numbers->trace();
        double r[24] = {reading.raw,
                        reading.value,
                        expected ? expected->value : NAN,
                        expected ? expected->error : NAN,
                        typical,
                        scale.low(),
                        scale.spread(),
                        (double)tick.steps,
                        result->raw_anomaly,
                        e->least_mismatch(0),
                        e->least_mismatch(1),
                        e->least_mismatch(2),
                        e->matches(0).empty() ? 1 : e->matches(0)[0].mismatch,
                        e->matches(1).empty() ? 1 : e->matches(1)[0].mismatch,
                        e->matches(2).empty() ? 1 : e->matches(2)[0].mismatch,
                        t.departure(0).usual.steady,
                        t.departure(0).usual.deviation,
                        (double)t.departure(0).usual.cycles,
                        t.departure(1).usual.steady,
                        t.departure(1).usual.deviation,
                        (double)t.departure(1).usual.cycles,
                        forecasts[1].value,
                        t.departure(0).usual.last,
                        (double)tick.interval / 1e6};
        fwrite(r, 8, 24, dump);
      }
#endif
      (void)typical;
    } else {
      auto& categories = std::get<CategoryForecaster>(forecasters_[field]);
      categories.Observe(reading, tick);
      CategoryForecaster::Recalled recalled;
      if (field == 0) {
        recalled = {memories_.episodes(), memories_.cells(), memories_.decoded_categories()};
        result->violation = reading.unseen || memories_.surprised(tick);
      }
      categories.Predict(encoder_.dictionary(field), recalled, tick, forecasts);
    }
  }
}

const Accuracy& Learner::accuracy(size_t horizon_index) const {
  return std::visit(
      [&](const auto& first) -> const Accuracy& { return first.accuracy(horizon_index); },
      forecasters_.front());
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
