// Arithmetic that gives the same bits on every CPU, which the C library's exp and log do not.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>

namespace engram {

// `x` held to [low, high]. Unlike std::clamp, it turns NaN into `low`.
inline double Bound(double x, double low, double high) { return x > low ? std::min(x, high) : low; }

// The whole number in [low, high] nearest to `x`. Defined for every `x`, unlike a cast.
inline int Nearest(double x, int low, int high) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and either neighbour will do.
  return low + static_cast<int>(Bound(x, low, high) - low + 0.5);
}

// e to the power `x`, to about 11 digits. `x` is held to [-700, 700].
inline double Exp(double x) {
  x = Bound(x, -700, 700);
  const int twos = Nearest(x * std::numbers::log2e, -1022, 1023);
  const double rest = x - twos * std::numbers::ln2;
  double sum = 1;
  for (int term = 9; term >= 1; --term) sum = 1 + sum * (rest * (1.0 / term));
  return sum * std::bit_cast<double>(static_cast<uint64_t>(twos + 1023) << 52);
}

// The natural logarithm of a positive `x`, to about 11 digits.
inline double Log(double x) {
  const auto bits = std::bit_cast<int64_t>(Bound(x, 1e-300, 1e300));
  const int64_t twos = (bits - std::bit_cast<int64_t>(std::numbers::sqrt2 / 2)) >> 52;
  const auto near_one = std::bit_cast<double>(bits - twos * (int64_t{1} << 52));
  const double z = (near_one - 1) / (near_one + 1);
  double sum = 0;
  for (int power = 13; power >= 1; power -= 2) sum = sum * (z * z) + 1.0 / power;
  return 2 * z * sum + static_cast<double>(twos) * std::numbers::ln2;
}

inline double Sigmoid(double x) { return 1 / (1 + Exp(-x)); }

}  // namespace engram
