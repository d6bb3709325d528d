#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <sstream>

#include "report/number_text.hpp"
#include "report/tables/csv_file.hpp"
#include "report/terminal/progress_bar.hpp"
#include "report/terminal/text_table.hpp"
#include "study/store/sample_results.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace report;

namespace {

std::string written(const CsvCells& row) {
  const ScratchFolder folder;
  CsvFile file(folder.path() / "table.csv");
  file.write(row);
  file.finish();
  return contents(folder.path() / "table.csv");
}

TEST(Csv, WritesNumbersInTheirShortestForm) {
  CsvCells row;
  for (const double number : {0.1, 1e9, 1e-9, -0.0, inf, -inf, none, 1 / 3.0}) row.number(number);
  EXPECT_EQ(written(row), "0.1,1000000000,1e-09,-0,inf,-inf,,0.3333333333333333\n");
}

TEST(Csv, NumbersReadBackExactly) {
  std::mt19937_64 random(1);
  std::vector<double> numbers;
  CsvCells row;
  while (numbers.size() < 10'000) {
    const auto number = std::bit_cast<double>(random());
    if (!std::isnan(number)) row.number(numbers.emplace_back(number));
  }
  std::istringstream cells(written(row));
  for (const double number : numbers) {
    std::string cell;
    std::getline(cells, cell, ',');
    ASSERT_EQ(std::strtod(cell.c_str(), nullptr), number);
  }
}

TEST(Csv, QuotesOnlyWhereItMust) {
  EXPECT_EQ(written(CsvCells().text("a b").text("S[0,1]").text("5\" disk").text("x\ny")),
            "a b,\"S[0,1]\",\"5\"\" disk\",\"x\ny\"\n");
}

TEST(Csv, DefusesFormulasButNotNumbers) {
  CsvCells row;
  for (const char* text : {"=1", "+a", "-1+1", "@x", "\tx", "\rx", "-", "-1.5e3", "+2", "-inf"}) {
    row.text(text);
  }
  EXPECT_EQ(written(row), "'=1,'+a,'-1+1,'@x,'\tx,\"'\rx\",'-,-1.5e3,+2,-inf\n");
}

TEST(Csv, NamesAFileThatItCannotWrite) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { CsvFile(folder.path() / "absent" / "t.csv"); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("t.csv: No such")));
}

TEST(Rounding, FollowsTheMonteCarloError) {
  EXPECT_EQ(with_error({0.94612, 0.00505}), "0.946 (0.005)");
  EXPECT_EQ(with_error({0.94612, 0.00123}), "0.9461 (0.0012)");
  EXPECT_EQ(with_error({-0.00004, 0.003}), "0.000 (0.003)");
  EXPECT_EQ(with_error({12345.6, 43.2}), "12346 (43)");
  EXPECT_EQ(with_error({-1.2345e-60, 3e-62}), "-1.23e-60 (3e-62)");
  EXPECT_EQ(with_error({1.2345e60, 3e58}), "1.23e+60 (3e+58)");
  EXPECT_EQ(with_error({3.2, 43.2}), "3 (43)");
}

TEST(Rounding, CopesWithoutAnError) {
  EXPECT_EQ(with_error({1, 0}), "1 (0)");
  EXPECT_EQ(with_error({1 / 3.0, none}), "0.333333");
  EXPECT_EQ(with_error({inf, none}), "inf");
  EXPECT_EQ(with_error({none, none}), "");
}

TEST(Rounding, KeepsTheSignOfAnIntervalsEnd) {
  EXPECT_EQ(rounded_to_error(2.3456, 0.52), "2.35");
  EXPECT_EQ(rounded_to_error(-0.0012, 0.52), "-0.001");
  EXPECT_EQ(rounded_to_error(-1e-17, 0.52), "0.00");
}

TEST(TextTable, AlignsPointsAndWideTextAndLeavesOutWhatSaysNothing) {
  using enum TextTable::Role;
  TextTable table({{"n", context}, {"city", context}, {"name", label}, {"unused"}, {"value"}});
  table.add({"10", "東京", "θ", "", "-12.5 (0.3)"});
  table.add({"10", "東京", "b", "", "0.125 (0.004)"});
  table.add({"10", "Paris", "b", "", "inf"});
  std::ostringstream out;
  table.print(out, "file");
  EXPECT_EQ(table.caption(), "n = 10");
  EXPECT_EQ(out.str(),
            "city   name            value\n"
            "東京   θ     -12.5   (0.3)\n"
            "       b       0.125 (0.004)\n"
            "Paris  b     inf\n");
}

TEST(Progress, GivesShareRateAndTimeLeft) {
  EXPECT_EQ(describe_progress(50'000, 200'000, 10),
            "25% of 200,000 fits, 5,000 a second, 30 s left");
  EXPECT_EQ(describe_progress(2, 1000, 10), "0% of 1,000 fits, 5.0 s each, 1 h 23 min left");
  EXPECT_EQ(describe_progress(999, 1000, 500), "99% of 1,000 fits, 2.0 a second, 1 s left");
  EXPECT_EQ(describe_progress(0, 1, 10), "0% of 1 fit");
}

}  // namespace
}  // namespace thetahat::testing
