// Writes one line for each point and its result, as CSV or JSON Lines with the same columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/files/row.h"
#include "core/model/config.h"
#include "core/model/point.h"

namespace engram::output {

enum class RowFormat : uint8_t { kCsv, kJsonLines, kNone };

class RowWriter {
 public:
  // `config` is resolved. The flags add a column for the row's series and its sequence.
  RowWriter(const Config& config, RowFormat format, bool series, bool sequence);

  void AppendHeader(std::string* out) const;
  void Append(const files::Row& row, std::string_view series, const Result& result,
              std::string* out) const;

 private:
  class Line;

  void AppendForecasts(const Result& result, Line& line) const;
  void AppendExtraForecasts(const Result& result, Line& line) const;
  void AppendAlert(const Result& result, Line& line) const;

  Config config_;
  RowFormat format_;
  bool categories_;
  bool series_;
  bool sequence_;
  std::vector<std::string> columns_;
};

}  // namespace engram::output
