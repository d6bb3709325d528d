// The days are those of R's as.numeric(as.Date(x)).
#include "input/data/dates.hpp"

#include <gmock/gmock.h>

namespace thetahat::testing {

using namespace data;

namespace {

TEST(Dates, CountDaysFrom1970) {
  EXPECT_EQ(days_since_1970("1970-01-01"), 0);
  EXPECT_EQ(days_since_1970("2024-02-29"), 19782);
  EXPECT_EQ(days_since_1970("1582-10-14"), -141428);
}

TEST(Dates, TakeTimesAsFractionsOfADayInUtc) {
  for (const char* noon :
       {"2024-02-29T12:00", "2024-02-29 12:00:00", "2024-02-29T12:00:00.000Z",
        "2024-02-29T17:30:00+05:30", "2024-02-28T23:00-13", "2024-02-29T13:00+0100"}) {
    EXPECT_EQ(days_since_1970(noon), 19782.5) << noon;
  }
  EXPECT_EQ(days_since_1970("06:00"), 0.25);
  EXPECT_EQ(days_since_1970("00:00:01.5"), 1.5 / 86400);
}

TEST(Dates, MustExistAndStartWithTheYear) {
  for (const char* text : {"", "2023-02-29", "2024-13-01", "2024-00-10", "2024-2-9", "01/02/2024",
                           "2024-02", "2024-02-29T", "2024-02-29T24:01", "2024-02-29T12:60",
                           "2024-02-29 noon", "2024-02-29T12:00:00.", "-024-02-29"}) {
    EXPECT_EQ(days_since_1970(text), std::nullopt) << text;
  }
}

TEST(Dates, AreWrittenToTheMillisecond) {
  EXPECT_EQ(iso_date(19782), "2024-02-29");
  EXPECT_EQ(iso_date(19783 - 1e-10), "2024-03-01");
  EXPECT_EQ(iso_date(-0.25 + 0.125 / 86400), "1969-12-31T18:00:00.125");
  EXPECT_EQ(iso_date(1e300), std::nullopt);
}

}  // namespace
}  // namespace thetahat::testing
