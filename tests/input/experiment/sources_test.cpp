#include "input/experiment/reading.hpp"

namespace thetahat::testing {

using namespace experiment;

namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

DataSource source(const std::string& keys) {
  return read("[data]\n" + keys + some_method).sources.at(0);
}
std::string refused_source(const std::string& keys) {
  return refusal("[data]\n" + keys + some_method);
}

TEST(Sources, DescribeAFile) {
  const DataSource read = source(
      "file = 'a.csv'\nencoding = 'UTF-16'\nseparator = \"\\t\"\ndecimal = ','\nskip = 2\n"
      "missing = ['?', -999]\ntext = ['id']\nweights = 'w'\nlevels = { g = ['b', 1.0] }");
  EXPECT_EQ(read.file.value_or(Name{}).text, "a.csv");
  EXPECT_EQ(read.format.encoding, "UTF-16");
  EXPECT_EQ(read.format.separator, '\t');
  EXPECT_EQ(read.format.decimal, ',');
  EXPECT_EQ(read.format.skip, 2);
  EXPECT_THAT(read.format.missing, ::testing::Optional(ElementsAre("?", "-999")));
  EXPECT_THAT(read.format.text, ElementsAre("id"));
  EXPECT_EQ(read.weights.value_or(Name{}).text, "w");
  EXPECT_EQ(read.levels.at(0).levels.at(1).text, "1");
}

TEST(Sources, NameASheetAndKeepSummaryRowsOnlyOfAFile) {
  const data::FileFormat format =
      source("file = 'a.xlsx'\nsheet = 2024\nsummary_rows = 'keep'").format;
  EXPECT_EQ(format.sheet, "2024");
  EXPECT_TRUE(format.keeps_summary_rows);
  EXPECT_THAT(refused_source("file = 'a.csv'\nsummary_rows = 'drop'"), says("3:16", "\"keep\""));
  EXPECT_THAT(refused_source("rows = 5\nsheet = 'a'"), says("3:1", "there is no 'file'"));
}

TEST(Sources, TakeBothFormsOfAnAccentForOneName) {
  EXPECT_THAT(refused_source("columns = { 'é' = [1], 'e\u0301' = [2] }"),
              says("2:24", "given twice"));
}

TEST(Sources, DescribeASimulation) {
  const DataSource read =
      source("rows = '2*n'\ndraw = 'p ~ beta(1, 1)'\nsimulate = 'x ~ bernoulli(p)'");
  EXPECT_EQ(read.name, "");
  EXPECT_EQ(canonical(read.rows.value_or(language::Expression{})), "2 * n");
  EXPECT_EQ(canonical(read.draw), "p ~ beta(1, 1)");
  EXPECT_EQ(canonical(read.simulate), "x ~ bernoulli(p)");
}

TEST(Sources, HoldInlineNumbersBooleansAndText) {
  const data::Table table =
      source("columns = { y = [1, nan, 2.5], ok = [true, false, nan], g = [nan, 'b', 'a'] }")
          .columns.value_or(data::Table{});
  ASSERT_THAT(table.header, ElementsAre("y", "ok", "g"));
  EXPECT_EQ(table.rows, 3);
  EXPECT_THAT(table.columns[0].values, ElementsAre(1, IsNan(), 2.5));
  EXPECT_THAT(table.columns[1].values, ElementsAre(1, 0, IsNan()));
  EXPECT_FALSE(table.columns[1].is_text);
  EXPECT_TRUE(table.columns[2].is_text);
  EXPECT_THAT(table.columns[2].levels, ElementsAre("a", "b"));
  EXPECT_THAT(table.columns[2].values, ElementsAre(IsNan(), 1, 0));
}

TEST(Sources, RefuseRaggedMixedAndEmptyColumns) {
  EXPECT_THAT(refused_source("columns = { a = [1, 2], b = [1] }"), says("2:25", "length 1"));
  EXPECT_THAT(refused_source("columns = { a = [1, 'NA'] }"), says("2:21", "write nan"));
  EXPECT_THAT(refused_source("columns = { a = [[1]] }"), says("2:18", "not a list"));
  EXPECT_THAT(refused_source("columns = { a = [] }"), says("2:17", "empty"));
  EXPECT_THAT(refused_source("columns = {}"), says("2:11", "0 columns"));
}

TEST(Sources, RefuseKeysThatContradictEachOther) {
  EXPECT_THAT(refused_source("file = 'a'\ncolumns.x = [1]"),
              says("3:1", "'columns' cannot go with 'file'"));
  EXPECT_THAT(refused_source("file = 'a'\nrows = 3"), says("3:1", "'rows' cannot go with 'file'"));
  EXPECT_THAT(refused_source("simulate = 'x = 1'"), says("2:1", "how many rows"));
  EXPECT_THAT(refused_source("rows = 3\nskip = 1"), says("3:1", "no 'file'"));
  EXPECT_THAT(refused_source(""), says("1:1", "no data"));
}

TEST(Sources, RefuseBadValues) {
  EXPECT_THAT(refused_source("rows = 100_000_001"), says("2:8", "at most"));
  EXPECT_THAT(refused_source("file = 'a'\nseparator = 'tab'"), says("3:13", "for a tab"));
  EXPECT_THAT(refused_source("file = 'a'\ndecimal = ';'"), says("3:11", "'decimal' must be"));
  EXPECT_THAT(refused_source("file = 'a'\nlevels.g = ['a', 'a']"), says("3:18", "twice"));
}

TEST(Sources, NeedDistinctNamesWhenThereAreSeveral) {
  const std::string first = "[[data]]\nname = 'z'\nrows = 1\n[[data]]\nrows = 2\n";
  EXPECT_EQ(read(first + "name = 'a'" + some_method).sources.at(1).name, "a");
  EXPECT_THAT(refusal(first + some_method), says("4:1", "no name"));
  EXPECT_THAT(refusal(first + "name = 'z'" + some_method), says("6:8", "twice"));
}

}  // namespace
}  // namespace thetahat::testing
