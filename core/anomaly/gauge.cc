#include "core/anomaly/gauge.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/base/math.h"

namespace engram {
namespace {

constexpr uint32_t kBlock = 32;
constexpr uint32_t kUnsettled = 20;  // The first points, whose signals mean nothing yet.
constexpr uint32_t kYouth = 96;
constexpr uint32_t kOldAge = 1 << 20;
constexpr float kNoPeak = -700;
constexpr float kFadePerBlock = kBlock / 10000.0F;  // A peak fades over about 10,000 points.

}  // namespace

Gauge::Side::Side() { logs.fill(kNoPeak); }

void Gauge::Side::Refresh(int counted, double least_peak) {
  const double least = Log(least_peak);
  double sum = std::max<double>({logs[counted - 1], Log(block_peak), least});
  for (int i = 0; i < counted - 1; ++i) sum += std::max<double>(logs[i], least);
  usual = Exp(sum / counted);
}

void Gauge::Side::CloseBlock() {
  logs.back() = std::max(logs.back(), static_cast<float>(Log(block_peak)));
  std::ranges::sort(logs, std::greater());
  for (float& log : logs) log = std::max<float>(log - kFadePerBlock, kNoPeak);
  block_peak = 0;
}

// A series that spikes one way is allowed half as much the other way, for the return.
double Gauge::Read(double signal, const Rules& rules) const {
  if (points_ < kYouth) return 0;
  const double deviation = signal - mean_.mean();
  const size_t side = deviation < 0 ? 1 : 0;
  const double peak = std::max(sides_[side].usual, sides_[1 - side].usual / 2) * rules.strictness;
  return deviation / AtLeast(peak, rules);
}

double Gauge::Record(double signal, const Rules& rules) const {
  const double deviation = signal - mean_.mean();
  const Side& side = sides_[deviation < 0 ? 1 : 0];
  if (points_ < kYouth || std::abs(deviation) < side.usual) return 0;
  double peak = std::max(Exp(side.logs[0]), side.block_peak);
  for (const double waiting : waiting_) peak = std::max(peak, deviation < 0 ? -waiting : waiting);
  return std::abs(deviation) / AtLeast(peak, rules);
}

double Gauge::AtLeast(double peak, const Rules& rules) const {
  return std::max({peak, rules.least_peak, rules.least_deviations * deviation_.mean()});
}

void Gauge::Learn(double signal, const Rules& rules) {
  double& slot = waiting_[points_ % kDelay];
  const double deviation = slot;
  slot = mean_.empty() ? 0 : signal - mean_.mean();
  mean_.Add(signal);
  points_ = points_ + 1 < 2 * kOldAge ? points_ + 1 : kOldAge;
  if (points_ <= kDelay + kUnsettled) return;

  deviation_.Add(std::abs(deviation));

  // A young gauge counts only the top tenth of its peaks.
  const uint32_t taken = points_ - kDelay - kUnsettled;
  const int counted = std::min(1 + static_cast<int>(taken / kBlock / 10), kPeaks);
  Side& side = sides_[deviation < 0 ? 1 : 0];
  if (std::abs(deviation) > side.block_peak) {
    side.block_peak = std::abs(deviation);
    if (side.block_peak > side.usual) side.Refresh(counted, rules.least_peak);
  }
  if (taken % kBlock != 0) return;
  for (Side& each : sides_) {
    each.CloseBlock();
    each.Refresh(counted, rules.least_peak);
  }
}

void Gauge::Persist(Archive& archive) { archive(mean_, deviation_, waiting_, sides_, points_); }

}  // namespace engram
