// The temporal memory's vector code. A segment's synapses fit in one 32-bit mask, bit i standing
// for place i of its rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/encoding/sdr.h"
#include "core/memory/cell_activity.h"
#include "core/memory/intensity.h"
#include "core/memory/permanence.h"
#include "core/memory/segment_table.h"

namespace engram {

// How a segment answers to the active cells.
struct Match {
  Segment segment;
  uint32_t active;  // The synapses from active cells.
  uint16_t cell;
  uint8_t count;      // How many those are.
  uint8_t connected;  // How many of them are connected: the sum in equation 7 of the HTM_AI paper.
};

struct MatchQuery {
  const SegmentTable& table;
  const CellActivity& cells;
  const ActivityIndex& index;  // Of `cells`.
  int least_active;            // Segments with fewer active synapses are left out.
  Permanence connected;
};

// Writes the matches among the segments of `columns`, column by column, and returns their number.
// `queue` is scratch. It and `matches` have room for those segments, and `queue` for a chunk more.
size_t MatchColumns(const MatchQuery& query, SdrView columns, Segment* queue, Match* matches);

// The same among the segments in [begin, end).
size_t MatchRange(const MatchQuery& query, Segment begin, Segment end, Match* matches);

// What one step teaches its segments.
struct Lesson {
  Permanence increment;
  Permanence decrement;

  // When set, these replace the fixed amounts above.
  const IntensityRates* rates;
  const CellActivity& now;
  const CellActivity& before;
  const ActivityIndex* index;  // Of `before`, or null if inactive columns' intensities matter.

  // The cells to grow synapses to: the previous winners in random order, and then again, followed
  // by a row's width of padding. Each segment starts from its own place in the first copy.
  const uint16_t* candidates;
  uint32_t candidate_count;
  uint32_t salt;  // Picks those places.
  int new_synapses;
  int most_synapses;
  Permanence initial;
};

// Equations 5 and 9: strengthens each match's active synapses and weakens its others. Then grows
// synapses until `new_synapses` are active, in place of the weakest inactive ones if need be.
// Leaves `matches` spoiled.
void AdaptSegments(const Lesson& lesson, std::span<Match> matches, SegmentTable& table);

// Gives each of `cells` a new segment, with synapses from the candidates.
void GrowSegments(const Lesson& lesson, SdrView cells, SegmentTable& table);

// The place in its column of the cell with the fewest segments: the first such from `start` on,
// going round.
int LeastUsedCell(const uint8_t* loads, int cells, int start);

// Where in the candidates a segment starts.
inline uint32_t FirstCandidate(Segment segment, uint32_t salt, uint32_t candidate_count) {
  return static_cast<uint32_t>(uint64_t{(segment + salt) * 0x9e3779b9U} * candidate_count >> 32);
}

}  // namespace engram
