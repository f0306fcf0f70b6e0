// Times and durations, as microseconds. Times count from the Unix epoch.
#pragma once

#include <cstdint>

namespace engram {

using Micros = int64_t;

inline constexpr Micros kSecond = 1'000'000;
inline constexpr Micros kMinute = 60 * kSecond;
inline constexpr Micros kHour = 60 * kMinute;
inline constexpr Micros kDay = 24 * kHour;
inline constexpr Micros kWeek = 7 * kDay;

// The years 1 to 9999, which RFC 3339 can spell.
inline constexpr Micros kEarliestTime = -62'135'596'800 * kSecond;
inline constexpr Micros kLatestTime = 253'402'300'800 * kSecond - 1;

constexpr bool IsValidTime(Micros time) { return time >= kEarliestTime && time <= kLatestTime; }

}  // namespace engram
