#include "client/files/time_parser.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "client/files/number.h"
#include "client/files/text.h"

namespace engram::files {
namespace {

constexpr double kSpreadsheetDayOf1970 = 25569;

// A count of time has no thousands, so either mark is a decimal one.
std::optional<double> ParseTimeCount(std::string_view text) {
  return ParseNumber(text, text.find(',') == std::string_view::npos ? '.' : ',');
}

bool IsCalendarNumber(std::string_view text) {
  const std::optional<WrittenTime> time = ScanTime(text);
  const bool whole_or_month = std::ranges::all_of(text, IsDigit) || text.size() == 7;
  return time && whole_or_month && time->date[0] >= 1700 && time->date[0] < 2200 &&
         DayNumber(*time, DateOrder::kYmd);
}

absl::Status NotATime() {
  return absl::InvalidArgumentError("is not a date or time; mend it, or set --time-column");
}

}  // namespace

std::optional<TimeUnit> FindTimeUnit(std::span<const std::string_view> cells, bool named_date) {
  if (std::ranges::all_of(cells, IsCalendarNumber)) return TimeUnit::kCalendar;
  std::vector<double> sizes;
  sizes.reserve(cells.size());
  for (const std::string_view cell : cells) {
    const double size = std::abs(ParseTimeCount(cell).value_or(0));
    sizes.push_back(std::isnan(size) ? 0 : size);
  }
  std::ranges::sort(sizes);
  const double size = sizes[sizes.size() / 2];
  if (size >= 1e17) return TimeUnit::kNanoseconds;
  if (size >= 1e14) return TimeUnit::kMicroseconds;
  if (size >= 1e11) return TimeUnit::kMilliseconds;
  // A stopwatch or a row count starts near zero. Other small numbers could be anything.
  if (size >= 1e8 || (sizes[0] < 1000 && !named_date)) return TimeUnit::kSeconds;
  if (named_date && size >= 1e4 && size < 8e4) return TimeUnit::kSpreadsheetDays;
  return std::nullopt;
}

TimeParser::TimeParser(const ReadOptions& options, std::optional<TimeUnit> unit, bool live)
    : zone_(options.zone),
      utc_(options.zone == absl::UTCTimeZone()),
      unit_(unit),
      live_(live),
      order_(options.date_order) {}

absl::StatusOr<Micros> TimeParser::Parse(std::string_view text, int series) {
  if (static_cast<size_t>(series) >= previous_.size()) previous_.resize(series + 1);
  const bool counted = unit_ && unit_ != TimeUnit::kCalendar;
  absl::StatusOr<Micros> time = counted ? ParseCount(text, series) : ParseWritten(text, series);
  if (!time.ok()) return time;
  if (!IsValidTime(*time)) return absl::InvalidArgumentError("is outside the years 1 to 9999");
  previous_[series].time = *time;
  return time;
}

absl::StatusOr<Micros> TimeParser::ParseCount(std::string_view text, int series) {
  int64_t whole = 0;
  const char* end = text.data() + text.size();
  // A double has too few digits for nanoseconds.
  if (const auto parsed = std::from_chars(text.data(), end, whole);
      unit_ == TimeUnit::kNanoseconds && parsed.ec == std::errc() && parsed.ptr == end) {
    return whole / 1000;
  }
  const std::optional<double> count = ParseTimeCount(text);
  if (!count || !std::isfinite(*count)) return NotATime();

  const auto rounded = [](double micros) { return std::llround(std::clamp(micros, -1e18, 1e18)); };
  if (unit_ == TimeUnit::kSpreadsheetDays) {
    // Spreadsheets print too few digits for a fraction of a second to mean anything.
    const double seconds = std::round((*count - kSpreadsheetDayOf1970) * 86400);
    WrittenTime with_clock;
    with_clock.clock = 0;
    return FromLocal(rounded(seconds * kSecond), with_clock, series);
  }
  constexpr std::array<double, 4> kMicrosPerUnit = {1e6, 1e3, 1, 1e-3};
  return rounded(*count * kMicrosPerUnit[static_cast<size_t>(*unit_)]);
}

absl::StatusOr<Micros> TimeParser::ParseWritten(std::string_view text, int series) {
  const std::optional<WrittenTime> written = ScanTime(text);
  if (!written) return NotATime();
  if (!written->order && !order_) {
    if (!DayNumber(*written, DateOrder::kDmy) && !DayNumber(*written, DateOrder::kMdy) &&
        !DayNumber(*written, DateOrder::kYmd)) {
      return NotATime();
    }
    return absl::FailedPreconditionError(
        absl::StrCat("could be day-first or month-first; pass --date-order dmy or mdy",
                     written->short_year ? " (or ymd)" : ""));
  }
  const std::optional<int64_t> day = DayNumber(*written, order_.value_or(DateOrder::kYmd));
  if (!day && written->order) return absl::InvalidArgumentError("is no date on the calendar");
  if (!day) {
    constexpr std::array<const char*, 3> kFirst = {"day", "month", "year"};
    return absl::InvalidArgumentError(
        absl::StrCat("is no date with the ", kFirst[static_cast<size_t>(*order_)],
                     " first, as the other rows or --date-order have it"));
  }
  const Micros local = *day * kDay + written->clock.value_or(0);
  if (written->utc_offset) return local - *written->utc_offset;
  return FromLocal(local, *written, series);
}

absl::StatusOr<Micros> TimeParser::FromLocal(Micros local, const WrittenTime& written, int series) {
  if (utc_ && written.zone_name.empty()) return local;
  const Micros fraction = (local % kSecond + kSecond) % kSecond;
  const absl::TimeZone::TimeInfo info =
      zone_.At(absl::CivilSecond(1970) + (local - fraction) / kSecond);
  const Micros first = absl::ToUnixMicros(info.pre) + fraction;
  const Micros second = absl::ToUnixMicros(info.post) + fraction;

  if (!written.zone_name.empty()) {
    if (SameWord(written.zone_name, zone_.At(info.pre).zone_abbr)) return first;
    if (SameWord(written.zone_name, zone_.At(info.post).zone_abbr)) return second;
    return absl::InvalidArgumentError(absl::StrCat("names a zone that is not ", zone_.name(),
                                                   "'s; set --time-zone, as in Europe/Berlin"));
  }
  const Micros change = absl::ToUnixMicros(info.trans);
  if (info.kind == absl::TimeZone::TimeInfo::REPEATED && written.clock) {
    return PickRepeated(first, second, change, series);
  }
  previous_[series].in_repeated_hour = false;
  if (info.kind != absl::TimeZone::TimeInfo::SKIPPED) return first;
  if (local % kDay == 0) return change;  // In some zones a day starts at one o'clock.
  return absl::InvalidArgumentError(
      absl::StrCat("does not exist in ", zone_.name(),
                   ", where clocks skip that hour; check --time-zone or remove the row"));
}

// When clocks go back, an hour is written twice. Only the order of the rows tells the two apart.
absl::StatusOr<Micros> TimeParser::PickRepeated(Micros first, Micros second, Micros change,
                                                int series) {
  Previous& previous = previous_[series];
  if (!previous.in_repeated_hour || std::abs(previous.time - change) > kDay) {
    if (!live_ && !changes_passed_.emplace(series, change).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("happens twice in ", zone_.name(), ", and the rows around it are out of ",
                       "order; put the rows in order, or write the times with their UTC offset"));
    }
    previous.in_repeated_hour = true;
    previous.descending = previous.time > second;
  }
  if (previous.descending) return second < previous.time ? second : first;
  return first > previous.time ? first : second;
}

void TimeParser::Learn(std::string_view text) {
  if (order_) return;
  const std::optional<WrittenTime> written = ScanTime(text);
  if (!written || written->order) return;
  std::array<bool, 3> possible = possible_;
  for (size_t i = 0; i < possible.size(); ++i) {
    possible[i] = possible[i] && DayNumber(*written, static_cast<DateOrder>(i));
  }
  const auto left = std::ranges::count(possible, true);
  if (left == 0) return;  // Parse() reports this row.
  possible_ = possible;
  first_numbers_.insert(written->date[0]);
  last_numbers_.insert(written->date[2]);
  if (left == 1) Conclude();
}

void TimeParser::Conclude() {
  if (order_) return;
  const auto [day_first, month_first, year_first] = possible_;
  if (day_first && month_first) return;
  if (!day_first && !month_first) {
    order_ = DateOrder::kYmd;
  } else if (!year_first || last_numbers_.size() < first_numbers_.size()) {
    // Nearly any 31/01/24 could be a date in 2031, but then years would change faster than days.
    order_ = day_first ? DateOrder::kDmy : DateOrder::kMdy;
  }
}

void TimeParser::Restart() {
  previous_.clear();
  changes_passed_.clear();
}

}  // namespace engram::files
