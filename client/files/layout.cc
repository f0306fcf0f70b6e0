#include "client/files/layout.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/files/names.h"
#include "client/files/number.h"
#include "client/files/text.h"
#include "client/files/time_parser.h"

namespace engram::files {
namespace {

class LayoutChooser {
 public:
  LayoutChooser(const Table& table, const ReadOptions& options, bool live)
      : table_(table), options_(options), live_(live) {}

  absl::StatusOr<Layout> Choose() {
    ApplyFlags();
    if (status_.ok() && options_.time_columns.empty()) FindTime();
    if (status_.ok() && layout_.values.empty()) FindValue();
    if (status_.ok()) ArrangeTime();
    if (!status_.ok()) return status_;
    NameFields();
    return layout_;
  }

 private:
  using Indexes = std::vector<int>;

  void Fail(const std::string& problem) { status_.Update(ColumnError(table_, problem)); }

  // The columns that have no job yet and pass `test`.
  template <typename Test>
  Indexes Spare(Test test) const {
    Indexes found;
    for (int i = 0; i < std::ssize(table_.columns); ++i) {
      if (!layout_.Uses(i) && test(table_.columns[i])) found.push_back(i);
    }
    return found;
  }

  // Keeps the columns whose names pass `test`, unless that would leave none.
  template <typename Test>
  void Prefer(Indexes& indexes, Test test) const {
    const auto fails = [&](int i) { return !test(table_.columns[i].name); };
    if (!std::ranges::all_of(indexes, fails)) std::erase_if(indexes, fails);
  }

  Indexes Named(const std::string& flag) const {
    Indexes found;
    for (int i = 0; i < std::ssize(table_.columns); ++i) {
      if (!flag.empty() && SameWord(Trim(flag), table_.columns[i].name)) found.push_back(i);
    }
    Prefer(found, [&](const std::string& name) { return name == flag; });
    return found;
  }

  int Lookup(const std::string& flag) {
    const int position = ColumnPosition(flag);
    if (position >= 0 && position < std::ssize(table_.columns)) return position;
    const Indexes found = Named(flag);
    if (found.size() == 1) return found[0];
    Fail(found.empty()
             ? absl::StrCat("there is no column ", Quoted(flag), "; give a name or a position")
             : absl::StrCat("several columns are called ", Quoted(flag), "; give a position"));
    return 0;
  }

  bool Given(const std::string& flag) const {
    return !flag.empty() && (flag != "none" || !Named(flag).empty());
  }

  void ApplyFlags() {
    // The flag was split at commas, but a name may hold one.
    const std::string whole = absl::StrJoin(options_.time_columns, ",");
    for (const auto& flag : Named(whole).empty() ? options_.time_columns : std::vector{whole}) {
      if (Given(flag)) layout_.time.push_back(Lookup(flag));
    }
    for (const Field& field : options_.fields) {
      layout_.values.push_back(Lookup(field.name));
      layout_.fields.push_back(field);
    }
    if (Given(options_.series_column)) layout_.series = Lookup(options_.series_column);
    if (Given(options_.sequence_column)) layout_.sequence = Lookup(options_.sequence_column);
  }

  void FindTime() {
    Indexes dates = Spare([](const Column& c) { return c.kind == CellKind::kDate; });
    if (dates.empty()) {
      dates = NumberedTimes();
      const bool months =
          !Spare([](auto& c) { return TimePartOf(c.name) == TimePart::kMonth; }).empty();
      if ((dates.empty() || months) && AddTimeParts(TimePart::kYear)) return;
      if (dates.empty() && AddNamelessDate()) return;
    }
    Prefer(dates, IsTimeName);
    Prefer(dates, HasStartWord);
    const bool numbered = !dates.empty() && table_.columns[dates[0]].kind == CellKind::kNumber;
    if (dates.size() > 1 && !numbered) {  // A date beside a full time adds nothing.
      const auto no_clock = [&](int i) { return !HasClock(i); };
      if (!std::ranges::all_of(dates, no_clock)) std::erase_if(dates, no_clock);
    }
    if (dates.size() > 1) return Fail("several columns hold times; choose with --time-column");
    if (dates.empty()) return RefuseUnreadTimes();
    layout_.time = dates;
    if (!HasClock(dates[0])) AddClock();
  }

  // Going on without times would be a silent misread if the table seems to have some.
  void RefuseUnreadTimes() {
    const Indexes unread = Spare([](const Column& c) {
      return c.kind == CellKind::kClock || (c.kind == CellKind::kText && IsTimeName(c.name));
    });
    int column = unread.empty() ? -1 : unread[0];
    for (const int i : Spare([](const Column& c) { return c.kind == CellKind::kText; })) {
      const std::string_view cell = table_.rows[0][i];
      const bool dated = std::ranges::count_if(cell, IsDigit) >= 3 && cell.size() <= 40 &&
                         (IsDigit(cell[0]) || HasTimeWord(table_.columns[i].name));
      if (column < 0 && dated) column = i;
    }
    if (column < 0) {
      const Indexes numbers = NumbersBesideValues();
      if (std::ranges::none_of(numbers, [&](int i) { return HoldsUnixTimes(i); })) return;
      return Fail("a column may hold Unix times; name it in --time-column, or pass \"none\"");
    }
    Fail(absl::StrCat("line ", table_.rows[0].line(), ", ", DescribeColumn(table_, column), ": ",
                      Quoted(table_.rows[0][column]), " is not a full date; write it as in ",
                      "2024-01-31 09:30, or pass --time-column none to do without times"));
  }

  std::vector<std::string_view> NumbersOf(int column) const {
    std::vector<std::string_view> cells;
    for (const Record& row : table_.rows) {
      if (IsNumber(row[column])) cells.push_back(row[column]);
    }
    return cells;
  }

  // The spare columns of numbers, unless they are needed for the values.
  Indexes NumbersBesideValues() const {
    const Indexes candidates = Spare([](const Column& c) {
      return c.kind == CellKind::kNumber || (c.kind == CellKind::kEmpty && !c.name.empty());
    });
    if (candidates.size() == 1 && layout_.values.empty()) return {};
    return Spare(
        [](const Column& c) { return c.kind == CellKind::kNumber && !IsValueName(c.name); });
  }

  // From the years 2001 to 2039, in any unit from seconds to nanoseconds.
  bool HoldsUnixTimes(int column) const {
    return std::ranges::all_of(NumbersOf(column), [](std::string_view cell) {
      double count = ParseNumber(cell, '.').value_or(0);
      for (int i = 0; i < 3 && count >= 1e12; ++i) count /= 1000;
      return count >= 1e9 && count < 2.2e9;
    });
  }

  // Plain numbers are times if their column is named so, or hints at it and they look the part.
  Indexes NumberedTimes() const {
    Indexes numbers = NumbersBesideValues();
    std::erase_if(numbers, [&](int i) {
      const std::string& name = table_.columns[i].name;
      if (IsTimeName(name) || HasDateWord(name)) return false;
      if (!HasTimeWord(name) && !(i == 0 && name.empty())) return true;
      const std::vector<std::string_view> cells = NumbersOf(i);
      const bool dates = cells[0].size() >= 6 && FindTimeUnit(cells, false) == TimeUnit::kCalendar;
      return !dates && !HoldsUnixTimes(i);
    });
    return numbers;
  }

  // A table without a header may start with the year, the month and the day.
  bool AddNamelessDate() {
    const auto starts_with_date = [](const Record& row) {
      const std::string text =
          std::string(row[0]).append("-").append(row[1]).append("-").append(row[2]);
      const std::optional<WrittenTime> time = ScanTime(text);
      return row[0].size() == 4 && row[0] >= "1700" && row[0] < "2200" && row.size() > 3 && time &&
             !time->clock && DayNumber(*time, DateOrder::kYmd);
    };
    if (table_.has_header || layout_.Uses(0) || layout_.Uses(1) || layout_.Uses(2) ||
        !std::ranges::all_of(table_.rows, starts_with_date)) {
      return false;
    }
    layout_.time = {0, 1, 2};
    return true;
  }

  bool HasClock(int column) const {
    const bool number = table_.columns[column].kind == CellKind::kNumber;
    if (number && FindTimeUnit(NumbersOf(column), false) != TimeUnit::kCalendar) return true;
    return std::ranges::any_of(table_.rows, [&](const Record& row) {
      const std::optional<WrittenTime> time = ScanTime(row[column]);
      return time && time->clock;
    });
  }

  void AddClock() {
    Indexes clocks = Spare([](const Column& c) { return c.kind == CellKind::kClock; });
    Prefer(clocks, IsTimeName);
    Prefer(clocks, HasStartWord);
    if (clocks.size() > 1) {
      Fail("several columns hold a time of day; choose, as in --time-column 1,2");
    } else if (clocks.size() == 1) {
      layout_.time.push_back(clocks[0]);
    } else {
      AddTimeParts(TimePart::kHour);
    }
  }

  // Adds the columns named for `first` and for each smaller part, for as long as there are any.
  bool AddTimeParts(TimePart first) {
    const size_t before = layout_.time.size();
    for (auto part = static_cast<int>(first); part <= static_cast<int>(TimePart::kSecond); ++part) {
      const Indexes found =
          Spare([&](const Column& c) { return TimePartOf(c.name) == static_cast<TimePart>(part); });
      if (found.empty()) break;
      layout_.time.push_back(found[0]);
    }
    if (first == TimePart::kYear && layout_.time.size() == 3) AddClock();
    return layout_.time.size() > before;
  }

  void FindValue() {
    // One row of live input cannot show that a column stays empty.
    Indexes numbers = Spare([&](const Column& c) {
      const bool promising = IsValueName(c.name) || (live_ && !c.name.empty());
      return c.kind == CellKind::kNumber || (c.kind == CellKind::kEmpty && promising);
    });
    if (numbers.empty()) numbers = Spare([](const Column& c) { return IsValueName(c.name); });
    if (numbers.empty()) {
      numbers =
          Spare([](const Column& c) { return c.kind == CellKind::kEmpty && !c.name.empty(); });
    }
    Prefer(numbers, IsValueName);
    Prefer(numbers,
           [](const std::string& name) { return !name.empty() && !IsRowNumberName(name); });
    if (numbers.empty()) {
      return Fail("no column holds numbers; choose one with --value-column or --category-column");
    }
    if (numbers.size() > 1) return Fail("several columns hold numbers; choose with --value-column");
    layout_.values = numbers;
    layout_.fields.emplace_back();
  }

  void ArrangeTime() {
    const auto part = [&](int i) { return TimePartOf(table_.columns[i].name); };
    if (std::ranges::all_of(layout_.time, [&](int i) { return part(i).has_value(); })) {
      std::ranges::sort(layout_.time, {}, part);
    }
    if (layout_.time.size() != 1) return;
    const Column& column = table_.columns[layout_.time[0]];
    if (column.kind != CellKind::kNumber) return;
    const std::vector<std::string_view> cells = NumbersOf(layout_.time[0]);
    layout_.time_unit = options_.time_unit;
    if (!layout_.time_unit) layout_.time_unit = FindTimeUnit(cells, HasDateWord(column.name));
    if (layout_.time_unit) return;
    Fail(absl::StrCat(DescribeColumn(table_, layout_.time[0]), " has times such as ",
                      Quoted(cells[0]), ", which could be seconds or a spreadsheet's serial days; ",
                      "pass --time-unit s or --time-unit days"));
  }

  void NameFields() {
    for (size_t i = 0; i < layout_.fields.size(); ++i) {
      const int column = layout_.values[i];
      const std::string& name = table_.columns[column].name;
      const bool usable = !name.empty() && name.size() <= kMaxNameBytes && Named(name).size() == 1;
      layout_.fields[i].name = usable ? Printable(name) : absl::StrCat("column_", column + 1);
    }
    if (layout_.fields.size() == 1) layout_.fields[0].name = "value";
  }

  const Table& table_;
  const ReadOptions& options_;
  const bool live_;
  Layout layout_;
  absl::Status status_;
};

}  // namespace

bool Layout::Uses(int column) const {
  return std::ranges::count(time, column) > 0 || std::ranges::count(values, column) > 0 ||
         series == column || sequence == column;
}

absl::StatusOr<Layout> ChooseLayout(const Table& table, const ReadOptions& options, bool live) {
  return LayoutChooser(table, options, live).Choose();
}

std::string DescribeColumn(const Table& table, int column) {
  const std::string& name = table.columns[column].name;
  return absl::StrCat("column ", column + 1,
                      name.empty() ? "" : absl::StrCat(" (", Quoted(name), ")"));
}

absl::Status ColumnError(const Table& table, const std::string& problem) {
  constexpr int kListed = 100;
  std::string message = problem + ". The columns are:";
  const int count = static_cast<int>(table.columns.size());
  for (int i = 0; i < std::min(count, kListed); ++i) {
    const std::string& name = table.columns[i].name;
    absl::StrAppendFormat(&message, "\n  %3d  %-24s as in %s", i + 1,
                          name.empty() ? "(no name)" : Quoted(name), Quoted(table.rows[0][i]));
  }
  if (count > kListed) absl::StrAppend(&message, "\n  and ", count - kListed, " more");
  return absl::InvalidArgumentError(message);
}

}  // namespace engram::files
