#include "client/files/number.h"

#include <gmock/gmock.h>

#include "tests/client/points_text.h"

namespace engram::files {
namespace {

using testing::HasSubstr;

TEST(Numbers, AreReadWithSeparatorsSignsAndUnits) {
  for (const char* text :
       {"-1234.5", "-1,234.5", "-1 234.5", "-1'234.5", "-1\u202f234.5", "\u22121234.5",
        "(1,234.50)", "-$1,234.50", "$-1234.5", "-1234.5 %", "-1.2345e3", "-1.2345E+03"}) {
    EXPECT_EQ(ParseNumber(text, '.'), -1234.5) << text;
  }
  EXPECT_EQ(ParseNumber("+1.234.567,5 €", ','), 1234567.5);
  EXPECT_EQ(ParseNumber("12,34,567", '.'), 1234567);
}

TEST(Numbers, AreRefusedWhereThousandsDoNotEnd) {
  for (const char* text : {"1,23", "1,2345", "0,123", "1234,567", ",123", "1,", "1.2.3", "12 5",
                           "--1", "1e", "0x10", "12abc", "about 12", "$", "()"}) {
    EXPECT_EQ(ParseNumber(text, '.'), std::nullopt) << text;
  }
}

TEST(Numbers, TakeTheirDecimalMarkFromAnyRowOfAFile) {
  EXPECT_EQ(Points("n;value\na;1.234\nb;2\nc;3,5\n"), "1234 2 3.5");
  EXPECT_EQ(Points("n;value\na;1.234\nb;2\nc;3.5\n"), "1.234 2 3.5");
  EXPECT_EQ(Points("n,value\na,\"1,234\"\nb,2.125\n"), "1234 2.125");
  EXPECT_EQ(Points("other;value\n0,5;1,234\n"), "1.234");
}

TEST(Numbers, AreNotGuessedWhenNoRowSettlesTheMark) {
  const char* text = "n;value\na;812\nb;1.234\n";
  EXPECT_EQ(Points(text),
            "error: line 3, column 2 (\"value\"): \"1.234\" could have a decimal mark or a "
            "thousands separator; pass --decimal-mark dot or comma");
  ReadOptions options;
  options.decimal_mark = ',';
  EXPECT_EQ(Points(text, options), "812 1234");
}

TEST(Numbers, HaveADecimalPointIfUnquotedAmongCommas) {
  EXPECT_EQ(Points("n,value\na,1.234\n"), "1.234");
  EXPECT_EQ(Points("n,value\na,1.234\n", {}, /*live=*/true), "1.234");
}

TEST(Numbers, MayNotChangeTheirMarkMidway) {
  EXPECT_THAT(Points("n;value\na;1,5\nb;2.5\n"), HasSubstr("line 3, column 2"));
}

TEST(Numbers, WithAnUnquotedCommaDoNotLoseTheirEnd) {
  EXPECT_THAT(Points("time,value\n2024-01-01,812\n2024-01-02,1,234\n"), HasSubstr("line 3 has 3"));
  EXPECT_THAT(Points("time,value\n2024-01-01,1,5\n2024-01-02,2,5\n"), HasSubstr("line 2 has 3"));
  EXPECT_THAT(Points("power\n1,5\n2,5\n"), HasSubstr("error"));
}

TEST(Numbers, MayBeMissing) {
  ReadOptions options;
  options.missing_marks = {"-999.9"};
  EXPECT_EQ(Points("n,value\na,NA\nb,1\nc,\nd,n/a\ne,NULL\nf,-\ng,#DIV/0!\nh,-999.9\ni\n", options),
            "nan 1 nan nan nan nan nan nan nan");
  EXPECT_EQ(Points("value\n1\n\"\"\n#N/A\n\n2\n"), "1 nan nan 2");
}

}  // namespace
}  // namespace engram::files
