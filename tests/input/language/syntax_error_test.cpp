#include <gmock/gmock.h>

#include <array>
#include <random>

#include "base/errors/input_error.hpp"
#include "input/language/parser.hpp"

namespace thetahat {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

template <typename Parse>
std::string refusal_by(Parse parse, const std::string& code) {
  try {
    parse(errors::Snippet::whole("code", code));
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::string refusal(const std::string& code) {
  return refusal_by(language::parse_statements, code);
}

auto says(const std::string& place, const std::string& words) {
  return AllOf(HasSubstr("code:" + place + ":"), HasSubstr(words));
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(SyntaxError, PointsAtTheMistakeOnItsOwnLine) {
  EXPECT_THAT(refusal("a = 1\nb = a + * 2\n"),
              ::testing::StartsWith("code:2:9: expected a value, but found '*'\n"
                                    "  2 | b = a + * 2\n"
                                    "    |         ^\n"));
  EXPECT_THAT(refusal("a = 1 +\n\n"), says("1:8", "nothing more"));
}

TEST(SyntaxError, TranslatesHabitsFromOtherLanguages) {
  EXPECT_THAT(refusal("a = x ** 2"), says("1:7", "x^2"));
  EXPECT_THAT(refusal("a = x && y"), says("1:7", "write 'and'"));
  EXPECT_THAT(refusal("a = !x"), says("1:5", "write 'not'"));
  EXPECT_THAT(refusal("a <- 1"), says("1:3", "define a name with ="));
  EXPECT_THAT(refusal("a = g == \"low\""), says("1:10", "single quotes"));
  EXPECT_THAT(refusal("a = 2x"), says("1:5", "2*x"));
  EXPECT_THAT(refusal("a = 2(x + 1)"), says("1:6", "write * to multiply"));
  EXPECT_THAT(refusal("a = x − 1"), says("1:7", "hyphen"));
  EXPECT_THAT(refusal(".fitted ~ normal"), says("1:1", "backquotes"));
  EXPECT_THAT(refusal("log(y) ~ normal"), says("1:4", "name it first"));
  EXPECT_THAT(refusal("a = 1\n + 2"), says("2:2", "end the line before"));
}

TEST(SyntaxError, TellsDefiningFromComparing) {
  EXPECT_THAT(refusal("a = (x = 1)"), says("1:8", "compare with =="));
  EXPECT_THAT(refusal("a = if(x = 1, 2, 3)"), says("1:8", "compare with =="));
  EXPECT_THAT(refusal("a == 1"), says("1:3", "expected '~' or '='"));
  EXPECT_THAT(refusal("(a, b) = 1"), says("1:8", "one at a time"));
}

TEST(SyntaxError, RefusesChainedComparisons) {
  EXPECT_THAT(refusal("a = 0 < x <= 1"), says("1:11", "a < b and b < c"));
}

TEST(SyntaxError, PointsAtWhatWasLeftOpen) {
  EXPECT_THAT(refusal("y ~ normal(exp(a), 1"), says("1:11", "never closed"));
  EXPECT_THAT(refusal("y ~ normal(a, 1\nz ~ normal(0, 1)"), says("1:11", "never closed"));
  EXPECT_THAT(refusal("a = [1, 2; b = 3"), says("1:5", "add the ']'"));
  EXPECT_THAT(refusal("a = 'low\nb = 'high'"), says("1:5", "never closed"));
  EXPECT_THAT(refusal("a = f(`body mass)"), says("1:7", "never closed"));
  EXPECT_THAT(refusal("a = f(1]"), says("1:8", "expected ',' or ')'"));
  EXPECT_THAT(refusal("a = f(1))"), says("1:9", "pair up"));
}

TEST(SyntaxError, RefusesNumbersThatDoNotFit) {
  EXPECT_THAT(refusal("a = 1e999"), says("1:5", "too large"));
  EXPECT_THAT(refusal("a = 1.2.3"), says("1:5", "'1.2.3' is not a number"));
}

TEST(SyntaxError, RefusesWhatIsMissingOrLeftOver) {
  EXPECT_THAT(refusal("a = x[]"), says("1:7", "expected a value"));
  EXPECT_THAT(refusal("a = f(1,)"), says("1:9", "expected a value"));
  EXPECT_THAT(refusal_by(language::parse_expression, ""), says("1:1", "expected a value"));
  EXPECT_THAT(refusal_by(language::parse_expression, "1; 2"), says("1:2", "end of the expression"));
  EXPECT_THAT(refusal_by(language::parse_target, "a, b"), says("1:2", "each parameter on its own"));
}

TEST(SyntaxError, AllowsNestingToOneHundredAndNoDeeper) {
  const std::vector<std::pair<std::string, std::string>> forms{
      {"(", ")"},   {"[", "]"}, {"f(", ")"}, {"x[", "]"},     {"-", ""},
      {"not ", ""}, {"2^", ""}, {"", "[0]"}, {"(1 + 2*", ")"}};
  for (const auto& form : forms) {
    const auto nested = [&](int depth) {
      return "a = " + repeated(form.first, depth) + "x" + repeated(form.second, depth);
    };
    EXPECT_EQ(refusal(nested(100)), "") << nested(2);
    EXPECT_THAT(refusal(nested(101)), HasSubstr("more than 100 deep")) << nested(2);
    EXPECT_THAT(refusal(nested(50'000)), HasSubstr("more than 100 deep")) << nested(2);
  }
}

TEST(SyntaxError, CountsIndexingInsideAndOutsideBracketsTogether) {
  const std::string indices = repeated("[0]", 60);
  EXPECT_THAT(refusal("a = (x" + indices + ")" + indices), HasSubstr("more than 100 deep"));
}

TEST(SyntaxError, AnyRunOfTokensParsesOrGetsACaret) {
  constexpr std::array tokens{"x", "f", "1", "(", ")", "[", "]", ",", "+",  "-", "*",    "^",   "<",
                              "=", "~", ";", "'", "`", "#", ".", " ", "\n", "é", "not ", " or "};
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string code = trial % 2 == 0 ? "y = " : "";
    for (auto left = random() % 8; left > 0; --left) code += tokens[random() % tokens.size()];
    if (const std::string message = refusal(code); !message.empty()) {
      ASSERT_THAT(message, AllOf(HasSubstr("code:"), HasSubstr(" ^"))) << code;
      continue;
    }
    const std::string once =
        canonical(language::parse_statements(errors::Snippet::whole("code", code)));
    ASSERT_EQ(canonical(language::parse_statements(errors::Snippet::whole("code", once))), once)
        << code;
  }
}

}  // namespace
}  // namespace thetahat
