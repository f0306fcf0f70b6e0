// Splits lines into cells, with libcsv.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace engram::files {

// The cells of one row, without quotes or the spaces around them.
class Record {
 public:
  // Up to the last cell that is not empty. Any cell past that reads as empty.
  int size() const { return static_cast<int>(size_); }
  std::string_view operator[](int column) const {
    if (column >= size()) return {};
    const Cell& cell = cells_[column];
    return {text_.data() + cell.begin, cell.size};
  }
  bool quoted(int column) const { return column < size() && cells_[column].quoted; }

  int separators() const { return static_cast<int>(cells_.size()) - 1; }
  int64_t line() const { return line_; }  // Where the row starts.
  size_t bytes() const { return text_.size() + cells_.size(); }

  // A lone "" is no empty row: it is how a table of one column spells a missing value.
  bool blank() const { return size_ == 0 && !(cells_.size() == 1 && cells_[0].quoted); }

 private:
  friend class Splitter;

  struct Cell {
    size_t begin;
    size_t size;
    bool quoted;
  };

  std::string text_;
  std::vector<Cell> cells_;
  size_t size_ = 0;
  int64_t line_ = 0;
};

class Splitter {
 public:
  explicit Splitter(char delimiter);

  // True when `line` completes record(); false when a quoted cell goes on in the next line.
  bool Add(std::string_view line, int64_t line_number);

  bool inside_quotes() const { return open_; }
  const Record& record() const { return record_; }

 private:
  static void OnCell(void* data, size_t size, void* self);
  static void OnRowEnd(int terminator, void* self);

  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  Record record_;
  bool open_ = false;
};

}  // namespace engram::files
