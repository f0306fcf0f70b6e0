// Small tools for the text of cells and column names.
#pragma once

#include <string>
#include <string_view>

namespace engram::files {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

// Removes `prefix` from the front of `text`, if it is there.
constexpr bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool ConsumeBack(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Without the spaces at either end, no-break ones included.
std::string_view Trim(std::string_view text);

// Ignores the case of ASCII letters.
bool SameWord(std::string_view a, std::string_view b);

// Whether `word` is in `list`, whose entries are separated by '|'. Ignores case.
bool IsOneOf(std::string_view word, std::string_view list);

// Safe to show on a terminal: control characters and bytes that are not UTF-8 become '?'.
std::string Printable(std::string_view text);

// Printable, shortened and in quotes, for a message.
std::string Quoted(std::string_view text);

}  // namespace engram::files
