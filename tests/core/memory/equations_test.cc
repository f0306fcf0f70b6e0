// Equations 8 to 11 of the HTM_AI paper. The expected values were worked out from the printed
// formulas in floating point, apart from the code under test.

#include <string>
#include <vector>

#include "core/memory/pooler_kernels.h"
#include "core/memory/spatial_pooler.h"
#include "core/memory/temporal_memory.h"
#include "gtest/gtest.h"
#include "tests/core/memory/memory_testing.h"

namespace engram::memory_testing {
namespace {

// A pooler over five inputs whose columns 2 and 4 are those of the paper's Figure 2:
//   column 2: 0.37, 0.49 and 0.51 on inputs 0 to 2, and a synapse too weak to connect on input 3
//   column 4: 0.79 and 0.88 on inputs 2 and 3
SpatialPooler FigureTwo(IntensityForm form) {
  const PoolerConfig config{
      .columns = 16, .active_columns = 2, .learning = true, .increment = 0, .decrement = 0};
  const std::vector<std::vector<double>> columns{
      {}, {}, {0.37, 0.49, 0.51, 0.1}, {}, {0, 0, 0.79, 0.88}};
  std::vector<uint64_t> connected(5 * ProximalSynapses::RowWords(config));
  std::vector<uint16_t> strengths(16);
  std::vector<Permanence> permanences(16 * kInputBlock, kNoSynapse);
  for (size_t column = 0; column < columns.size(); ++column) {
    for (size_t bit = 0; bit < columns[column].size(); ++bit) {
      permanences[column * kInputBlock + bit] = ToPermanence(columns[column][bit]);
      if (columns[column][bit] >= 0.2) connected[bit * connected.size() / 5] |= 1U << column;
    }
  }
  std::string bytes;
  Archive::Writer (&bytes)(connected, strengths, permanences);
  SpatialPooler pooler(config, 5, form);
  EXPECT_TRUE(Restore(bytes, pooler));
  pooler.Step(Sdr{2}, true);  // Learning, at a rate of zero, has it measure both columns' norms.
  return pooler;
}

TEST(Equation8, AddsTheOverlapToTheNormOfConnectedPermanences) {
  SpatialPooler pooler = FigureTwo(IntensityForm::kPrinted);
  constexpr double kRounding = 0.005;  // The argument is kept in sixteenths.
  pooler.Step(Sdr{0, 1, 2, 3}, false);
  EXPECT_NEAR(IntensityValue(pooler.intensities()[2]), 0.96768, kRounding);  // sigmoid(3.39909)
  EXPECT_NEAR(IntensityValue(pooler.intensities()[4]), 0.93030, kRounding);  // sigmoid(2.59129)
  pooler.Step(Sdr{1, 2}, false);
  EXPECT_NEAR(IntensityValue(pooler.intensities()[2]), 0.91676, kRounding);  // sigmoid(2.39909)
  EXPECT_NEAR(IntensityValue(pooler.intensities()[4]), 0.83080, kRounding);  // sigmoid(1.59129)
  EXPECT_EQ(IntensityValue(pooler.intensities()[0]), 0.5);                   // sigmoid(0)
}

TEST(Equation8, StandardisedPutsTwoWinnersOneDeviationEitherSide) {
  SpatialPooler pooler = FigureTwo(IntensityForm::kServed);
  pooler.Step(Sdr{0, 1, 2, 3}, false);
  EXPECT_NEAR(IntensityValue(pooler.intensities()[2]), 0.731059, 1e-6);
  EXPECT_NEAR(IntensityValue(pooler.intensities()[4]), 0.268941, 1e-6);
  EXPECT_EQ(pooler.intensities()[0], 0);
}

TEST(Equation8, SaturatesAtThePapersSizes) {
  SpatialPooler pooler({.columns = 2048, .active_columns = 40}, 104, IntensityForm::kPrinted);
  Random random(1);
  pooler.Step(RandomSdr(104, 21, random), false);
  ASSERT_EQ(pooler.columns().size(), 40);
  for (const uint16_t column : pooler.columns()) EXPECT_EQ(pooler.intensities()[column], 255);
}

struct Changes {
  double active = 0;
  double inactive = 0;
};

// Column 2 learns to follow columns 0 and 1, and then follows column 0 alone. Returns what that
// does to its two synapses. The intensities are given by their sigmoid's arguments.
Changes Adjust(bool as_printed, double own, double active_source, double inactive_source) {
  const TemporalMemoryConfig config{.as_printed = as_printed,
                                    .cells_per_column = 1,
                                    .new_synapses = 2,
                                    .activation_threshold = 1,
                                    .matching_threshold = 1,
                                    .initial_permanence = 0.5,
                                    .omega = 3.5};
  std::vector<Intensity> before;
  for (const double argument : {active_source, inactive_source, -8.0}) {
    before.push_back(Nearest(128 + 16 * argument, 0, 255));
  }
  const std::vector<Intensity> after{0, 0, static_cast<Intensity>(Nearest(128 + 16 * own, 0, 255))};
  TemporalMemory memory(config, 3, 2);
  for (const Sdr& context : {Sdr{0, 1}, Sdr{0}}) {
    memory.Reset();
    memory.Step(context, before, true);
    memory.Step(Sdr{2}, after, true);
  }
  const auto change = [&](int source) {
    const int place = memory.segments().sources(0)[0] == source ? 0 : 1;
    return memory.segments().permanences(0)[place] / double{kFullPermanence} - 0.5;
  };
  return {change(0), change(1)};
}

constexpr double kPermanenceRounding = 4e-5;

// sigmoid(-1) = 0.268941 and sigmoid(2) = 0.880797.
TEST(Equations9To11, AsPrinted) {
  OnEveryTarget([] {
    const Changes weak_column = Adjust(true, -1, 2, 2);
    EXPECT_NEAR(weak_column.active, 0.035592, kPermanenceRounding);
    EXPECT_NEAR(weak_column.inactive, -0.010561, kPermanenceRounding);
    const Changes intense_column = Adjust(true, 2, -1, -1);
    EXPECT_NEAR(intense_column.active, 0.035592, kPermanenceRounding);
    EXPECT_EQ(intense_column.inactive, 0);
    const Changes saturated = Adjust(true, 8, 8, 8);
    EXPECT_NEAR(saturated.active, 0.022226, kPermanenceRounding);
    EXPECT_EQ(saturated.inactive, 0);
  });
}

TEST(Equations9To11, AsServedRiseWithIntensity) {
  OnEveryTarget([] {
    const Changes weak_column = Adjust(false, -1, 2, -8);
    EXPECT_NEAR(weak_column.active, 0.112377, kPermanenceRounding);
    EXPECT_NEAR(weak_column.inactive, -0.009308, kPermanenceRounding);
    const Changes intense_column = Adjust(false, 2, 2, -8);
    EXPECT_NEAR(intense_column.active, 0.145722, kPermanenceRounding);
    EXPECT_NEAR(intense_column.inactive, -0.042653, kPermanenceRounding);
  });
}

}  // namespace
}  // namespace engram::memory_testing
