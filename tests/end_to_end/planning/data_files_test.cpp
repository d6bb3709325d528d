// What the program makes of a file's columns: dates, factors, accents and pipes. The expected
// values are arithmetic on the few numbers in each experiment.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <thread>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// `data` has more keys of [data], and `rest` follows the model.
Trial fit_to_file(const std::string& csv, const std::string& data, const std::string& model,
                  const std::string& rest = "", const std::string& new_rows = "") {
  return Trial(
      "[data]\nfile = 'a.csv'\n" + data + "\n[[method]]\nmodel = \"" + model + "\"\n" + rest,
      {{"a.csv", csv}, {"new.csv", new_rows}});
}

const std::string visits = "day,y\n2024-02-27,1\n2024-02-28T12:00,4\nNA,0\n2024-03-01,7\n";
const std::string trend = "y ~ normal(a + b*(date(day) - date('2024-02-27')), 1)";
const std::string a_and_b = "parameters = ['a', 'b']\n";

TEST(DateFunction, PredictsOnDaysThatTheFitNeverSaw) {
  const Trial trial =
      fit_to_file(visits, "", trend, a_and_b + "[predict]\ntarget = 'y'\nfile = 'new.csv'",
                  "day\n2024-03-08\n");
  EXPECT_NEAR(trial.estimate("b").number("estimate"), 2, 1e-8);
  EXPECT_EQ(trial.fit().at("rows"), "3");
  EXPECT_NEAR(trial.one("predictions").number("estimate"), 21, 1e-7);
}

TEST(DateFunction, TakesAnyText) {
  const Trial trial =
      fit_to_file(visits, "", "d = day; y ~ normal(a + b*(date(d) - 19780), 1)", a_and_b);
  EXPECT_NEAR(trial.estimate("a").number("estimate"), 1, 1e-8);
  EXPECT_EQ(run_program({"eval", "date(['1970-01-02', '1969-12-31 18:00'])"}).out, "[1, -0.25]\n");
}

TEST(DateFunction, PointsAtWhatIsNoDate) {
  EXPECT_THAT(
      fit_to_file(visits + "2023-02-29,1\n", "", trend, a_and_b).outcome.err,
      AllOf(HasSubstr("experiment.toml:5:"), HasSubstr("'2023-02-29' on line 6 of 'a.csv'")));
  EXPECT_THAT(run_program({"eval", "date('27.02.2024')"}).err, HasSubstr("not an ISO date"));
  EXPECT_THAT(run_program({"eval", "date(2024-02-27)"}).err, HasSubstr("single quotes"));
}

TEST(FactorsOfNumbers, AreRefusedForTwoSpellingsByAnyRoute) {
  const std::string csv = "g,y\n1,1\n0,2\n1.0,3\n0,5\n";
  const std::string m = "parameters = ['m']";
  for (const Strings& route :
       std::vector<Strings>{{"", "y ~ normal(m[g], 1)", m},
                            {"by = 'g'", "y ~ normal", ""},
                            {"cluster = 'g'", "y ~ normal", ""},
                            {"levels.g = [0, 1]", "y ~ normal", ""},
                            {"simulate = 'u[g] ~ normal(0, 1)'", "u ~ normal", ""},
                            {"", "g ~ categorical", ""}}) {
    EXPECT_THAT(fit_to_file(csv, route[0], route[1], route[2]).outcome.err,
                HasSubstr("'1' on line 2 and '1.0' on line 4"))
        << route[0] << route[1];
  }
  EXPECT_EQ(fit_to_file(csv, "", "y ~ normal(m*g, 1)", m).outcome.status, 0);
  EXPECT_EQ(fit_to_file(csv, "text = ['g']", "y ~ normal(m[g], 1)", m).all("estimates").size(), 3);
}

TEST(FactorsOfNumbers, AreRefusedForPercentSignsUnlessListedAsText) {
  const std::string csv = "g,y\n5%,1\n10%,2\n5%,3\n10%,5\n";
  EXPECT_THAT(fit_to_file(csv, "by = 'g'", "y ~ normal").outcome.err, HasSubstr("a.csv:2:1: '5%'"));
  EXPECT_EQ(fit_to_file(csv, "by = 'g'\ntext = ['g']", "y ~ normal").outcome.status, 0);
  EXPECT_EQ(fit_to_file(csv, "where = \"g == '5%'\"", "y ~ normal").fit().at("rows"), "2");
}

TEST(Accents, CompareInEitherFormButPathsDoNot) {
  const Trial trial(R"toml(
grid.wanted = ["e\u0301"]
[data]
file = "e\u0301.csv"
where = "caf\u00e9 == wanted or cafe\u0301 == 'u\u0308'"
levels."cafe\u0301" = ["u\u0308", "\u00e9"]
by = "cafe\u0301"
[[method]]
model = "y ~ normal"
[predict]
target = "y"
columns."cafe\u0301" = ["e\u0301"])toml",
                    {{"e\u0301.csv", "café,y\né,1\ne\u0301,3\nü,5\nü,9\nz,0\n"}});
  EXPECT_NEAR(trial.estimate("mean", {{"café", "ü"}}).number("estimate"), 7, 1e-8);
  EXPECT_NEAR(trial.one("predictions").number("estimate"), 2, 1e-8);
}

TEST(DirectionOverrides, ReachNeitherTheTerminalNorThePage) {
  const std::string turn = "\xE2\x80\xAE";
  std::string csv = "g,y\n";
  for (const char* rest : {"a,1\n", "a,2\n", "b,4\n", "b,7\n"}) csv += turn + rest;
  const Trial trial("title = '" + turn + "t'\ndata.file = 'a.csv'\n[[method]]\nname = '" + turn +
                        "m'\nmodel = 'y ~ normal(m[g], s)'\nparameters = ['m', 's']",
                    {{"a.csv", csv}});
  EXPECT_THAT(trial.outcome.out + trial.outcome.err,
              AllOf(HasSubstr("\\u202ea"), Not(HasSubstr(turn))));
  std::size_t shown = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(trial.results())) {
    const std::filesystem::path kind = entry.path().extension();
    if (kind != ".html" && kind != ".svg" && kind != ".tex" && kind != ".md") continue;
    EXPECT_EQ(contents(entry.path()).find(turn), std::string::npos) << entry.path();
    ++shown;
  }
  EXPECT_GE(shown, 4);
}

TEST(PipedData, ServeEverySourceButNoLaterCommand) {
  const ScratchFolder folder;
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { folder.write("pipe", "y\n1\n2\n6\n"); });
  const std::string file = "file = '" + (folder.path() / "pipe").string() + "'\n";
  const Trial trial("[[data]]\nname = 'all'\n" + file +
                    "[[data]]\nname = 'some'\nwhere = 'y > 1'\n" + file +
                    "[[method]]\nmodel = 'y ~ normal'\n[predict]\ntarget = 'y'\n" + file);
  EXPECT_NEAR(trial.estimate("mean", {{"data", "some"}}).number("estimate"), 4, 1e-8);
  EXPECT_EQ(trial.all("predictions").size(), 6);
  EXPECT_THAT(run_program({"verify", trial.results()}).err,
              HasSubstr("a pipe can be read only once"));
}

}  // namespace
}  // namespace thetahat::testing
