#include "client/files/date.h"

#include <chrono>

#include "client/files/text.h"

namespace engram::files {
namespace {

struct Digits {
  int64_t value = 0;
  int count = 0;
};

std::optional<Micros> ClockOf(int64_t hour, int64_t minute, int64_t second) {
  // 24:00 ends a day, and a leap second is numbered 60.
  if (hour > 24 || minute > 59 || second > 60 || (hour == 24 && minute + second > 0)) {
    return std::nullopt;
  }
  return hour * kHour + minute * kMinute + second * kSecond;
}

// Counts from 1 in `names`, where `word` may be cut short to three letters. Zero if it is none.
template <size_t kCount>
int FindName(std::string_view word, const std::array<std::string_view, kCount>& names) {
  for (size_t i = 0; i < kCount && word.size() >= 3; ++i) {
    if (SameWord(word, names[i].substr(0, word.size()))) return static_cast<int>(i) + 1;
  }
  return 0;
}

constexpr std::array<std::string_view, 12> kMonthNames = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdayNames = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

// Collects the numbers and words of a text in one pass, then puts them together.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  bool Scan() {
    while (!rest_.empty()) {
      if (!ScanNext()) return false;
    }
    return true;
  }

  bool only_clock() const { return time_.clock && count_ == 0 && month_ == 0; }

  std::optional<WrittenTime> Assemble() {
    const int used = month_ != 0 ? AssembleNamedDate() : AssembleDate();
    if (used == 0 || !AssembleClock(used)) return std::nullopt;
    if (afternoon_) {
      if (!time_.clock || *time_.clock >= 13 * kHour) return std::nullopt;
      time_.clock = *time_.clock % (12 * kHour) + (*afternoon_ ? 12 * kHour : 0);
    }
    return time_;
  }

 private:
  bool ScanNext() {
    const char c = rest_[0];
    if (IsDigit(c)) return ScanNumber();
    if (IsLetter(c)) return ScanWord();
    if (c == '+' || (c == '-' && (time_.clock || after_t_) && count_ > 0)) return ScanOffset();
    if (c == '-' || c == ' ' || c == '/' || c == '.' || c == ',' || c == ':' || c == '_') {
      rest_.remove_prefix(1);
      return true;
    }
    return Consume(rest_, "\u202f") || Consume(rest_, "\u00a0") || Consume(rest_, "年") ||
           Consume(rest_, "月") || Consume(rest_, "日");
  }

  Digits ReadDigits() {
    Digits digits;
    for (; !rest_.empty() && IsDigit(rest_[0]); rest_.remove_prefix(1)) {
      if (++digits.count <= 18) digits.value = digits.value * 10 + (rest_[0] - '0');
    }
    return digits;
  }

  bool ScanNumber() {
    const Digits digits = ReadDigits();
    if (digits.count <= 2 && rest_.starts_with(':')) return !time_.clock && ScanClock(digits.value);
    if (count_ == 0 && month_ == 0 && digits.count >= 6) return SplitCompactDate(digits);
    if (digits.count > 6 || count_ == static_cast<int>(numbers_.size())) return false;
    numbers_[count_++] = digits;
    return true;
  }

  // 202401, 20240131 and so on, down to the second.
  bool SplitCompactDate(Digits digits) {
    if (digits.count % 2 != 0 || digits.count > 14) return false;
    count_ = digits.count / 2 - 1;
    for (int i = count_ - 1; i > 0; --i, digits.value /= 100) numbers_[i] = {digits.value % 100, 2};
    numbers_[0] = {digits.value, 4};
    return true;
  }

  bool ScanClock(int64_t hour) {
    rest_.remove_prefix(1);
    const Digits minute = ReadDigits();
    const bool has_seconds = Consume(rest_, ":");
    const Digits second = has_seconds ? ReadDigits() : Digits{0, 2};
    time_.clock = ClockOf(hour, minute.value, second.value);
    if (!time_.clock || minute.count == 0 || second.count == 0) return false;
    if (has_seconds && (Consume(rest_, ".") || Consume(rest_, ","))) {
      for (Micros unit = kSecond / 10; !rest_.empty() && IsDigit(rest_[0]); unit /= 10) {
        *time_.clock += (rest_[0] - '0') * unit;
        rest_.remove_prefix(1);
      }
    }
    return true;
  }

  bool ScanOffset() {
    const int sign = rest_[0] == '-' ? -1 : 1;
    rest_.remove_prefix(1);
    const Digits digits = ReadDigits();
    int64_t hours = digits.value;
    int64_t minutes = Consume(rest_, ":") ? ReadDigits().value : 0;
    if (digits.count == 4) minutes = hours % 100, hours /= 100;
    if (digits.count == 0 || hours > 15 || minutes > 59 || time_.utc_offset.value_or(0) != 0) {
      return false;
    }
    time_.utc_offset = sign * (hours * kHour + minutes * kMinute);
    return true;
  }

  bool ScanWord() {
    size_t size = 1;
    while (size < rest_.size() && IsLetter(rest_[size])) ++size;
    const std::string_view word = rest_.substr(0, size);
    rest_.remove_prefix(size);
    if (word == "T" || word == "t") {
      after_t_ = true;
    } else if (word == "Z" || IsOneOf(word, "z|utc|gmt")) {
      time_.utc_offset = time_.utc_offset.value_or(0);
    } else if (IsOneOf(word, "am|pm|a|p")) {
      afternoon_ = SameWord(word.substr(0, 1), "p");
    } else if (const int month = FindName(word, kMonthNames)) {
      if (month_ != 0) return false;
      month_ = month;
    } else if (SameWord(word, "q")) {
      const int64_t quarter = ReadDigits().value;
      if (month_ != 0 || quarter < 1 || quarter > 4) return false;
      month_ = static_cast<int>(quarter) * 3 - 2;
    } else if (!IsOneOf(word, "m|h|st|nd|rd|th|at|of|uhr") && FindName(word, kWeekdayNames) == 0) {
      if (!time_.clock || !time_.zone_name.empty() || size < 3 || size > 5) return false;
      time_.zone_name = word;
    }
    return true;
  }

  int Number(int index) const { return static_cast<int>(numbers_[index].value); }

  // These two return how many numbers the date takes up, or zero if there is no date.
  int AssembleNamedDate() {
    time_.order = DateOrder::kYmd;
    if (count_ == 1 && numbers_[0].count == 4) {
      time_.date = {Number(0), month_, 1};
      return 1;
    }
    const int year = numbers_[0].count == 4 ? 0 : 1;
    time_.date = {Number(year), month_, Number(1 - year)};
    time_.short_year = numbers_[year].count == 2;
    return time_.short_year || numbers_[year].count == 4 ? 2 : 0;
  }

  int AssembleDate() {
    if (numbers_[0].count == 4) {
      if (numbers_[1].count > 2) return 0;  // 2024-005 is a day of the year.
      time_.order = DateOrder::kYmd;
      time_.date = {Number(0), count_ > 1 ? Number(1) : 1, count_ > 2 ? Number(2) : 1};
      return count_ < 3 ? count_ : 3;
    }
    if (count_ == 2 && numbers_[1].count == 4) {
      time_.order = DateOrder::kYmd;
      time_.date = {Number(1), Number(0), 1};
      return 2;
    }
    time_.date = {Number(0), Number(1), Number(2)};
    time_.short_year = numbers_[2].count == 2;
    const bool has_year = time_.short_year || numbers_[2].count == 4;
    return has_year && numbers_[0].count <= 2 && numbers_[1].count <= 2 ? 3 : 0;
  }

  // Numbers left over after the date are a clock without colons: 9, 9 30, 9.30.00 or 0930.
  bool AssembleClock(int first) {
    const int left = count_ - first;
    if (left == 0) return true;
    if (time_.clock || left > 3) return false;
    const Digits head = numbers_[first];
    if (head.count <= 2) {
      time_.clock = ClockOf(head.value, Number(first + 1), Number(first + 2));
      if (left > 1 && numbers_[first + 1].count > 2) return false;
    } else if (left == 1) {
      const int64_t packed = head.count <= 4 ? head.value * 100 : head.value;
      time_.clock = ClockOf(packed / 10000, packed / 100 % 100, packed % 100);
    }
    return time_.clock.has_value();
  }

  std::string_view rest_;
  WrittenTime time_;
  std::array<Digits, 6> numbers_ = {};
  int count_ = 0;
  int month_ = 0;  // If it is given by name.
  bool after_t_ = false;
  std::optional<bool> afternoon_;
};

}  // namespace

std::optional<WrittenTime> ScanTime(std::string_view text) {
  TimeScanner scanner(text);
  return scanner.Scan() ? scanner.Assemble() : std::nullopt;
}

std::optional<int64_t> DayNumber(const WrittenTime& time, DateOrder order) {
  auto [year, month, day] = time.date;
  order = time.order.value_or(order);
  if (order != DateOrder::kYmd) std::swap(year, day);
  if (order == DateOrder::kMdy) std::swap(month, day);
  if (time.short_year) year += year < 69 ? 2000 : 1900;  // As POSIX has it.
  if (year < 1 || month > 12 || day > 31) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

bool IsClock(std::string_view text) {
  TimeScanner scanner(text);
  return scanner.Scan() && scanner.only_clock();
}

}  // namespace engram::files
