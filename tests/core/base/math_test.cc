#include "core/base/math.h"

#include <gtest/gtest.h>

#include <cmath>

namespace engram {
namespace {

TEST(Math, ExpAndLogAgreeWithTheCLibrary) {
  for (int i = -600; i <= 600; ++i) {
    const double x = i * 0.37;
    EXPECT_NEAR(Exp(x) / std::exp(x), 1, 1e-10) << x;
    EXPECT_NEAR(Log(std::exp(x)), x, 1e-10) << x;
  }
}

TEST(Math, NearestIsDefinedForEveryInput) {
  EXPECT_EQ(Nearest(-2.6, -5, 5), -3);
  EXPECT_EQ(Nearest(1e300, -5, 5), 5);
  EXPECT_EQ(Nearest(NAN, -5, 5), -5);
}

}  // namespace
}  // namespace engram
