// A small seeded generator (SplitMix64) that gives the same draws on every platform.
#pragma once

#include <cstdint>

#include "core/base/archive.h"

namespace engram {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  // A whole number in [0, bound).
  uint32_t Below(uint32_t bound) { return static_cast<uint32_t>((Next() >> 32) * bound >> 32); }

  // A number in [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  void Persist(Archive& archive) { archive(state_); }

 private:
  uint64_t state_;
};

}  // namespace engram
