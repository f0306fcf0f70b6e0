#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tests/client/points_text.h"

namespace engram::files {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kTwoPoints[] = "2024-01-30T00:00:00Z=1.5 2024-01-31T00:00:00Z=2";

TEST(Reader, FindsTheTableHoweverItIsDressed) {
  for (const char* text : {
           "timestamp,value\n2024-01-30,1.5\n2024-01-31,2\n",
           "\xEF\xBB\xBFTimestamp,VALUE\r\n2024-01-30,1.5\r\n2024-01-31,2",
           "t,kW\r2024-01-30,1.5\r2024-01-31,2\r",
           "2024-01-30,1.5\n2024-01-31,2\n",
           "30.01.2024;1,5\n31.01.2024;2\n",
           "when\tlevel\n2024-01-30\t1,5\n\n \n2024-01-31\t2\n\t\n",
           "sep=;\nwhen;level;\n2024-01-30;1.5;\n2024-01-31;2;\n;;\n",
           "\"when\", \"level\"\n\"2024-01-30\", \"1.5\"\n\"2024-01-31\", \"2\"\n",
           "# It's \"raw\n# when,level\n2024-01-30,1.5\n# a break\n2024-01-31,2\n",
           "Meter readings\n\nwhen,level\n2024-01-30,1.5\n2024-01-31,2\nTotal,3.5\nSource: us\n",
           "Exported,2024-02-01\nSite,North\n\ntime,level\nUTC,m\n2024-01-30,1.5\n2024-01-31,2\n",
           "```csv\nlevel,when\n1.5,2024-01-30\n2,2024-01-31\n```\n",
           ",when,level\n0,2024-01-30,1.5\n1,2024-01-31,2\n",
           "when,level\n2024-01-30,1.5\nwhen,level\n2024-01-31,2\n",
           "when,note,level\n2024-01-30,\"a;b,\n# \"\"c\"\"\",1.5\n2024-01-31,d;e,2\n",
           "from;to;level\n30.01.2024;31.01.2024;1,5\n31.01.2024;01.02.2024;2\n",
           "1706572800,1.5\n1706659200,2\n",
           "time,n\xE9nuphar\n2024-01-30,1.5\n2024-01-31,2\n",
       }) {
    EXPECT_EQ(Points(text), kTwoPoints) << text;
    EXPECT_EQ(Points(text, {}, /*live=*/true), kTwoPoints) << text;
  }
}

TEST(Reader, TakesColumnsByNameInAnyCaseOrByPosition) {
  const char* text = "Made,Sent,A,B\n2020-01-01,2024-01-30,7,1.5\n2020-01-02,2024-01-31,8,2\n";
  EXPECT_EQ(Points(text, Columns({"sent"}, "b")), kTwoPoints);
  EXPECT_EQ(Points(text, Columns({"2"}, "4")), kTwoPoints);
  EXPECT_EQ(Points(text, Columns({"none"}, "A")), "7 8");
}

TEST(Reader, ListsTheColumnsWhenTheChoiceIsUnclear) {
  EXPECT_THAT(
      Points("time,flow,heat\n2024-01-30,1,2\n"),
      AllOf(HasSubstr("--value-column"), HasSubstr("2  \"flow\""), HasSubstr("3  \"heat\"")));
  EXPECT_THAT(Points("made,sent,n\n2024-01-30,2024-01-31,2\n"), HasSubstr("--time-column"));
  EXPECT_THAT(Points("time,flow\n2024-01-30,1\n", Columns({}, "flw")),
              AllOf(HasSubstr("no column \"flw\""), HasSubstr("\"flow\"")));
  EXPECT_THAT(Points("time,state\n2024-01-30,on\n"), HasSubstr("--category-column"));
}

TEST(Reader, NeverPassesOverADamagedRow) {
  EXPECT_THAT(Points("time,value\n2024-01-30,about 1\n2024-01-31,2\n"),
              HasSubstr("line 2, column 2 (\"value\"): \"about 1\" is not a number"));
  EXPECT_THAT(Points("time,value\n2024-01-3x,1\n2024-01-31,2\n2024-02-01,2\n"),
              HasSubstr("line 2"));
  EXPECT_THAT(Points("time,value\nsoon,1\n2024-01-31,2\n2024-02-01,2\n"), HasSubstr("line 2"));
  EXPECT_THAT(Points("value\nabout 1\n2\n3\n"), HasSubstr("line 2"));
  EXPECT_THAT(Points("time,value\n2024-01-30,1\n2024-01-31,\"2\n2024-02-01,3\n"),
              HasSubstr("line 3 opens a quote"));
}

TEST(Reader, SaysWhatIsWrongWithAFileThatIsNoTable) {
  EXPECT_THAT(Points(""), HasSubstr("no rows"));
  EXPECT_THAT(Points("timestamp,value\n"), HasSubstr("no rows"));
  EXPECT_THAT(Points(std::string("\xFF\xFEt\0,\0v\0", 8)), HasSubstr("UTF-8"));
  EXPECT_THAT(Points(std::string(kMaxRowBytes + 1, '1')), HasSubstr("line 1 is over 1 MiB"));
}

TEST(Reader, SortsAFileButNotLiveInput) {
  const char* text = "2024-01-31,1\n2024-01-30,2\n2024-01-31,3\n2024-01-29,4\n";
  EXPECT_EQ(Points(text),
            "2024-01-29T00:00:00Z=4 2024-01-30T00:00:00Z=2 "
            "2024-01-31T00:00:00Z=1 2024-01-31T00:00:00Z=3");
  EXPECT_THAT(Points(text, {}, /*live=*/true), testing::StartsWith("2024-01-31T00:00:00Z=1"));
}

TEST(Reader, DoesNotMixSensorsIntoOneSeries) {
  std::string text = "time,sensor,value\n";
  for (int day = 10; day < 20; ++day) absl::StrAppendFormat(&text, "2024-01-%d,a,1\n", day);
  for (int day = 10; day < 20; ++day) absl::StrAppendFormat(&text, "2024-01-%d,b,2\n", day);
  EXPECT_THAT(Points(text), HasSubstr("--series-column"));
  std::string feed = "time,sensor,value\n";
  for (int i = 0; i < 60; ++i) absl::StrAppendFormat(&feed, "%d,s%d,1\n", i / 2, i % 2);
  EXPECT_THAT(Points(feed, {}, /*live=*/true), HasSubstr("--series-column"));
  ReadOptions options;
  options.series_column = "none";
  EXPECT_EQ(ReadText(text, options).rows.size(), 20);
  options.series_column = "Sensor";
  const Outcome outcome = ReadText(text, options);
  EXPECT_THAT(outcome.series, ElementsAre("a", "b"));
  ASSERT_EQ(outcome.rows.size(), 20);
  EXPECT_EQ(outcome.rows[1].series, 1);
}

TEST(Reader, KeepsCategoriesAsText) {
  ReadOptions options;
  options.fields = {{"step", FieldKind::kCategory}};
  for (const bool live : {false, true}) {
    EXPECT_EQ(Points("step\nNone\n007\n#1\n\"a,b\"\n", options, live), "None 007 #1 a,b");
    EXPECT_EQ(Points("step\n3\n1\n4\n", options, live), "3 1 4");
  }
  EXPECT_THAT(Points("step\ncaf\xE9\n", options), HasSubstr("\"caf?\" is not UTF-8"));
  options.fields[0].name = "1";
  EXPECT_EQ(Points("a\nb\nc\n", options), "a b c");
  EXPECT_EQ(Points("symbol\nb\nc\n", options), "b c");
  options.header = true;
  EXPECT_EQ(Points("a\nb\nc\n", options), "b c");
}

TEST(Reader, GivesFieldsInTheOrderAskedFor) {
  ReadOptions options;
  options.fields = {{"mode", FieldKind::kCategory}, {"1", FieldKind::kNumber}};
  EXPECT_EQ(Points("Flow,Mode\n1,on\n,off\n", options), "on/1 off/nan");
  EXPECT_THAT(ReadText("Flow,Mode\n1,on\n", options).fields,
              ElementsAre(Field{"Mode", FieldKind::kCategory}, Field{"Flow", FieldKind::kNumber}));
}

TEST(Reader, StartsASequenceWhenItsColumnChanges) {
  ReadOptions options;
  options.fields = {{"step", FieldKind::kCategory}};
  options.sequence_column = "order";
  std::vector<bool> starts;
  for (const Row& row : ReadText("order,step\n1,a\n1,b\n2,a\n1,a\n", options).rows) {
    starts.push_back(row.point.new_sequence);
  }
  EXPECT_THAT(starts, ElementsAre(true, false, true, true));
}

TEST(Reader, ReadsLinesThatStraddleItsBuffer) {
  std::string text = "value\r\n";
  for (int i = 0; i < 60'000; ++i) absl::StrAppend(&text, i, "\r\n");
  const Outcome outcome = ReadText(text + "oops\r\n", {}, /*live=*/true);
  ASSERT_EQ(outcome.rows.size(), 60'000);
  for (int i = 0; i < 60'000; ++i) ASSERT_EQ(outcome.rows[i].point.values[0], Value(1.0 * i));
  EXPECT_THAT(outcome.error, HasSubstr("line 60002,"));
}

// A series, saved with any mix of habits, is read exactly or refused with the flag that settles it.
TEST(Reader, NeverMisreadsASavedSeries) {
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = 1000;
  const auto property = [] {
    const auto pick = [](std::vector<std::string> all) { return *rc::gen::elementOf(all); };
    const std::string delimiter = pick({",", ";", "\t"});
    const std::string line_end = pick({"\n", "\r\n", "\r"});
    const std::string format = pick({"%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p",
                                     "%d/%m/%y %H:%M", "%d %b %Y %H:%M", "%s", "%s000"});
    const std::string mark = pick({".", ","});
    const std::string group = pick({"", " ", mark == "." ? "," : "."});
    const bool marked = mark == "," || !group.empty();
    const std::string quote = delimiter == "," && marked ? "\"" : pick({"", "\""});
    const Micros start = (1'700'000'040 + *rc::gen::inRange(0, 1000) * 86'400) * kSecond;
    const Micros step = *rc::gen::element(kMinute, kHour, kDay, kWeek);
    const int decimals = *rc::gen::inRange(0, 5);

    std::vector<std::string> lines;
    std::vector<std::string> expected;
    for (int i = 0, count = *rc::gen::inRange(1, 60); i < count; ++i) {
      const int64_t whole = *rc::gen::resize(100, rc::gen::inRange(0, 20'000));
      const std::string digits =
          std::to_string(*rc::gen::inRange(10'000, 20'000)).substr(5 - decimals);
      const std::string fraction = decimals > 0 ? mark + digits : "";
      const absl::Time time = absl::FromUnixMicros(start + i * step);
      lines.push_back(absl::StrCat(
          absl::FormatTime(format, time, absl::UTCTimeZone()), delimiter, quote,
          absl::StrReplaceAll(output::Grouped(whole), {{",", group}}), fraction, quote));
      expected.push_back(absl::StrCat(output::TimeText(start + i * step), "=",
                                      output::Exact(std::stod(absl::StrCat(whole, ".", digits)))));
    }
    if (*rc::gen::arbitrary<bool>()) std::ranges::reverse(lines);
    const std::string text = pick({"", "\xEF\xBB\xBF"}) + pick({"", "A title" + line_end}) +
                             pick({"", "Time" + delimiter + "Load" + line_end}) +
                             absl::StrJoin(lines, line_end) + pick({"", line_end});
    const std::string points = Points(text);
    RC_LOG() << text << "\n" << points;
    RC_ASSERT(points == absl::StrJoin(expected, " ") || points.ends_with("dot or comma") ||
              points.find("pass --date-order") != std::string::npos);
  };
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace
}  // namespace engram::files
