#include <cmath>
#include <numeric>
#include <vector>

#include "core/forecast/bucket_decoder.h"
#include "core/forecast/overlap_decoder.h"
#include "gtest/gtest.h"
#include "tests/core/memory/memory_testing.h"

namespace engram::memory_testing {
namespace {

using Ranking = std::vector<OverlapDecoder::Candidate>;

Ranking Ranked(OverlapDecoder& decoder, const Sdr& predicted, size_t most = 5) {
  Ranking ranking;
  decoder.Rank(predicted, most, ranking);
  return ranking;
}

OverlapDecoder ThreeCategories() {
  OverlapDecoder decoder(20, 4, 10);
  decoder.Learn(0, Sdr{0, 1, 2, 3});
  decoder.Learn(1, Sdr{3, 4, 5, 6});
  decoder.Learn(7, Sdr{8, 19});
  return decoder;
}

TEST(OverlapDecoder, RanksCategoriesByTheShareOfTheirColumnsThatIsPredicted) {
  OverlapDecoder decoder = ThreeCategories();
  EXPECT_EQ(Ranked(decoder, {3, 4, 5, 19}), (Ranking{{1, 0.75}, {7, 0.5}, {0, 0.25}}));
  EXPECT_EQ(Ranked(decoder, {3, 4, 5, 19}, 1), (Ranking{{1, 0.75}}));
  EXPECT_EQ(Ranked(decoder, {3}), (Ranking{{0, 0.25}, {1, 0.25}}));
  EXPECT_EQ(Ranked(decoder, {10}), Ranking());
}

TEST(OverlapDecoder, KeepsACategorysLatestColumnsAcrossARestore) {
  OverlapDecoder decoder = ThreeCategories();
  decoder.Learn(0, Sdr{10});
  OverlapDecoder restored(20, 4, 10);
  ASSERT_TRUE(Restore(Saved(decoder), restored));
  EXPECT_EQ(Ranked(restored, {1, 2, 10}), (Ranking{{0, 1}}));
  OverlapDecoder narrower(10, 4, 10);
  EXPECT_FALSE(Restore(Saved(decoder), narrower));
}

const std::vector<int> kDecoderHorizons{1, 3};

// Step i of a cycle of four values, each with cells of its own.
void StepCycle(BucketDecoder& decoder, int i, bool learn = true) {
  const auto phase = static_cast<uint16_t>(i % 4);
  decoder.Step(Sdr{phase, static_cast<uint16_t>(phase + 4)}, 100 * phase, phase / 3.0, learn);
}

TEST(BucketDecoder, LearnsWhatFollowsAtEachHorizon) {
  BucketDecoder decoder(8, kDecoderHorizons);
  for (int i = 0; i < 100; ++i) StepCycle(decoder, i);
  for (int i = 100; i < 104; ++i) {
    StepCycle(decoder, i);
    EXPECT_NEAR(decoder.Forecast(0), 100 * ((i + 1) % 4), 1e-9);
    EXPECT_NEAR(decoder.Forecast(1), 100 * ((i + 3) % 4), 1e-9);
  }
  const BucketDecoder::Probabilities probabilities = decoder.Classify(0);
  EXPECT_GT(probabilities[0], 0.9);
  EXPECT_NEAR(std::accumulate(probabilities.begin(), probabilities.end(), 0.0), 1, 1e-5);
  EXPECT_LE(HeapBytes(decoder), BucketDecoder::FullBytes(8, kDecoderHorizons));
}

TEST(BucketDecoder, RepeatsTheLatestValueUntilItHasLearned) {
  BucketDecoder decoder(8, kDecoderHorizons);
  for (int i = 0; i < 19; ++i) StepCycle(decoder, i, false);
  EXPECT_EQ(decoder.Forecast(0), 200);
  for (int i = 0; i < 19; ++i) {
    decoder.Reset();
    StepCycle(decoder, i);
  }
  EXPECT_EQ(decoder.Forecast(0), 200) << "It learned across the start of a sequence.";
}

TEST(BucketDecoder, GoesOnAlikeAfterARestore) {
  BucketDecoder decoder(8, kDecoderHorizons);
  BucketDecoder restored = decoder;
  for (int i = 0; i < 10; ++i) StepCycle(decoder, i);
  ASSERT_TRUE(Restore(Saved(decoder), restored));
  for (int i = 10; i < 20; ++i) {
    StepCycle(decoder, i);
    StepCycle(restored, i);
  }
  EXPECT_EQ(Saved(decoder), Saved(restored));
}

TEST(BucketDecoder, DamagedBytesAreRefusedOrSafeToRun) {
  BucketDecoder original(8, kDecoderHorizons);
  for (int i = 0; i < 3; ++i) StepCycle(original, i);
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    BucketDecoder decoder(8, kDecoderHorizons);
    if (!Restore(Damaged(Saved(original), random), decoder)) {
      ++refused;
      continue;
    }
    for (int i = 0; i < 8; ++i) StepCycle(decoder, i);
    ASSERT_TRUE(std::isfinite(decoder.Forecast(0)));
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace engram::memory_testing
