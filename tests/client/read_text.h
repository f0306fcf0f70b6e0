// Runs the file reader over a string.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/files/reader.h"

namespace engram::files {

struct Outcome {
  std::vector<Row> rows;
  std::vector<Field> fields;
  std::vector<std::string> series;
  std::vector<std::string> notes;
  std::string error;  // Empty if all went well.
};

inline Outcome ReadText(std::string_view text, const ReadOptions& options = {}, bool live = false) {
  Outcome outcome;
  const int fd = memfd_create("table", 0);
  auto input = std::make_unique<Input>(fd, live);
  if (pwrite(fd, text.data(), text.size(), 0) != std::ssize(text)) {
    outcome.error = "cannot make a file in memory";
    return outcome;
  }
  const absl::StatusOr<std::unique_ptr<Reader>> reader = Reader::Open(std::move(input), options);
  if (reader.ok()) {
    for (Row row; (*reader)->Next(&row);) outcome.rows.push_back(row);
    outcome.fields = (*reader)->layout().fields;
    outcome.series = (*reader)->series_names();
    outcome.notes = (*reader)->Notes();
  }
  outcome.error = std::string((reader.ok() ? (*reader)->status() : reader.status()).message());
  return outcome;
}

}  // namespace engram::files
