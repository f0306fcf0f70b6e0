// A synapse's permanence, as a whole number so that learning is exact on every CPU.
#pragma once

#include <cstdint>

#include "core/base/math.h"

namespace engram {

using Permanence = int16_t;

// Stands for 1.0. The papers' rates, down to 0.0005, are whole numbers on this scale.
inline constexpr Permanence kFullPermanence = 32000;

inline Permanence ToPermanence(double value) {
  return static_cast<Permanence>(Nearest(value * kFullPermanence, 0, kFullPermanence));
}

}  // namespace engram
