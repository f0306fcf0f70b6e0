// How well past forecasts came true, beside the naive rules that a model has to beat.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace engram {

// Repeat the last value, or the value a day or a week before the forecast's time.
enum class NaiveRule : uint8_t { kLastValue, kLastDay, kLastWeek };
inline constexpr int kNaiveRules = 3;

// A phrase such as "same time last week".
std::string_view NaiveRuleText(NaiveRule rule);

// Sums over forecasts whose time has come. For a category, an error is a wrong first choice and
// every magnitude is 1, so that the WAPE is the share of misses. A ratio with nothing to divide by
// is NaN.
struct ErrorSums {
  double count = 0;
  double magnitude = 0;  // Absolute values.
  double error = 0;      // Absolute errors.
  double covered = 0;    // Values inside the widest interval, or among the ranked categories.
  std::array<double, kNaiveRules> naive_errors = {};

  double Wape() const;
  double Coverage() const;
  NaiveRule BestNaiveRule() const;
  double NaiveWape() const;      // Of the best rule.
  double RelativeError() const;  // Over the best rule's. Below 1, the model is the better.

  // Adds `weight` times `other`. With -1, that leaves what happened between two readings.
  void Add(const ErrorSums& other, double weight = 1);

  bool operator==(const ErrorSums&) const = default;
};

struct Accuracy {
  int horizon = 0;
  ErrorSums lifetime;
  ErrorSums recent;  // Fades over about the last 1,000 forecasts.

  bool operator==(const Accuracy&) const = default;
};

}  // namespace engram
