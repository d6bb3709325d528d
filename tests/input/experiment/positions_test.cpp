#include <array>
#include <random>

#include "input/experiment/reading.hpp"

namespace thetahat::testing {

using namespace experiment;

namespace {

std::string refusal_of_model(const std::string& string) {
  return refusal("[[method]]\nmodel = " + string + some_data);
}

TEST(Positions, AreExactInEveryKindOfString) {
  EXPECT_THAT(refusal_of_model("\"a = ?\""), says("2:14", "'?'"));
  EXPECT_THAT(refusal_of_model("'a = `\\n` ?'"), says("2:19", "'?'"));
  EXPECT_THAT(refusal_of_model("\"\"\"\na = 1\nb = ?\n\"\"\""), says("4:5", "'?'"));
  EXPECT_THAT(refusal_of_model("'''a = 'x' # \\\n\n b = ?'''"), says("4:6", "'?'"));
}

TEST(Positions, FollowEscapes) {
  EXPECT_THAT(refusal_of_model(R"("a = 1\nb =\t\u00e9 ?")"), says("2:29", "'?'"));
  EXPECT_THAT(refusal_of_model("\"\"\"a = \\  \n\n   ?\"\"\""), says("4:4", "'?'"));
}

TEST(Positions, AllowForAByteOrderMarkAndWindowsLineEnds) {
  EXPECT_THAT(refusal("\uFEFFsed = 1"), says("1:1", "'sed'"));
  EXPECT_THAT(refusal("\uFEFF[[method]]\r\nmodel = '''\r\na = 1\r\nb = ?\r\n'''" + some_data),
              says("4:5", "'?'"));
}

TEST(Positions, CountCharactersOfSeveralBytes) {
  const auto constants = read("constants = { 'größe' = 1, b = '`é` + c' }" + the_rest).constants;
  EXPECT_EQ(marked(constants[0].name.where), "'größe'");
  EXPECT_EQ(marked(constants[1].value.operands.at(1).where), "c");
}

TEST(Positions, SurviveAnyMixOfEscapesAndLineEnds) {
  constexpr std::array fillers{" ",           "\n",        "\r\n",     "\\n",
                               "\\t",         "\\\n  \n ", "\\ \r\n",  "\\u0020",
                               "# é \"\" \n", "#\\\\\n",   "#\\\"\\n", "#\\U0001F600\n",
                               "#\\u20ac\n"};
  std::mt19937 random(4);
  for (int trial = 0; trial < 500; ++trial) {
    std::string code = R"(constants.a = """)";
    for (auto left = random() % 10; left > 0; --left) code += fillers[random() % fillers.size()];
    code += R"(needle""")";
    const Experiment experiment = read(code + the_rest);
    ASSERT_EQ(marked(experiment.constants[0].value.where), "needle") << code;
  }
}

}  // namespace
}  // namespace thetahat::testing
