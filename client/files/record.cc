#include "client/files/record.h"

#include <csv.h>

#include "client/files/text.h"

namespace engram::files {
namespace {

void DeleteParser(csv_parser* parser) {
  csv_free(parser);
  delete parser;
}

}  // namespace

Splitter::Splitter(char delimiter) : parser_(new csv_parser, DeleteParser) {
  csv_init(parser_.get(), CSV_REPALL_NL);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(delimiter));
  csv_set_blk_size(parser_.get(), size_t{16} << 10);  // It grows a cell by this much at a time.
}

bool Splitter::Add(std::string_view line, int64_t line_number) {
  if (!open_) {
    record_.text_.clear();
    record_.cells_.clear();
    record_.size_ = 0;
    record_.line_ = line_number;
    open_ = true;
  }
  csv_parse(parser_.get(), line.data(), line.size(), OnCell, OnRowEnd, this);
  csv_parse(parser_.get(), "\n", 1, OnCell, OnRowEnd, this);
  return !open_;
}

void Splitter::OnCell(void* data, size_t size, void* self) {
  auto& splitter = *static_cast<Splitter*>(self);
  Record& record = splitter.record_;
  const std::string_view cell = Trim({static_cast<const char*>(data), size});
  record.cells_.push_back({record.text_.size(), cell.size(), splitter.parser_->quoted != 0});
  record.text_.append(cell);
  if (!cell.empty()) record.size_ = record.cells_.size();
}

void Splitter::OnRowEnd(int /*terminator*/, void* self) {
  static_cast<Splitter*>(self)->open_ = false;
}

}  // namespace engram::files
