// The state of a temporal memory's cells at one step.
#pragma once

#include <cstdint>
#include <vector>

#include "core/encoding/sdr.h"
#include "core/memory/intensity.h"

namespace engram {

struct CellActivity {
  std::vector<uint32_t> bits;  // One for each cell, set if it is active.
  Sdr winners;                 // The cells that learn, and that the next step grows synapses to.
  Sdr bursting;                // The columns whose cells are all active. Others have only winners.
  std::vector<Intensity> intensities;  // Of every column, under the HTM_AI rule.

  bool active(uint16_t cell) const { return (bits[cell / 32] >> cell % 32 & 1) != 0; }
};

}  // namespace engram
