// A model's state is deterministic, bounded, and restored exactly.
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <array>
#include <limits>

#include "core/model/snapshot.h"
#include "tests/core/model/streams.h"

namespace engram {
namespace {

// Small memories, so that a short stream fills them.
Config RandomConfig(Random& random) {
  Config config;
  config.preset = random.Below(2) == 0 ? "default" : "compact";
  config.algorithm = static_cast<Algorithm>(random.Below(5));
  config.horizons = {1 + static_cast<int>(random.Below(3)), 7};
  config.time_zone = "America/New_York";
  config.parameters = {{"episodes.steps", 100},
                       {"temporal_memory.segments", 200},
                       {"as_published", random.Below(4) == 0 ? 1 : 0}};
  for (uint32_t i = 0, count = 1 + random.Below(3); i < count; ++i) {
    config.fields.push_back({std::to_string(i), static_cast<FieldKind>(random.Below(3) / 2)});
  }
  return config;
}

// A stream with everything in it that can go wrong.
std::vector<Point> UnrulyPoints(const Config& config, Random& random, int count) {
  constexpr std::array kOddValues = {0.0,    -1e300, 1e99,
                                     5e-324, 1e9,    std::numeric_limits<double>::quiet_NaN()};
  constexpr std::array<Micros, 5> kOddSteps = {0, 1, -kDay, 3 * kDay, 4000 * kDay};
  const auto rarely = [&] { return random.Below(25) == 0; };
  std::vector<Point> points(count);
  Micros time = kMonday;
  for (Point& point : points) {
    time += rarely() ? kOddSteps[random.Below(kOddSteps.size())] : kHour;
    if (!rarely()) point.time = time;
    point.new_sequence = rarely();
    point.learn = !rarely();
    for (const Field& field : config.fields) {
      if (field.kind == FieldKind::kCategory) {
        point.values.emplace_back(rarely() ? "" : std::to_string(random.Below(6)));
      } else {
        point.values.emplace_back(rarely() ? kOddValues[random.Below(kOddValues.size())]
                                           : Wave(time) + Noise(random));
      }
    }
  }
  return points;
}

bool Sound(const Result& result) {
  const auto ordered = [](const Forecast& forecast) {
    return std::ranges::all_of(forecast.intervals, [&](const Interval& interval) {
      return std::isfinite(interval.upper - interval.lower) && interval.lower <= forecast.value &&
             forecast.value <= interval.upper;
    });
  };
  return result.anomaly_score >= 0 && result.anomaly_score <= 1 &&
         std::ranges::all_of(result.forecasts, ordered);
}

TEST(State, SavingAndLoadingAtAnyPointChangesNothing) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    Random random(seed);
    const Config config = RandomConfig(random);
    Feeder steady(kHour, config);
    Feeder reloaded(kHour, config);
    for (const Point& point : UnrulyPoints(config, random, 300)) {
      if (random.Below(60) == 0) {
        absl::StatusOr<Model> loaded = Model::Load(reloaded.model.Save(), absl::LoadTimeZone);
        RC_ASSERT(loaded.ok());
        reloaded.model = std::move(*loaded);
      }
      RC_ASSERT(steady.Send(point) == reloaded.Send(point));
      RC_ASSERT(Sound(steady.result));
    }
    RC_ASSERT(steady.model.Precedents() == reloaded.model.Precedents());
    RC_ASSERT(steady.model.Save() == reloaded.model.Save());
  }));
}

TEST(State, EveryInstructionSetGivesTheSameBytes) {
  std::vector<std::string> first;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<std::string> snapshots;
    for (uint64_t seed = 0; seed < 12; ++seed) {
      Random random(seed);
      const Config config = seed == 0 ? Resolve({}).value() : RandomConfig(random);
      Feeder feeder(kHour, config);
      for (const Point& point : UnrulyPoints(config, random, 600)) feeder.Send(point);
      snapshots.push_back(feeder.model.Save());
    }
    if (first.empty()) first = snapshots;
    EXPECT_TRUE(snapshots == first) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(State, DamagedBytesAreRefused) {
  Feeder feeder;
  feeder.Run(kDay, Daily, 1);
  const std::string snapshot = feeder.model.Save();
  std::string flipped = snapshot;
  flipped[flipped.size() / 2] ^= 1;
  std::string short_but_sealed = snapshot.substr(0, snapshot.size() / 2);
  SealSnapshot(&short_but_sealed);
  for (const std::string& bytes :
       {std::string(), snapshot.substr(0, 100), flipped, short_but_sealed}) {
    EXPECT_EQ(Model::Load(bytes, absl::LoadTimeZone).status().code(), absl::StatusCode::kDataLoss);
  }
}

TEST(State, ScoringWithoutLearningLeavesWhatIsKnown) {
  Feeder feeder(kHour);
  feeder.Run(30 * kDay, Daily, 1);
  ASSERT_TRUE(feeder.model.Update({.learning = false, .alerts = {}}).ok());
  const auto upside_down = [](Micros time) { return 200 - Wave(time); };
  const double at_first = feeder.Run(5 * kDay, upside_down, 1).errors[1];
  EXPECT_GT(feeder.Run(60 * kDay, upside_down, 1).errors[1], at_first / 2);
  feeder.Run(12 * kDay, Daily, 1);
  EXPECT_LT(feeder.Run(5 * kDay, Daily, 1).errors[1], 1.2);
}

TEST(State, StopsGrowingWithinItsBudget) {
  for (const auto& [preset, budget] : {std::pair("default", 1024), {"compact", 56}}) {
    Config config;
    config.preset = preset;
    Feeder feeder(kMinute, config);
    const auto restless = [&](Micros time) {
      return Wave(time) + (feeder.random.Below(300) == 0 ? 500 : 0);
    };
    feeder.Run(15 * kDay, restless, 20);
    const size_t grown = feeder.model.MemoryBytes();
    feeder.Run(5 * kDay, restless, 20);
    EXPECT_LE(grown, budget * 1024) << preset;
    EXPECT_LT(feeder.model.MemoryBytes(), grown + 512) << preset;
  }
}

}  // namespace
}  // namespace engram
