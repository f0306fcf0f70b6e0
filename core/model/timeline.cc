#include "core/model/timeline.h"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "core/base/math.h"
#include "core/model/config.h"

namespace engram {
namespace {

constexpr size_t kGapsKept = 63;
constexpr size_t kGapsOfAChange = 15;  // A new interval shows in this many gaps.
constexpr int kJumpIntervals = 16;     // A longer gap may be a wrong clock.
constexpr size_t kJumpsKept = 8;
constexpr int kLeastEarlyPoints = 8;
constexpr int kMostUnsettled = 48;
constexpr int kMostSteps = 1 << 20;
constexpr int64_t kMostSlots = int64_t{1} << 62;

Micros MedianGap(std::span<const Micros> gaps) {
  std::array<Micros, kGapsKept> sorted{};
  auto* end = std::ranges::copy(gaps, sorted.begin()).out;
  auto* middle = sorted.begin() + (gaps.size() - 1) / 2;
  std::nth_element(sorted.begin(), middle, end);
  return *middle;
}

bool Alike(Micros a, Micros b) { return std::abs(a - b) <= b / 10; }

// Times with jitter stand for a round interval.
Micros RoundInterval(Micros interval) {
  for (const Micros unit :
       {kDay, kHour, 5 * kMinute, kMinute, 5 * kSecond, kSecond, kSecond / 10}) {
    const Micros round = (interval + unit / 2) / unit * unit;
    if (std::abs(round - interval) <= interval / 25) return round;
  }
  return interval;
}

}  // namespace

PointStatus Timeline::Advance(std::optional<Micros> time, uint64_t digest, Tick* tick) {
  const Micros old_interval = interval_;
  int steps = 1;
  bool early = false;
  if (time && !timed_) {
    timed_ = true;
    earliest_ = latest_ = *time;
  } else if (time) {
    if (*time == latest_ && digest == digest_) return PointStatus::kDuplicate;
    const bool resumed = *time < latest_;
    if (resumed && !Resume(*time) && !OutnumbersTheStart(*time)) return PointStatus::kLate;
    const Micros gap = *time - latest_;
    if (gap > kJumpIntervals * interval_ && *time >= abandoned_.from && *time <= abandoned_.to) {
      return PointStatus::kLate;
    }
    if (gap > 0) {
      MoveTo(*time);
      early = 2 * gap < interval_;
      steps = Nearest(static_cast<double>(gap) / static_cast<double>(interval_), 1, kMostSteps);
    }
    if (resumed)
      steps = std::max(steps, kMostUnsettled);  // The wrong clock's points are no context.
  } else if (timed_) {
    latest_ = std::min(latest_ + interval_, kLatestTime);
  }
  digest_ = digest;
  ++points_;
  // No forecast reaches from one sequence into the next.
  slot_ = std::min(slot_ + (tick->starts_sequence ? kMaxHorizon + 1 : steps), kMostSlots);
  tick->slot = slot_;
  tick->steps = steps;
  tick->time = latest();
  tick->interval = interval_;
  tick->clock = tick->ClockAfter(0);
  tick->retimed = gaps_.size() >= kGapsOfAChange &&
                  std::max(interval_, old_interval) >= 3 * std::min(interval_, old_interval);
  Settle(early, *tick);
  return PointStatus::kOk;
}

// The more of the context that was lost, the longer it takes to come back.
void Timeline::Settle(bool early, Tick& tick) {
  const Micros offset = tick.clock - latest_;
  int lost = early || tick.starts_sequence ? 1 : 0;
  if (tick.steps > 1) lost = std::min(tick.steps, kMostUnsettled);
  if (offset != clock_offset_) lost = kMostUnsettled;
  clock_offset_ = offset;
  unsettled_ = std::max(unsettled_ - 1, lost);
  tick.settled = unsettled_ == 0;
}

void Timeline::MoveTo(Micros time) {
  const Micros gap = time - latest_;
  if (gap > kJumpIntervals * interval_ || (!fixed_ && gaps_.size() < 2)) {
    if (jumps_.size() == kJumpsKept) jumps_.erase(jumps_.begin());
    jumps_.push_back({latest_, time, points_});
  }
  if (!fixed_) TrackInterval(std::min(gap, kMaxInterval));
  latest_ = time;
}

// A time inside a jump was never seen, so it is no resend. It shows that the jump was a wrong clock
// if it lies nearer to where the stream would have been than to where it went.
bool Timeline::Resume(Micros time) {
  for (auto jump = jumps_.begin(); jump != jumps_.end(); ++jump) {
    if (time <= jump->from || time >= jump->to) continue;
    const auto interval = static_cast<double>(std::min(interval_, time - jump->from));
    const double elapsed = static_cast<double>(points_ - jump->points_before) * interval;
    const auto behind = static_cast<double>(jump->to - time);
    if (behind <= kJumpIntervals * interval ||
        elapsed > static_cast<double>(jump->to - jump->from) ||
        static_cast<double>(time - jump->from) - elapsed > behind) {
      return false;
    }
    abandoned_ = {jump->to, latest_, 0};
    latest_ = jump->from;
    jumps_.erase(jump, jumps_.end());
    return true;
  }
  return false;
}

// If the very first points had a wrong clock, there is no jump to come back from. The stream
// follows a rising run of earlier points once they outnumber all that it has taken.
bool Timeline::OutnumbersTheStart(Micros time) {
  if (time >= earliest_) return false;
  early_points_ = time > early_time_ ? early_points_ + 1 : 1;
  early_time_ = time;
  if (early_points_ < kLeastEarlyPoints || early_points_ <= points_) return false;
  abandoned_ = {earliest_, latest_, 0};
  earliest_ = latest_ = time;
  early_points_ = 0;
  jumps_.clear();
  gaps_.clear();
  return true;
}

// The interval is the median gap. It changes when the latest gaps agree on another, or, in an
// irregular stream, when the median of many is far off.
void Timeline::TrackInterval(Micros gap) {
  if (gaps_.size() == kGapsKept) gaps_.erase(gaps_.begin());
  gaps_.push_back(gap);
  const bool young = gaps_.size() <= kGapsOfAChange;
  if (gap == interval_ && !young) return;

  const auto latest = std::span(gaps_).last(std::min(gaps_.size(), kGapsOfAChange));
  Micros median = MedianGap(latest);
  const auto alike = std::ranges::count_if(latest, [&](Micros g) { return Alike(g, median); });
  if (!young && alike >= std::ssize(latest) * 4 / 5) {
    if (Alike(median, interval_)) return;
    gaps_.erase(gaps_.begin(), gaps_.end() - kGapsOfAChange);
  } else if (!young) {
    median = MedianGap(gaps_);
    if (median < 2 * interval_ && interval_ < 2 * median) return;
  }
  const bool exact = 2 * std::ranges::count(latest, median) > std::ssize(latest);
  interval_ = exact ? median : std::min(RoundInterval(median), kMaxInterval);
}

void Timeline::Jump::Persist(Archive& archive) {
  archive(from, to, points_before);
  archive.Require(IsValidTime(from) && IsValidTime(to) && points_before >= 0);
}

void Timeline::Persist(Archive& archive) {
  archive(interval_, timed_, earliest_, latest_, digest_, slot_, points_, abandoned_, early_time_,
          early_points_, clock_offset_, unsettled_);
  archive.Growing(gaps_, kGapsKept);
  archive.Growing(jumps_, kJumpsKept);
  if (!archive.reading()) return;
  const auto counts = [](int64_t n) { return n >= 0 && n <= kMostSlots; };
  archive.Require(
      interval_ >= (fixed_ ? 1 : 0) && interval_ <= kMaxInterval && IsValidTime(latest_) &&
      counts(slot_) && counts(points_) && counts(early_points_) && counts(unsettled_) &&
      std::ranges::all_of(gaps_, [](Micros gap) { return gap > 0 && gap <= kMaxInterval; }));
}

}  // namespace engram
