#include "client/commands/flag_values.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "client/files/text.h"
#include "client/files/time_parser.h"

namespace engram::commands {
namespace {

absl::Status IsNot(const std::string& text, const std::string& expected) {
  return absl::InvalidArgumentError(files::Quoted(text) + " is not " + expected);
}

}  // namespace

absl::StatusOr<Micros> ParseDurationFlag(const std::string& text) {
  // Abseil knows no unit above the hour.
  const bool days = text.ends_with('d');
  absl::Duration duration;
  const bool parsed =
      absl::ParseDuration(days ? text.substr(0, text.size() - 1) + "h" : text, &duration);
  if (days) duration *= 24;
  if (!parsed || duration < absl::ZeroDuration() || duration > absl::Hours(24 * 36'525)) {
    return IsNot(text, "a duration such as 30s, 5m, 1h30m or 7d");
  }
  return absl::ToInt64Microseconds(duration);
}

absl::StatusOr<Micros> ParsePositiveDuration(const std::string& text) {
  absl::StatusOr<Micros> duration = ParseDurationFlag(text);
  return duration.value_or(1) > 0 ? duration : IsNot(text, "longer than zero");
}

absl::StatusOr<Micros> ParseTimeFlag(const std::string& text) {
  absl::StatusOr<Micros> time = files::TimeParser({}, std::nullopt, /*live=*/true).Parse(text, 0);
  return time.ok() ? time : IsNot(text, "a time such as 2024-01-31T09:30:00Z");
}

absl::StatusOr<std::vector<int>> ParseHorizons(const std::string& text) {
  std::vector<int> horizons;
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    const std::vector<absl::string_view> ends = absl::StrSplit(part, absl::MaxSplits('-', 1));
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(ends.front(), &first) || !absl::SimpleAtoi(ends.back(), &last) ||
        first < 1 || last < first || last > kMaxHorizon) {
      return IsNot(text, absl::StrCat("a list such as 1,5 or 1-48, from 1 to ", kMaxHorizon));
    }
    for (int horizon = first; horizon <= last; ++horizon) horizons.push_back(horizon);
  }
  return horizons;
}

absl::StatusOr<std::vector<double>> ParseCoverages(const std::string& text) {
  std::vector<double> coverages;
  for (absl::string_view part : absl::StrSplit(text, ',')) {
    const double whole = absl::ConsumeSuffix(&part, "%") ? 100 : 1;
    double coverage = 0;
    if (!absl::SimpleAtod(part, &coverage) || !(coverage > 0 && coverage < whole)) {
      return IsNot(text, "a list such as 0.5,0.9 or 50%,90%");
    }
    coverages.push_back(coverage / whole);
  }
  return coverages;
}

absl::StatusOr<char> ParseDelimiter(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() == 1 && text != "\"" && text != "\n" && text != "\r") return text[0];
  return IsNot(text, "one character or \"tab\"");
}

Field ParseField(const std::string& text) {
  std::string_view name = text;
  const bool category = files::ConsumeBack(name, ":category");
  if (!category) files::ConsumeBack(name, ":number");
  return Field{std::string(name), category ? FieldKind::kCategory : FieldKind::kNumber};
}

absl::StatusOr<std::pair<std::string, std::string>> ParseLabel(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) return IsNot(text, "of the form NAME=VALUE");
  return std::pair(text.substr(0, equals), text.substr(equals + 1));
}

absl::StatusOr<std::pair<std::string, double>> ParseParameter(const std::string& text) {
  const auto label = ParseLabel(text);
  double value = 0;
  if (!label.ok() || !absl::SimpleAtod(label->second, &value)) {
    return IsNot(text, "of the form NAME=NUMBER");
  }
  return std::pair(label->first, value);
}

}  // namespace engram::commands
