#include "core/encoding/encoders.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "gtest/gtest.h"
#include "tests/core/memory/memory_testing.h"

namespace engram::memory_testing {
namespace {

template <class Encoder, class Input>
Sdr Encoded(Encoder encode, Input input,
            BitRange range = {.offset = 100, .bits = 10, .active = 3}) {
  Sdr sdr;
  encode(input, range, sdr);
  return sdr;
}

TEST(Encoders, APositionIsARunThatStaysInItsRange) {
  EXPECT_EQ(Encoded(EncodePosition, 0), (Sdr{100, 101, 102}));
  EXPECT_EQ(Encoded(EncodePosition, 0.3), (Sdr{102, 103, 104}));
  EXPECT_EQ(Encoded(EncodePosition, 1), (Sdr{107, 108, 109}));
  EXPECT_EQ(Encoded(EncodePosition, INFINITY), Encoded(EncodePosition, 1));
  EXPECT_EQ(Encoded(EncodePosition, -5), Encoded(EncodePosition, 0));
  EXPECT_EQ(Encoded(EncodePosition, NAN), Encoded(EncodePosition, 0));
}

TEST(Encoders, APhaseWrapsAround) {
  EXPECT_EQ(Encoded(EncodePhase, 0.5), (Sdr{105, 106, 107}));
  EXPECT_EQ(Encoded(EncodePhase, 0.9), (Sdr{100, 101, 109}));
  EXPECT_EQ(Encoded(EncodePhase, 0.999), Encoded(EncodePhase, 0));
}

TEST(Encoders, CategoriesOverlapOnlyByChance) {
  constexpr BitRange kRange{.bits = 1024, .active = 40};
  for (uint64_t hash = 0; hash < 200; ++hash) {
    EXPECT_LE(
        Overlap(Encoded(EncodeCategory, hash, kRange), Encoded(EncodeCategory, hash + 1, kRange)),
        8);
  }
}

TEST(Encoders, AppendSortedBitsWithinAnyRange) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const int bits = 1 + static_cast<int>(random.Below(50));
    const int active = 1 + static_cast<int>(random.Below(bits));
    Sdr sdr;
    EncodePosition(random.Uniform(), {0, bits, active}, sdr);
    EncodePhase(random.Uniform(), {bits, bits, active}, sdr);
    EncodeCategory(random.Next(), {2 * bits, bits, active}, sdr);
    ASSERT_EQ(sdr.size(), 3 * active);
    EXPECT_EQ(std::ranges::adjacent_find(sdr, std::greater_equal()), sdr.end());
    for (int i = 0; i < 3 * active; ++i) EXPECT_EQ(sdr[i] / bits, i / active);
  }
}

}  // namespace
}  // namespace engram::memory_testing
