#include "core/memory/temporal_memory.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/memory/pooler_config.h"

namespace engram {
namespace {

size_t MostVisited(const TemporalMemoryConfig& config, int active_columns) {
  return std::min(config.segments, active_columns * (config.segments_per_cell << CellBits(config)));
}

size_t CandidateRoom(const TemporalMemoryConfig& config, int active_columns) {
  return 2 * (active_columns << CellBits(config)) + kMaxSynapsesPerSegment;
}

// Orders matches by their active synapses and then their segments, and leaves room for an index.
constexpr uint64_t kMatchIndexMask = (1 << 24) - 1;
uint64_t MatchRank(const Match& match) {
  return uint64_t{match.count} << 56 | uint64_t{match.segment} << 24;
}

}  // namespace

TemporalMemory::TemporalMemory(const TemporalMemoryConfig& config, int columns, int active_columns)
    : config_(config),
      columns_(columns),
      most_visited_(MostVisited(config, active_columns)),
      connected_(ToPermanence(config.connected)),
      random_(config.seed),
      table_(config, columns),
      now_(columns, active_columns, CellBits(config), config.rule == LearningRule::kHtmAi),
      before_(columns, active_columns, CellBits(config), config.rule == LearningRule::kHtmAi),
      candidates_(CandidateRoom(config, active_columns)) {
  if (config.rule == LearningRule::kHtmAi) {
    rates_ = MakeIntensityRates(config.intensity_form(), config.omega);
  }
  growers_.reserve(active_columns);
}

size_t TemporalMemory::FullBytes(const TemporalMemoryConfig& config, int columns,
                                 int active_columns) {
  return SegmentTable::FullBytes(config, columns) +
         2 * CellActivity::FullBytes(columns, active_columns, CellBits(config)) +
         (CandidateRoom(config, active_columns) + active_columns) * sizeof(uint16_t) +
         MostVisited(config, active_columns) * (sizeof(Segment) + 2 * sizeof(Match)) +
         SegmentLists::kChunk * sizeof(Segment);
}

void TemporalMemory::Step(SdrView columns, std::span<const Intensity> intensities, bool learn) {
  std::swap(before_, now_);
  now_.Start(intensities);
  learn = learn && !before_.winners().empty();

  // TPL_LA has no best matching cell, so it needs only the segments that may be active.
  const int least = config_.rule == LearningRule::kTplLa ? config_.activation_threshold
                                                         : config_.matching_threshold;
  ReserveScratch();
  const ActivityIndex index = before_.Index(rates_);
  const size_t found = MatchColumns({table_, before_, index, least, connected_}, columns,
                                    queue_.data(), matches_.data());
  ActivateCells(columns, std::span(matches_).first(found), learn);
  if (learn) Learn(index);
}

// Equation 4. `matches` come column by column.
void TemporalMemory::ActivateCells(SdrView columns, std::span<const Match> matches, bool learn) {
  const int threshold = config_.activation_threshold;
  const bool seeks_best = config_.rule != LearningRule::kTplLa;
  Match* learner = learners_.data();
  int unpredicted = 0;
  growers_.clear();
  size_t i = 0;
  for (const uint16_t column : columns) {
    const int first_cell = now_.Cell(column, 0);
    const int end_cell = first_cell + (1 << table_.cell_bits());
    uint32_t predicted = 0;
    uint64_t best = 0;
    for (; i < matches.size() && matches[i].cell < end_cell; ++i) {
      const bool predicts = matches[i].connected >= threshold;
      predicted |= uint32_t{predicts} << (matches[i].cell - first_cell);
      *learner = matches[i];
      learner += predicts ? 1 : 0;
      best = std::max(best, MatchRank(matches[i]) | i);
    }
    if (predicted != 0) {
      now_.Add(column, predicted, predicted);
      continue;
    }
    // The cell with the best matching segment learns or, failing that, one with a new segment.
    ++unpredicted;
    if (seeks_best && best != 0) {
      *learner = matches[best & kMatchIndexMask];
      ActivateUnpredicted(column, learner++->cell - first_cell, learn);
    } else {
      const int place = PlaceForNewSegment(column);
      growers_.push_back(now_.Cell(column, place));
      ActivateUnpredicted(column, place, learn);
    }
  }
  learner_count_ = learner - learners_.data();
  raw_anomaly_ = columns.empty() ? 0 : unpredicted / static_cast<double>(columns.size());
}

void TemporalMemory::ActivateUnpredicted(uint16_t column, int place, bool learn) {
  // While TPL_LA learns, only its learning cells are active. That keeps each place in a sequence
  // apart from every other place with the same input.
  const bool bursts = config_.rule != LearningRule::kTplLa || !learn;
  const uint32_t winner = uint32_t{1} << place;
  now_.Add(column, bursts ? UINT32_MAX >> (32 - config_.cells_per_column) : winner, winner);
}

int TemporalMemory::PlaceForNewSegment(uint16_t column) {
  if (config_.steady_winners) {
    const uint16_t first_cell = now_.Cell(column, 0);
    const auto winner = std::ranges::lower_bound(before_.winners(), first_cell);
    if (winner != before_.winners().end() && *winner - first_cell < config_.cells_per_column) {
      return *winner - first_cell;
    }
  }
  const auto start = static_cast<int>(random_.Below(config_.cells_per_column));
  return LeastUsedCell(table_.loads(column), config_.cells_per_column, start);
}

void TemporalMemory::Learn(const ActivityIndex& index) {
  if (config_.mistake_decrement > 0) PunishMistakes(index);
  ShuffleCandidates();
  const Lesson lesson{
      .increment = ToPermanence(config_.increment),
      .decrement = ToPermanence(config_.decrement),
      .rates = config_.rule == LearningRule::kHtmAi ? &rates_ : nullptr,
      .now = now_,
      .before = before_,
      .index = InactiveIntensitiesMatter() ? nullptr : &index,
      .candidates = candidates_.data(),
      .candidate_count = static_cast<uint32_t>(before_.winners().size()),
      .salt = static_cast<uint32_t>(random_.Next()),
      .new_synapses = config_.new_synapses,
      .most_synapses = config_.synapses_per_segment,
      .initial = ToPermanence(config_.initial_permanence),
  };
  const std::span learners(learners_.data(), learner_count_);
  table_.Tick();
  for (const Match& match : learners) table_.MarkUsed(match.segment);
  AdaptSegments(lesson, learners, table_);
  GrowSegments(lesson, growers_, table_);
}

// One shuffle serves all the step's segments: each takes a run from its own place in it.
void TemporalMemory::ShuffleCandidates() {
  const Sdr& winners = before_.winners();
  for (uint32_t i = 0; i < winners.size(); ++i) {
    const uint32_t place = random_.Below(i + 1);
    candidates_[i] = candidates_[place];
    candidates_[place] = winners[i];
  }
  std::copy_n(candidates_.data(), winners.size(), candidates_.data() + winners.size());
}

// They enter equation 11 alone. As printed, it gives 0 for a column at full intensity.
bool TemporalMemory::InactiveIntensitiesMatter() const {
  return config_.intensity_form() == IntensityForm::kPrinted &&
         std::ranges::any_of(now_.columns(), [&](uint16_t column) {
           return now_.intensity(column) < kFullIntensity;
         });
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
void TemporalMemory::PunishMistakes(const ActivityIndex& index) {
  const Permanence decrement = ToPermanence(config_.mistake_decrement);
  const MatchQuery query{table_, before_, index, config_.matching_threshold, connected_};
  ForEachMatch(query, [&](const Match& match) {
    if (std::ranges::binary_search(now_.columns(), match.cell >> table_.cell_bits())) return;
    for (uint32_t places = match.active; places != 0; places &= places - 1) {
      Permanence& permanence = table_.permanences(match.segment)[std::countr_zero(places)];
      permanence = static_cast<Permanence>(std::max(0, permanence - decrement));
    }
  });
}

void TemporalMemory::PredictColumns(Sdr& columns) const {
  const int threshold = config_.activation_threshold;
  const ActivityIndex index = now_.Index(rates_);
  std::array<uint64_t, kMaxColumns / 64> predicted{};
  ForEachMatch({table_, now_, index, threshold, connected_}, [&](const Match& match) {
    const int column = match.cell >> table_.cell_bits();
    predicted[column / 64] |= uint64_t{match.connected >= threshold} << column % 64;
  });
  columns.clear();
  for (int word = 0; word * 64 < columns_; ++word) {
    for (uint64_t bits = predicted[word]; bits != 0; bits &= bits - 1) {
      columns.push_back(static_cast<uint16_t>(word * 64 + std::countr_zero(bits)));
    }
  }
}

// The scratch grows in step with the table.
void TemporalMemory::ReserveScratch() {
  const size_t room = std::min(table_.capacity(), most_visited_);
  if (matches_.size() >= room) return;
  queue_ = std::vector<Segment>(room + SegmentLists::kChunk);
  matches_ = std::vector<Match>(room);
  learners_ = std::vector<Match>(room);
}

void TemporalMemory::Persist(Archive& archive) {
  archive(random_, table_, now_, raw_anomaly_);
  if (archive.reading() && archive.Require(raw_anomaly_ >= 0 && raw_anomaly_ <= 1))
    ReserveScratch();
  before_.PersistAsScratch(archive);
  archive.Scratch(queue_, matches_, learners_, growers_, candidates_);
}

}  // namespace engram
