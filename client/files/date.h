// Takes a written date and time apart. What its numbers mean is left to TimeParser.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/time.h"

namespace engram::files {

enum class DateOrder : uint8_t { kDmy, kMdy, kYmd };

struct WrittenTime {
  std::array<int, 3> date = {};    // As written if `order` is absent, else year, month and day.
  std::optional<DateOrder> order;  // Absent for a date such as 01/02/2024 or 01/02/24.
  bool short_year = false;         // The year has two digits.
  std::optional<Micros> clock;     // Since midnight.
  std::optional<Micros> utc_offset;
  std::string_view zone_name;  // An abbreviation other than UTC's, such as "CET".
};

// Reads 2024-01-31T09:30:00.5+01:00, 31.01.2024 9:30, 1/31/24 9:30 PM, Wed 31 Jan 2024, 2024-01,
// 2024-Q1, 2024 1 31 9, 202401310930 and their kin.
std::optional<WrittenTime> ScanTime(std::string_view text);

// Days since 1970, or nothing if there is no such date. `order` counts if `time` has none.
std::optional<int64_t> DayNumber(const WrittenTime& time, DateOrder order);

// A time of day with no date, such as 9:30 or 9:30:00 PM.
bool IsClock(std::string_view text);

}  // namespace engram::files
