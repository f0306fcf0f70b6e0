// The scripts and styles in this folder, built into the binary.
#pragma once

#include <string_view>

namespace engram::web {

// The text of a file that web/CMakeLists.txt lists, such as "chart.js". Empty for any other name.
std::string_view Asset(std::string_view name);

}  // namespace engram::web
