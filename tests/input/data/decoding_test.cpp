#include "input/data/reading.hpp"

namespace thetahat::testing {

using namespace data;

namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Decoding, DropsAByteOrderMark) {
  EXPECT_THAT(values_of_x("\uFEFF\"x\",y\n1,2"), ElementsAre(1));
}

TEST(Decoding, UsesTheStatedEncoding) {
  EXPECT_THAT(column_x("x\n\x80\xE9", {.encoding = "windows-1252"}).levels, ElementsAre("€é"));
  EXPECT_THAT(column_x("\xFF\xFEx\0\r\0\n\0\x41\x01"s, {.encoding = "UTF-16"}).levels,
              ElementsAre("Ł"));
}

TEST(Decoding, KeepsEveryCharacterOfALongFile) {
  std::string bytes = "x\n";
  for (int row = 0; row < 50'000; ++row) bytes += "東京\n";
  const Column column = column_x(bytes);
  EXPECT_EQ(column.values.size(), 50'000);
  EXPECT_THAT(column.levels, ElementsAre("東京"));
}

TEST(Decoding, PointsAtTheFirstBadByteAndNamesTheKey) {
  EXPECT_THAT(refusal("x,y\r1,a\r2,caf\xE9\r"), says("3:6", "data.encoding"));
  EXPECT_THAT(refusal("x\n1\n\xC3"), says("3:1", "not UTF-8"));
}

TEST(Decoding, FollowsAByteOrderMark) {
  for (const std::string& bytes :
       {"\xFF\xFEx\0\n\0\x41\x01"s, "\xFE\xFF\0x\0\n\x01\x41"s,
        "\xFF\xFE\0\0x\0\0\0\n\0\0\0\x41\x01\0\0"s, "\0\0\xFE\xFF\0\0\0x\0\0\0\n\0\0\x01\x41"s}) {
    EXPECT_THAT(column_x(bytes).levels, ElementsAre("Ł"));
  }
  const FileFormat contrary{.encoding = "latin1", .keys = {{"encoding"}}};
  EXPECT_THAT(warnings("\uFEFFx\nŁ", contrary), HasSubstr("is read as UTF-8"));
  EXPECT_THAT(column_x("\uFEFFx\nŁ", contrary).levels, ElementsAre("Ł"));
}

TEST(Decoding, RefusesTextThatEndsInsideACharacter) {
  EXPECT_THAT(refusal("\xFF\xFEx\0\n\0\x31\0\x32"s), says("2:2", "cut short"));
  EXPECT_THAT(refusal("\xFF\xFEx\0\n\0\x3D\xD8"s), says("2:1", "not UTF-16LE"));
  EXPECT_THAT(refusal("x\n\x93", {.encoding = "Shift_JIS"}), says("2:1", "not Shift_JIS"));
  EXPECT_THAT(refusal("x\n\x1B$BEl5", {.encoding = "ISO-2022-JP"}), says("2:3", "not ISO"));
}

TEST(Decoding, KeepsALastLetterThatCouldHaveTakenAnAccent) {
  EXPECT_THAT(column_x("x\nHoa", {.encoding = "windows-1258"}).levels, ElementsAre("Hoa"));
}

TEST(Decoding, SaysWhatAnUnreadableFileIs) {
  EXPECT_THAT(refusal("x\0\n\0"s), says("1:2", "\"UTF-16\""));
  EXPECT_THAT(refusal("\xD0\xCF\x11\xE0"), HasSubstr("save it as .xlsx"));
}

TEST(Decoding, RefusesAnUnknownOrLenientEncoding) {
  EXPECT_THAT(refusal("x\n1", {.encoding = "klingon"}), HasSubstr("not a known encoding"));
  EXPECT_THAT(refusal("x\n1", {.encoding = "UTF-8//IGNORE"}), HasSubstr("not a known encoding"));
}

TEST(Decoding, ExplainsAPathThatWorksOnlyOnWindows) {
  const ScratchFolder folder;
  folder.write("trees.csv", "x\n1");
  EXPECT_THAT([&] { read_table(folder.path() / "Trees.CSV", {}, {}, {}); },
              ThrowsMessage<InputError>(HasSubstr("did you mean 'trees.csv'?")));
  for (const char* name : {"data\\trees.csv", "data\trees.csv"}) {
    EXPECT_THAT([&] { read_table(folder.path() / name, {}, {}, {}); },
                ThrowsMessage<InputError>(HasSubstr("not a backslash")));
  }
}

TEST(Decoding, NeedsAFile) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { read_table(folder.path(), {}, {}, {}); },
              ThrowsMessage<InputError>(HasSubstr("is a folder")));
  EXPECT_THAT([&] { read_table(folder.path() / "b.csv", {}, {}, {}); },
              ThrowsMessage<InputError>(HasSubstr("b.csv' does not exist")));
}

}  // namespace
}  // namespace thetahat::testing
