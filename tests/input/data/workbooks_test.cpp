// The values of saved workbooks are those in files/make_files.py.
#include "input/data/reading.hpp"
#include "support/zip_file.hpp"

namespace thetahat::testing {

using namespace data;

namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Workbooks, GiveStoredValuesAndNotTheirDisplay) {
  const std::string bytes = saved("cells.xlsx");
  EXPECT_THAT(cells_of(bytes, "rich"), ElementsAre("a\"b\"\n\tc_x0041_1", "a\"b\"\n\tc_x0041_2"));
  EXPECT_THAT(cells_of(bytes, "flag"), ElementsAre("1", "0"));
  EXPECT_THAT(cells_of(bytes, "formula"),
              ElementsAre(text::shortest(1.0 / 3), text::shortest(2.0 / 3)));
  EXPECT_THAT(cells_of(bytes, "share"), ElementsAre("0.125", "0.25"));
  EXPECT_THAT(cells_of(bytes, "time"), ElementsAre("06:00:00", "12:00:00"));
  EXPECT_THAT(cells_of(bytes, "typed"), ElementsAre("1.234", "2.5"));
  EXPECT_THAT(cells_of(bytes, "lost"), ElementsAre("NA", "NA"));
  EXPECT_THAT(cells_of(bytes, "far"), ElementsAre("NA", "7"));
  EXPECT_EQ(read(bytes, {{"far"}}).describe_row(1), "row 3");
}

TEST(Workbooks, NameTheSheetAndCellOfAMistake) {
  EXPECT_THAT(refusal(saved("cells.xlsx"), {}, "error"),
              HasSubstr("a.csv, sheet 'Cells', cell D3: '#DIV/0!'"));
  EXPECT_EQ(refusal(saved("cells.xlsx"), {.missing = {{"#DIV/0!"}}}, "error"), "");
  EXPECT_THAT(refusal(saved("sheets.xlsx"), {.sheet = "2024"}, "mass"),
              HasSubstr("sheet '2024', cell A3: 'heavy'"));
  EXPECT_THAT(refusal(saved("sheets.xlsx"), {}, "crown"),
              AllOf(HasSubstr("cell C7"), HasSubstr("no stored value")));
}

TEST(Workbooks, NeedASheetOnlyIfSeveralHaveTheColumns) {
  const std::string bytes = saved("sheets.xlsx");
  EXPECT_THAT(refusal(bytes, {}, "mass"), HasSubstr("several sheets: '2023' and '2024'"));
  EXPECT_THAT(cells_of(bytes, "height"), ElementsAre("2", "4"));
  EXPECT_THAT(cells_of(bytes, "mass", {.sheet = "2023"}), ElementsAre("1", "3"));
  EXPECT_THAT(cells_of(bytes, "mass", {.sheet = "3"}), ElementsAre("1", "3"));
  EXPECT_THAT(refusal(bytes, {.sheet = "Sum"}), HasSubstr("did you mean 'Sums'?"));
  EXPECT_THAT(refusal(bytes, {.sheet = "empty"}), HasSubstr("no header and no rows"));
  EXPECT_THAT(read(bytes, {{"girth", "crwon"}}).header, ElementsAre("tree", "girth", "crown"));
}

TEST(Workbooks, AreRefusedForARowOfSums) {
  EXPECT_THAT(refusal(saved("sheets.libreoffice.xlsx"), {}, "girth"),
              HasSubstr("cell A7: this row holds the sums"));
}

/// A sheet with the name x in B1, and these attributes and contents in the cells under it.
std::string sheet_of(const std::vector<std::string>& cells) {
  std::string xml =
      R"(<x:worksheet><x:sheetData><x:row><x:c r="B1" t="inlineStr"><x:is><x:t>x</x:t></x:is></x:c></x:row>)";
  for (const std::string& cell : cells) xml += "<x:row><x:c/><x:c " + cell + "</x:c></x:row>";
  return xml + "</x:sheetData></x:worksheet>";
}

TEST(Workbooks, MayHavePrefixesAndLackReferences) {
  const WorkbookParts parts{
      sheet_of({R"(t="s"><x:v>0</x:v>)", R"(t="d"><x:v>2024-02-29T00:00:00</x:v>)"}),
      "<sst><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si></sst>"};
  EXPECT_THAT(cells_of(workbook_file(parts), "x"), ElementsAre("東京", "2024-02-29"));
}

TEST(Workbooks, CountDaysAsExcelDoesAroundItsFalseLeapDay) {
  // ECMA-376 gives 1 January 1900 the number 1, and 1 March the number 61.
  const WorkbookParts parts{.sheet = sheet_of({"><v>1</v>", "><v>59</v>", "><v>61.5</v>"}),
                            .styles = R"(<cellXfs><xf numFmtId="14"/></cellXfs>)"};
  EXPECT_THAT(cells_of(workbook_file(parts), "x"),
              ElementsAre("1900-01-01", "1900-02-28", "1900-03-01T12:00:00"));
}

TEST(Workbooks, AreRefusedForFaultyXml) {
  for (const std::string& sheet : {sheet_of({R"(t="s"><v>0</v>)"}), sheet_of({"><v>1,5</v>"}),
                                   sheet_of({R"(r="A2"><v>1</v>)"}), sheet_of({"><v>1</w>"}),
                                   "<!DOCTYPE a [<!ENTITY b 'c'>]>" + sheet_of({"><v>1</v>"})}) {
    EXPECT_THAT(refusal(workbook_file({sheet})), HasSubstr("a.csv' is damaged")) << sheet;
  }
  EXPECT_THAT(refusal(zip_file({{"a.csv", "x\n1\n"}})), HasSubstr("not an .xlsx workbook"));
}

TEST(Workbooks, AreRefusedIfTheyWouldUnpackPastTheLimit) {
  std::string bytes = workbook_file({sheet_of({"><v>1</v>"})});
  constexpr std::size_t from_size_to_name = 22;  // in an entry of the zip directory
  bytes.replace(bytes.rfind("xl/sheet.xml") - from_size_to_name, 4,
                little_endian(most_unpacked_bytes + 1, 4));
  EXPECT_THAT(refusal(bytes), HasSubstr("more than the limit"));

  std::vector<std::string> cells(100'000, "><v>1</v>");
  cells[0] = R"(r="XFD2"><v>1</v>)";
  EXPECT_THAT(refusal(workbook_file({sheet_of(cells)})), HasSubstr("more than the limit"));
}

}  // namespace
}  // namespace thetahat::testing
