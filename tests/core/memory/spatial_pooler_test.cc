#include "core/memory/spatial_pooler.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <set>
#include <thread>
#include <vector>

#include "core/encoding/encoders.h"
#include "core/memory/pooler_kernels.h"
#include "gtest/gtest.h"
#include "tests/core/memory/memory_testing.h"

namespace engram::memory_testing {
namespace {

// Equation 2, from the permanences.
std::vector<int> PlainOverlaps(const SpatialPooler& pooler, const PoolerConfig& config,
                               const Sdr& input) {
  std::vector<int> overlaps(config.columns);
  for (int column = 0; column < config.columns; ++column) {
    for (const uint16_t bit : input) {
      overlaps[column] +=
          pooler.synapses().permanences(column)[bit] >= ToPermanence(config.connected);
    }
  }
  return overlaps;
}

// Equation 3.
Sdr PlainWinners(const std::vector<int>& overlaps, size_t k) {
  Sdr columns(overlaps.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::erase_if(columns, [&](int column) { return overlaps[column] == 0; });
  std::ranges::stable_sort(columns, [&](int a, int b) { return overlaps[a] > overlaps[b]; });
  columns.resize(std::min(k, columns.size()));
  std::ranges::sort(columns);
  return columns;
}

Sdr RunAt(double position) {
  Sdr input;
  EncodePosition(position, {.bits = 400, .active = 21}, input);
  return input;
}

TEST(SpatialPooler, PicksTheHighestOverlapsWhileItLearnsOnEveryTarget) {
  for (const int columns : {16, 100, 512, 1100}) {
    const PoolerConfig config{.columns = columns,
                              .active_columns = 12,
                              .learning = true,
                              .increment = 0.1,
                              .decrement = 0.07};
    OnEveryTarget([&] {
      SpatialPooler pooler(config, 300);
      Random random(columns);
      for (const int active : {0, 1, 2, 7, 8, 9, 21, 21, 21, 64, 100, 256, 300, 5, 5, 5}) {
        const Sdr input = RandomSdr(300, active, random);
        const Sdr expected = PlainWinners(PlainOverlaps(pooler, config, input), 12);
        pooler.Step(input, true);
        EXPECT_EQ(pooler.columns(), expected) << columns << " columns, " << active << " bits";
      }
    });
  }
}

TEST(SpatialPooler, OnlyWinnersLearnAndOnlyWhenAsked) {
  const PoolerConfig config{.learning = true, .increment = 0.05, .decrement = 0.01};
  const SpatialPooler before(config, 400);
  SpatialPooler pooler = before;
  const Sdr input = RunAt(0.5);
  pooler.Step(input, false);
  pooler.Step(input, true);
  for (int column = 0; column < config.columns; ++column) {
    for (int bit = 0; bit < 400; ++bit) {
      int expected = before.synapses().permanences(column)[bit];
      if (expected != kNoSynapse && std::ranges::count(pooler.columns(), column) > 0) {
        const int change = std::ranges::count(input, bit) > 0 ? 1600 : -320;
        expected = std::clamp(expected + change, 0, 32000);
      }
      ASSERT_EQ(pooler.synapses().permanences(column)[bit], expected);
    }
  }
}

TEST(SpatialPooler, NearInputsShareColumnsAndFarOnesDoNot) {
  SpatialPooler pooler({}, 400);
  const auto columns_at = [&](double position) {
    pooler.Step(RunAt(position), true);
    return pooler.columns();
  };
  EXPECT_GE(Overlap(columns_at(0.5), columns_at(0.503)), 7);
  EXPECT_LE(Overlap(columns_at(0.5), columns_at(0.8)), 2);
}

TEST(SpatialPooler, LocalReceptiveFieldsMapInputsToNearbyColumns) {
  SpatialPooler pooler({.receptive_field = 0.05}, 400);
  pooler.Step(RunAt(0.25), false);
  ASSERT_EQ(pooler.columns().size(), 12);
  for (const uint16_t column : pooler.columns()) EXPECT_NEAR(column / 512.0, 0.26, 0.08);
}

TEST(SpatialPooler, LocalInhibitionKeepsWinnersApart) {
  // About one column in each neighbourhood of 41 may be active.
  const PoolerConfig config{.inhibition_radius = 20, .learning = true};
  SpatialPooler pooler(config, 400);
  const std::vector<int> overlaps = PlainOverlaps(pooler, config, RunAt(0.3));
  pooler.Step(RunAt(0.3), false);
  EXPECT_GE(pooler.columns().size(), 8);
  EXPECT_LE(pooler.columns().size(), 12);
  for (const int winner : pooler.columns()) {
    const auto begin = overlaps.begin() + std::max(0, winner - 20);
    const auto end = overlaps.begin() + std::min(512, winner + 21);
    EXPECT_EQ(std::max_element(begin, end) - overlaps.begin(), winner);
  }
}

TEST(SpatialPooler, BoostingPutsIdleColumnsToWork) {
  const auto columns_used = [](double boost_strength) {
    SpatialPooler pooler({.learning = true, .boost_strength = boost_strength, .boost_period = 50},
                         400);
    std::set<int> used;
    for (int step = 0; step < 200; ++step) {
      pooler.Step(RunAt(step % 2), true);
      used.insert(pooler.columns().begin(), pooler.columns().end());
    }
    return used.size();
  };
  EXPECT_LE(columns_used(0), 24);
  EXPECT_GT(columns_used(10), 200);
}

TEST(SpatialPooler, WithoutLearningIsSharedAndNeitherSavedNorCounted) {
  std::vector<std::unique_ptr<SpatialPooler>> poolers(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(poolers.size());
    for (auto& pooler : poolers) {
      threads.emplace_back(
          [&] { pooler = std::make_unique<SpatialPooler>(PoolerConfig{.seed = 77}, 400); });
    }
  }
  for (const auto& pooler : poolers) EXPECT_EQ(&pooler->synapses(), &poolers[0]->synapses());
  EXPECT_NE(&SpatialPooler({.seed = 78}, 400).synapses(), &poolers[0]->synapses());
  EXPECT_EQ(Saved(*poolers[0]), "");
  EXPECT_LT(HeapBytes(*poolers[0]), 1000);
}

TEST(SpatialPooler, PastTheLimitOnSharingHasACopyThatCountsAndActsAlike) {
  const std::weak_ptr unused = ProximalSynapses::Shared({.seed = 99}, 400);
  EXPECT_FALSE(unused.expired());
  std::vector<SpatialPooler> poolers;
  for (int seed = 100; poolers.size() <= ProximalSynapses::kMostShared; ++seed) {
    poolers.emplace_back(PoolerConfig{.seed = seed}, 400);
  }
  EXPECT_TRUE(unused.expired());
  EXPECT_LT(HeapBytes(poolers.front()), 1000);

  SpatialPooler apart({.seed = 99}, 400);
  poolers.clear();
  SpatialPooler sharing({.seed = 99}, 400);
  EXPECT_GT(HeapBytes(apart), 400 * 512 / 8);
  EXPECT_LT(HeapBytes(sharing), 1000);
  EXPECT_EQ(Saved(apart), "");
  apart.Step(RunAt(0.5), true);
  sharing.Step(RunAt(0.5), true);
  EXPECT_EQ(apart.columns(), sharing.columns());
}

}  // namespace
}  // namespace engram::memory_testing
