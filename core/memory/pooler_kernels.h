// The spatial pooler's vector code.
//
// Overlaps are counted in bit planes: plane p holds bit p of every column's count, so that one
// instruction adds up as many columns as a vector has bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/encoding/sdr.h"
#include "core/memory/intensity.h"
#include "core/memory/permanence.h"

namespace engram {

// Rows are padded to whole vectors of the widest kind.
inline constexpr size_t kColumnBlock = 512;
inline constexpr size_t kInputBlock = 32;

// Marks an input bit outside a column's potential synapses.
inline constexpr Permanence kNoSynapse = -1;

struct BitPlanes {
  uint64_t* data;
  size_t words;  // In each plane.
  int count;     // At least 3, and enough for the highest overlap.
};

// Equation 2 before boosting. `connected` has a row of `planes.words` for each input bit.
void CountOverlaps(const uint64_t* connected, SdrView input, BitPlanes planes);

// Equation 3 with global inhibition: the `k` columns of highest overlap, or all that have any if
// they are fewer. Ties go to the lower column.
void PickTopColumns(BitPlanes planes, int k, Sdr& columns);

// Writes each column's overlap, padding included.
void UnpackOverlaps(BitPlanes planes, uint16_t* overlaps);

// Equation 8 as printed, for every column. `strengths` is its second term, in intensity steps.
void PrintedIntensities(const uint16_t* overlaps, const uint16_t* strengths,
                        std::span<Intensity> intensities);

// Equation 3 with local inhibition: zeroes in `winners` each score that is beaten within `radius`
// by as many as would be active there at the given `density`.
void InhibitLocally(std::span<const int64_t> scores, int radius, double density, int64_t* winners);

// Adds `changes` to one column's synapses. Lists in `crossed` the input bits whose synapses became
// connected or ceased to be.
void AdaptColumn(std::span<Permanence> permanences, const Permanence* changes, Permanence connected,
                 Sdr& crossed);

// The L2 norm of the connected permanences, on their own scale.
double ConnectedNorm(std::span<const Permanence> permanences, Permanence connected);

}  // namespace engram
