#include "core/forecast/accuracy.h"

#include <algorithm>
#include <limits>

namespace engram {
namespace {

double Ratio(double part, double whole) {
  return whole > 0 ? part / whole : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

std::string_view NaiveRuleText(NaiveRule rule) {
  constexpr std::array<std::string_view, kNaiveRules> kTexts = {"last value", "same time yesterday",
                                                                "same time last week"};
  return kTexts[static_cast<size_t>(rule)];
}

double ErrorSums::Wape() const { return Ratio(error, magnitude); }

double ErrorSums::Coverage() const { return Ratio(covered, count); }

NaiveRule ErrorSums::BestNaiveRule() const {
  return static_cast<NaiveRule>(std::ranges::min_element(naive_errors) - naive_errors.begin());
}

double ErrorSums::NaiveWape() const { return Ratio(std::ranges::min(naive_errors), magnitude); }

double ErrorSums::RelativeError() const { return Ratio(error, std::ranges::min(naive_errors)); }

void ErrorSums::Add(const ErrorSums& other, double weight) {
  count += weight * other.count;
  magnitude += weight * other.magnitude;
  error += weight * other.error;
  covered += weight * other.covered;
  for (size_t rule = 0; rule < naive_errors.size(); ++rule) {
    naive_errors[rule] += weight * other.naive_errors[rule];
  }
}

}  // namespace engram
