// Any snapshot is either refused, or loads as a model that is safe to run. An input is a few edits
// to the snapshot of a trained model, which is then sealed so that it passes its checksum.

#include <cstring>
#include <vector>

#include "core/model/snapshot.h"
#include "tests/fuzz/steps.h"

namespace engram::fuzz {
namespace {

constexpr int kTrainingPoints = 400;

std::string TrainedBody(const char* preset, std::optional<Algorithm> algorithm,
                        std::vector<Field> fields) {
  Config config;
  config.preset = preset;
  config.algorithm = algorithm;
  config.fields = std::move(fields);
  Model model = Model::Create(config, absl::LoadTimeZone).value();
  Result result;
  for (int i = 0; i < kTrainingPoints; ++i) {
    Point point = OrdinaryPoint(model.config(), i);
    if (i == kTrainingPoints - 20 && point.values[0].index() == 0) point.values[0] = 1e4;
    model.Observe(point, &result);
  }
  return std::string(SnapshotBody(model.Save()).value());
}

const std::vector<std::string>& Bodies() {
  const Field number{"number", FieldKind::kNumber};
  const Field category{"category", FieldKind::kCategory};
  static const auto& bodies =
      *new std::vector<std::string>{TrainedBody("compact", Algorithm::kHybrid, {number}),
                                    TrainedBody("compact", Algorithm::kHybrid, {category, number}),
                                    TrainedBody("compact", Algorithm::kHtm, {number, category}),
                                    TrainedBody("compact", Algorithm::kTplLa, {number}),
                                    TrainedBody("compact", Algorithm::kNone, {number, category}),
                                    TrainedBody("default", std::nullopt, {number}),
                                    TrainedBody("paper-htm-ai", std::nullopt, {number}),
                                    TrainedBody("paper-tpl-la", std::nullopt, {category})};
  return bodies;
}

template <class T>
void Overwrite(std::string& body, size_t at, T value) {
  std::memcpy(&body[at], &value, std::min(sizeof value, body.size() - at));
}

void Edit(FuzzedDataProvider& input, std::string& body) {
  // Large arrays fill most of a snapshot, so its ends get more than their share of the edits.
  const size_t reach = std::min(body.size(), input.PickValueInArray<size_t>({SIZE_MAX, 4096, 512}));
  size_t at = input.ConsumeIntegralInRange<size_t>(0, reach - 1);
  if (input.ConsumeBool()) at = body.size() - 1 - at;
  switch (input.ConsumeIntegralInRange(0, 5)) {
    case 0:
      return Overwrite(body, at, input.ConsumeIntegral<uint8_t>());
    case 1:
      return Overwrite(body, at, static_cast<uint8_t>(body[at] + (input.ConsumeBool() ? 1 : -1)));
    case 2:
      return Overwrite(body, at, input.PickValueInArray({0, -1, 0xFFFF, INT32_MAX, INT32_MIN}));
    case 3:
      return Overwrite(body, at, input.PickValueInArray<int64_t>({0, -1, INT64_MAX, INT64_MIN}));
    case 4:
      return Overwrite(body, at, AnyNumber(input));
    default:
      body.replace(at, input.ConsumeIntegral<uint8_t>(), input.ConsumeRandomLengthString(16));
  }
}

void Run(FuzzedDataProvider& input) {
  std::string body = Bodies()[input.ConsumeIntegralInRange<size_t>(0, Bodies().size() - 1)];
  for (int left = input.ConsumeIntegralInRange(1, 4); left > 0 && !body.empty(); --left) {
    Edit(input, body);
  }
  std::string snapshot = BeginSnapshot() + body;
  SealSnapshot(&snapshot);
  absl::StatusOr<Model> model = Model::Load(snapshot, absl::LoadTimeZone);
  if (!model.ok()) return Require(absl::IsDataLoss(model.status()), model.status().ToString());
  Step(*model, input, kTrainingPoints, input.PickValueInArray({8, 30, 100}));
  model->Save();
}

}  // namespace
}  // namespace engram::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  engram::fuzz::Run(input);
  return 0;
}
