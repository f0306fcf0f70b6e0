#include "core/anomaly/detector.h"

#include <algorithm>
#include <cmath>

#include "core/base/math.h"

namespace engram {
namespace {

constexpr double kMiddlingOddness = 5;  // Gives a score of 0.5.
constexpr double kHold = 0.7;           // The share of the threshold that keeps an incident open.
constexpr double kEscalation = 1.5;     // So much worse than its peak, an incident is a new one.

bool Wanted(const Finding& finding, const AlertSettings& settings) {
  if (finding.reason == AlertReason::kUnexpectedCategory) return true;
  return (settings.direction == Direction::kBoth || settings.direction == finding.direction) &&
         std::abs(finding.value - finding.expected) >= settings.min_deviation;
}

// Sensitivity scales the threshold's logarithm, from three times to a third. More fields have more
// chances of a false alert, as more points do.
double Threshold(double base, double sensitivity, size_t fields) {
  return Exp(Log(base) * Exp((1 - 2 * sensitivity) * Log(3)) +
             Log(static_cast<double>(fields)) / 8);
}

}  // namespace

Verdict Detector::Judge(std::span<const Finding> findings, const AlertSettings& settings,
                        bool learn) {
  double squares = 0;
  double strength = 0;
  int culprit = 0;
  for (int field = 0; field < std::ssize(findings); ++field) {
    const Finding& finding = findings[field];
    const double oddness = Bound(finding.oddness, 0, 1e6);
    squares += oddness * oddness / static_cast<double>(findings.size());
    if (finding.strength > strength) {
      strength = finding.strength;
      culprit = field;
    }
  }
  if (warming_up()) {
    // Everything is odd to a new model, so its scores fade in.
    const double age = learned_ / config_.warm_up;
    squares = std::min(squares * age * age, kMiddlingOddness * kMiddlingOddness * age);
  }
  Verdict verdict{.score = squares / (squares + kMiddlingOddness * kMiddlingOddness),
                  .culprit = {}};
  if (warming_up()) {
    learned_ += learn ? 1 : 0;
    return verdict;
  }
  // No threshold is below 1, so most points need not work it out.
  const double excess =
      strength < kHold
          ? 0
          : strength / Threshold(config_.threshold, settings.sensitivity, findings.size());
  if (Alerts(Bound(excess, 0, 1e100), Wanted(findings[culprit], settings))) {
    verdict.culprit = culprit;
    verdict.score = std::max(verdict.score, 0.5);
  }
  return verdict;
}

// `excess` is the strength over the threshold. An incident that the settings leave out is followed
// all the same, so that its aftermath is not taken for a new one; it may yet alert at a new peak.
bool Detector::Alerts(double excess, bool wanted) {
  ++since_start_;
  const bool open = open_for_ > 0;
  const bool worse = excess > kEscalation * peak_ && 2 * since_start_ > config_.quiet;
  if (excess > 1 && (!open || worse)) {
    since_start_ = peak_ = 0;
    alerted_ = false;
  } else if (!open) {
    return false;
  }
  const bool alerts = wanted && !alerted_ && excess > peak_;
  alerted_ = alerted_ || alerts;
  peak_ = std::max(peak_, excess);
  open_for_ = excess > kHold ? config_.quiet : open_for_ - 1;
  return alerts;
}

}  // namespace engram
