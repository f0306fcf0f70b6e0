#include "core/memory/temporal_memory.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>

#include "core/memory/pooler_config.h"

namespace engram {
namespace {

// The most segments that the columns of one step can have.
size_t MostVisited(const TemporalMemoryConfig& config, int active_columns) {
  return std::min(config.segments, active_columns * (config.segments_per_cell << CellBits(config)));
}

size_t MostWinners(const TemporalMemoryConfig& config, int active_columns) {
  return active_columns << CellBits(config);
}

}  // namespace

TemporalMemory::TemporalMemory(const TemporalMemoryConfig& config, int columns, int active_columns)
    : config_(config),
      columns_(columns),
      active_columns_(active_columns),
      random_(config.seed),
      table_(config, columns),
      best_match_(columns) {
  const bool intense = config.rule == LearningRule::kHtmAi;
  if (intense) rates_ = MakeIntensityRates(config.intensity_form(), config.omega);
  for (CellActivity* activity : {&now_, &before_}) {
    activity->bits.resize((cell_count() + 31) / 32);
    activity->winners.reserve(MostWinners(config, active_columns));
    activity->bursting.reserve(active_columns);
    activity->intensities.resize(intense ? columns : 0);
  }
  growers_.reserve(active_columns);
  candidates_.resize(2 * MostWinners(config, active_columns) + kMaxSynapsesPerSegment);
}

size_t TemporalMemory::FullBytes(const TemporalMemoryConfig& config, int columns,
                                 int active_columns) {
  const size_t activity_bytes =
      ((columns << CellBits(config)) + 31) / 32 * sizeof(uint32_t) + columns * sizeof(Intensity);
  const size_t listed =
      4 * MostWinners(config, active_columns) + 3 * active_columns + kMaxSynapsesPerSegment;
  return SegmentTable::FullBytes(config, columns) + 2 * activity_bytes +
         columns * sizeof(uint32_t) + listed * sizeof(uint16_t) +
         (MostVisited(config, active_columns) + 1) * (sizeof(Segment) + sizeof(Match));
}

void TemporalMemory::Step(SdrView columns, std::span<const Intensity> intensities, bool learn) {
  std::swap(before_, now_);
  Clear(now_);
  std::copy_n(intensities.begin(), now_.intensities.size(), now_.intensities.begin());
  ActivatePredictedCells(columns);

  int unpredicted = 0;
  growers_.clear();
  for (const uint16_t column : columns) {
    const uint32_t predicted = ActiveIn(column);
    for (uint32_t cells = predicted; cells != 0; cells &= cells - 1) {
      now_.winners.push_back(Cell(column, std::countr_zero(cells)));
    }
    if (predicted == 0) {
      ++unpredicted;
      ActivateUnpredicted(column, learn);
    }
    best_match_[column] = 0;
  }
  raw_anomaly_ = columns.empty() ? 0 : unpredicted / static_cast<double>(columns.size());

  if (learn && !before_.winners.empty()) Learn();
}

void TemporalMemory::Reset() { Clear(now_); }

// Equation 4, first case. Leaves the segments that predicted at the front of `matches_`, and notes
// the best of the others in each column.
void TemporalMemory::ActivatePredictedCells(SdrView columns) {
  // TPL_LA has no best matching cell, so it needs only the segments that may be active.
  const bool seeks_best = config_.rule != LearningRule::kTplLa;
  const int least = seeks_best ? config_.matching_threshold : config_.activation_threshold;
  ReserveScratch();
  const std::span matches(matches_.data(), MatchColumns(Query(before_, least), columns,
                                                        queue_.data(), matches_.data()));
  const auto predicts = [&](const Match& m) { return m.connected >= config_.activation_threshold; };
  learners_ = std::partition(matches.begin(), matches.end(), predicts) - matches.begin();
  for (const Match& match : matches.first(learners_)) {
    const uint16_t cell = table_.cell(match.segment);
    now_.bits[cell / 32] |= uint32_t{1} << cell % 32;
  }
  if (!seeks_best) return;
  for (const Match& match : matches.subspan(learners_)) {
    uint32_t& best = best_match_[table_.cell(match.segment) >> table_.cell_bits()];
    best = std::max(best, uint32_t{match.count} << kSegmentBits | match.segment);
  }
}

// Equation 4, second case, and the choice of a learning cell.
void TemporalMemory::ActivateUnpredicted(uint16_t column, bool learn) {
  uint16_t winner = 0;
  if (best_match_[column] != 0) {
    const Segment segment = best_match_[column] & ((1 << kSegmentBits) - 1);
    winner = table_.cell(segment);
    if (learn)
      learners_ += MatchRange(Query(before_, 1), segment, segment + 1, &matches_[learners_]);
  } else {
    const auto start = static_cast<int>(random_.Below(config_.cells_per_column));
    winner = Cell(column, LeastUsedCell(table_.loads(column), config_.cells_per_column, start));
    growers_.push_back(winner);
  }
  now_.winners.push_back(winner);

  // While TPL_LA learns in a context, only its learning cells are active. That keeps each place in
  // a sequence apart from every other place with the same input.
  if (config_.rule == LearningRule::kTplLa && learn && !before_.winners.empty()) {
    now_.bits[winner / 32] |= uint32_t{1} << winner % 32;
  } else {
    Burst(column);
    now_.bursting.push_back(column);
  }
}

void TemporalMemory::Learn() {
  if (config_.mistake_decrement > 0) PunishMistakes();

  // One shuffle serves all the step's segments: each takes a run from its own place in it.
  const auto count = static_cast<uint32_t>(before_.winners.size());
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t place = random_.Below(i + 1);
    candidates_[i] = candidates_[place];
    candidates_[place] = before_.winners[i];
  }
  std::copy_n(candidates_.begin(), count, candidates_.begin() + count);

  const Lesson lesson{
      .increment = ToPermanence(config_.increment),
      .decrement = ToPermanence(config_.decrement),
      .rates = config_.rule == LearningRule::kHtmAi ? &rates_ : nullptr,
      .intensities = now_.intensities.data(),
      .previous_intensities = before_.intensities.data(),
      .candidates = candidates_.data(),
      .candidate_count = count,
      .salt = static_cast<uint32_t>(random_.Next()),
      .new_synapses = config_.new_synapses,
      .most_synapses = config_.synapses_per_segment,
      .initial = ToPermanence(config_.initial_permanence),
  };
  const std::span learners(matches_.data(), learners_);
  table_.Tick();
  for (const Match& match : learners) table_.MarkUsed(match.segment);
  AdaptSegments(lesson, learners, table_);
  GrowSegments(lesson, growers_, table_);
}

template <class F>
void TemporalMemory::ForEachMatch(const MatchQuery& query, F f) const {
  std::array<Match, 512> matches;
  const auto size = static_cast<Segment>(table_.size());
  for (Segment begin = 0; begin < size; begin += matches.size()) {
    const Segment end = std::min<Segment>(size, begin + matches.size());
    std::for_each_n(matches.begin(), MatchRange(query, begin, end, matches.data()), f);
  }
}

// Section 3.2 of the HTM_AI paper weakens these segments, though its Algorithm 1 does not.
void TemporalMemory::PunishMistakes() {
  const Permanence decrement = ToPermanence(config_.mistake_decrement);
  ForEachMatch(Query(before_, config_.matching_threshold), [&](const Match& match) {
    if (ActiveIn(table_.cell(match.segment) >> table_.cell_bits()) != 0) return;
    for (uint32_t places = match.active; places != 0; places &= places - 1) {
      Permanence& permanence = table_.permanences(match.segment)[std::countr_zero(places)];
      permanence = static_cast<Permanence>(std::max(0, permanence - decrement));
    }
  });
}

void TemporalMemory::PredictColumns(Sdr& columns) const {
  std::array<uint64_t, kMaxColumns / 64> predicted{};
  ForEachMatch(Query(now_, config_.activation_threshold), [&](const Match& match) {
    const int column = table_.cell(match.segment) >> table_.cell_bits();
    predicted[column / 64] |= uint64_t{match.connected >= config_.activation_threshold}
                              << column % 64;
  });
  columns.clear();
  for (int word = 0; word * 64 < columns_; ++word) {
    for (uint64_t bits = predicted[word]; bits != 0; bits &= bits - 1) {
      columns.push_back(static_cast<uint16_t>(word * 64 + std::countr_zero(bits)));
    }
  }
}

void TemporalMemory::ActiveCells(Sdr& cells) const {
  cells.clear();
  int last_column = -1;
  for (const uint16_t winner : now_.winners) {
    const int column = winner >> table_.cell_bits();
    if (std::exchange(last_column, column) == column) continue;
    for (uint32_t active = ActiveIn(column); active != 0; active &= active - 1) {
      cells.push_back(Cell(column, std::countr_zero(active)));
    }
  }
}

uint16_t TemporalMemory::Cell(int column, int place) const {
  return static_cast<uint16_t>(column << table_.cell_bits() | place);
}

// A column's cells never straddle two words.
uint32_t TemporalMemory::ActiveIn(int column) const {
  const uint16_t first = Cell(column, 0);
  return now_.bits[first / 32] >> first % 32 & UINT32_MAX >> (32 - config_.cells_per_column);
}

void TemporalMemory::Burst(int column) {
  const uint16_t first = Cell(column, 0);
  now_.bits[first / 32] |= UINT32_MAX >> (32 - config_.cells_per_column) << first % 32;
}

void TemporalMemory::Clear(CellActivity& activity) {
  for (const uint16_t winner : activity.winners) activity.bits[winner / 32] = 0;
  activity.winners.clear();
  activity.bursting.clear();
}

MatchQuery TemporalMemory::Query(const CellActivity& cells, int least_active) const {
  return {table_, cells, least_active, ToPermanence(config_.connected)};
}

// The scratch grows in step with the table.
void TemporalMemory::ReserveScratch() {
  const size_t room = std::min(table_.capacity(), MostVisited(config_, active_columns_)) + 1;
  if (queue_.size() >= room) return;
  queue_ = std::vector<Segment>(room);
  matches_ = std::vector<Match>(room);
}

void TemporalMemory::Persist(Archive& archive) {
  archive(random_, table_, raw_anomaly_, now_.intensities);
  archive.Growing(now_.winners, MostWinners(config_, active_columns_));
  archive.Growing(now_.bursting, active_columns_);
  if (archive.reading()) RestoreActivity(archive);
  archive.Scratch(now_.bits, before_.bits, before_.winners, before_.bursting, before_.intensities,
                  queue_, matches_, best_match_, growers_, candidates_);
}

void TemporalMemory::RestoreActivity(Archive& archive) {
  archive.Require(raw_anomaly_ >= 0 && raw_anomaly_ <= 1);
  archive.Require(std::ranges::adjacent_find(now_.winners, std::greater_equal()) ==
                  now_.winners.end());
  std::ranges::fill(now_.bits, 0);
  for (const uint16_t winner : now_.winners) {
    if (!archive.Require(winner < cell_count())) return;
    now_.bits[winner / 32] |= uint32_t{1} << winner % 32;
  }
  for (const uint16_t column : now_.bursting) {
    if (!archive.Require(column < columns_ && ActiveIn(column) != 0)) return;
    Burst(column);
  }
  if (archive.ok()) ReserveScratch();
}

}  // namespace engram
