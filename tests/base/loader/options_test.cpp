#include "base/loader/options.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "base/loader/refusal.hpp"

namespace thetahat::testing {

using namespace loader;

namespace {

constexpr th_option steps{sizeof(th_option), TH_OPTION_INTEGER, "steps", "", 200, 1, INFINITY};
constexpr th_option rate{sizeof(th_option), TH_OPTION_NUMBER, "rate", "", 0.25, 0, 1};
constexpr std::array options{&steps, &rate};

OptionValues values(const GivenOptions& given) { return {options, "walk", given}; }

auto setting(const std::string& name, double value) {
  return [=] { values({{{name}, value}}); };
}

TEST(OptionValues, ComeInTheComponentsOrderWithDefaults) {
  const OptionValues set = values({{{"rate"}, 1}});
  EXPECT_EQ(set.pointers()[0]->number, 200);
  EXPECT_EQ(set.pointers()[1]->number, 1);
  EXPECT_EQ(set.pointers()[1]->size, sizeof(th_option_value));
}

TEST(OptionValues, OutliveTheOriginalOfACopy) {
  OptionValues copy;
  {
    const OptionValues original = values({{{"steps"}, 7}});
    copy = original;
  }
  EXPECT_EQ(copy.pointers()[0]->number, 7);
}

TEST(OptionValues, HaveOneCanonicalTextHoweverTheyAreWritten) {
  EXPECT_EQ(values({}).canonical(), "steps=200,rate=0.25");
  EXPECT_EQ(values({{{"rate"}, 0.25}, {{"steps"}, 200}}).canonical(), "steps=200,rate=0.25");
  EXPECT_EQ(values({{{"rate"}, 0.5}}).canonical(), "steps=200,rate=0.5");
}

TEST(OptionValues, PointAtAnUnknownNameAndSuggestAnother) {
  const Name typo{"stpes", errors::Snippet::whole("a.toml", "\n  stpes = 3").locate(3, 5)};
  const auto misspelling = [&] { values({{typo, 3}}); };
  EXPECT_THAT(misspelling,
              refuses_with("a.toml:2:3: 'walk' has no option 'stpes'", "did you mean 'steps'?"));
}

TEST(OptionValues, RefuseValuesThatDoNotFit) {
  EXPECT_THAT(setting("steps", 2.5), refuses_with("a whole number of at least 1, not 2.5"));
  EXPECT_THAT(setting("steps", 0), refuses_with("not 0"));
  EXPECT_THAT(setting("steps", INFINITY), refuses_with("not inf"));
  EXPECT_THAT(setting("rate", 1.5), refuses_with("a number from 0 to 1, not 1.5"));
  EXPECT_THAT(setting("rate", NAN), refuses_with("not nan"));
}

TEST(OptionValues, RefuseAnOptionGivenTwice) {
  const auto repeating = [] { values({{{"rate"}, 0}, {{"rate"}, 1}}); };
  EXPECT_THAT(repeating, refuses_with("given twice"));
}

}  // namespace
}  // namespace thetahat::testing
