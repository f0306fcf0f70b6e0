// A small table, for a terminal or as CSV.
#pragma once

#include <string>
#include <vector>

namespace engram::output {

// The first row holds the headings.
using Grid = std::vector<std::vector<std::string>>;

// Lines up the columns; those of numbers to the right. Control characters are made harmless.
std::string Aligned(const Grid& grid, const std::string& indent = "");

std::string AsCsv(const Grid& grid);

}  // namespace engram::output
