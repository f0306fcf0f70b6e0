#include "client/files/names.h"

#include <algorithm>
#include <array>

#include "client/files/text.h"

namespace engram::files {
namespace {

// Without a unit in brackets.
std::string_view Stem(std::string_view name) {
  return Trim(name.substr(0, name.find_first_of("([")));
}

bool HasWord(std::string_view name, std::string_view words) {
  for (size_t begin = 0; begin < name.size();) {
    const size_t end = std::min(name.find_first_of(" _-.:/([])@", begin), name.size());
    if (IsOneOf(name.substr(begin, end - begin), words)) return true;
    begin = end + 1;
  }
  return false;
}

}  // namespace

std::optional<TimePart> TimePartOf(std::string_view name) {
  constexpr std::array<std::string_view, 6> kNames = {"year|yr|yyyy|jahr",
                                                      "month|mo|mon|mnth|monat",
                                                      "day|dy|dd|tag",
                                                      "hour|hr|hh|stunde",
                                                      "minute",
                                                      "second|sec"};
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (IsOneOf(Stem(name), kNames[i])) return static_cast<TimePart>(i);
  }
  return std::nullopt;
}

bool IsTimeName(std::string_view name) {
  return IsOneOf(Stem(name),
                 "timestamp|time|date|datetime|date_time|date time|time stamp|ts|ds|epoch|_time|"
                 "time_s|time_ms|time_utc|datum|zeit|zeitstempel|fecha");
}

bool HasTimeWord(std::string_view name) {
  return HasWord(name, "t|time|timestamp|datetime|date|epoch|unix|unixtime|ts|utc|at");
}

bool HasDateWord(std::string_view name) { return HasWord(name, "date|datetime|datum|fecha"); }

bool HasStartWord(std::string_view name) { return HasWord(name, "start|begin|from|von|beginn"); }

bool IsValueName(std::string_view name) { return IsOneOf(Stem(name), "value|_value|wert"); }

bool IsCategoryName(std::string_view name) {
  return IsOneOf(name, "category|symbol|event|state|label|sequence");
}

bool IsRowNumberName(std::string_view name) { return IsOneOf(name, "id|index|row|#|unnamed: 0"); }

bool IsTotalLabel(std::string_view cell) {
  return HasWord(cell, "total|totals|subtotal|sum|summe|gesamt|average|mean");
}

}  // namespace engram::files
