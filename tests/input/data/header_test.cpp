#include "input/data/reading.hpp"

namespace thetahat::testing {

using namespace data;

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Header, GivesTheSeparator) {
  for (const char* bytes :
       {"a,x\n1,2", "a;x\n1;2", "a b\tx\n\t2", "a | x\n1 | 2", "  a   x \n 1\t 2 ", "a,\tx\n1,\t2",
        "\"a b\" \"x\"\n\"\" 2", "a, b;x\n1, 3;2"}) {
    EXPECT_THAT(values_of_x(bytes), ElementsAre(2)) << bytes;
  }
}

TEST(Header, IsFoundUnderTitles) {
  const Table table = read("A \"survey, of things\n\"2024\n;;\n\nid;x\n1;5\n");
  EXPECT_THAT(table.header, ElementsAre("id", "x"));
  EXPECT_THAT(table.lines, ElementsAre(6));
  std::string notes;
  for (int line = 0; line < 3000; ++line) notes += "# an extra note\n";
  EXPECT_THAT(read(notes + "id,X\n1,5").lines, ElementsAre(3002));
}

TEST(Header, IsNotATitleThatMentionsAColumn) {
  for (const char* bytes : {"Values of x\nFrom the lab\nid,x\n1,5", "X\n\nid,x\n1,5",
                            "X;\nid;x\n1;5", "Values of x\nid x\n1 5", "Values of x\nx\n5"}) {
    EXPECT_THAT(values_of_x(bytes), ElementsAre(5)) << bytes;
  }
}

TEST(Header, IsNeverLookedForBelowData) {
  EXPECT_THAT(values_of_x("x\no\nx\no"), ElementsAre(0, 1, 0));
  EXPECT_THAT(values_of_x("id x\n1 o\n2 x"), ElementsAre(0, 1));
  EXPECT_THAT(refusal("x\n1\n2\nid,x\n3\n"), says("4:1", "not a number"));
  EXPECT_THAT(refusal("id,x\n1,5\nid,x\n2,6"), says("3:4", "not a number"));
}

TEST(Header, IsNoticedWhenItIsRepeated) {
  EXPECT_THAT(refusal("id,x\n1,5\nid,X\n2,6"), says("3:4", "remove the repeated header"));
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(read("id,arm\n1,a\nid,arm\n2,b", {{"arm"}}).rows, 3);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("its own name as a level"));
}

TEST(Header, MayStandBehindTheHashOfNumPy) {
  EXPECT_THAT(cells_of(saved("savetxt.txt"), "mass"), ElementsAre("0.3333333333333333", "4"));
  for (const char* bytes :
       {"# x\n5", "# x,y\n5,6", "#y\tx\n6\t5", "# y x\n# in kg\n6 5", "# x\n1 5", "#,x\n1,5",
        "# x in kg\nid x y\n1 5 6", "# columns: id, x\nid,x\n1,5"}) {
    EXPECT_THAT(values_of_x(bytes), ElementsAre(5)) << bytes;
  }
  EXPECT_EQ(read("# of trees,x\n1,5", {{"# of trees"}}).rows, 1);
  EXPECT_THAT(read("# id y\n1 2\n3 4").header, ElementsAre("id", "y"));
}

TEST(Header, MayWrapANameOverLines) {
  EXPECT_THAT(read("\"long\nname\",x\n1,5").lines, ElementsAre(3));
}

TEST(Header, ObeysSkipAndSeparator) {
  const std::string bytes = "x\n9\nx,a;x\n1,2;3\n";
  EXPECT_THAT(refusal(bytes, {.skip = 2}), says("3:1", "data.separator"));
  EXPECT_THAT(values_of_x(bytes, {.separator = ';', .skip = 2}), ElementsAre(3));
  EXPECT_THAT(values_of_x("a:x\n1:2", {.separator = ':'}), ElementsAre(2));
  EXPECT_THAT(refusal(bytes, {.skip = 99}), HasSubstr("data.skip"));
}

TEST(Header, MatchesExactlyBeforeIgnoringCase) {
  EXPECT_THAT(values_of_x("X,x\n1,2"), ElementsAre(2));
  EXPECT_EQ(column_x("a,\" X \"\n1,2").name, "x");
  EXPECT_EQ(read("a,ÉTÉ\n1,2", {{"été"}}).rows, 1);
}

TEST(Header, RefusesOnlyAUsedNameThatIsAmbiguous) {
  EXPECT_THAT(refusal("x,a,x\n1,2,3"), says("1:5", "twice, as columns 1 and 3"));
  EXPECT_THAT(refusal("X,X\n1,2"), says("1:3", "twice"));
  EXPECT_THAT([] { read("Ab,AB\n1,2", {{"ab"}}); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("'Ab' or the column 'AB'")));
  EXPECT_EQ(refusal("x,a,a,,\n1,2,3,4,5"), "");
}

TEST(Header, TakesOptionalNamesOnlyAsSpelt) {
  ::testing::internal::CaptureStderr();
  const Table table = read("x,level,Row\n1,2,3", {{"x"}, {"row", "level", "x"}});
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              HasSubstr("'row' does not mean the column 'Row'"));
  ASSERT_EQ(table.columns.size(), 2);
  EXPECT_EQ(table.columns[1].name, "level");
}

TEST(Header, IsFoundWithNoRequiredNames) {
  const Table table = read("Notes, first\n\nid;level;a\n1;7;b\n2;8;c", {{}, {"level", "pi"}});
  EXPECT_THAT(table.columns.at(0).values, ElementsAre(7, 8));
  EXPECT_EQ(read("A title\na,b\nu,v\nw,z", {}).rows, 2);
  EXPECT_EQ(read("a b\n1 2\n3 4", {}).header.size(), 2);
  EXPECT_EQ(read("city\nNew York\nLas Vegas\nOslo", {}).rows, 3);
}

TEST(Header, IsReturnedWithoutRowsWhenANameIsWrong) {
  const Table table = read("Title, of sorts\nid;height;age\n1;2;3", {{"hieght", "age"}});
  EXPECT_EQ(table.rows, 0);
  EXPECT_THAT(table.header, ElementsAre("id", "height", "age"));
  ASSERT_EQ(table.columns.size(), 1);
  EXPECT_EQ(table.columns[0].name, "age");
  EXPECT_THAT(read("About x\nid,y\n1,2").header, ElementsAre("id", "y"));
  EXPECT_THAT(read("id,mean x\n1,2").header, ElementsAre("id", "mean x"));
  EXPECT_THAT(read("mean x\n1,5\n2,5").header, ElementsAre("mean x"));
}

TEST(Header, HasAtMostTenThousandColumns) {
  std::string names = "x";
  for (int column = 1; column < 10'000; ++column) names += ",c";
  EXPECT_EQ(refusal(names + "\n1" + std::string(9'999, ',')), "");
  EXPECT_THAT(refusal(names + ",c\n1"), HasSubstr("10001 columns"));
  EXPECT_THAT(refusal("c" + names + ",x\n1" + std::string(10'000, ',')),
              HasSubstr("10001 columns"));
}

}  // namespace
}  // namespace thetahat::testing
