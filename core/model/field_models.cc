#include "core/model/field_models.h"

#include <optional>

namespace engram {

Finding NumberModel::Step(const FieldStep& step, float& surprise) {
  const Reading& reading = step.encoder.reading(step.field);
  const Scale& scale = step.encoder.scale(step.field);
  const Estimate expected = forecaster.next_step().value_or(Estimate{reading.value, 0});
  NumberEvidence evidence{.value = reading.raw,
                          .forecast = expected.value,
                          .foreseen_error = expected.error,
                          .typical_error = forecaster.typical_error(),
                          .seasonal = std::nullopt,
                          .low = scale.low(),
                          .spread = scale.spread(),
                          .novelty = {}};
  surprise = InSpreads(reading.value - expected.value, scale.spread());

  forecaster.Observe(reading, scale, step.tick);
  const Season::Bin& daily = forecaster.trace().departure(Trace::kDaily).usual;
  if (daily.cycles > 0) evidence.seasonal = daily.steady;
  NumberForecaster::Recalled recalled;
  if (const Memories* memories = step.memories) {
    evidence.novelty = memories->novelty();
    recalled = {memories->episodes(), memories->cells(), step.other_fields,
                memories->decoded_numbers()};
  }
  forecaster.Predict(scale, recalled, step.tick, step.forecasts);
  return watch.Observe(evidence, step.tick);
}

Finding CategoryModel::Step(const FieldStep& step, float& surprise) {
  const Reading& reading = step.encoder.reading(step.field);
  const auto expectation = forecaster.Observe(reading, step.tick);
  CategoryForecaster::Recalled recalled;
  if (const Memories* memories = step.memories) {
    recalled = {memories->episodes(), memories->cells(), memories->decoded_categories()};
  }
  forecaster.Predict(step.encoder.dictionary(step.field), recalled, step.tick, step.forecasts);
  if (!expectation) return {};

  surprise = expectation->likeliest == reading.id() ? 0 : 1;
  Finding finding = watch.Observe(expectation->probability, step.tick.learn);
  finding.expected = expectation->likeliest;
  return finding;
}

}  // namespace engram
