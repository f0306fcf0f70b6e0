#include "client/output/grid.h"

#include <algorithm>

#include "client/files/number.h"
#include "client/files/text.h"
#include "client/output/format.h"

namespace engram::output {
namespace {

size_t Characters(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string Aligned(const Grid& grid, const std::string& indent) {
  std::vector<size_t> widths(grid[0].size());
  std::vector<bool> numbers(widths.size(), true);
  for (size_t row = 0; row < grid.size(); ++row) {
    for (size_t i = 0; i < widths.size(); ++i) {
      const std::string& cell = grid[row][i];
      widths[i] = std::max(widths[i], Characters(cell));
      if (row > 0 && !files::IsNumber(cell) && !files::IsMissingMark(cell)) numbers[i] = false;
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : grid) {
    text += indent;
    for (size_t i = 0; i < widths.size(); ++i) {
      const std::string cell = files::Printable(row[i]);
      const std::string padding(widths[i] - Characters(row[i]), ' ');
      text += numbers[i] ? padding + cell : cell + padding;
      text += "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string AsCsv(const Grid& grid) {
  std::string text;
  for (const std::vector<std::string>& row : grid) {
    for (const std::string& cell : row) {
      AppendCsvText(cell, &text);
      text += ',';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace engram::output
