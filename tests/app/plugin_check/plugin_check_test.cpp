#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const fs::path fixtures = BUILD_DIR "/tests/fixtures";

/// The failed checks of one component.
Strings failures_in(const Outcome& outcome, const std::string& component) {
  std::istringstream lines(outcome.out.substr(outcome.out.find(" " + component + "\n")));
  const std::string label = "  FAILED   ";
  Strings failures;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    if (line.starts_with(label)) failures.push_back(line.substr(label.size()));
  }
  return failures;
}

/// Of one of the components in planted.cpp.
Strings failures_of(const std::string& component) {
  static const Outcome outcome = run_program({"plugin", "check", fixtures / "planted.so"});
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  return failures_in(outcome, component);
}

auto fails(const std::string& check, const std::string& words) {
  return AllOf(::testing::StartsWith(check + ": "), HasSubstr(words));
}

TEST(PluginCheck, FindsEachFaultOfAFamilyByItsOwnCheck) {
  const std::vector<std::array<std::string, 3>> planted{
      {"unnormalised", "mass one", "unnormalised(2.5), the density has mass 0.4;"},
      {"wrong_slope", "derivatives", "the derivative of log_density"},
      {"lost_slope", "derivatives", "the derivative of log_density"},
      {"short_tail", "cdf", "P(X <= "},
      {"wrong_form", "conjugate forms", "the form that is declared for the rate"},
      {"wrong_link", "concavity", "not concave in the scale"},
      {"wrong_tail", "cdf", "P(X <= "},
      {"wrong_quantile", "quantile", "but the density gives"},
      {"wrong_sampler", "sampler", "too many draws lie above"},
      {"wrong_variance", "moments", "the variance is 0.4, but the density gives 0.16"},
      {"wrong_estimate", "closed form", "the likelihood is greater at"},
      {"wrong_covariance", "closed form", "its covariance [0,0]"},
      {"first_row_only", "batches", "in row 1 of a batch"},
      {"fragile", "any number", "it crashed (aborted)"},
      {"own_generator", "determinism", "other draws"}};
  for (const auto& [component, check, words] : planted) {
    // A fault may also spoil the fit, but no other check.
    Strings failures = failures_of(component);
    std::erase_if(failures, [](const std::string& line) { return line.starts_with("own draws"); });
    EXPECT_THAT(failures, ElementsAre(fails(check, words))) << component;
  }
  EXPECT_THAT(failures_of("wrong_slope"),
              ::testing::Contains(fails("own draws", "a fit has the status")));
}

TEST(PluginCheck, FindsTheFaultsOfOptimizers) {
  using ::testing::Contains;
  EXPECT_THAT(failures_of("timid"),
              AllOf(::testing::SizeIs(4), ::testing::Each(HasSubstr("from the optimum"))));
  EXPECT_THAT(failures_of("straying"), Contains(fails("a curved valley", "left the unit cube")));
  EXPECT_THAT(failures_of("restless"), Contains(fails("determinism", "two answers")));
}

TEST(PluginCheck, FindsTheFaultsOfEstimators) {
  EXPECT_THAT(failures_of("negative_error"),
              ElementsAre(fails("outputs", "negative standard error")));
  EXPECT_THAT(failures_of("silent"), ElementsAre(fails("outputs", "'it' has no estimate")));
  EXPECT_THAT(failures_of("remembering"), ElementsAre(fails("determinism", "two results")));
  EXPECT_THAT(failures_of("exiting"),
              ::testing::Contains(fails("outputs", "exited with status 0")));
}

TEST(PluginCheck, FindsWhatShowsOnlyOverManyFits) {
  const std::string check = "bias, errors and coverage";
  EXPECT_THAT(failures_of("biased"), ElementsAre(fails(check, "is biased by 0.1")));
  EXPECT_THAT(failures_of("sd_as_error"), ElementsAre(fails(check, "the sd of one row?")));
  EXPECT_THAT(failures_of("variance_as_error"), ElementsAre(fails(check, "a variance?")));
  EXPECT_THAT(failures_of("narrow_interval"), ElementsAre(fails(check, "covers the truth in 8")));
  EXPECT_THAT(failures_of("without_prior"), ElementsAre(fails("calibration", "too narrow")));
}

TEST(PluginCheck, FailsWhatItCannotTestUntilAnExperimentUsesIt) {
  EXPECT_THAT(failures_of("choosy"), ElementsAre(fails("any check", "nothing was tested")));
  EXPECT_THAT(failures_of("fussy"), ::testing::Contains(fails("mass one", "--with")));
  const ScratchFolder folder;
  const fs::path experiment = folder.write("with.toml", R"toml(replications = 10
data = { rows = 5, simulate = 'x ~ fussy(20)' }
method = [{ estimator = { name = 'choosy', draws = 30 }, truth.half = 0.5 }])toml");
  const Outcome outcome =
      run_program({"plugin", "check", fixtures / "planted.so", "--with", experiment});
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(failures_in(outcome, "fussy"), ElementsAre());
  EXPECT_THAT(outcome.out,
              HasSubstr("choosy\n  ok       outputs\n  ok       determinism\n  ok       bias"));
}

TEST(PluginCheck, PassesTheManualsExamples) {
  for (const char* name : {"mine.so", "subsample.so", "metropolis.so", "compass.so"}) {
    const Outcome outcome = run_program({"plugin", "check", fixtures / name});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
}

TEST(PluginCheck, FindsBreachesOfTheAbiThatShowOnlyInACall) {
  using ::testing::Contains;
  EXPECT_THAT(failures_of("newer_kernel"),
              Contains(fails("mass one", "a kernel with unknown flags")));
  EXPECT_THAT(failures_of("sizeless"), Contains(fails("outputs", "`size` of its th_objective")));
}

TEST(PluginCheck, RefusesWhatIsNoUsablePlugin) {
  const ScratchFolder folder;
  const std::string whole = contents(fixtures / "plain_c.so");
  const std::map<fs::path, std::string> refusals{
      {folder.write("half.so", whole.substr(0, whole.size() / 2)), "truncated"},
      {folder.write("text.so", "no library"), "not a Linux shared library"},
      {folder.path() / "absent.so", "no such file"},
      {fixtures / "no_entry_point.so", "does not export thetahat_plugin()"},
      {fixtures / "future_abi.so", "ABI version 99"},
      {fixtures / "bad_start.so", "as it loaded, it crashed"}};
  for (const auto& [file, words] : refusals) {
    const Outcome outcome = run_program({"plugin", "check", file});
    EXPECT_EQ(outcome.status, 2) << file;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(file.filename()), HasSubstr(words)));
  }
}

TEST(PluginCheck, GivesUpOnALibraryThatHangs) {
  const Outcome outcome =
      run_program({"plugin", "check", fixtures / "bad_start.so", "--timeout=1"}, {"HANG=1"});
  EXPECT_THAT(outcome.err, HasSubstr("did not finish in 1 s"));
}

TEST(PluginCheck, PassesEveryBundledPlugin) {
  std::size_t libraries = 0;
  for (const fs::path& file : fs::directory_iterator(BUILD_DIR "/lib/thetahat/plugins")) {
    const Outcome outcome = run_program({"plugin", "check", file});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, ::testing::Not(HasSubstr("refuses every"))) << file;
    ++libraries;
  }
  EXPECT_GE(libraries, 6U);
}

}  // namespace
}  // namespace thetahat::testing
