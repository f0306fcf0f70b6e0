// A temporal memory written for clarity alone, which the fast one must match step by step. It looks
// at every synapse on every step. It shares the fast one's random draws and tie-breaks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/base/random.h"
#include "core/memory/segment_kernels.h"
#include "core/memory/temporal_memory_config.h"

namespace engram::memory_testing {

class ReferenceMemory {
 public:
  struct Synapse {
    int source = 0;
    int permanence = 0;  // Zero for an empty place.
  };
  struct Dendrite {
    int cell = 0;
    int last_used = 0;
    std::vector<Synapse> synapses;
  };

  explicit ReferenceMemory(const TemporalMemoryConfig& config)
      : config_(config), stride_(1 << CellBits(config)), random_(config.seed) {}

  void Step(const Sdr& columns, const std::vector<Intensity>& intensities, bool learn) {
    before_ = std::exchange(now_, {.active = {}, .winners = {}, .intensities = intensities});
    learn = learn && !before_.winners.empty();
    std::vector<size_t> learners;
    std::vector<int> growers;
    unpredicted_ = 0;
    for (const int column : columns) Activate(column, learn, learners, growers);
    if (!learn) return;

    PunishMistakes(columns);
    std::vector<int> candidates;
    for (const int winner : before_.winners) {
      candidates.push_back(winner);
      std::swap(candidates.back(), candidates[random_.Below(candidates.size())]);
    }
    const auto salt = static_cast<uint32_t>(random_.Next());
    ++clock_;
    for (const size_t segment : learners) {
      const int active = Count(segments_[segment], before_, 1);
      Reinforce(segments_[segment]);
      Grow(segment, config_.new_synapses - active, candidates, salt);
    }
    for (const int cell : growers) Grow(AddSegment(cell), config_.new_synapses, candidates, salt);
  }

  void Reset() { now_ = {}; }

  int unpredicted() const { return unpredicted_; }
  Sdr winners() const { return {now_.winners.begin(), now_.winners.end()}; }
  Sdr active() const { return {now_.active.begin(), now_.active.end()}; }
  const std::vector<Dendrite>& segments() const { return segments_; }

  Sdr PredictedColumns() const {
    std::set<int> columns;
    for (const Dendrite& segment : segments_) {
      if (Predicts(segment, now_)) columns.insert(segment.cell / stride_);
    }
    return {columns.begin(), columns.end()};
  }

 private:
  struct State {
    std::set<int> active;
    std::set<int> winners;
    std::vector<Intensity> intensities;
  };

  static int Count(const Dendrite& segment, const State& state, int least_permanence) {
    return static_cast<int>(std::ranges::count_if(segment.synapses, [&](const Synapse& synapse) {
      return synapse.permanence >= least_permanence && state.active.contains(synapse.source);
    }));
  }

  bool Predicts(const Dendrite& segment, const State& state) const {
    return Count(segment, state, ToPermanence(config_.connected)) >= config_.activation_threshold;
  }

  int Load(int cell) const {
    return static_cast<int>(std::ranges::count(segments_, cell, &Dendrite::cell));
  }

  void Activate(int column, bool learn, std::vector<size_t>& learners, std::vector<int>& growers) {
    bool predicted = false;
    std::optional<size_t> best;
    int best_count = config_.matching_threshold;
    for (size_t s = 0; s < segments_.size(); ++s) {
      if (segments_[s].cell / stride_ != column) continue;
      if (Predicts(segments_[s], before_)) {
        predicted = true;
        now_.active.insert(segments_[s].cell);
        now_.winners.insert(segments_[s].cell);
        learners.push_back(s);
      } else if (Count(segments_[s], before_, 1) >= best_count) {
        best = s;
        best_count = Count(segments_[s], before_, 1);
      }
    }
    if (predicted) return;

    ++unpredicted_;
    const bool location_aware = config_.rule == LearningRule::kTplLa;
    const bool has_best = best && !location_aware;
    const int winner = has_best ? segments_[*best].cell : CellForNewSegment(column);
    has_best ? learners.push_back(*best) : growers.push_back(winner);
    now_.winners.insert(winner);
    now_.active.insert(winner);
    if (location_aware && learn) return;
    for (int i = 0; i < config_.cells_per_column; ++i) now_.active.insert(column * stride_ + i);
  }

  int CellForNewSegment(int column) {
    for (const int winner : before_.winners) {
      if (config_.steady_winners && winner / stride_ == column) return winner;
    }
    std::vector<int> cells(config_.cells_per_column);
    std::iota(cells.begin(), cells.end(), column * stride_);
    std::rotate(cells.begin(), cells.begin() + random_.Below(cells.size()), cells.end());
    return std::ranges::min(cells, {}, [&](int cell) { return Load(cell); });
  }

  int Rate(Intensity intensity) const {
    const double value = IntensityValue(intensity);
    return ToPermanence(Exp(config_.as_printed ? -(value + config_.omega) : value - config_.omega));
  }

  void Reinforce(Dendrite& segment) const {
    segment.last_used = clock_;
    for (Synapse& synapse : segment.synapses) {
      if (synapse.permanence == 0) continue;
      int increment = ToPermanence(config_.increment);
      int decrement = ToPermanence(config_.decrement);
      if (config_.rule == LearningRule::kHtmAi) {
        const int own = Rate(now_.intensities[segment.cell / stride_]);
        const int source = Rate(before_.intensities[synapse.source / stride_]);
        increment = own + source;
        decrement = std::max(0, own - source);
      }
      synapse.permanence += before_.active.contains(synapse.source) ? increment : -decrement;
      synapse.permanence = std::clamp<int>(synapse.permanence, 0, kFullPermanence);
    }
  }

  void PunishMistakes(const Sdr& columns) {
    for (Dendrite& segment : segments_) {
      if (std::ranges::count(columns, segment.cell / stride_) > 0) continue;
      if (Count(segment, before_, 1) < config_.matching_threshold) continue;
      for (Synapse& synapse : segment.synapses) {
        if (!before_.active.contains(synapse.source)) continue;
        synapse.permanence =
            std::max(0, synapse.permanence - ToPermanence(config_.mistake_decrement));
      }
    }
  }

  void Grow(size_t segment, int wanted, std::vector<int> candidates, uint32_t salt) {
    const uint32_t first = FirstCandidate(segment, salt, candidates.size());
    std::rotate(candidates.begin(), candidates.begin() + first, candidates.end());
    std::vector<Synapse>& synapses = segments_[segment].synapses;
    std::set<std::pair<int, size_t>> weakest;  // Permanences in thousandths, with their places.
    for (size_t place = 0; place < synapses.size(); ++place) {
      const Synapse& synapse = synapses[place];
      if (synapse.permanence > 0 && before_.active.contains(synapse.source)) {
        std::erase(candidates, synapse.source);
      } else {
        weakest.emplace((synapse.permanence + 31) / 32, place);
      }
    }
    std::set<size_t> places;
    for (const auto& [permanence, place] : weakest) {
      if (std::ssize(places) < wanted && places.size() < candidates.size()) places.insert(place);
    }
    auto candidate = candidates.begin();
    for (const size_t place : places) {
      synapses[place] = {*candidate++, ToPermanence(config_.initial_permanence)};
    }
  }

  size_t AddSegment(int cell) {
    std::vector<size_t> victims;
    if (Load(cell) == config_.segments_per_cell) {
      for (size_t s = 0; s < segments_.size(); ++s) {
        if (segments_[s].cell == cell) victims.push_back(s);
      }
    } else if (std::ssize(segments_) == config_.segments) {
      for (int i = 0; i < kEvictionSample; ++i) victims.push_back(hand_++ % segments_.size());
    } else {
      victims.push_back(segments_.size());
      segments_.emplace_back();
    }
    const size_t stalest = std::ranges::max(
        victims, {}, [&](size_t s) { return std::pair(-segments_[s].last_used, s); });
    segments_[stalest] = {cell, clock_, std::vector<Synapse>(config_.synapses_per_segment)};
    return stalest;
  }

  TemporalMemoryConfig config_;
  int stride_;  // From one column's first cell to the next one's.
  Random random_;
  std::vector<Dendrite> segments_;
  State before_;
  State now_;
  int unpredicted_ = 0;
  int clock_ = 0;
  size_t hand_ = 0;
};

}  // namespace engram::memory_testing
