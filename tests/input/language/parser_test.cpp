#include "input/language/parser.hpp"

#include <gmock/gmock.h>

namespace thetahat {
namespace {

using Kind = language::Expression::Kind;

language::Expression expression(const std::string& code) {
  return language::parse_expression(errors::Snippet::whole("code", code));
}
language::Statements statements(const std::string& code) {
  return language::parse_statements(errors::Snippet::whole("code", code));
}
language::Target target(const std::string& code) {
  return language::parse_target(errors::Snippet::whole("code", code));
}

std::string marked(const Location& where) {
  return where.file->text.substr(where.offset, where.length);
}

/// The tree of operators, with brackets around each.
std::string grouping(const language::Expression& node) {
  if (node.kind == Kind::prefix) return "(" + node.text + " " + grouping(node.operands[0]) + ")";
  if (node.kind != Kind::chain) return canonical(node);
  std::string text = "(" + grouping(node.operands[0]);
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    text += " " + node.labels[i - 1].text + " " + grouping(node.operands[i]);
  }
  return text + ")";
}

TEST(Parser, TakesDotsInNames) {
  EXPECT_EQ(grouping(expression("Sepal.Length*.5 or not.seen")),
            "((`Sepal.Length` * 0.5) or `not.seen`)");
  EXPECT_EQ(target("sd.2").name.text, "sd.2");
}

TEST(Parser, ReadsALabelThatIsNoExpressionAsText) {
  const std::vector<std::pair<std::string, std::string>> meanings{
      {"b[region=north]", "b['region=north']"},
      {"b[`age group` = '18-25' ]", "b['age group=18-25']"},
      {"b[age=(18,25]]", "b['age=(18,25]']"},
      {"b[age=<18] + b[x[0]=it's]", "b['age=<18'] + b['x[0]=it''s']"},
      {"b[g, city=Paris, TX]", "b[g, 'city=Paris, TX']"},
      {"m[New York, 2nd]", "m['New York', '2nd']"},
      {"m[a == b, a <= b, not a, 1e3, 1_000]", "m[a == b, a <= b, not a, 1000, 1000]"},
      {"m['a=b', f(k = 1)]", "m['a=b', f(k = 1)]"}};
  for (const auto& [written, meaning] : meanings)
    EXPECT_EQ(canonical(expression(written)), meaning);
  EXPECT_EQ(canonical(statements("b[g=a] ~ normal(0, 1); x[2] = m[1]")),
            "b['g=a'] ~ normal(0, 1); x[2] = m[1]");
}

TEST(Parser, BindsOperatorsInTheUsualOrder) {
  EXPECT_EQ(grouping(expression("a or b and not c < d + e * -f ^ g")),
            "(a or (b and (not (c < (d + (e * (- (f ^ g))))))))");
  EXPECT_EQ(grouping(expression("-a ^ b * c + d >= e and f or g")),
            "((((((- (a ^ b)) * c) + d) >= e) and f) or g)");
}

TEST(Parser, GroupsPowersToTheRight) {
  EXPECT_EQ(grouping(expression("a^b^c")), "(a ^ (b ^ c))");
  EXPECT_EQ(grouping(expression("(a^b)^c")), "((a ^ b) ^ c)");
  EXPECT_EQ(grouping(expression("2^-1*3")), "((2 ^ (- 1)) * 3)");
}

TEST(Parser, KeepsARunOfOnePrecedenceInOneChain) {
  EXPECT_EQ(grouping(expression("a - b + c")), "(a - b + c)");
  EXPECT_EQ(grouping(expression("a - (b + c)")), "(a - (b + c))");
  EXPECT_EQ(grouping(expression("(a < b) == c")), "((a < b) == c)");
  EXPECT_EQ(grouping(expression("a<-1")), "(a < (- 1))");
}

TEST(Parser, ReadsEveryFormOfNumber) {
  EXPECT_EQ(expression(".5").number, 0.5);
  EXPECT_EQ(expression("7.").number, 7);
  EXPECT_EQ(expression("1.25E+2").number, 125);
  EXPECT_EQ(expression("10_000").number, 10000);
  EXPECT_EQ(expression("+3").number, 3);
  EXPECT_EQ(expression("5e-324").number, 5e-324);
}

TEST(Parser, ReadsNamesAndText) {
  EXPECT_EQ(expression("`body # mass`").text, "body # mass");
  EXPECT_EQ(expression("größe").text, "größe");
  EXPECT_EQ(expression("order").kind, Kind::name);
  EXPECT_EQ(expression("note").kind, Kind::name);
  EXPECT_EQ(expression("'O''Brien; #1'").text, "O'Brien; #1");
  EXPECT_EQ(expression("''").kind, Kind::text);
}

TEST(Parser, LabelsArgumentsGivenByName) {
  const language::Expression call = expression("censored(d, left = y == 0)");
  ASSERT_EQ(call.labels.size(), 2);
  EXPECT_EQ(call.text, "censored");
  EXPECT_EQ(call.labels[0].text, "");
  EXPECT_EQ(marked(call.labels[1].where), "left");
  EXPECT_EQ(marked(call.operands[1].where), "y == 0");
  EXPECT_EQ(expression("f(y == 0)").labels[0].text, "");
  EXPECT_TRUE(expression("f( )").operands.empty());
}

TEST(Parser, IndexesAnyExpression) {
  const language::Expression element = expression("(2*[[1, 2], [3, 4]])[0, k][1]");
  ASSERT_EQ(element.kind, Kind::index);
  EXPECT_EQ(element.operands[0].operands.size(), 3);
  EXPECT_EQ(marked(element.operands[0].where), "(2*[[1, 2], [3, 4]])[0, k]");
  EXPECT_EQ(marked(element.operands[0].operands[0].where), "2*[[1, 2], [3, 4]]");
}

TEST(Parser, EndsStatementsAtNewLinesAndSemicolons) {
  const language::Statements read =
      statements("\n# title\nmu = a # mean\r\n(u, v[2]) ~ f(mu);; x ~ gamma;\n");
  ASSERT_EQ(read.size(), 3);
  EXPECT_FALSE(read[0].random);
  EXPECT_EQ(marked(read[0].where), "mu = a");
  ASSERT_EQ(read[1].targets.size(), 2);
  EXPECT_EQ(read[1].targets[1].name.text, "v");
  EXPECT_EQ(read[1].targets[1].indices.at(0).number, 2);
  EXPECT_TRUE(read[2].random);
  EXPECT_EQ(read[2].value.kind, Kind::name);
  EXPECT_TRUE(statements(" # nothing\n").empty());
}

TEST(Parser, CarriesAnUnfinishedStatementOverNewLines) {
  EXPECT_EQ(canonical(statements("mu =\n a + # why\n b\ny ~\n f(mu\n * 2,\n s\n)")),
            "mu = a + b; y ~ f(mu * 2, s)");
  EXPECT_EQ(canonical(expression("\na\n+ b\n")), "a + b");
}

TEST(Parser, ReadsAParameterWithItsShape) {
  EXPECT_TRUE(target(" m ").indices.empty());
  EXPECT_EQ(target("m[y, 20]").indices.size(), 2);
  const language::Target shared = target("s[]");
  EXPECT_EQ(shared.name.text, "s");
  ASSERT_EQ(shared.indices.size(), 1);
  EXPECT_EQ(shared.indices[0].number, 1);
}

TEST(Parser, ReadsAVeryLongSumAsOneChain) {
  std::string sum = "x";
  for (int i = 1; i < 100'000; ++i) sum += " + x";
  const language::Expression chain = expression(sum);
  EXPECT_EQ(chain.operands.size(), 100'000);
  EXPECT_EQ(canonical(chain), sum);
}

}  // namespace
}  // namespace thetahat
