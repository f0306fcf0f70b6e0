#include "core/memory/episode_memory.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "core/base/math.h"

namespace engram {
namespace {

constexpr uint32_t kSequenceLeap = 1 << 16;  // Longer than any horizon.
constexpr Micros kNoTime = std::numeric_limits<Micros>::min();

int16_t Phase(Micros clock, Micros period) {
  return static_cast<int16_t>(clock % period * 65536 / period);
}

}  // namespace

EpisodeMemory::EpisodeMemory(const EpisodeConfig& config, int channels, std::vector<View> views)
    : capacity_(config.steps),
      most_matches_(config.precedents),
      views_(std::move(views)),
      codes_(channels),
      recalls_(views_.size()) {}

void EpisodeMemory::Step(std::span<const int16_t> codes, double value, const Tick& tick) {
  for (size_t i = 0; i < views_.size() && size_ > 0; ++i)
    Search(views_[i], codes, tick, recalls_[i]);
  broken_ = broken_ || tick.starts_sequence || !tick.learn;
  if (tick.learn) Remember(codes, value, tick);
}

void EpisodeMemory::Search(const View& view, std::span<const int16_t> codes, const Tick& tick,
                           Recall& recall) {
  if (tick.starts_sequence) StartSequence(recall);
  const auto fixed = [](double share, int shift = 0) {
    return static_cast<int16_t>(share * (65535 >> shift));
  };
  terms_.clear();
  for (const View::Term& term : view.terms) {
    terms_.push_back({codes_[term.channel].data(), codes[term.channel],
                      static_cast<int16_t>(term.width), fixed(term.weight, view.fade_bits)});
  }
  const Micros clock = tick.clock;
  const EpisodeQuery query{.size = size_,
                           .next = next_,
                           .mismatches = &recall.mismatches[kEpisodeBlock],
                           .fade_bits = view.fade_bits,
                           .terms = terms_,
                           .day_phases = day_phases_.data(),
                           .week_phases = week_phases_.data(),
                           .day_phase = Phase(clock, kDay),
                           .week_phase = Phase(clock, kWeek),
                           .day_weight = fixed(view.day_weight),
                           .week_weight = fixed(view.week_weight)};
  std::array<ScoredLocation, kMostMatches> found{};
  const auto best = std::span(found).first(std::min(size_, most_matches_));
  const int faded = recall.least + (-recall.least >> view.fade_bits);
  recall.least = SearchEpisodes(query, best);
  recall.continued = recall.least <= faded;
  recall.matches.resize(best.size());
  for (size_t i = 0; i < best.size(); ++i) {
    recall.matches[i] = {best[i].location, best[i].score * (1.0 / kFullMismatch)};
  }
  if (view.bursts && !tick.learn && !recall.continued) {
    std::ranges::fill(recall.mismatches, 0);
    recall.least = 0;
  }
}

// The start of a sequence has the same context as the start of every other, and as nothing else.
void EpisodeMemory::StartSequence(Recall& recall) const {
  for (int j = 0; j < size_; ++j) {
    const bool last = slots_[j + 1 < size_ ? j + 1 : 0] - slots_[j] >= kSequenceLeap || size_ == 1;
    recall.mismatches[kEpisodeBlock + j] = last ? int16_t{0} : kFullMismatch;
  }
  recall.least = 0;
}

void EpisodeMemory::Remember(std::span<const int16_t> codes, double value, const Tick& tick) {
  if (size_ < capacity_) Resize(++size_);
  const int at = next_;
  next_ = (next_ + 1) % capacity_;
  for (size_t channel = 0; channel < codes.size(); ++channel) codes_[channel][at] = codes[channel];
  const Micros clock = tick.clock;
  day_phases_[at] = Phase(clock, kDay);
  week_phases_[at] = Phase(clock, kWeek);
  values_[at] = value;
  last_slot_ += broken_ ? kSequenceLeap : std::min<uint32_t>(tick.steps, kSequenceLeap - 1);
  slots_[at] = last_slot_;
  times_[at] = tick.time.value_or(kNoTime);
  broken_ = false;
  for (Recall& recall : recalls_) {
    recall.mismatches[kEpisodeBlock + at] = kFullMismatch;
    std::erase_if(recall.matches, [&](const Episode& match) { return match.location == at; });
  }
}

void EpisodeMemory::Resize(int steps) {
  const auto padded = [](size_t size) {
    return (size + kEpisodeBlock - 1) / kEpisodeBlock * kEpisodeBlock;
  };
  const size_t size = padded(steps);
  if (size == values_.size()) return;
  const auto resize = [&](auto& row, size_t before = 0) {
    row.reserve(before + std::min(std::bit_ceil(size), padded(capacity_)));
    row.resize(before + size);
  };
  for (Row& channel : codes_) resize(channel);
  for (Recall& recall : recalls_) resize(recall.mismatches, kEpisodeBlock);
  resize(day_phases_);
  resize(week_phases_);
  resize(values_);
  resize(slots_);
  resize(times_);
}

std::optional<Micros> EpisodeMemory::time(int location) const {
  return IsValidTime(times_[location]) ? std::optional(times_[location]) : std::nullopt;
}

std::optional<int> EpisodeMemory::FollowingAcrossGaps(int location, int horizon) const {
  const auto after = [&](int steps) {
    return location + steps < size_ ? location + steps : location + steps - size_;
  };
  const auto elapsed = [&](int steps) { return slots_[after(steps)] - slots_[location]; };
  const auto wanted = static_cast<uint32_t>(horizon);
  // Gaps bring the wanted step nearer than `horizon` locations. The last one not past it will do
  // if it is close.
  int low = 0;
  int high = std::min(horizon, Age(location));
  if (elapsed(high) < wanted) return std::nullopt;  // It is still to come.
  if (elapsed(high) == wanted) low = high;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    (elapsed(middle) <= wanted ? low : high) = middle;
  }
  if (wanted - elapsed(low) > wanted / 8) return std::nullopt;
  return after(low);
}

void EpisodeMemory::Recode(int channel, double gain, double shift) {
  for (int16_t& code : std::span(codes_[channel]).first(size_)) {
    code = static_cast<int16_t>(Nearest(code * gain + shift, -kLargestCode, kLargestCode));
  }
}

void EpisodeMemory::Forget(int channel, int16_t code) {
  std::ranges::replace(std::span(codes_[channel]).first(size_), code, int16_t{-kLargestCode});
  if (channel == 0) std::ranges::replace(std::span(values_).first(size_), code, -1);
}

size_t EpisodeMemory::FullBytes(const EpisodeConfig& config, size_t channels, size_t views) {
  const size_t narrow_rows = channels + views + 2;
  return config.steps *
         (narrow_rows * sizeof(int16_t) + sizeof(double) + sizeof(uint32_t) + sizeof(Micros));
}

void EpisodeMemory::Persist(Archive& archive) {
  archive(size_, next_, last_slot_, broken_);
  if (archive.reading()) {
    if (!archive.Require(size_ >= 0 && size_ <= capacity_ &&
                         (size_ < capacity_ ? next_ == size_ : next_ >= 0 && next_ < size_))) {
      return;
    }
    Resize(size_);
  }
  archive(codes_, day_phases_, week_phases_, values_, slots_, times_);
  for (Recall& recall : recalls_) {
    archive(recall.mismatches, recall.least, recall.continued);
    if (archive.reading()) {
      archive.Require(recall.least >= 0 &&
                      std::ranges::all_of(recall.mismatches, [](int16_t m) { return m >= 0; }));
    }
    archive.Growing(recall.matches, most_matches_);
    for (const Episode& match : recall.matches) {
      archive.Require(match.location >= 0 && match.location < size_);
    }
  }
}

}  // namespace engram
