#include "client/output/format.h"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "client/files/number.h"

namespace engram::output {
namespace {

template <typename Number>
void AppendChars(Number value, std::string* out) {
  std::array<char, 32> text;
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  out->append(text.data(), end - text.data());
}

void PutDigits(int64_t value, int count, char* out) {
  for (int i = count - 1; i >= 0; --i, value /= 10) out[i] = static_cast<char>('0' + value % 10);
}

}  // namespace

void AppendNumber(double value, std::string* out) { AppendChars(value, out); }

void AppendInteger(int64_t value, std::string* out) { AppendChars(value, out); }

// absl::FormatTime() would take as long as the rest of a row.
void AppendTime(Micros time, std::string* out) {
  const auto day = std::chrono::floor<std::chrono::days>(std::chrono::microseconds(time));
  const std::chrono::year_month_day date{std::chrono::sys_days(day)};
  const Micros clock = time - day.count() * kDay;
  char text[] = "0000-00-00T00:00:00.000000";
  PutDigits(static_cast<int>(date.year()), 4, text);
  PutDigits(static_cast<unsigned>(date.month()), 2, text + 5);
  PutDigits(static_cast<unsigned>(date.day()), 2, text + 8);
  PutDigits(clock / kHour, 2, text + 11);
  PutDigits(clock / kMinute % 60, 2, text + 14);
  PutDigits(clock / kSecond % 60, 2, text + 17);
  const Micros fraction = clock % kSecond;
  if (fraction != 0) PutDigits(fraction, 6, text + 20);
  out->append(text, fraction == 0 ? 19 : fraction % 1000 == 0 ? 23 : 26);
  out->push_back('Z');
}

void AppendCsvText(std::string_view text, std::string* out) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula = first != std::string_view::npos &&
                       text.find_first_of("=+-@", first) == first && !files::IsNumber(text);
  // Semicolons and tabs are quoted too, for spreadsheets that split at those.
  const bool quote = text.find_first_of("\",;\t\r\n") != std::string_view::npos;
  if (quote) out->push_back('"');
  if (formula) out->push_back('\'');
  for (const char c : text) out->append(c == '"' ? 2 : 1, c);
  if (quote) out->push_back('"');
}

void AppendJsonText(std::string_view text, std::string* out) {
  out->push_back('"');
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20 || c == '<') {
      absl::StrAppendFormat(out, "\\u%04x", c);
      continue;
    }
    if (c == '"' || c == '\\') out->push_back('\\');
    out->push_back(c);
  }
  out->push_back('"');
}

std::string Exact(double value) {
  std::string text;
  AppendNumber(value, &text);
  return text;
}

std::string TimeText(std::optional<Micros> time) {
  std::string text;
  if (time) AppendTime(*time, &text);
  return text;
}

std::string Rounded(double value) {
  const bool whole = std::abs(value) >= 1e4 && std::abs(value) < 1e15;
  return whole ? absl::StrFormat("%.0f", value) : absl::StrFormat("%.5g", value);
}

std::string Percent(double share) {
  if (!std::isfinite(share)) return "-";
  return absl::StrFormat("%.*f%%", share > 0 && share < 0.01 ? 3 : 1, 100 * share);
}

std::string Grouped(int64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3)
    text.insert(text.begin() + at, ',');
  return text;
}

std::string Counted(int64_t count, const std::string& noun) {
  return Grouped(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string DurationText(Micros duration) {
  if (duration != 0 && duration % kDay == 0) return std::to_string(duration / kDay) + "d";
  return absl::FormatDuration(absl::Microseconds(duration));
}

}  // namespace engram::output
