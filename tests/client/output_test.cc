#include <gmock/gmock.h>

#include <cmath>

#include "client/output/format.h"
#include "client/output/grid.h"
#include "client/output/latencies.h"
#include "client/output/report.h"
#include "client/output/rows.h"
#include "core/base/random.h"

namespace engram::output {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string CsvCell(std::string_view text) {
  std::string cell;
  AppendCsvText(text, &cell);
  return cell;
}

Config OneHorizon(FieldKind kind, std::vector<double> coverages = {0.9}) {
  Config config;
  config.fields = {{"value", kind}};
  config.horizons = {2};
  config.coverages = std::move(coverages);
  return Resolve(config).value();
}

files::Row RowOf(Value value) {
  files::Row row;
  row.point.time = kDay;
  row.point.values = {std::move(value)};
  return row;
}

std::string Lines(const RowWriter& writer, const files::Row& row, const Result& result) {
  std::string text;
  writer.AppendHeader(&text);
  writer.Append(row, "north", result, &text);
  return text;
}

TEST(Format, TimesMatchAbseilAcrossAllYears) {
  Random random(1);
  for (int i = 0; i < 10'000; ++i) {
    const auto offset = static_cast<Micros>(random.Next() % (kLatestTime - kEarliestTime));
    const Micros time = (kEarliestTime + offset) | 1;
    ASSERT_EQ(TimeText(time), absl::FormatTime("%E4Y-%m-%dT%H:%M:%E6SZ", absl::FromUnixMicros(time),
                                               absl::UTCTimeZone()));
  }
  EXPECT_EQ(TimeText(-kSecond / 2), "1969-12-31T23:59:59.500Z");
}

TEST(Format, NumbersAreShortAndExact) {
  EXPECT_EQ(Exact(10844), "10844");
  EXPECT_EQ(Exact(0.1), "0.1");
  EXPECT_EQ(Exact(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(Exact(-1.7976931348623157e308), "-1.7976931348623157e+308");
}

TEST(Format, TextNeverBecomesAFormula) {
  EXPECT_EQ(CsvCell("=1+1"), "'=1+1");
  EXPECT_EQ(CsvCell("@SUM(A1,\"x\")"), "\"'@SUM(A1,\"\"x\"\")\"");
  EXPECT_EQ(CsvCell("\t-2+3"), "\"'\t-2+3\"");
  EXPECT_EQ(CsvCell("a;=1"), "\"a;=1\"");
  EXPECT_EQ(CsvCell("-2.5"), "-2.5");
  EXPECT_EQ(CsvCell("a=b"), "a=b");
}

TEST(Rows, HaveTheFixedColumnsFirst) {
  Result result;
  result.anomaly_score = 0.75;
  result.forecasts = {{2, std::nullopt, 10, {{0.5, 9, 11}, {0.9, 7, 13}}, {}}};
  result.alert.emplace().expected = 8.5;
  const Config config = OneHorizon(FieldKind::kNumber, {0.9, 0.5});
  EXPECT_EQ(Lines(RowWriter(config, RowFormat::kCsv, true, false), RowOf(20.0), result),
            "timestamp,value,status,anomaly_score,alert,forecast_2,lower_2,upper_2,reason,expected,"
            "field,raw_anomaly,warming_up,lower50_2,upper50_2,series\n"
            "1970-01-02T00:00:00Z,20,ok,0.75,1,10,7,13,above_forecast,8.5,value,0,1,9,11,north\n");
}

TEST(Rows, LeaveEmptyWhatIsUnknown) {
  Result result;
  result.status = PointStatus::kMissing;
  const RowWriter writer(OneHorizon(FieldKind::kNumber), RowFormat::kCsv, false, false);
  EXPECT_THAT(Lines(writer, RowOf(std::nan("")), result),
              testing::EndsWith("\n1970-01-02T00:00:00Z,,missing,0,0,,,,,,,0,1\n"));
}

TEST(Rows, AsJsonCarryCategoriesAsTheyAre) {
  Result result;
  result.forecasts = {{2, std::nullopt, 0, {}, {{"=b", 0.5}}}};
  result.position = 3;
  result.violation = true;
  const RowWriter writer(OneHorizon(FieldKind::kCategory), RowFormat::kJsonLines, false, false);
  EXPECT_EQ(Lines(writer, RowOf("\"a\"\n"), result),
            R"({"timestamp":"1970-01-02T00:00:00Z","value":"\"a\"\u000a","status":"ok",)"
            R"("anomaly_score":0,"alert":false,"forecast_2":"=b","lower_2":null,"upper_2":null,)"
            R"("reason":null,"expected":null,"field":null,"raw_anomaly":0,"warming_up":true,)"
            R"("probability_2":0.5,"position":3,"violation":true})"
            "\n");
}

TEST(Grid, LinesUpColumnsAndDisarmsEscapes) {
  EXPECT_EQ(Aligned({{"name", "rows"}, {"é\x1b[2J", "7"}, {"b", "1,000"}}),
            "name    rows\n"
            "é?[2J      7\n"
            "b      1,000\n");
}

TEST(Report, KeepsUsersTextOutOfTheMarkup) {
  Summary summary;
  summary.config = OneHorizon(FieldKind::kNumber);
  summary.title = "</script><b>";
  Result result;
  result.forecasts = {{2, 2 * kDay, 10, {{0.9, 7, 13}}, {}}};
  summary.Add(RowOf(5.0), result);
  Report report;
  report.Add(RowOf(5.0), result);
  const std::string html = report.Html(summary, "<!--<img>");
  EXPECT_THAT(html, Not(testing::AnyOf(HasSubstr("</script><b>"), HasSubstr("<img>"))));
  EXPECT_THAT(html, HasSubstr(R"("times":[172800],"values":[10],"lower":[7],"upper":[13])"));
}

TEST(Latencies, GivePercentilesToWithinHalfAPercent) {
  Latencies odd;
  Latencies all;
  for (int i = 1; i <= 10'000; ++i) (i % 2 == 1 ? odd : all).Add(std::chrono::microseconds(i));
  all.Merge(odd);
  EXPECT_EQ(all.count(), 10'000);
  EXPECT_NEAR(all.Percentile(0.5).count(), 5013, 13);
  EXPECT_NEAR(all.Percentile(0.99).count(), 9925, 25);
  EXPECT_EQ(all.Percentile(1).count(), 10'000);
}

}  // namespace
}  // namespace engram::output
