// The temporal memory: learns which active columns follow which, in context. The learning rules of
// HTM, HTM_AI (Niu et al., 2022) and TPL_LA (Li et al., 2021) are small variations on one step.
// Equation numbers are the HTM_AI paper's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/base/random.h"
#include "core/encoding/sdr.h"
#include "core/memory/cell_activity.h"
#include "core/memory/intensity.h"
#include "core/memory/segment_kernels.h"
#include "core/memory/segment_table.h"
#include "core/memory/temporal_memory_config.h"

namespace engram {

class TemporalMemory {
 public:
  // `config` must be valid, and columns << CellBits(config) at most kMaxSdrBits. A step may have up
  // to `active_columns` columns.
  TemporalMemory(const TemporalMemoryConfig& config, int columns, int active_columns);

  // The most heap that such a memory holds.
  static size_t FullBytes(const TemporalMemoryConfig& config, int columns, int active_columns);

  // `intensities` has one for every column under the HTM_AI rule, and is otherwise ignored.
  // In the served form, those of inactive columns must be 0.
  void Step(SdrView columns, std::span<const Intensity> intensities, bool learn);

  // Starts a new sequence: the next step has no context.
  void Reset() { now_.Clear(); }

  // The share of the latest step's columns that were not predicted.
  double raw_anomaly() const { return raw_anomaly_; }

  // The cells that stand for the latest step in its context: the predicted ones, and one for each
  // other active column. All are below cell_count().
  const Sdr& winner_cells() const { return now_.winners(); }
  int cell_count() const { return columns_ << table_.cell_bits(); }

  // The winner cells and all those of bursting columns: equation 4.
  void ActiveCells(Sdr& cells) const { now_.ActiveCells(cells); }

  // The columns expected at the next step: equation 7. This looks at every segment.
  void PredictColumns(Sdr& columns) const;

  const SegmentTable& segments() const { return table_; }

  void Persist(Archive& archive);

 private:
  void ActivateCells(SdrView columns, std::span<const Match> matches, bool learn);
  void ActivateUnpredicted(uint16_t column, int place, bool learn);
  int PlaceForNewSegment(uint16_t column);
  void Learn(const ActivityIndex& index);
  void ShuffleCandidates();
  bool InactiveIntensitiesMatter() const;
  void PunishMistakes(const ActivityIndex& index);
  template <class F>
  void ForEachMatch(const MatchQuery& query, F f) const;
  void ReserveScratch();

  TemporalMemoryConfig config_;
  int columns_;
  size_t most_visited_;  // The most segments that the columns of one step can have.
  Permanence connected_;
  IntensityRates rates_{};
  Random random_;
  SegmentTable table_;
  CellActivity now_;
  double raw_anomaly_ = 0;

  // Scratch for one step.
  CellActivity before_;
  std::vector<Segment> queue_;
  std::vector<Match> matches_;
  std::vector<Match> learners_;
  size_t learner_count_ = 0;
  Sdr growers_;  // The cells that get a new segment.
  Sdr candidates_;
};

}  // namespace engram
