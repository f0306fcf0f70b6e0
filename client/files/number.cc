#include "client/files/number.h"

#include <fast_float/fast_float.h>

#include <string>

#include "client/files/text.h"

namespace engram::files {
namespace {

std::optional<double> ParsePlainNumber(std::string_view text, char decimal_mark) {
  double value = 0;
  const char* end = text.data() + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto parsed = fast_float::from_chars_advanced(text.data(), end, value, options);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

bool ConsumeGroupMark(std::string_view& text, char decimal_mark) {
  return Consume(text, decimal_mark == '.' ? "," : ".") || Consume(text, " ") ||
         Consume(text, "'") || Consume(text, "\u00a0") || Consume(text, "\u202f") ||
         Consume(text, "\u2009") || Consume(text, "\u2019");
}

std::string_view TakeDigits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && IsDigit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

std::string_view WithoutUnit(std::string_view text) {
  for (const std::string_view unit : {"$", "€", "£", "¥", "₹", "%"}) {
    if (Consume(text, unit) || ConsumeBack(text, unit)) break;
  }
  ConsumeBack(text, "\u202f");
  return Trim(text);
}

bool ConsumeMinus(std::string_view& text) { return Consume(text, "-") || Consume(text, "\u2212"); }

std::optional<double> ParseDressedNumber(std::string_view text, char decimal_mark) {
  bool negative = text.starts_with('(') && text.ends_with(')');
  if (negative) text = text.substr(1, text.size() - 2);
  negative = negative || ConsumeMinus(text);
  text = WithoutUnit(text);
  if (!negative && !Consume(text, "+")) negative = ConsumeMinus(text);
  if (text.empty() || !(IsDigit(text[0]) || text[0] == decimal_mark)) return std::nullopt;

  std::string plain(TakeDigits(text));
  const bool may_lead_groups = !plain.empty() && plain.size() <= 3 && plain[0] != '0';
  size_t last_group = 3;
  while (ConsumeGroupMark(text, decimal_mark)) {
    const std::string_view group = TakeDigits(text);
    last_group = group.size();
    if (!may_lead_groups || last_group < 2 || last_group > 3) return std::nullopt;
    plain += group;
  }
  if (last_group != 3) return std::nullopt;  // Earlier groups may be pairs: 12,34,567 in India.
  const std::optional<double> value = ParsePlainNumber(plain.append(text), decimal_mark);
  return value && negative ? -*value : value;
}

}  // namespace

std::optional<double> ParseNumber(std::string_view text, char decimal_mark) {
  if (const std::optional<double> value = ParsePlainNumber(text, decimal_mark)) return value;
  return ParseDressedNumber(text, decimal_mark);
}

bool IsNumber(std::string_view text) { return ParseNumber(text, '.') || ParseNumber(text, ','); }

char ImpliedDecimalMark(std::string_view text) {
  const bool with_dot = ParseNumber(text, '.').has_value();
  const bool with_comma = ParseNumber(text, ',').has_value();
  if (with_dot == with_comma) return 0;
  return with_dot ? '.' : ',';
}

bool IsMissingMark(std::string_view text) {
  if (text.size() > 2 && text[0] == '#' && IsLetter(text[1]) && text.ends_with('!')) return true;
  return text.empty() ||
         IsOneOf(text,
                 "na|n/a|n.a.|<na>|nan|null|(null)|none|nil|missing|undefined|\\n|?|.|..|...|:|"
                 "-|--|---|–|—|#n/a|#na|#nv|#name?");
}

}  // namespace engram::files
