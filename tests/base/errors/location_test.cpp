#include "base/errors/location.hpp"

#include <gmock/gmock.h>

#include "base/errors/input_error.hpp"

namespace thetahat {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

std::string message_at(const std::string& text, const std::string& part) {
  return annotate(errors::Snippet::whole("f", text).locate(text.find(part), part.size()), "wrong",
                  "");
}

TEST(Annotate, ShowsThePlaceTheLineAndTheAdvice) {
  const Location where = errors::Snippet::whole("f", "one\r\ntwo three\r\n").locate(9, 5);
  EXPECT_STREQ(InputError(where, "wrong", "fix it").what(),
               "f:2:5: wrong\n"
               "  2 | two three\n"
               "    |     ^^^^^\n"
               "  fix it");
}

TEST(Annotate, GivesJustTheWordsWithoutAPlace) {
  EXPECT_STREQ(InputError("wrong").what(), "wrong");
}

TEST(Annotate, LinesTheCaretUpUnderWideAndEscapedCharacters) {
  EXPECT_THAT(message_at("é東x", "x"), EndsWith("| é東x\n    |    ^"));
  EXPECT_THAT(message_at("\x1bx", "x"), EndsWith("| \\x1bx\n    |     ^"));
}

TEST(Annotate, MarksOnlyTheFirstLineOfALongerPlace) {
  EXPECT_THAT(message_at("a bc\nde", "bc\nde"), EndsWith("| a bc\n    |   ^^"));
}

TEST(Annotate, ShowsOnlyThePartOfALongLineThatMatters) {
  const std::string message =
      message_at(std::string(5000, 'a') + "x" + std::string(5000, 'b'), "x");
  EXPECT_THAT(message, StartsWith("f:1:5001: "));
  EXPECT_LT(message.size(), 300);
}

TEST(Snippet, MapsItsBytesToTheFile) {
  const errors::Snippet snippet{
      "a\nb", errors::Snippet::whole("f", R"("a\nb")").file, {1, 2, 4, 5}};
  EXPECT_EQ(snippet.locate(1, 1).length, 2);
  EXPECT_EQ(snippet.locate(2, 1).offset, 4);
  EXPECT_EQ(snippet.locate(3, 1).length, 0);
}

}  // namespace
}  // namespace thetahat
