// Experiment files as other editors and other habits leave them.
#include "input/experiment/reading.hpp"

namespace thetahat::testing {

using namespace experiment;

namespace {

using namespace std::string_literals;

TEST(Editors, MayAddAByteOrderMarkAndWindowsLineEnds) {
  const Experiment experiment = read("\uFEFFconstants.a = '''\r\n1 + # one\r\n2'''\r\n" + the_rest);
  EXPECT_EQ(canonical(experiment.constants.at(0).value), "1 + 2");
}

TEST(Editors, MustSaveInUtf8) {
  EXPECT_THAT(refusal("\xFF\xFEs\0e\0"s), says("1:1", "save the experiment in the UTF-8"));
  EXPECT_THAT(refusal("s\0e\0"s), says("1:2", "save the experiment in the UTF-8"));
  EXPECT_THAT(refusal("# caf\xC3"), says("1:6", "not UTF-8"));
  EXPECT_THAT(refusal("# caf\xE9\n"), says("1:6", "save the experiment in the UTF-8"));
}

TEST(Editors, HaveTheirHabitsNamed) {
  using ::testing::HasSubstr;
  EXPECT_THAT(refusal("title = “a”"), says("1:9", "straight quotes"));
  EXPECT_THAT(refusal("seed\u00a0= 1"), says("1:5", "a plain one"));
  EXPECT_THAT(refusal("constants.a = −1"), says("1:15", "hyphen"));
  EXPECT_THAT(refusal("truth = False"), says("1:9", "lower case"));
  EXPECT_THAT(refusal("seed = 1\rlevel = 0.9"), HasSubstr("LF or CRLF"));
  EXPECT_THAT(refusal(R"(data.file = "C:\Users\a.csv")"), HasSubstr("/ in a path"));
}

}  // namespace
}  // namespace thetahat::testing
