// The sums are exact arithmetic on the few numbers in each table.
#include <fmt/core.h>

#include "input/data/reading.hpp"

namespace thetahat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(SummaryRows, AreRefusedLastByTheLabelTotalAlone) {
  EXPECT_THAT(refusal("a,x\nb,1\nTOTAL:,1\n,\n"), says("3:1", "labelled 'TOTAL:'"));
  EXPECT_THAT(refusal("x,a\n1,b\n1,Grand total"), says("3:3", "labelled"));
  EXPECT_THAT(refusal("x,a,b\n1,2,3\nTotal,2"), says("3:1", "labelled"));
}

TEST(SummaryRows, AreNotLevelsCalledTotal) {
  EXPECT_EQ(refusal("a,x\nTotal,1\nShell,2"), "");
  EXPECT_EQ(refusal("x,a\n1,total\n2,partial\n3,total"), "");
  EXPECT_EQ(refusal("a,x\nShell,2\nTotal,1", {.text = {"a"}}), "");
}

TEST(SummaryRows, AreRefusedUnderShortTablesIfAWordNamesThem) {
  const std::string table = "a,b,x,y\nu,v,1,10\nu,w,2.5,NA\nv,w,3,21\n";
  for (const char* footer : {"Sum,,6.5,31", "Total (n = 3),,6.5,", "NA,Total,6.5,31",
                             "Total,,6.5,31\nSource: a survey,,,", "All,,6.5,31\nSD,,1,8"}) {
    EXPECT_THAT(refusal(table + footer), AllOf(HasSubstr("a.csv:5:"), HasSubstr("the sums")))
        << footer;
  }
  EXPECT_THAT(refusal(table + "Average,,2.17,15.5"), says("5:1", "holds the means"));
  EXPECT_EQ(refusal(table + "Sum,,6.5,31", {.text = {"a"}}), "");
}

TEST(SummaryRows, AreNotLevelsThatOnlySoundLikeThem) {
  EXPECT_EQ(refusal("a,x\nHDL,1\nglucose,5\nTotal cholesterol,4"), "");
  EXPECT_EQ(refusal("a,x\nmean,1\nmedian,3\nmean,2"), "");
  EXPECT_EQ(refusal("a,x\nwinter,1\nspring,2\nsummer,3"), "");
}

// Their columns sum to 52 and 13.2.
const std::string four_trees = "T1,12.5,3.1\nT2,14,3.4\nT3,9.5,2.8\nT4,16,3.9\n";

std::string trees_between(const std::string& above, const std::string& below) {
  return "a,x,y\n" + above + four_trees + below;
}

TEST(SummaryRows, NeedNoWordIfTwoColumnsAgree) {
  for (const std::string label : {"", "Σ", "Kokku", "T5"}) {
    const std::string sums = label + ",52,13.2\n";
    EXPECT_THAT(refusal(trees_between("", sums)), says("6:1", "sums of the 4 rows above"));
    EXPECT_THAT(refusal(trees_between(sums, "")), says("2:1", "sums of the 4 rows below"));
    EXPECT_THAT(refusal(trees_between("", sums + "U1,11,3\n")), says("6:1", "sums"));
    EXPECT_EQ(refusal(trees_between("", sums), {.keeps_summary_rows = true}), "");
  }
  EXPECT_THAT(refusal("x,y\n1,2\n3,1\n2,2\n4,3\n10,8"), says("6:1", "sums"));
  EXPECT_THAT(refusal("x,y\n-1.5,2.2\n3.1,-1.7\n-2.4,2.9\n4.6,-3.3\n3.8,0.1"), says("6:1", "sums"));
  EXPECT_THAT(refusal("x;y\n1,5;2.200\n3,1;1.700\n2,4;900\n4,6;3.300,5\n11,6;8.100,5"),
              says("6:1", "sums"));
}

TEST(SummaryRows, NeedAWordIfOneColumnAgrees) {
  EXPECT_EQ(refusal("a,x,y\n" + four_trees + "T5,52,3.3"), "");
  for (const std::string label : {"Site total", "Insgesamt", "ИТОГО", "合計"})
    EXPECT_THAT(refusal(trees_between("", label + ",52,3.3\nU,1,1")), says("6:1", "sums"));
}

TEST(SummaryRows, NeedFourRowsAndALabelOfTheirOwn) {
  EXPECT_EQ(refusal("a,x,y\nT1,12.5,3.1\nT2,14,3.4\nT3,9.5,2.8\n,36,9.3"), "");
  EXPECT_EQ(refusal("a,x,y\n" + four_trees + "T2,52,13.2"), "");
  const std::string group = four_trees + "Subtotal,52,13.2\n";
  EXPECT_THAT(refusal("a,x,y\n" + group + group), says("6:1", "'Subtotal'"));
}

TEST(SummaryRows, OfSmallGroupsBearOneAnotherOut) {
  const std::string groups =
      "a,x,y\nu,2,5\nu,4,3\nu,3,6\nu,1,4\n?,10,18\nv,5,2\nv,3,7\nv,4,5\nv,2,6\n";
  EXPECT_THAT(refusal(groups + "?,14,20"), says("6:1", "sums of the 4 rows above"));
}

TEST(SummaryRows, MayBeRoundedAsTheyAreShown) {
  EXPECT_THAT(refusal("a,x,y\n" + four_trees + ",52.1,13.1"), says("6:1", "sums"));
}

TEST(SummaryRows, OfMeansNeedAWord) {
  EXPECT_EQ(refusal("a,x,y\n" + four_trees + ",13,3.3"), "");
  EXPECT_THAT(refusal("a,x,y\nMean,13,3.3\n" + four_trees),
              says("2:1", "means of the 4 rows below"));
}

TEST(SummaryRows, AreNotSmallCountsThatHappenToAddUp) {
  for (const char* bytes : {"x,y\n0,1\n1,0\n1,1\n0,0\n2,2", "x,y\n0,0\n0,0\n0,0\n0,0\n0,0",
                            "x,y\n1,1\n0,0\n0,0\n0,0\n1,1", "x,y\n1,1\n1,1\n1,1\n1,1\n4,4",
                            "x,y\n1,0\n0,1\n2,1\n0,1\n3,3\n1,4\n3,0\n2,2"}) {
    EXPECT_EQ(refusal(bytes), "") << bytes;
  }
}

/// Rows whose x is 0.1 times (7 i mod 101) + 100, and whose y is (11 i mod 53) - 26.
struct LongTable {
  void add_rows(int count) {
    x_tenths = y = 0;
    for (const int end = rows + count; rows < end; ++rows) {
      const int tenths = 7 * rows % 101 + 1000, whole = 11 * rows % 53 - 26;
      body += fmt::format("plot {},{}.{},{}\n", rows, tenths / 10, tenths % 10, whole);
      x_tenths += tenths;
      y += whole;
    }
  }
  std::string sums(const std::string& label) const {
    return fmt::format("{},{}.{},{}\n", label, x_tenths / 10, x_tenths % 10, y);
  }

  std::string body;
  int rows = 0, x_tenths = 0, y = 0;
};

TEST(SummaryRows, AreFoundWhereverTheyStandInLongTables) {
  for (const int half : {300, 30'000}) {
    LongTable table;
    table.add_rows(half);
    const std::string first_half = table.sums("");
    const std::size_t middle = table.body.size();
    table.add_rows(6);
    const std::string six = table.sums("Subtotal"), bare_six = table.sums("");
    const std::size_t after_six = table.body.size();
    table.add_rows(half);
    const auto with = [&](std::size_t at, const std::string& row) {
      return "a,x,y\n" + std::string(table.body).insert(at, row);
    };
    EXPECT_EQ(refusal(with(0, "")), "");
    EXPECT_THAT(refusal(with(middle, first_half)), HasSubstr(fmt::format("{} rows above", half)));
    EXPECT_THAT(refusal(with(after_six, six)), HasSubstr("6 rows above"));
    EXPECT_THAT(refusal(with(after_six, bare_six)), HasSubstr("6 rows above"));
    EXPECT_THAT(refusal(with(after_six, table.sums("-"))),
                HasSubstr(fmt::format("{} rows below", half)));
    EXPECT_THAT(refusal(with(table.body.size(), "Average,105,\n")), HasSubstr("holds the means"));
  }
}

}  // namespace
}  // namespace thetahat::testing
