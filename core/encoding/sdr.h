// The sparse distributed representation (SDR) that every stage of a model reads and writes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace engram {

inline constexpr int kMaxSdrBits = 65536;

// The indices of the active bits, in rising order: input bits, columns or cells.
using Sdr = std::vector<uint16_t>;
using SdrView = std::span<const uint16_t>;

}  // namespace engram
