#include "tests/core/memory/reference_memory.h"

#include <array>
#include <set>
#include <vector>

#include "core/memory/temporal_memory.h"
#include "gtest/gtest.h"
#include "tests/core/memory/memory_testing.h"

namespace engram::memory_testing {
namespace {

struct Scenario {
  TemporalMemoryConfig config;
  int columns = 0;
  int active_columns = 0;
};

// The seed picks the rule. Sizes go from tiny to more active columns than the register index holds.
Scenario RandomScenario(int seed) {
  Random random(seed);
  const auto between = [&](int low, int high) { return low + int(random.Below(high - low + 1)); };
  Scenario scenario;
  TemporalMemoryConfig& config = scenario.config;
  config.rule = std::array{LearningRule::kHtm, LearningRule::kHtmAi, LearningRule::kHtmAi,
                           LearningRule::kTplLa}[seed % 4];
  config.as_printed = seed % 4 == 2;
  config.cells_per_column = std::array{1, 3, 8, 16, 24, 32}[random.Below(6)];
  scenario.columns =
      std::array{90, 512, 2048, 8192}[random.Below(config.cells_per_column > 8 ? 3 : 4)];
  scenario.active_columns = seed % 7 == 0 ? between(55, 70) : between(3, 24);
  config.segments = between(4, 14) * scenario.active_columns + 16;
  config.segments_per_cell = between(1, 5);
  config.synapses_per_segment = std::array{5, 8, 12, 16, 32}[seed % 5];
  config.new_synapses = between(3, config.synapses_per_segment);
  config.activation_threshold = between(2, std::min(config.new_synapses, scenario.active_columns));
  config.matching_threshold = between(1, config.activation_threshold);
  config.initial_permanence = between(3, 6) / 10.0;
  config.omega = between(20, 40) / 10.0;
  config.mistake_decrement = seed % 3 == 0 ? 0.03 : 0;
  config.steady_winners = seed % 3 == 1;
  config.seed = seed;
  return scenario;
}

// A few symbols that mostly come round in order, with some columns dropped and some added.
Sdr NextColumns(const Scenario& scenario, int step, Random& random) {
  Random symbol(random.Below(8) == 0 ? random.Below(9) : step % 6);
  Sdr columns = RandomSdr(scenario.columns, scenario.active_columns, symbol);
  while (!columns.empty() && random.Below(3) == 0) {
    columns.erase(columns.begin() + random.Below(columns.size()));
    columns.push_back(random.Below(scenario.columns));
  }
  const std::set<uint16_t> distinct(columns.begin(), columns.end());
  return random.Below(50) == 0 ? Sdr() : Sdr(distinct.begin(), distinct.end());
}

std::vector<Intensity> NextIntensities(const Scenario& scenario, const Sdr& columns,
                                       Random& random) {
  std::vector<Intensity> intensities(scenario.columns);
  if (scenario.config.as_printed) {
    for (Intensity& intensity : intensities) intensity = random.Below(256);
  }
  const bool saturated = random.Below(2) == 0;
  for (const uint16_t column : columns) intensities[column] = saturated ? 255 : random.Below(256);
  return intensities;
}

::testing::AssertionResult SameSynapses(const SegmentTable& table, const ReferenceMemory& plain) {
  if (table.size() != plain.segments().size()) return ::testing::AssertionFailure() << "sizes";
  for (Segment s = 0; s < table.size(); ++s) {
    const ReferenceMemory::Dendrite& expected = plain.segments()[s];
    bool same = table.cell(s) == expected.cell;
    for (size_t i = 0; i < expected.synapses.size(); ++i) {
      const auto [source, permanence] = expected.synapses[i];
      same = same && table.permanences(s)[i] == permanence &&
             (permanence == 0 || table.sources(s)[i] == source);
    }
    if (!same) return ::testing::AssertionFailure() << "segment " << s;
  }
  return ::testing::AssertionSuccess();
}

void ExpectSameState(const TemporalMemory& fast, const ReferenceMemory& plain, const Sdr& predicted,
                     size_t columns) {
  Sdr sdr;
  EXPECT_EQ(fast.winner_cells(), plain.winners());
  fast.ActiveCells(sdr);
  EXPECT_EQ(sdr, plain.active());
  fast.PredictColumns(sdr);
  EXPECT_EQ(sdr, predicted);
  EXPECT_NEAR(fast.raw_anomaly() * columns, plain.unpredicted(), 1e-9);
  EXPECT_TRUE(SameSynapses(fast.segments(), plain));
}

TEST(ReferenceMemory, IsMatchedStepByStepOnEveryTargetAndAcrossRestores) {
  int predictions = 0;
  int full_tables = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const Scenario scenario = RandomScenario(seed);
    ASSERT_TRUE(scenario.config.Validate().ok());
    const TemporalMemory blank(scenario.config, scenario.columns, scenario.active_columns);
    std::vector fast(hwy::SupportedAndGeneratedTargets().size(), blank);
    ReferenceMemory plain(scenario.config);
    Random random(seed);
    for (int step = 0; step < 120; ++step) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", step " << step);
      const Sdr columns = NextColumns(scenario, step, random);
      const std::vector<Intensity> intensities = NextIntensities(scenario, columns, random);
      const bool learn = random.Below(10) != 0;
      const bool reset = random.Below(40) == 0;
      if (reset) plain.Reset();
      plain.Step(columns, intensities, learn);
      const Sdr predicted = plain.PredictedColumns();
      predictions += predicted.empty() ? 0 : 1;
      auto memory = fast.begin();
      OnEveryTarget([&] {
        if (step % 50 == 49) {
          const std::string bytes = Saved(*memory);
          EXPECT_TRUE(Restore(bytes, *memory = blank));
        }
        if (reset) memory->Reset();
        memory->Step(columns, intensities, learn);
        ExpectSameState(*memory++, plain, predicted, columns.size());
      });
      if (HasFailure()) return;
    }
    full_tables += std::ssize(plain.segments()) == scenario.config.segments ? 1 : 0;
  }
  // The comparison means little unless the memories predict, and have to forget.
  EXPECT_GT(predictions, 1500);
  EXPECT_GT(full_tables, 10);
}

}  // namespace
}  // namespace engram::memory_testing
