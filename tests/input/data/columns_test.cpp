#include <cmath>

#include "input/data/reading.hpp"

namespace thetahat::testing {

using namespace data;

namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

/// A file whose column x starts at the third character of line 2.
std::string file_of(const std::vector<std::string>& cells, char separator = ';') {
  std::string bytes = std::string("i") + separator + "x\n";
  for (const std::string& cell : cells) bytes += std::string("0") + separator + cell + "\n";
  return bytes;
}

TEST(Columns, HoldEveryFormOfNumber) {
  EXPECT_THAT(
      values_of_x(file_of({"+1.5", "1E3", ".5", "7.", "007", "\"2\"", "−3", "-Inf", "1e-999"})),
      ElementsAre(1.5, 1000, 0.5, 7, 7, 2, -3, -INFINITY, 0));
}

TEST(Columns, RefuseWhatOnlyStartsLikeANumber) {
  for (const std::string cell :
       {"1.5kg", "0x10", "--1", "+-1", "1e", "5%", "1.2.3", "-", "nan(1)"}) {
    EXPECT_THAT(refusal(file_of({"1", cell})),
                says("3:3", "'" + cell + "' in the column 'x' is not a number"));
  }
  EXPECT_THAT(refusal(file_of({"1e999"})), says("2:3", "too large"));
}

TEST(Columns, BlameTheRarerKindOfCell) {
  EXPECT_THAT(refusal(file_of({"a", "b", "7"})), says("4:3", "data.text"));
  EXPECT_THAT(refusal(file_of({"a", "6", "7"})), says("2:3", "data.missing"));
}

TEST(Columns, TakeADecimalCommaWhereItCannotBeAnythingElse) {
  EXPECT_THAT(values_of_x(file_of({"1,125", "-2,5", "3", "1,5e2"})),
              ElementsAre(1.125, -2.5, 3, 150));
  EXPECT_THAT(values_of_x("x\n1,5\n,,\n2"), ElementsAre(1.5, 2));
  EXPECT_THAT(refusal(file_of({"3", "1,125", "2,500"})), says("3:3", "data.decimal"));
  EXPECT_THAT(refusal(file_of({"\"1,5\""}, ',')), says("2:3", "data.decimal"));
}

TEST(Columns, ObeyTheStatedDecimalMark) {
  EXPECT_THAT(values_of_x(file_of({"1,125"}), {.decimal = ','}), ElementsAre(1.125));
  EXPECT_THAT(values_of_x(file_of({"\"1,5\""}, ','), {.decimal = ','}), ElementsAre(1.5));
  EXPECT_THAT(refusal(file_of({"1.5"}), {.decimal = ','}), says("2:3", "has a point"));
  EXPECT_THAT(refusal(file_of({"1,5"}), {.decimal = '.'}), says("2:3", "has a comma"));
}

TEST(Columns, RefuseMixedDecimalMarks) {
  EXPECT_THAT(refusal(file_of({"1,5", "2,5", "3.5"})), says("4:3", "same decimal mark as '1,5'"));
}

TEST(Columns, ReadThousandsMarksThatACellShows) {
  for (const std::string cell : {"1,234.5", "1.234,5", "1 234.5", "1'234.5", "1\u202f234,5"})
    EXPECT_THAT(values_of_x(file_of({cell, "7"})), ElementsAre(1234.5, 7)) << cell;
  EXPECT_THAT(values_of_x(file_of({"-1,001", "12,34,567"})), ElementsAre(-1001, 1234567));
  EXPECT_THAT(values_of_x(file_of({"1.250", "1.000.000"})), ElementsAre(1250, 1e6));
  EXPECT_THAT(values_of_x(file_of({"\"1.234,5\"", "\"2,5\""}, ',')), ElementsAre(1234.5, 2.5));
  EXPECT_THAT(refusal(file_of({"1,234.5", "2.5", "1.234,5"})), says("4:3", "same decimal mark"));
  for (const std::string cell : {"1,23,4", "10.20.300", "0 123", "1,234.5.6"})
    EXPECT_THAT(refusal(file_of({"1", cell})), says("3:3", "not a number")) << cell;
}

TEST(Columns, ReadThousandsMarksThatOtherCellsShowWithAWarning) {
  EXPECT_THAT(warnings(file_of({"2.5", "1,234"})), HasSubstr("read with a thousands mark"));
  EXPECT_THAT(values_of_x(file_of({"2.5", "1,234"})), ElementsAre(2.5, 1234));
  EXPECT_THAT(values_of_x(file_of({"1.234", "2,5"})), ElementsAre(1234, 2.5));
  EXPECT_THAT(refusal(file_of({"2000.5", "1,234"})), says("3:3", "other numbers lack"));
}

TEST(Columns, ReadThousandsMarksOnceTheDecimalMarkIsStated) {
  EXPECT_THAT(refusal(file_of({"\"1,234\""}, ',')), says("2:3", "or a thousands mark"));
  EXPECT_THAT(values_of_x(file_of({"\"1,234\""}, ','), {.decimal = '.'}), ElementsAre(1234));
  EXPECT_THAT(values_of_x(file_of({"1.234", "-9.999"}), {.decimal = ',', .missing = {{"-9999"}}}),
              ElementsAre(1234, IsNan()));
}

TEST(Columns, RefuseThreeDecimalsThatOtherCellsLack) {
  const std::string bytes = file_of({"1.250", "987", "12.500"}, ',');
  EXPECT_THAT(refusal(bytes), says("2:3", "thousands"));
  EXPECT_THAT(values_of_x(bytes, {.decimal = '.'}), ElementsAre(1.25, 987, 12.5));
  EXPECT_THAT(values_of_x(bytes, {.decimal = ','}), ElementsAre(1250, 987, 12500));
  for (const char* honest :
       {"x\n1.251\n987", "x\n1.250\n2.000\nNA", "x\n1.250\n987\n2.5", "x\n0.250\n1"})
    EXPECT_EQ(refusal(honest), "") << honest;
}

TEST(Columns, NoteLevelsThatAreNumbersWithSigns) {
  for (const std::string cell :
       {"5%", "-2,5 %", "$1,200.50", "3,50\u00a0€", "R$ 7", "(£4)", "₹9"}) {
    EXPECT_TRUE(column_x(file_of({cell, "NA"})).number_with_sign) << cell;
    EXPECT_FALSE(column_x(file_of({cell}), {.text = {"x"}}).number_with_sign) << cell;
  }
  for (const std::string cell : {"<5%", "5-10%", "$", "5% off"})
    EXPECT_FALSE(column_x(file_of({cell})).number_with_sign) << cell;
}

TEST(Columns, TakeBothFormsOfAnAccentForOne) {
  EXPECT_THAT(column_x(file_of({"e\u0301", "é", "e\u0301"})).levels, ElementsAre("é"));
  EXPECT_THAT(values_of_x(file_of({"é", "e\u0301"}), {.missing = {{"E\u0301"}}}), Each(IsNan()));
  EXPECT_EQ(read("a,e\u0301\n1,2", {{}, {"é"}}).columns.size(), 1);
}

TEST(Columns, RefusePointsThatCouldGroupBesideDecimalCommas) {
  const std::string bytes = "x\ty\n987\t2\n-1.234\t2,5\n";
  EXPECT_THAT(refusal(bytes), says("3:1", "thousands mark, as '2,5' in another column"));
  EXPECT_THAT(values_of_x(bytes, {.decimal = '.'}), ElementsAre(987, -1.234));
  for (const std::string point : {"0.234", ".234", "1234.567", "1.25"}) {
    EXPECT_EQ(warnings(bytes + point + "\t1\n"), "") << point;
  }
}

TEST(Columns, DoubtPointsThatCouldGroupBetweenSemicolons) {
  EXPECT_EQ(warnings(file_of({"987", "1.234"}, '\t')), "");
  EXPECT_EQ(warnings(file_of({"987", "1.234"}), {.decimal = '.'}), "");
  EXPECT_THAT(refusal(file_of({"987", "1.234"})), says("3:3", "point or a thousands mark"));
  EXPECT_THAT(warnings(file_of({"1.234", "2.500"})),
              HasSubstr("as in '1.234', which could be a thousands mark"));
}

TEST(Columns, WarnOfWholeNumbersThatLoseDigits) {
  EXPECT_EQ(warnings(file_of({"9007199254740991", "6e23"})), "");
  EXPECT_THAT(warnings(file_of({"9007199254740993"})), HasSubstr("too long to hold exactly"));
}

TEST(Columns, IgnoreSpacesThatCannotBeSeen) {
  EXPECT_THAT(column_x(file_of({"a", "a\u200b", "\u3000a \u202f", "\ufeffa"})).levels,
              ElementsAre("a"));
}

TEST(Columns, KnowTheUsualMissingValuesInAnyCase) {
  const Column column = column_x(file_of({"", "na", "N/a", "#n/a", "NAN", "Null", ".", "\"\""}));
  EXPECT_FALSE(column.is_text);
  EXPECT_THAT(column.values, ::testing::AllOf(::testing::SizeIs(8), Each(IsNan())));
}

TEST(Columns, UseOnlyTheStatedMissingValues) {
  const FileFormat format{.missing = {{"-999", "none"}}};
  EXPECT_THAT(values_of_x(file_of({"-999", "-999.0", "None", "1"}), format),
              ElementsAre(IsNan(), IsNan(), IsNan(), 1));
  EXPECT_THAT(column_x(file_of({"NA", "-999", "ZA"}), format).levels, ElementsAre("NA", "ZA"));
  EXPECT_THAT(refusal(file_of({"1", "NaN"}), format), says("3:3", "not a number"));
  EXPECT_THAT(refusal(file_of({"1", ""}), format), says("3:3", "an empty cell"));
}

TEST(Columns, TurnTruthWordsIntoOnesAndZeros) {
  EXPECT_THAT(values_of_x(file_of({"TRUE", "false", "NA", "True"})), ElementsAre(1, 0, IsNan(), 1));
  EXPECT_FALSE(column_x(file_of({"No", "no"})).is_text);
  EXPECT_TRUE(column_x(file_of({"yes", "no", "maybe"})).is_text);
}

TEST(Columns, HoldTextAsPlacesInSortedLevels) {
  const Column column = column_x(file_of({"pear", "NA", "Fig", "apple", "pear"}));
  EXPECT_THAT(column.levels, ElementsAre("Fig", "apple", "pear"));
  EXPECT_THAT(column.values, ElementsAre(2, IsNan(), 0, 1, 2));
}

TEST(Columns, AreTextWhenListedAsText) {
  EXPECT_THAT(column_x(file_of({"01", "1", "2b", "NA"}), {.text = {"X"}}).levels,
              ElementsAre("01", "1", "2b"));
  EXPECT_TRUE(column_x(file_of({"yes", "no"}), {.text = {"x"}}).is_text);
  EXPECT_THAT(refusal(file_of({"1"}), {.text = {"xx"}}), HasSubstr("did you mean 'x'?"));
}

TEST(Columns, WarnOfLevelsThatLookAlike) {
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(column_x(file_of({"Été", "été", "hiver"})).levels.size(), 3);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              HasSubstr("which are kept apart: 'Été' / 'été'"));
  EXPECT_THAT(warnings(file_of({"ab", "ab.", "ａｂ"})),
              HasSubstr("'ab' / 'ab.' and 'ab.' / 'ａｂ'"));
}

TEST(Columns, AreCheckedOnlyIfUsed) { EXPECT_EQ(refusal("x;y\n1;2\n3;1,234.5\n4;word"), ""); }

}  // namespace
}  // namespace thetahat::testing
