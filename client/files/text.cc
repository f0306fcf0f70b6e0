#include "client/files/text.h"

#include <utf8.h>

#include <algorithm>

#include "absl/strings/ascii.h"

namespace engram::files {

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  while (Consume(text, " ") || Consume(text, "\t") || Consume(text, kNoBreakSpace)) {
  }
  while (ConsumeBack(text, " ") || ConsumeBack(text, "\t") || ConsumeBack(text, kNoBreakSpace)) {
  }
  return text;
}

bool SameWord(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, absl::ascii_tolower, absl::ascii_tolower);
}

bool IsOneOf(std::string_view word, std::string_view list) {
  for (size_t begin = 0; begin < list.size();) {
    const size_t end = std::min(list.find('|', begin), list.size());
    if (SameWord(word, list.substr(begin, end - begin))) return true;
    begin = end + 1;
  }
  return false;
}

std::string Printable(std::string_view text) {
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto invalid = utf8::find_invalid(at, text.end());
    result.append(at, invalid);
    if (invalid == text.end()) break;
    result += '?';
    at = invalid + 1;
  }
  std::ranges::replace_if(result, absl::ascii_iscntrl, '?');
  return result;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kShown = 60;
  return '"' + Printable(text.substr(0, kShown)) + (text.size() > kShown ? "...\"" : "\"");
}

}  // namespace engram::files
