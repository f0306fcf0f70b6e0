// Numbers as people write them: 1234.5, "1,234.5", 1.234,5, 1 234,5, $12, 12% and (12).
#pragma once

#include <optional>
#include <string_view>

namespace engram::files {

// Reads `text` with '.' or ',' as its decimal mark. The other mark, a space or an apostrophe may
// separate thousands, but only where thousands really end.
std::optional<double> ParseNumber(std::string_view text, char decimal_mark);

// With either decimal mark.
bool IsNumber(std::string_view text);

// The decimal mark that `text` must have, as in 1,5 or 1.234.567, or 0 if it does not tell.
char ImpliedDecimalMark(std::string_view text);

// Empty, NA, NaN, null, a dash, a spreadsheet's error value and the like.
bool IsMissingMark(std::string_view text);

}  // namespace engram::files
