// What the name of a column says about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace engram::files {

// The parts of a time that is spread over several columns, in the order that they are joined.
enum class TimePart : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond };

std::optional<TimePart> TimePartOf(std::string_view name);

bool IsTimeName(std::string_view name);    // "timestamp" or "Time (UTC)".
bool HasTimeWord(std::string_view name);   // "event_time", but also "response time".
bool HasDateWord(std::string_view name);   // "Order date".
bool HasStartWord(std::string_view name);  // "period_start" or "Datum von".
bool IsValueName(std::string_view name);
bool IsCategoryName(std::string_view name);
bool IsRowNumberName(std::string_view name);

// Whether a row that starts with this cell sums up the rows above it.
bool IsTotalLabel(std::string_view cell);

}  // namespace engram::files
