#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

TEST(New, WritesExperimentsThatRunWithoutAWarning) {
  const ScratchFolder folder;
  for (const char* kind : {"fit", "study", "power"}) {
    const std::string name = folder.path() / kind;
    ASSERT_EQ(run_program({"new", kind, name}).status, 0);
    const Outcome run =
        run_program({"run", name + ".toml", "--quiet", "--out", folder.path() / "results"});
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(run.err, "");
  }
}

TEST(New, OverwritesNothing) {
  const ScratchFolder folder;
  const std::string file = folder.path() / "mine.toml";
  ASSERT_EQ(run_program({"new", "fit", file}).status, 0);
  const std::string first = contents(file);
  const Outcome again = run_program({"new", "study", folder.path() / "mine"});
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.err, ::testing::HasSubstr("is here already"));
  EXPECT_EQ(contents(file), first);
  EXPECT_THAT(run_program({"new", "stduy", file}).err,
              ::testing::HasSubstr("did you mean 'study'"));
}

}  // namespace
}  // namespace thetahat::testing
