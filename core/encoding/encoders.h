// Turns positions, phases and categories into sparse bits. The encoders keep no state. Each appends
// to an SDR, which stays sorted if the ranges are encoded from the lowest offset up.
#pragma once

#include <cstdint>

#include "core/encoding/sdr.h"

namespace engram {

// The part of the input that one encoder fills. 1 <= active <= bits <= kMaxSdrBits - offset.
struct BitRange {
  int offset = 0;
  int bits = 0;
  int active = 0;

  int end() const { return offset + bits; }
};

// A run of bits, so that near positions overlap. `position` is held to [0, 1].
void EncodePosition(double position, const BitRange& range, Sdr& sdr);

// A run of bits that wraps around, so that phases near 0 and 1 overlap. `phase` is held to [0, 1].
void EncodePhase(double phase, const BitRange& range, Sdr& sdr);

// Scattered bits, so that categories with different hashes overlap only by chance.
void EncodeCategory(uint64_t hash, const BitRange& range, Sdr& sdr);

}  // namespace engram
