#include "core/forecast/clues.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/base/math.h"

namespace engram {
namespace {

// Clues are differences between neighbouring estimates rather than the estimates themselves. That
// keeps them nearly independent, so that pulling each weight towards zero does little harm.
class ClueWriter {
 public:
  ClueWriter(std::span<float> clues, double spread)
      : next_(clues.begin()), per_spread_(1 / spread) {}

  void operator()(double clue) { *next_++ = Bearable(clue * per_spread_); }

 private:
  std::span<float>::iterator next_;
  double per_spread_;
};

// From -1 to 1, as `then` is much smaller or much larger than `now`.
double Contrast(double then, double now, double slack) {
  return (then - now) / (then + now + slack);
}

void AddRecent(const Trace& trace, ClueWriter& add) {
  const auto& lags = trace.lags();
  add(lags[0] - lags[1]);
  add(lags[1] - lags[2]);
  double shorter = lags[0];
  for (const RunningMean& mean : trace.means()) {
    add(mean.mean() - shorter);
    shorter = mean.mean();
  }
}

void AddSeason(const Trace::Departure& departure, const Season::Bin& then, ClueWriter& add) {
  add(then.steady - departure.usual.steady);
  add(departure.now);
  add(departure.brief.mean() - departure.now);
}

// `around` is what is usual just before and after the forecast's time.
void AddSeasonDetail(const Trace::Departure& departure, const Season::Bin& then, double around,
                     const Scale& scale, ClueWriter& add) {
  const Season::Bin& now = departure.usual;
  add(then.quick - then.steady);
  add(now.quick - now.steady);
  add(around - then.quick);
  add(departure.previous - departure.now);
  add(departure.lasting.mean() - departure.brief.mean());
  // A departure tends to grow into a noisier or busier hour, and a large one fades in its own way.
  const double noisier = Contrast(then.deviation, now.deviation, scale.spread() / 1000);
  add(departure.now * noisier);
  add(departure.now * Contrast(std::abs(then.steady - scale.low()),
                               std::abs(now.steady - scale.low()), scale.spread() / 10));
  add(departure.now - Bound(departure.now, -now.deviation, now.deviation));
}

// Ranks by counting, which for so few values beats sorting: there is no branch to mispredict.
double Median(const std::array<float, kMostMatches>& values, size_t count) {
  std::array<int, kMostMatches> below = {};
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < kMostMatches; ++j) below[j] += values[i] < values[j] ? 1 : 0;
  }
  std::array<float, kMostMatches> ranked;
  ranked.fill(-std::numeric_limits<float>::infinity());
  for (size_t i = 0; i < count; ++i) ranked[below[i]] = values[i];
  // Equal values share a rank, and leave the next ones empty.
  for (size_t i = 1; i <= count / 2; ++i) ranked[i] = std::max(ranked[i], ranked[i - 1]);
  return (static_cast<double>(ranked[count / 2]) + ranked[(count - 1) / 2]) / 2;
}

// Adds what followed one view's precedents, and returns how much they disagree.
double AddPrecedents(const EpisodeMemory& episodes, int view, double latest, const Scale& scale,
                     int horizon, ClueWriter& add) {
  std::array<float, kMostMatches> changes{};  // In spreads.
  std::array<float, kMostMatches> levels{};
  const double per_spread = 1 / scale.spread();
  size_t count = 0;
  double weights = 0;
  double change = 0;
  double level = 0;
  const std::span<const Episode> matches = episodes.matches(view);
  for (const Episode& match : matches) {
    const std::optional<int> following = episodes.Following(match.location, horizon);
    if (!following) continue;
    const double after = scale.Tame(episodes.value(*following));
    changes[count] = Bearable((after - scale.Tame(episodes.value(match.location))) * per_spread);
    levels[count] = Bearable((after - latest) * per_spread);
    const double weight = match.Weight(matches.front());
    weights += weight;
    change += weight * changes[count];
    level += weight * levels[count];
    ++count;
  }
  if (count == 0) {
    count = 1;
    weights = 1;
  }
  change /= weights;
  level /= weights;
  for (const double clue :
       {change, level - change, Median(changes, count) - change, Median(levels, count) - level}) {
    add(clue * scale.spread());
  }
  double disagreement = 0;
  for (size_t i = 0; i < count; ++i) disagreement += std::abs(changes[i] - change);
  return disagreement * scale.spread() / static_cast<double>(count);
}

}  // namespace

Clues GatherClues(const Trace& trace, const Scale& scale, const EpisodeMemory* episodes,
                  std::span<const float> others, const Tick& tick, int horizon) {
  Clues clues{};
  ClueWriter add(clues.changes, scale.spread());
  ClueWriter doubt(clues.doubts, scale.spread());
  AddRecent(trace, add);

  const Micros clock = clues.clock = tick.ClockAfter(horizon);
  const auto usual = trace.Usual(clock, scale);
  for (const int cycle : {Trace::kDaily, Trace::kWeekly}) {
    const Season::Bin* before = trace.season(cycle).At(clock - tick.interval);
    const Season::Bin* after = trace.season(cycle).At(clock + tick.interval);
    const double around = before != nullptr && after != nullptr
                              ? scale.Tame((before->quick + after->quick) / 2)
                              : usual[cycle].quick;
    AddSeason(trace.departure(cycle), usual[cycle], add);
    AddSeasonDetail(trace.departure(cycle), usual[cycle], around, scale, add);
    doubt(usual[cycle].deviation);
  }
  const Season::Bin& today = trace.departure(Trace::kDaily).usual;
  for (const Season::Bin& bin : {usual[Trace::kDaily], today}) {
    add(Bound(bin.last - bin.quick, -scale.spread(), scale.spread()));
  }
  const bool hourly = trace.season(Trace::kHourly).period() > 0;
  AddSeason(hourly ? trace.departure(Trace::kHourly) : Trace::Departure{},
            hourly ? usual[Trace::kHourly] : Season::Bin{}, add);

  if (episodes != nullptr) {
    for (int view = 0; view < kViews; ++view) {
      doubt(AddPrecedents(*episodes, view, trace.lags()[0], scale, horizon, add));
    }
    const std::span<const Episode> matches = episodes->matches(kViews - 1);
    doubt(matches.empty() ? 0 : matches.front().mismatch * scale.spread());
  }
  for (const float other : others) add(other * scale.spread());
  return clues;
}

}  // namespace engram
