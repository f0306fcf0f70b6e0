#include "core/forecast/error_model.h"

#include <algorithm>
#include <cmath>

#include "core/base/math.h"

namespace engram {
namespace {

constexpr double kTiny = 1e-9;           // Of the spread: an error that counts as none.
constexpr double kLargestError = 20;     // In spreads, and in foreseen sizes.
constexpr double kLeastShare = 0.15;     // Of the typical error, that may be foreseen.
constexpr double kErrorsCounted = 1000;  // That the intervals reflect.
constexpr double kHourRate = 1.0 / 30;

// Bins are even in this, which runs from -1 to 1 and keeps its detail where the tails begin.
double Squash(double z) { return z / (2 + std::abs(z)); }
double Unsquash(double x) { return 2 * x / (1.001 - std::abs(x)); }

}  // namespace

ErrorModel::ErrorModel(double span, std::span<const double> coverages)
    : regression_(kInputs, span) {
  ranges_.reserve(coverages.size());
  for (const double coverage : coverages) ranges_.push_back({coverage});
}

ErrorModel::Guess ErrorModel::Foresee(const Clues& clues, const Circumstances& now,
                                      const ErrorModel& next_step) const {
  const double tiny = kTiny * now.spread;
  const double typical = Bound(typical_.mean(), tiny, kLargestError * now.spread);
  const double stretch = typical / std::max(next_step.typical(), tiny);
  Guess guess{.typical = typical, .hour = static_cast<uint8_t>(clues.clock % kDay / kHour)};
  const std::array own = {typical * (1 + by_hour_[guess.hour]),
                          latest_.mean() - typical,
                          recent_.mean() - typical,
                          long_run_.mean() - typical,
                          next_step.latest_.mean() * stretch - typical,
                          next_step.recent_.mean() * stretch - typical,
                          &next_step == this ? std::abs(now.latest_change) : typical,
                          std::abs(now.forecast_change),
                          now.height * typical / now.spread};
  auto* next = std::ranges::copy(clues.doubts, guess.inputs.begin()).out;
  for (const double input : own) *next++ = InSpreads(input, now.spread);
  for (float& input : guess.inputs)
    input = static_cast<float>(Bound(input, -kLargestError, kLargestError));
  guess.size = Bound(typical + now.spread * regression_.Predict(guess.inputs),
                     kLeastShare * typical, kLargestError * now.spread);
  return guess;
}

void ErrorModel::Observe(const Guess& guess, double error, double spread, bool learn) {
  const double size = Bound(std::abs(error), 0, kLargestError * spread);
  for (RunningMean* mean : {&latest_, &recent_, &typical_, &long_run_}) {
    mean->Set(Bound(mean->mean(), 0, kLargestError * spread));
    mean->Add(size);
  }
  if (!learn) return;

  float& hourly = by_hour_[guess.hour % by_hour_.size()];
  const double relative = Bound(size / (typical() + kTiny * spread), 0, kLargestError) - 1;
  hourly = static_cast<float>(hourly + kHourRate * (relative - hourly));

  // An error's size varies in proportion to itself, so samples count by the inverse square.
  const double foreseen = std::max(guess.size, kTiny * kLeastShare * spread);
  const double doubt = std::max({foreseen, size / kLargestError, spread / 1e4}) / spread;
  regression_.Learn(guess.inputs,
                    InSpreads(std::min(size, kLargestError * foreseen) - guess.typical, spread),
                    1 / (doubt * doubt));

  counts_[Nearest((Squash(error / foreseen) + 1) * kBins / 2 - 0.5, 0, kBins - 1)] += 1;
  ++total_;
  if (++uncounted_ >= std::min(total_ / 16, 16.0)) Recount();
}

void ErrorModel::Recount() {
  const double furthest = 2 + total_ / 4;  // The first errors were foreseen by pure guess.
  for (Range& range : ranges_) {
    range.below = Bound(Quantile((1 - range.coverage) / 2), -furthest, 0);
    range.above = Bound(Quantile((1 + range.coverage) / 2), 0, furthest);
  }
  const auto fade = static_cast<float>(kErrorsCounted / (kErrorsCounted + uncounted_));
  for (float& count : counts_) count = count < 1e-6F ? 0 : count * fade;
  total_ *= fade;
  uncounted_ = 0;
}

double ErrorModel::Quantile(double level) const {
  // Counting from the nearer end is quicker, and treats both tails alike.
  const bool upper = level > 0.5;
  double wanted = total_ * (upper ? 1 - level : level);
  for (int i = 0; i < kBins; ++i) {
    const double count = counts_[upper ? kBins - 1 - i : i];
    if (count > wanted) {
      const double z = Unsquash(Bound((i + wanted / count) * 2 / kBins - 1, -1, 1));
      return upper ? -z : z;
    }
    wanted -= count;
  }
  return 0;
}

void ErrorModel::Persist(Archive& archive) {
  archive(latest_, recent_, typical_, long_run_, by_hour_, regression_, counts_, total_, uncounted_,
          ranges_);
  archive.Require(uncounted_ >= 0);
}

}  // namespace engram
