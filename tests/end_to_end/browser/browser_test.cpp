// Opens a report of each kind in headless Chromium, where inspect.html measures what is drawn.
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

std::string list_pages(const fs::path& folder) {
  std::string pages;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder);
    const bool is_hostile_plot = name.starts_with("hostile") && name.ends_with(".svg");
    if (name.ends_with("report.html") || is_hostile_plot)
      pages += (pages.empty() ? "" : ",") + name;
  }
  return pages;
}

/// Chromium's sandbox does not start for root or in most containers. No name is looked up.
std::string inspect(const fs::path& folder) {
  const std::string pages = list_pages(folder);
  fs::copy(SOURCE_DIR "/tests/end_to_end/browser/inspect.html", folder);
  const std::string command =
      "cd '" + folder.string() +
      "' && HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu "
      "--disable-dev-shm-usage --disable-background-networking --disable-component-update "
      "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile "
      "--allow-file-access-from-files "
      "--dump-dom \"file://$PWD/inspect.html#" +
      pages + "\" > dom.txt 2> log.txt";
  EXPECT_EQ(std::system(command.c_str()), 0) << contents(folder / "log.txt");
  const std::string dom = contents(folder / "dom.txt");
  return dom.substr(0, dom.find("</pre>"));
}

TEST(Browser, ShowsEachKindOfReportWholeAndHostileLabelsAsText) {
  const ScratchFolder out;
  const auto run = [&](const std::string& file, Strings words = {}) {
    words.insert(words.begin(), {"run", SOURCE_DIR "/" + file + ".toml", "--out", out.path()});
    const Outcome outcome = run_program(words);
    EXPECT_THAT(outcome.status, ::testing::AnyOf(0, 3)) << outcome.err;
  };
  for (const std::string name : {"choose_family", "lifetimes", "diabetes", "eight_schools"})
    run("configs/" + name);
  for (const std::string name : {"quickstart", "calibration", "learning_curves"})
    run("configs/" + name, {"--set=replications=40"});
  run("configs/binomial_intervals",
      {"--set=replications=40", "--set=grid.n={ from = 5, to = 24, count = 20 }",
       "--set=constants={ z = 1.96 }", "--set=grid.p={ from = 0.1, to = 0.8, count = 15 }"});
  run("tests/end_to_end/browser/hostile_study");
  run("tests/end_to_end/browser/hostile_fit");

  const std::string findings = inspect(out.path());
  EXPECT_THAT(findings, Not(HasSubstr("fault in")));
  for (const auto& [name, words] : std::vector<std::pair<std::string, std::string>>{
           {"choose_family", "Of 5 models, “inverse gamma” has the least AIC"},
           {"choose_family", "Q-Q plots"},
           {"lifetimes", "Likelihood curves"},
           {"diabetes", "The data and the fitted curves"},
           {"eight_schools", "Prior, likelihood and posterior"},
           {"eight_schools", "Traces of the chains"},
           {"quickstart", "Zip plot"},
           {"calibration", "Calibration of the posterior"},
           {"learning_curves", "Learning curves"},
           {"binomial_intervals", "Performance for p, by factor"},
           {"hostile_fit", "&lt;h1&gt;&amp;amp;&lt;/h1&gt;"},
           {"hostile_fit", "There is no usable fit by &lt;/style&gt;"},
           {"hostile_study",
            "&lt;/title&gt;&lt;script&gt;alert(1)&lt;/script&gt; {{title}} &amp; \\x1b"},
           {"hostile_study", "Failed fits"}}) {
    const std::string opening = name + "/report.html says ";
    EXPECT_NE(findings.find(opening + words), std::string::npos) << name << ": " << words;
  }
  EXPECT_THAT(findings, HasSubstr("plot hostile_study/plots/zip-a-href-x.svg"));
}

}  // namespace
}  // namespace thetahat::testing
