#include "input/language/syntax.hpp"

#include <gmock/gmock.h>

#include <array>
#include <random>

#include "input/language/parser.hpp"

namespace thetahat {
namespace {

language::Expression parsed_expression(const std::string& code) {
  return language::parse_expression(errors::Snippet::whole("code", code));
}

/// Code with brackets around every operand.
std::string random_code(std::mt19937& random, int depth) {
  constexpr std::array leaves{"x", "`a b`", "`or`", "0.50", "1e30", "'it''s'"};
  constexpr std::array signs{"+", "-", "*", "/", "^", "<", "==", "and", "or"};
  if (depth == 0) return leaves[random() % leaves.size()];
  const std::string left = "(" + random_code(random, depth - 1) + ")";
  const std::string right = "(" + random_code(random, static_cast<int>(random() % depth)) + ")";
  switch (random() % 10) {
    case 0: return "-" + left;
    case 1: return "not" + left;
    case 2: return "f(" + left + ", k = " + right + ")";
    case 3: return left + "[" + right + "]";
    case 4: return "[" + left + "," + right + "]";
    case 5: return right + signs[random() % signs.size()] + left;
    default: return left + signs[random() % signs.size()] + right;
  }
}

bool same_tree(const language::Expression& a, const language::Expression& b) {
  return a.kind == b.kind && a.number == b.number && a.text == b.text &&
         std::ranges::equal(a.labels, b.labels, {}, &Name::text, &Name::text) &&
         std::ranges::equal(a.operands, b.operands, same_tree);
}

// Random streams are keyed by this text: a change here changes every simulated number.
TEST(Canonical, NeverChanges) {
  const std::string code =
      "(u,v[2])~f(m,`S`)\n z=-a^2*(b+1e5)/1e-9-`body mass`[0,'x'] # note\n"
      "w~g(not(a<=.10)or b and c,sd=[1,1e16])";
  EXPECT_EQ(canonical(language::parse_statements(errors::Snippet::whole("code", code))),
            "(u, v[2]) ~ f(m, S); z = -a ^ 2 * (b + 100000) / 1e-09 - `body mass`[0, 'x']; "
            "w ~ g(not a <= 0.1 or b and c, sd = [1, 1e+16])");
}

TEST(Canonical, DropsOnlyNeedlessBrackets) {
  EXPECT_EQ(canonical(parsed_expression("((a + b) + (c*d))")), "a + b + c * d");
  EXPECT_EQ(canonical(parsed_expression("a + (b + c)")), "a + (b + c)");
  EXPECT_EQ(canonical(parsed_expression("(-a)^(-b)")), "(-a) ^ -b");
}

TEST(Canonical, WritesANegativeNumberAsItsCodeWouldBe) {
  EXPECT_EQ(canonical(language::Expression{.number = -2}), canonical(parsed_expression("- 2.0")));
}

TEST(Canonical, ParsesBackToTheSameTree) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    const std::string code = random_code(random, 4);
    const language::Expression tree = parsed_expression(code);
    ASSERT_TRUE(same_tree(tree, parsed_expression(canonical(tree)))) << code;
  }
}

TEST(CollectNames, LeavesOutFunctionsLabelsAndText) {
  std::set<std::string> names;
  collect_names(parsed_expression("normal(mu[g] + `a b`, sd = -s*['low'])"), names);
  EXPECT_THAT(names, ::testing::ElementsAre("a b", "g", "mu", "s"));
}

}  // namespace
}  // namespace thetahat
