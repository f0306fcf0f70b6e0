#include <gmock/gmock.h>

#include "tests/client/points_text.h"

namespace engram::files {
namespace {

using testing::HasSubstr;

std::string OneTime(const std::string& time, const ReadOptions& options = {}) {
  return Points("time;value\n" + time + ";1\n", options);
}

TEST(Times, AreReadInEachUsualSpelling) {
  for (const char* time : {"2024-01-31T21:30:00Z",
                           "2024-01-31 21:30",
                           "2024-01-31t21:30:00.000z",
                           "2024/1/31 21:30:00",
                           "2024-01-31T22:30:00+01:00",
                           "2024-01-31 16:30:00 -0500",
                           "2024-01-31 22:30:00+01",
                           "2024-01-31 21:30:00 +0000 UTC",
                           "20240131T213000Z",
                           "202401312130",
                           "31.01.2024 21:30",
                           "31.01.2024 21.30",
                           "31/01/2024 21:30",
                           "1/31/2024 9:30 PM",
                           "01-31-2024 09:30:00 p.m.",
                           "1/31/24 21:30",
                           "31-Jan-24 21:30",
                           "January 31st, 2024 at 9:30pm",
                           "21:30 31 Jan 2024",
                           "Wed, 31 Jan 2024 21:30:00 GMT",
                           "Wed Jan 31 21:30:00 UTC 2024",
                           "31/Jan/2024:21:30:00 +0000",
                           "2024年1月31日 21:30",
                           "1706736600",
                           "1706736600.0",
                           "1706736600000",
                           "1706736600000000",
                           "1706736600000000000",
                           "1.7067366e9"}) {
    EXPECT_EQ(OneTime(time), "2024-01-31T21:30:00Z=1") << time;
  }
}

TEST(Times, MayBeAMonthAQuarterOrAYear) {
  for (const char* time :
       {"2024-04", "2024/4", "04/2024", "Apr 2024", "April-2024", "2024M04", "202404", "2024-Q2"}) {
    EXPECT_EQ(OneTime(time), "2024-04-01T00:00:00Z=1") << time;
  }
  EXPECT_EQ(Points("year,value\n1999,1\n"), "1999-01-01T00:00:00Z=1");
}

TEST(Times, KeepTheirFractionsAndTheirHalfOfTheDay) {
  EXPECT_EQ(OneTime("2024-01-31 21:30:00,123456789"), "2024-01-31T21:30:00.123456Z=1");
  EXPECT_EQ(OneTime("1706736600.25"), "2024-01-31T21:30:00.250Z=1");
  EXPECT_EQ(OneTime("1/31/2024 12:05 AM"), "2024-01-31T00:05:00Z=1");
  EXPECT_EQ(OneTime("1/31/2024 12:05 PM"), "2024-01-31T12:05:00Z=1");
  EXPECT_EQ(OneTime("2024-01-31 24:00"), "2024-02-01T00:00:00Z=1");
}

TEST(Times, ThatAreWrongAreNamedWithTheirLine) {
  for (const char* time : {"2023-02-29", "2024-13-01", "2024-01-31 25:00", "2024-01-31 13:00 PM",
                           "31/31/2024", "2024-01-31 soon", "Jan-24", "09:30"}) {
    EXPECT_THAT(OneTime(time), HasSubstr("line 2, column 1")) << time;
  }
  EXPECT_THAT(Points("time,value\n2024-01-01,1\n,2\n"), HasSubstr("line 3, column 1"));
}

TEST(Times, TakeTheirDateOrderFromAnyRowOfAFile) {
  EXPECT_EQ(Points("01/02/2024,1\n13/02/2024,2\n"),
            "2024-02-01T00:00:00Z=1 2024-02-13T00:00:00Z=2");
  EXPECT_EQ(Points("01/02/24,1\n01/13/24,2\n"), "2024-01-02T00:00:00Z=1 2024-01-13T00:00:00Z=2");
  EXPECT_EQ(Points("12/02/24,1\n13/02/24,2\n"), "2024-02-12T00:00:00Z=1 2024-02-13T00:00:00Z=2");
}

TEST(Times, AreNotGuessedWhenNoRowSettlesTheOrder) {
  const char* text = "01/02/2024,1\n01/03/2024,2\n";
  EXPECT_THAT(Points(text), HasSubstr("line 1, column 1: \"01/02/2024\" could be day-first"));
  EXPECT_THAT(Points("24-01-30,1\n24-01-31,2\n"), HasSubstr("ymd"));
  ReadOptions options;
  options.date_order = DateOrder::kMdy;
  EXPECT_EQ(Points(text, options), "2024-01-02T00:00:00Z=1 2024-01-03T00:00:00Z=2");
  EXPECT_THAT(Points("13/01/2024,1\n01/14/2024,2\n"), HasSubstr("line 2"));
}

TEST(Times, OnLiveInputAreNotSettledByLaterRows) {
  EXPECT_THAT(Points("01/02/2024,1\n13/02/2024,2\n", {}, /*live=*/true), HasSubstr("--date-order"));
  EXPECT_EQ(Points("13/02/2024,2\n01/03/2024,1\n", {}, /*live=*/true),
            "2024-02-13T00:00:00Z=2 2024-03-01T00:00:00Z=1");
}

TEST(Times, AsSerialDaysNeedADateColumnOrAFlag) {
  EXPECT_EQ(Points("Date,value\n45322.89583,1\n"), "2024-01-31T21:30:00Z=1");
  EXPECT_THAT(OneTime("45322.89583"), HasSubstr("--time-unit"));
  ReadOptions options;
  options.time_unit = TimeUnit::kSpreadsheetDays;
  EXPECT_EQ(OneTime("45322.89583", options), "2024-01-31T21:30:00Z=1");
}

TEST(Times, MayBeSpreadOverColumns) {
  const std::string expected = "2024-01-31T21:00:00Z=1";
  EXPECT_EQ(Points("Date,Time,kW\n2024-01-31,9:00 PM,1\n"), expected);
  EXPECT_EQ(Points("Date;Hour;kW\n31.1.2024;21;1\n"), expected);
  EXPECT_EQ(Points("day,month,year,hour,kW\n31,1,2024,21,1\n"), expected);
  EXPECT_EQ(Points("year,month,day,hour,kW\n2024,Jan,31.0,21,1\n"), expected);
  EXPECT_EQ(Points("2024,1,31,2100,0.5,1\n", Columns({"1", "2", "3", "4"}, "6")), expected);
  EXPECT_THAT(Points("2024,1,31,5,1\n2024,,2,5,1\n", Columns({"1", "2", "3", "4"}, "5")),
              HasSubstr("line 2"));
}

TEST(Times, AsPlainNumbersAreFoundOrAskedAbout) {
  EXPECT_EQ(Points("2024,1,31,5\n"), "2024-01-31T00:00:00Z=5");
  EXPECT_EQ(Points("t,year,value\n1706736600,2024,1\n"), "2024-01-31T21:30:00Z=1");
  EXPECT_EQ(Points("ts,kW\n1706736600,NaN\n", {}, /*live=*/true), "2024-01-31T21:30:00Z=nan");
  EXPECT_EQ(Points("response time,value\n120,1\n"), "1");
  EXPECT_EQ(Points("bytes\n1706736600\n"), "1706736600");
  EXPECT_THAT(Points("createdAt,value\n1706736600,1\n"), HasSubstr("may hold Unix times"));
  EXPECT_THAT(Points("Datum;value\n1.2024;1\n"), HasSubstr("error"));
  EXPECT_THAT(OneTime("2024-005"), HasSubstr("error"));
}

TEST(LocalTimes, FollowTheClocksForward) {
  const ReadOptions berlin = InZone("Europe/Berlin");
  EXPECT_EQ(Points("2024-03-31 01:00,1\n2024-03-31 03:00,2\n", berlin),
            "2024-03-31T00:00:00Z=1 2024-03-31T01:00:00Z=2");
  EXPECT_THAT(OneTime("2024-03-31 02:30", berlin), HasSubstr("does not exist in Europe/Berlin"));
  EXPECT_EQ(OneTime("2018-11-04", InZone("America/Sao_Paulo")), "2018-11-04T03:00:00Z=1");
  EXPECT_EQ(OneTime("2024-03-31T02:30Z", berlin), "2024-03-31T02:30:00Z=1");
}

TEST(LocalTimes, TellTheRepeatedHourApartByTheOrderOfRows) {
  const ReadOptions berlin = InZone("Europe/Berlin");
  const auto table = [](const std::vector<int>& order) {
    const std::array clocks = {"01:30", "02:00", "02:30", "02:00", "02:30", "03:00"};
    std::string text;
    for (const int i : order) absl::StrAppend(&text, "2024-10-27 ", clocks[i], ",", i, "\n");
    return text;
  };
  const std::string expected =
      "2024-10-26T23:30:00Z=0 2024-10-27T00:00:00Z=1 2024-10-27T00:30:00Z=2 "
      "2024-10-27T01:00:00Z=3 2024-10-27T01:30:00Z=4 2024-10-27T02:00:00Z=5";
  EXPECT_EQ(Points(table({0, 1, 2, 3, 4, 5}), berlin), expected);
  EXPECT_EQ(Points(table({0, 1, 2, 3, 4, 5}), berlin, /*live=*/true), expected);
  EXPECT_EQ(Points(table({5, 4, 3, 2, 1, 0}), berlin), expected);
  EXPECT_THAT(Points(table({3, 0, 1, 5, 2, 4}), berlin), HasSubstr("happens twice"));
}

TEST(LocalTimes, RepeatOnceForEachSeries) {
  ReadOptions options = InZone("Europe/Berlin");
  options.series_column = "2";
  EXPECT_EQ(Points("2024-10-27 02:00,a,1\n2024-10-27 02:00,b,2\n"
                   "2024-10-27 02:00,a,3\n2024-10-27 02:00,b,4\n",
                   options),
            "2024-10-27T00:00:00Z=1 2024-10-27T00:00:00Z=2 "
            "2024-10-27T01:00:00Z=3 2024-10-27T01:00:00Z=4");
}

TEST(LocalTimes, MayNameTheirZoneIfItIsTheModels) {
  EXPECT_EQ(OneTime("2024-10-27 02:00 CET", InZone("Europe/Berlin")), "2024-10-27T01:00:00Z=1");
  EXPECT_THAT(OneTime("2024-10-27 02:00 CET"), HasSubstr("--time-zone"));
}

}  // namespace
}  // namespace engram::files
