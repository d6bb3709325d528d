#include <random>

#include "input/experiment/reading.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace experiment;

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Experiment, HasDefaultsForWhatIsLeftOut) {
  const Experiment experiment = read(the_rest);
  EXPECT_EQ(experiment.folder, "study");
  EXPECT_EQ(experiment.seed, 0);
  EXPECT_EQ(experiment.level, 0.95);
  EXPECT_EQ(experiment.replications, 1);
}

TEST(Experiment, ReadsItsTopKeys) {
  const Experiment experiment =
      read("title = 'T'\nseed = 9007199254740993\nlevel = 0.9\nreplications = 1e9\nnull.mu = 5" +
           the_rest);
  EXPECT_EQ(experiment.title, "T");
  EXPECT_EQ(experiment.seed, 9007199254740993U);
  EXPECT_EQ(experiment.level, 0.9);
  EXPECT_EQ(experiment.replications, 1'000'000'000);
  EXPECT_EQ(experiment.null_values.at(0).value.number, 5);
}

TEST(Experiment, KeepsConstantsInFileOrderAsExpressions) {
  const auto constants =
      read("[constants]\nz = true\na = [[1, -2.5], ['z', inf]]\nm = '2*z'" + the_rest).constants;
  EXPECT_THAT(names_of(constants), ElementsAre("z", "a", "m"));
  EXPECT_EQ(canonical(constants[0].value), "1");
  EXPECT_EQ(canonical(constants[1].value), "[[1, -2.5], [z, inf]]");
  EXPECT_EQ(canonical(constants[2].value), "2 * z");
}

TEST(Experiment, PointsAtAMisspeltKey) {
  EXPECT_EQ(refusal("seed = 1\n  tilte = 'T'" + the_rest),
            "study/a.toml:2:3: unknown key 'tilte'\n"
            "  2 |   tilte = 'T'\n"
            "    |   ^^^^^\n"
            "  did you mean 'title'?");
  EXPECT_THAT(refusal(the_rest + "seed = 1"), says("8:1", "above the first [table]"));
}

TEST(Experiment, RefusesValuesOfTheWrongTypeOrSize) {
  const auto refused = [](const std::string& line) { return refusal(line + the_rest); };
  EXPECT_THAT(refused("seed = '7'"), says("1:8", "'seed' must be a whole number, not text"));
  EXPECT_THAT(refused("seed = true"), says("1:8", "not true"));
  EXPECT_THAT(refused("seed = -1"), says("1:8", "at least 0"));
  EXPECT_THAT(refused("level = 1"), says("1:9", "between 0 and 1"));
  EXPECT_THAT(refused("level = nan"), says("1:9", "finite"));
  EXPECT_THAT(refused("replications = 2.5"), says("1:16", "whole number"));
  EXPECT_THAT(refused("replications = 0"), says("1:16", "at least 1"));
  EXPECT_THAT(refused("replications = 1_000_000_001"), says("1:16", "at most 1000000000"));
  EXPECT_THAT(refused("constants.a = 2020-01-01"), says("1:15", "not a date"));
  EXPECT_THAT(refused("constants.a = []"), says("1:15", "empty list"));
}

TEST(Experiment, NeedsDataAndAMethod) {
  EXPECT_THAT(refusal(""), HasSubstr("has no data"));
  EXPECT_THAT(refusal(some_data), HasSubstr("has no method"));
  EXPECT_THAT(refusal("method = []" + some_data), HasSubstr("has no method"));
}

TEST(Experiment, RefusesANameThatIsBothConstantAndFactor) {
  EXPECT_THAT(refusal("constants.n = 1\ngrid.n = [1, 2]" + the_rest), says("2:6", "both"));
}

TEST(Experiment, PlacesMistakesInTheToml) {
  EXPECT_THAT(refusal("title = 'é'\nseed = seven"), says("2:8", "not valid TOML"));
  EXPECT_THAT(refusal("seed = 1\ntitle = 'caf\xE9'"), says("2:13", "not UTF-8"));
}

TEST(Experiment, RefusesDeepNestingBeforeParsingIt) {
  EXPECT_THAT(refusal(repeated("k.", 99) + "k = 1.5"), HasSubstr("unknown key"));
  EXPECT_THAT(refusal(repeated("k.", 100) + "k = 1"), HasSubstr("more than 100 parts"));
  EXPECT_THAT(refusal("[" + repeated("'k' . ", 100'000) + "k]"), HasSubstr("more than 100 parts"));
  EXPECT_THAT(refusal(repeated(repeated("k.", 90) + "k = {", 200)), HasSubstr("100 deep"));
  const auto array = [](int depth) {
    return "[constants]\na = " + repeated("[", depth) + "1" + repeated("]", depth) + the_rest;
  };
  EXPECT_EQ(refusal(array(100)), "");
  EXPECT_THAT(refusal(array(101)), HasSubstr("100 deep"));
}

TEST(Experiment, DoesNotCountDotsInStringsCommentsOrNumbers) {
  const std::string dots = repeated(".[", 200);
  EXPECT_EQ(refusal("# " + dots + "\ntitle = \"\"\"\\\"\"\"" + dots + "\"\"\"\"\nconstants.a = [" +
                    repeated("0.5, ", 200) + "]" + the_rest),
            "");
}

TEST(Experiment, IsReadOrRefusedWhateverByteIsChanged) {
  const std::string toml = "seed = 1\n[grid]\nn = { from = 1, to = 2.5, count = 3 }\ng = [\"a\"]" +
                           the_rest + "parameters = { 'm[2]' = { lower = \"\"\"\\u0031\"\"\" } }\n";
  const std::string bytes = "[]{}\"'\\=.,#\n\r 0e-\xC3";
  std::mt19937 random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string changed = toml;
    changed[random() % changed.size()] = bytes[random() % bytes.size()];
    ASSERT_NO_THROW(refusal(changed)) << changed;
  }
}

TEST(ExperimentFile, IsLoadedWithItsOverrides) {
  const ScratchFolder folder;
  const auto file = folder.write("a.toml", the_rest);
  EXPECT_EQ(read_experiment(load_experiment_text(file, {"seed=4"})).seed, 4);
}

TEST(ExperimentFile, MustBeAFileOfAtMostAMegabyte) {
  const ScratchFolder folder;
  const auto refused_as = [](const std::filesystem::path& file, const std::string& words) {
    EXPECT_THAT([&] { load_experiment_text(file, {}); },
                ThrowsMessage<InputError>(HasSubstr(words)));
  };
  refused_as(folder.path(), "is a folder");
  refused_as(folder.path() / "none.toml", "none.toml' does not exist");
  refused_as(folder.write("big.toml", std::string(1'000'001, '#')), "larger than 1 MB");
}

}  // namespace
}  // namespace thetahat::testing
