#include "base/text/text.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <random>

namespace thetahat {

using namespace text;

namespace {

TEST(Printable, EscapesWhatCouldDriveATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\n\x7f"), "a\\x1b[2J\\x0a\\x7f");
  EXPECT_EQ(printable("\xC2\x9B"), "\\u009b");
  EXPECT_EQ(printable("größe\t£"), "größe £");
}

TEST(Printable, EscapesWhatCouldReverseTheTextAroundIt) {
  EXPECT_EQ(printable("a\u202Eb\u202C \u2067c\u2069"), R"(a\u202eb\u202c \u2067c\u2069)");
  EXPECT_EQ(printable("שלום\u202F…"), "שלום\u202F…");
}

TEST(DisplayWidth, CountsCellsAndNotBytes) {
  EXPECT_EQ(display_width(""), 0);
  EXPECT_EQ(display_width("größe"), 5);
  EXPECT_EQ(display_width("東京"), 4);
}

TEST(Shortest, ReadsBackExactly) {
  EXPECT_EQ(shortest(0.1), "0.1");
  EXPECT_EQ(shortest(-NAN), "nan");
  std::mt19937_64 random(8);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto number = std::bit_cast<double>(random());
    if (std::isnan(number)) continue;
    ASSERT_EQ(std::strtod(shortest(number).c_str(), nullptr), number);
  }
}

TEST(ListOf, JoinsItemsAndCutsALongListShort) {
  EXPECT_EQ(list_of({}), "");
  EXPECT_EQ(list_of({"a"}), "a");
  EXPECT_EQ(list_of({"a", "b", "c"}, "or"), "a, b or c");
  EXPECT_THAT(list_of(std::vector<std::string>(20, "a")), ::testing::EndsWith("a and 4 more"));
}

TEST(Suggest, OffersTheNearestNameOrElseAllOfThem) {
  EXPECT_EQ(suggest("wieght", {"height", "weight"}), "did you mean 'weight'?");
  EXPECT_EQ(suggest("AGE", {"wage", "age"}), "did you mean 'age'?");
  EXPECT_EQ(suggest("colour", {"height", "weight"}), "expected height or weight");
  EXPECT_EQ(suggest("colour", {}), "");
}

}  // namespace
}  // namespace thetahat
