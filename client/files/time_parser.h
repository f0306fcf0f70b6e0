// Turns the times of one file into UTC, learning from them which way round its dates are.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/options.h"

namespace engram::files {

// Tells from their size what the plain numbers of a time column count. Nothing if that is unclear.
std::optional<TimeUnit> FindTimeUnit(std::span<const std::string_view> cells, bool named_date);

// A message says what is wrong with the text, as the end of a sentence that starts with it.
class TimeParser {
 public:
  // `unit` is absent unless the times are plain numbers.
  TimeParser(const ReadOptions& options, std::optional<TimeUnit> unit, bool live);

  // Rows must come in the file's order. FailedPrecondition means that the date order is unsettled.
  absl::StatusOr<Micros> Parse(std::string_view text, int series);

  // Rules out the date orders that `text` cannot have.
  void Learn(std::string_view text);

  // Settles the date order after the last Learn(), if the dates allow it.
  void Conclude();
  bool settled() const { return order_.has_value(); }

  // Forgets the rows seen, for another pass over them, but not the date order.
  void Restart();

 private:
  // The latest row of a series.
  struct Previous {
    Micros time = kEarliestTime;
    bool in_repeated_hour = false;
    bool descending = false;  // The series entered that hour from its end.
  };

  absl::StatusOr<Micros> ParseCount(std::string_view text, int series);
  absl::StatusOr<Micros> ParseWritten(std::string_view text, int series);
  absl::StatusOr<Micros> FromLocal(Micros local, const WrittenTime& written, int series);
  absl::StatusOr<Micros> PickRepeated(Micros first, Micros second, Micros change, int series);

  absl::TimeZone zone_;
  bool utc_;
  std::optional<TimeUnit> unit_;
  bool live_;

  std::optional<DateOrder> order_;
  std::array<bool, 3> possible_ = {true, true, true};  // By DateOrder.
  std::set<int> first_numbers_;
  std::set<int> last_numbers_;

  std::vector<Previous> previous_;                   // By series.
  std::set<std::pair<int, Micros>> changes_passed_;  // A series, and a time when clocks went back.
};

}  // namespace engram::files
