#include "client/files/text.h"

#include <algorithm>
#include <cwchar>
#include <locale>

#include "absl/strings/ascii.h"

namespace engram::files {
namespace {

// How many bytes at the front of `text` are whole UTF-8 characters.
size_t Utf8Prefix(std::string_view text) {
  using Codec = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto* begin = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state = {};
  return std::use_facet<Codec>(std::locale::classic())
      .length(state, begin, begin + text.size(), text.size());
}

}  // namespace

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

bool IsUtf8(std::string_view text) {
  return std::ranges::all_of(text, absl::ascii_isascii) || Utf8Prefix(text) == text.size();
}

std::string Printable(std::string_view text) {
  std::string result(text);
  for (size_t at = Utf8Prefix(text); at < text.size(); at += Utf8Prefix(text.substr(at))) {
    result[at++] = '?';
  }
  std::ranges::replace_if(result, absl::ascii_iscntrl, '?');
  return result;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kShown = 60;
  return '"' + Printable(text.substr(0, kShown)) + (text.size() > kShown ? "...\"" : "\"");
}

}  // namespace engram::files
