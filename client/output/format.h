// Numbers, times and users' text, spelled for programs and for people.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/time.h"

namespace engram::output {

// The shortest text that reads back exactly.
void AppendNumber(double value, std::string* out);
void AppendInteger(int64_t value, std::string* out);

// RFC 3339 in UTC, with a fraction of a second only if there is one.
void AppendTime(Micros time, std::string* out);

// A CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe in front.
void AppendCsvText(std::string_view text, std::string* out);

// A JSON string that is also safe inside an HTML script element. `text` must be UTF-8.
void AppendJsonText(std::string_view text, std::string* out);

std::string Exact(double value);
std::string TimeText(std::optional<Micros> time);             // Empty without a time.
std::string Rounded(double value);                            // 12345 or 0.01235.
std::string Percent(double share);                            // "7.3%", or "-" if it is not finite.
std::string Grouped(int64_t count);                           // "10,320".
std::string Counted(int64_t count, const std::string& noun);  // "1 row" or "10,320 rows".
std::string DurationText(Micros duration);                    // "2h30m" or "7d".

}  // namespace engram::output
