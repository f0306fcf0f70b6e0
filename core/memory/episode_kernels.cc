#include "core/memory/episode_kernels.h"

#include <algorithm>
#include <array>
#include <bit>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/memory/episode_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "core/memory/mask_bits-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace engram::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Shorts = hn::CappedTag<int16_t, kEpisodeBlock>;
using ShortVec = hn::Vec<Shorts>;

// Locations are dealt in turn into this many groups. The k-th lowest of the groups' lowest scores
// bounds the k-th lowest score of all, and few locations pass that bound.
constexpr int kGroups = 64;
using GroupLows = std::array<int16_t, kGroups>;

// The bits that a run of `width` at `now` does not share with each run at `starts`, times `weight`.
// Phases wrap around as their 16 bits do.
class RunDistance {
 public:
  RunDistance(int16_t now, int16_t width, int16_t weight)
      : now_(now),
        width_(width),
        stretch_(static_cast<int16_t>(kFullMismatch / width)),
        weight_(weight) {}

  HWY_INLINE ShortVec operator()(const int16_t* starts) const {
    const Shorts d;
    const hn::RebindToUnsigned<Shorts> du;
    const auto apart = hn::BitCast(du, hn::Abs(hn::Sub(hn::Load(d, starts), hn::Set(d, now_))));
    const ShortVec unshared = hn::BitCast(d, hn::Min(apart, hn::Set(du, width_)));
    return hn::MulHigh(hn::Mul(unshared, hn::Set(d, stretch_)), hn::Set(d, weight_));
  }

 private:
  int16_t now_;
  uint16_t width_;
  int16_t stretch_;
  int16_t weight_;
};

// Goes from the last location to the first, so that each still finds its predecessor's old value.
int16_t ScoreLocations(const EpisodeQuery query, int16_t* HWY_RESTRICT scores, GroupLows& lows) {
  constexpr int16_t kClockWidth = 8191;  // An eighth of a cycle: 3 hours, or 21.
  const Shorts d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  const EpisodeQuery::Term term = query.terms.front();
  const RunDistance first(term.now, term.width, term.weight);
  const RunDistance day(query.day_phase, kClockWidth, query.day_weight);
  const RunDistance week(query.week_phase, kClockWidth, query.week_weight);
  const ShortVec full = hn::Set(d, kFullMismatch);
  ShortVec least = full;
  query.mismatches[-1] = query.mismatches[query.size - 1];
  const int padded = (query.size + kEpisodeBlock - 1) / kEpisodeBlock * kEpisodeBlock;
  for (int j = padded - lanes; j >= 0; j -= lanes) {
    // Rounding the fade up lets a mismatch reach zero again.
    ShortVec mismatch = hn::LoadU(d, query.mismatches + j - 1);
    mismatch = hn::Add(mismatch, hn::ShiftRightSame(hn::Neg(mismatch), query.fade_bits));
    mismatch = hn::SaturatedAdd(mismatch, first(term.codes + j));
    for (const EpisodeQuery::Term& other : query.terms.subspan(1)) {
      mismatch = hn::SaturatedAdd(
          mismatch, RunDistance(other.now, other.width, other.weight)(other.codes + j));
    }
    if (j + lanes > query.size) {
      mismatch = hn::IfThenElse(hn::FirstN(d, std::max(query.size - j, 0)), mismatch, full);
    }
    hn::Store(mismatch, d, query.mismatches + j);
    least = hn::Min(least, mismatch);

    const ShortVec clock = hn::Add(day(query.day_phases + j), week(query.week_phases + j));
    const ShortVec score = hn::SaturatedAdd(mismatch, clock);
    hn::Store(score, d, scores + j);
    int16_t* low = lows.data() + (j & (kGroups - 1));
    hn::Store(hn::Min(score, hn::Load(d, low)), d, low);
  }
  return hn::GetLane(hn::MinOfLanes(d, least));
}

// The `count`-th lowest of `lows`, by bisection: that has no branch to mispredict.
int16_t Lowest(const GroupLows& lows, size_t count) {
  const Shorts d;
  int bound = 0;
  for (int bit = 1 << 14; bit > 0; bit >>= 1) {
    size_t below = 0;
    for (size_t i = 0; i < kGroups; i += hn::Lanes(d)) {
      below += hn::CountTrue(
          d, hn::Lt(hn::Load(d, &lows[i]), hn::Set(d, static_cast<int16_t>(bound + bit))));
    }
    bound += below < count ? bit : 0;
  }
  return static_cast<int16_t>(bound);
}

// Keeps the lowest scores that it is offered, in order. The first offer wins a tie.
class Shortlist {
 public:
  Shortlist(std::span<ScoredLocation> best, int16_t bound) : best_(best), bound_(bound) {}

  // Offers the locations from `end` down to `begin`. It reads one vector before `begin`.
  void Offer(const int16_t* scores, int begin, int end) {
    const Shorts d;
    const auto lanes = static_cast<int>(hn::Lanes(d));
    for (int j = end - lanes; j + lanes > begin; j -= lanes) {
      uint64_t passed = BitsOf(d, hn::Not(hn::Gt(hn::LoadU(d, scores + j), hn::Set(d, bound_))));
      while (passed != 0) {
        const int lane = 63 - std::countl_zero(passed);
        passed ^= uint64_t{1} << lane;
        if (j + lane >= begin) Insert({scores[j + lane], static_cast<uint16_t>(j + lane)});
      }
    }
  }

 private:
  void Insert(ScoredLocation offer) {
    if (offer.score > bound_) return;
    size_t at = std::min(size_, best_.size() - 1);
    for (; at > 0 && best_[at - 1].score > offer.score; --at) best_[at] = best_[at - 1];
    best_[at] = offer;
    if (++size_ >= best_.size()) bound_ = static_cast<int16_t>(best_.back().score - 1);
  }

  std::span<ScoredLocation> best_;
  int16_t bound_;
  size_t size_ = 0;
};

}  // namespace

int16_t Search(const EpisodeQuery& query, std::span<ScoredLocation> best) {
  alignas(64) std::array<int16_t, kEpisodeBlock + kMostEpisodeSteps> padded_scores;
  alignas(64) GroupLows lows;
  std::fill_n(padded_scores.begin(), kEpisodeBlock, kFullMismatch);
  lows.fill(kFullMismatch);
  int16_t* scores = padded_scores.data() + kEpisodeBlock;
  const int16_t least = ScoreLocations(query, scores, lows);
  Shortlist shortlist(best, Lowest(lows, best.size()));
  shortlist.Offer(scores, 0, query.next);
  shortlist.Offer(scores, query.next, query.size);
  return least;
}

}  // namespace engram::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace engram {

HWY_EXPORT(Search);

int16_t SearchEpisodes(const EpisodeQuery& query, std::span<ScoredLocation> best) {
  return HWY_DYNAMIC_DISPATCH(Search)(query, best);
}

}  // namespace engram
#endif
