// Files of Stata, SPSS and SAS. The values are those in files/make_files.*.
#include "input/data/reading.hpp"

namespace thetahat::testing {

using namespace data;

namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string replaced(std::string bytes, const std::string& old, const std::string& fresh) {
  return bytes.replace(bytes.find(old), old.size(), fresh);
}

TEST(ValueLabels, AreLevelsInTheOrderOfTheirCodes) {
  for (const char* name : {"trees.114.dta", "trees.118.dta", "trees.sav"})
    EXPECT_THAT(read(saved(name), {{"site"}}).columns[0].levels,
                ElementsAre("low", "high", "Zürich"));
  EXPECT_THAT(read(saved("codes.sav"), {{"sex"}}).columns[0].levels, ElementsAre("woman", "man"));
}

TEST(ValueLabels, OfSomeCodesLeaveNumbersUnlessListedAsText) {
  const std::string bytes = saved("codes.sav");
  EXPECT_THAT(cells_of(bytes, "scale"), ElementsAre("1", "2", "10", "1"));
  EXPECT_THAT(read(bytes, {{"scale"}}, {.text = {"scale"}}).columns[0].levels,
              ElementsAre("least", "2", "most"));
}

TEST(ValueLabels, DoNotMergeCodes) {
  EXPECT_THAT(cells_of(saved("codes.sav"), "reason"),
              ElementsAre("other (8)", "other (9)", "cost", "cost"));
}

TEST(StatisticalFiles, DeclareTheirMissingCodes) {
  EXPECT_THAT(cells_of(saved("codes.sav"), "answer"),
              ElementsAre("always", "never", "NA", "always"));
  EXPECT_THAT(cells_of(saved("codes.sav"), "income", {.missing = {{"250"}}}),
              ElementsAre("100", "NA", "NA", "NA"));
  EXPECT_THAT(cells_of(saved("codes.sav"), "reason", {.missing = {{"Other"}}}),
              ElementsAre("NA", "NA", "cost", "cost"));
  EXPECT_THAT(cells_of(saved("codes.dta"), "x"), ElementsAre("1", "NA", "3"));
}

TEST(StatisticalFiles, KeepStringsAsText) {
  EXPECT_THAT(cells_of(saved("codes.sav"), "code"), ElementsAre("007", "7", "NA", "007"));
  EXPECT_THAT(cells_of(saved("codes.dta"), "note"),
              ElementsAre("abé", "NA", ::testing::SizeIs(2499)));
}

TEST(StatisticalFiles, GiveNumbersExactly) {
  const Table table = read(saved("periods.dta"), {{"single", "third"}});
  EXPECT_EQ(table.columns[0].values[0], 0.1F);
  EXPECT_EQ(table.columns[1].values[0], 1.0 / 3);
  EXPECT_EQ(table.describe_row(0), "row 1");
}

TEST(StatisticalFiles, GiveTheFirstDayOfAPeriod) {
  // 20 November is day 324 of 2023, and so in Stata's week 47, which starts on day 323.
  for (const auto& [name, day] : {std::pair{"week", "2023-11-19"},
                                  {"month", "2023-11-01"},
                                  {"quarter", "2023-10-01"},
                                  {"half", "2023-07-01"}}) {
    EXPECT_THAT(cells_of(saved("periods.dta"), name), ElementsAre(day));
  }
}

TEST(StatisticalFiles, RefuseTextInUseThatEndsInsideACharacter) {
  const std::string cut = replaced(saved("codes.dta"), "abé", "abc\xC3");
  EXPECT_THAT(refusal(cut, {}, "note"),
              AllOf(HasSubstr("a.csv, row 1:"), HasSubstr("middle of a character")));
  EXPECT_EQ(refusal(cut), "");
  EXPECT_THAT(cells_of(cut, "note", {.encoding = "latin1"}), ::testing::Contains("abcÃ"));
  EXPECT_THAT(refusal(replaced(saved("trees.sav"), "high", "hig\xC3"), {}, "site"),
              HasSubstr("the label 'hig"));
}

TEST(StatisticalFiles, AreRefusedIfTheyWouldUnpackPastTheLimit) {
  constexpr std::size_t offset_of_row_count = 80;
  const std::string bytes = saved("trees.zsav").replace(offset_of_row_count, 4, "\x7F\x7F\x7F\x7F");
  EXPECT_THAT(refusal(bytes, {}, "mass"), HasSubstr("more than the limit"));
}

}  // namespace
}  // namespace thetahat::testing
