// Feeds the file reader any bytes. The first two choose its options.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "client/output/format.h"
#include "core/base/text.h"
#include "tests/client/read_text.h"

namespace engram::files {
namespace {

ReadOptions FuzzedOptions(unsigned bits) {
  const auto next = [&bits] { return std::exchange(bits, bits / 2) % 2 == 1; };
  ReadOptions options;
  if (next()) absl::LoadTimeZone("Europe/Berlin", &options.zone);
  if (next()) options.time_columns = {"1"};
  if (next()) options.time_columns.insert(options.time_columns.end(), {"2", "3"});
  if (next()) options.fields.push_back({"2", FieldKind::kNumber});
  if (next()) options.fields.push_back({"c", FieldKind::kCategory});
  if (next()) options.series_column = "3";
  if (next()) options.sequence_column = "1";
  if (next()) options.header = next();
  if (next()) options.decimal_mark = ',';
  if (next()) options.date_order = DateOrder::kMdy;
  if (next()) options.time_unit = next() ? TimeUnit::kSpreadsheetDays : TimeUnit::kNanoseconds;
  return options;
}

void Require(bool condition) {
  if (!condition) std::abort();
}

void CheckOutcome(const Outcome& outcome, bool live) {
  Require(IsUtf8(outcome.error) && outcome.error.find('\x1b') == std::string::npos);
  Require(live || outcome.error.empty() || outcome.rows.empty());  // A file is checked whole.
  Require(live || std::ranges::is_sorted(outcome.rows, {}, [](auto& r) { return r.point.time; }));
  for (const Row& row : outcome.rows) {
    Require(row.point.values.size() == outcome.fields.size());
    Require(row.series == 0 || row.series < std::ssize(outcome.series));
    if (!row.point.time) continue;
    const std::string text = output::TimeText(row.point.time);
    Require(TimeParser({}, std::nullopt, true).Parse(text, 0).value_or(-1) == row.point.time);
  }
}

}  // namespace
}  // namespace engram::files

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 2) return 0;
  const bool live = data[0] % 2 == 1;
  const std::string_view text(reinterpret_cast<const char*>(data) + 2, size - 2);
  const auto options = engram::files::FuzzedOptions((data[0] + 256U * data[1]) / 2);
  engram::files::CheckOutcome(engram::files::ReadText(text, options, live), live);
  return 0;
}
