#include <array>
#include <random>

#include "base/text/text.hpp"
#include "input/data/reading.hpp"

namespace thetahat::testing {

using namespace data;

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Rows, KeepTheirPhysicalLinesWhateverEndsThem) {
  const Table table = read("a,x\r\n\r\n\"b\r\nc\",1\r , \n,,,\nd,2");
  EXPECT_THAT(table.columns[0].values, ElementsAre(1, 2));
  EXPECT_THAT(table.lines, ElementsAre(3, 7));
}

TEST(Rows, UndoQuotesAndTrimCells) {
  EXPECT_THAT(column_x("x,y\n \"a, \"\"b\"\",\" ,1\n5\" nail ,2\n\" c\u00a0\",\"\"").levels,
              ElementsAre("5\" nail", "a, \"b\",", "c"));
}

TEST(Rows, MustNotBeRagged) {
  EXPECT_THAT(refusal("x,y\n1,2\n3,4,5"), says("3:5", "3 cells, but the header on line 1 has 2"));
  EXPECT_THAT(refusal("x,y\n1,2\n3\n4,5"), says("3:1", "has 1 cell,"));
  EXPECT_THAT(refusal("x y\n1 2 3\n4 5 6"), says("2:5", "3 cells"));
}

TEST(Rows, ThatAreRaggedGetTheLikelyCause) {
  EXPECT_THAT(refusal("x,y\n1,2,\n3,4,"), HasSubstr("separator at the end of the row"));
  EXPECT_THAT(refusal("x y\n1 2 3"), HasSubstr("row.names = FALSE"));
}

TEST(Rows, MayStartWithTheRowNamesOfR) {
  EXPECT_THAT(cells_of(saved("write_table.txt"), "site"),
              ElementsAre("low", "high", "Zürich", "low"));
  for (const char* bytes :
       {"\"x\"\n\"a\" 2\n\"b\" 5", "\"x\",\"y\"\n\"a\",2,\n\"b\",5,6", "\"x\"\n\"1\"\t2\n\"2\"\t5"})
    EXPECT_THAT(values_of_x(bytes), ElementsAre(2, 5)) << bytes;
}

TEST(Rows, HaveRowNamesOnlyIfThoseAreQuotedAndDistinct) {
  EXPECT_THAT(refusal("\"x\" \"y\"\n\"a\" 2 3\n\"a\" 5 6"), says("3:1", "repeated"));
  EXPECT_THAT(refusal("\"x\" \"y\"\n\"a\" 2 3\nb 5 6"), says("3:1", "not in quotes"));
  EXPECT_THAT(refusal("\"g\",\"x\"\n\"a\",1,\n\"b\",2,"), HasSubstr("separator at the end"));
  EXPECT_THAT(refusal("g,x\n\"a\",1,5\n\"b\",2,5"), says("2:7", "3 cells"));
}

TEST(Rows, BehindAHashAreLeftOutWithAWarning) {
  const std::string bytes = "g,x\na,1\n#b,950\n # a note, \"open\nc,2\n";
  EXPECT_THAT(warnings(bytes), HasSubstr("lines 3 and 4 are left out"));
  EXPECT_THAT(read(bytes).lines, ElementsAre(2, 5));
  EXPECT_THAT(values_of_x("g x\n# in kg, as weighed\na 1\n# one\n# two words\n# and three more"),
              ElementsAre(1));
}

TEST(Rows, MayHaveAHashInTheirFirstCell) {
  EXPECT_THAT(values_of_x("g,x\n#f00,1\n#0f0,2\nred,3"), ElementsAre(1, 2, 3));
  EXPECT_THAT(values_of_x("g,x\na,1\nb,2\n#N/A,3\n\"#4\",4"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(values_of_x("g,x\n\"a\n#b\",1\nc,2"), ElementsAre(1, 2));
  EXPECT_THAT(refusal("x,g\n1,a\n2,b\n#DIV/0!,c"), says("4:1", "not a number"));
}

TEST(Rows, AreNotSwallowedByAnOpenQuote) {
  EXPECT_THAT(refusal("x,y\n1,\"a\n2,b\n"), says("2:3", "quote"));
  EXPECT_THAT(refusal("x,y\n1,\"a\n2,b\n3,\"c\"\n"), says("2:3", "quote"));
  EXPECT_THAT(refusal("\"x,y\n1,2\n"), says("1:1", "quote"));
}

TEST(Rows, MustExist) {
  EXPECT_THAT(refusal("x,y\n,\n\n"), says("1:1", "no rows"));
  EXPECT_THAT(refusal("x y\n"), says("1:1", "no rows"));
  EXPECT_THAT(refusal(""), HasSubstr("no header and no rows"));
}

TEST(Rows, ReadTheSameHoweverTheyAreSaved) {
  constexpr std::array words{"a", "b c", "d,e;f|g", "h\"i", "j\nk", "é\tl"};
  std::mt19937 random(6);
  for (int trial = 0; trial < 300; ++trial) {
    const char separator = ",;|\t "[random() % 5];
    const std::string line_end = std::array{"\n", "\r\n", "\r"}[random() % 3];
    std::string bytes = random() % 2 == 0 ? "A title" + line_end : "";
    bytes += std::string("g") + separator + "x";
    std::vector<std::string> texts;
    std::vector<double> numbers;
    for (auto rows = 1 + random() % 5; rows > 0; --rows) {
      texts.emplace_back(words[random() % words.size()]);
      numbers.push_back(std::normal_distribution(0.0, 1e3)(random));
      bytes += line_end + (random() % 4 == 0 ? line_end : "") + '"';
      for (const char byte : texts.back()) bytes.append(byte == '"' ? 2 : 1, byte);
      bytes += std::string{'"', separator} + std::string(random() % 3, ' ') +
               text::shortest(numbers.back());
    }
    const Table table = read(bytes, {{"x", "g"}});
    ASSERT_THAT(table.columns.at(0).values, ::testing::ElementsAreArray(numbers)) << bytes;
    const Column& text = table.columns.at(1);
    for (std::size_t row = 0; row < texts.size(); ++row) {
      ASSERT_EQ(text.levels.at(static_cast<std::size_t>(text.values[row])), texts[row]) << bytes;
    }
  }
}

TEST(Rows, AreReadOrRefusedWhateverTheBytes) {
  constexpr std::array pieces{"x",  "x",  "1",  "1,5", ",", ";",  " ",    "\t",
                              "\n", "\n", "\r", "\"",  "é", "NA", "Total"};
  std::mt19937 random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes = trial % 2 == 0 ? "x,y\n" : "";
    for (auto left = random() % 14; left > 0; --left) bytes += pieces[random() % pieces.size()];
    if (!refusal(bytes).empty()) continue;
    const Table table = read(bytes);
    ASSERT_EQ(table.rows > 0, table.columns.size() == 1) << bytes;
    for (const Column& column : table.columns) ASSERT_EQ(column.values.size(), table.rows) << bytes;
  }
}

}  // namespace
}  // namespace thetahat::testing
