// Any config is either refused, or makes a model that takes any points and can then be saved and
// loaded again.

#include <iterator>

#include "tests/fuzz/steps.h"

namespace engram::fuzz {
namespace {

// Larger models find nothing more, and slow the search.
constexpr size_t kLargestSteppedBytes = size_t{4} << 20;

void AddParameters(FuzzedDataProvider& input, Config& config) {
  const absl::StatusOr<Config> resolved = Resolve(config);
  if (!resolved.ok()) return;
  const auto& known = resolved->parameters;
  for (int left = input.ConsumeIntegralInRange(0, 6); left > 0; --left) {
    const auto& [name, usual] =
        *std::next(known.begin(), input.ConsumeIntegralInRange<int>(0, std::ssize(known) - 1));
    const double whole = input.ConsumeIntegral<uint8_t>();
    config.parameters[name] = input.PickValueInArray(
        {whole, whole / 255, whole * 256, whole * 256 + 255, std::floor(usual * whole / 64),
         usual + 1, usual - 1, 0.0, 1.0, AnyNumber(input)});
  }
}

Config AnyConfig(FuzzedDataProvider& input) {
  Config config;
  config.preset = input.PickValueInArray({"compact", "", "paper-htm-ai", "paper-tpl-la", "?"});
  if (input.ConsumeBool())
    config.algorithm = Algorithm{input.ConsumeIntegralInRange<uint8_t>(0, 4)};
  for (int left = input.PickValueInArray({0, 1, 2, 3, kMaxFields, kMaxFields + 1}); left > 0;
       --left) {
    config.fields.push_back({input.ConsumeRandomLengthString(1) + std::to_string(left),
                             input.ConsumeBool() ? FieldKind::kCategory : FieldKind::kNumber});
  }
  for (int left = input.ConsumeIntegralInRange(0, 3); left > 0; --left) {
    config.horizons.push_back(input.ConsumeIntegralInRange(-1, kMaxHorizon + 1));
  }
  for (int left = input.ConsumeIntegralInRange(0, 2); left > 0; --left) {
    config.coverages.push_back(AnyNumber(input));
  }
  config.time_zone = input.PickValueInArray({"", "Europe/Berlin", "Australia/Lord_Howe", "?"});
  config.interval = input.PickValueInArray<Micros>(
      {0, 1, kHour, kWeek, kLatestTime, -1, std::numeric_limits<Micros>::max()});
  AddParameters(input, config);
  return config;
}

void Run(FuzzedDataProvider& input) {
  const absl::StatusOr<Config> config = Resolve(AnyConfig(input));
  if (!config.ok()) return Require(absl::IsInvalidArgument(config.status()), "refusals are clear");
  Require(Resolve(*config) == config, "resolving twice changes nothing");
  absl::StatusOr<Model> model = Model::Create(*config, absl::LoadTimeZone);
  if (!model.ok() || model->MemoryBytes() > kLargestSteppedBytes) return;
  Step(*model, input, 0, input.PickValueInArray({10, 60, 400}));

  const std::string saved = model->Save();
  const absl::StatusOr<Model> loaded = Model::Load(saved, absl::LoadTimeZone);
  Require(loaded.ok(), loaded.status().ToString());
  Require(loaded->Save() == saved, "a loaded model saves the same bytes");
}

}  // namespace
}  // namespace engram::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  engram::fuzz::Run(input);
  return 0;
}
