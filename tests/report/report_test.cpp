#include "report/report.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "base/errors/input_error.hpp"
#include "report/tables/tables.hpp"
#include "study/store/sample_results.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace report;

namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;

class Report : public ::testing::Test {
 protected:
  void add_scenario(const std::vector<std::string>& levels = {}) {
    catalogue.scenarios.push_back({"sample", levels});
  }

  /// Adds a method to the last scenario, with as many of the estimands a and b as its fits have.
  void add_method(const std::string& method, const SampleFits& fits, unsigned seed = 0) {
    store::Cell cell{method, std::to_string(cells++), {{"a"}, {"b"}}};
    cell.estimands.resize(fits.front().estimates.size());
    add_cut_at_random(store, cell.key, fits, seed);
    catalogue.scenarios.back().cells.push_back(cell);
    catalogue.replications = fits.size();
  }

  /// What it prints, after a new line, so that the expected text can start at the margin.
  std::string report() {
    store.set_run({});
    store.set_experiment({"/somewhere/sample.toml", "seed = 1"});
    store.set_catalogue(catalogue);
    std::ostringstream terminal;
    OutputFolder output(folder.path());
    all_have_fits = write_report(store, catalogue, output, terminal);
    output.commit();
    output.remove_others([](const WrittenFile& file) { return file.hash != unknown_origin; });
    return "\n" + terminal.str();
  }

  void export_replications() const {
    OutputFolder output(folder.path());
    write_replications(store, catalogue, output);
    output.commit();
  }

  std::string table(const std::string& name) const { return "\n" + contents(folder.path() / name); }

  /// Less the page and its folders.
  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      names.push_back(entry.path().filename());
    }
    std::erase_if(names, [](auto& name) {
      return name == "plots" || name == "tables" || name == "report.html" ||
             name == store::record_file;
    });
    return names;
  }

  ScratchFolder folder;
  store::Store store = store::Store::open_to_write(folder.path(), false);
  store::Catalogue catalogue;
  int cells = 0;
  bool all_have_fits = false;
};

TEST_F(Report, ExportsByScenarioReplicationMethodAndEstimand) {
  catalogue.factors = {"se"};
  add_scenario({"-1"});
  add_method("one", {{{{0.1, 1, -inf, 2, 0}, {2}}}, {{{3}, {4}}}});
  add_method("two", {{{{5}}}, {{{}}, Status::error}});
  store.set_catalogue(catalogue);
  export_replications();
  EXPECT_EQ(table("estimates.csv"), R"(
scenario,data,grid.se,replication,method,estimand,estimate,se,lower,upper,truth,truth_cdf,status,df,p_value,df2
1,sample,-1,1,one,a,0.1,1,-inf,2,0,,ok,,,
1,sample,-1,1,one,b,2,,,,,,ok,,,
1,sample,-1,1,two,a,5,,,,,,ok,,,
1,sample,-1,2,one,a,3,,,,,,ok,,,
1,sample,-1,2,one,b,4,,,,,,ok,,,
1,sample,-1,2,two,a,,,,,,,error,,,
)");
  EXPECT_THAT(table("fits.csv"), StartsWith("\nscenario,data,se,replication,"));
}

TEST_F(Report, GivesInformationCriteriaOnlyToUsableFits) {
  add_scenario();
  add_method("good", {{{{1}, {2}}, Status::ok, "", -5}});
  add_method("bad", {{{{1}}, Status::no_maximum, "separated, it seems", -1}});
  report();
  EXPECT_FALSE(all_have_fits);
  // BIC is 10 + 2 log(20), by Python's math.log.
  EXPECT_EQ(table("fits.csv"),
            "\nscenario,data,replication,method,status,message,rows,log_likelihood,aic,bic,"
            "log_evidence,objective,iterations,evaluations,ks,ad,max_rhat,min_ess,divergences\n"
            "1,sample,1,good,ok,,10,-5,14,15.99146454710798,,,3,100000,,,,,\n"
            "1,sample,1,bad,no_maximum,\"separated, it seems\",10,-1,,,,,3,100000,,,,,\n");
}

TEST_F(Report, WritesAStudysMeasuresAndFailures) {
  add_scenario();
  const SampleFit failed{{{}}, Status::timeout, "too slow"};
  add_method("m", {{{{2}}}, failed, {{{2}}}, failed});
  report();
  EXPECT_TRUE(all_have_fits);
  EXPECT_EQ(table("performance.csv"), R"(
scenario,data,method,estimand,measure,value,mcse,replications
1,sample,m,a,mean,2,0,2
1,sample,m,a,variance,0,0,2
1,sample,m,a,empirical_se,0,0,2
1,sample,m,,failure_rate,0.5,0.25,4
)");
  EXPECT_EQ(table("failures.csv"), R"(
scenario,data,method,status,message,count,first_replication
1,sample,m,timeout,too slow,2,2
)");
}

TEST_F(Report, HasTheSameBytesHoweverTheBlocksWereCut) {
  const SampleFits fits = random_fits(5000);
  const auto everything = [&](unsigned seed) {
    catalogue.scenarios.clear();
    add_scenario();
    add_method("m", fits, seed);
    std::string bytes = report();
    export_replications();
    for (const char* name : {estimates_file, fits_file, performance_file, failures_file}) {
      bytes += table(name);
    }
    return bytes;
  };
  const std::string first = everything(0);
  for (unsigned seed = 1; seed < 10; ++seed) EXPECT_TRUE(everything(seed) == first) << seed;
}

TEST_F(Report, RemovesTheTablesOfAnEarlierRunAndNothingElse) {
  folder.write("mine.csv", "");
  add_scenario();
  add_method("m", random_fits(5));
  report();
  catalogue.replications = 1;
  report();
  EXPECT_THAT(files(), UnorderedElementsAre("store.sqlite", "mine.csv", estimates_file, fits_file));
  catalogue.replications = 5;
  report();
  EXPECT_THAT(files(), UnorderedElementsAre("store.sqlite", "mine.csv", performance_file,
                                            comparisons_file, failures_file));
}

TEST_F(Report, ChangesNothingIfTheRunIsUnfinished) {
  add_scenario();
  add_method("m", random_fits(5));
  report();
  const std::string before = table(performance_file);
  catalogue.replications = 6;
  EXPECT_THROW(report(), InputError);
  EXPECT_THROW(export_replications(), InputError);
  EXPECT_EQ(table(performance_file), before);
  EXPECT_THAT(files(), UnorderedElementsAre("store.sqlite", performance_file, comparisons_file,
                                            failures_file));
}

TEST_F(Report, SummarisesFitsWithTheirMessages) {
  catalogue.title = "Doses";
  add_scenario();
  add_method("MLE", {{{{-4.2134, 0.5211, -5.2347, -3.1921}, {0.13121, 0.01844, 0.09507, 0.16735}},
                      Status::ok,
                      "",
                      -123.45678}});
  add_method("edge", {{{{inf}}, Status::boundary, "a is infinite", -130}});
  add_method("probit", {{{{77}}, Status::no_maximum, "the data are separated", -1}});
  EXPECT_EQ(report(), R"(
Doses

method  estimand  estimate     se  lower 95%  upper 95%
MLE     a           -4.21   0.52      -5.23      -3.19
        b            0.131  0.018      0.095      0.167
edge    a          inf

method  status      log likelihood     AIC
MLE     ok                -123.457  250.91
edge    boundary          -130.000  262.00
probit  no_maximum

AIC compares only fits without a prior to the same outcomes and rows.
Each such set is ranked apart, from 1.

Notes
  boundary: a is infinite
    edge

Failed fits
  no_maximum: the data are separated
    probit
)");
}

TEST_F(Report, SummarisesALikelihoodCurveInOneTable) {
  catalogue.factors = {"theta"};
  for (const char* level : {"0.25", "0.30000000000000004"}) {
    add_scenario({level});
    add_method("curve", {{{}, Status::ok, "", -4.32526 * (cells + 1) * (cells + 1)}});
  }
  EXPECT_EQ(report(), R"(
method = curve

theta  log likelihood
 0.25          -4.325
 0.3          -17.301
)");
}

TEST_F(Report, SummarisesAStudyWithItsFailures) {
  catalogue.factors = {"n", "sd"};
  for (const char* level : {"5", "20"}) {
    add_scenario({level, "2"});
    add_method("MLE", random_fits(2000));
  }
  EXPECT_EQ(report(), R"(
sd = 2, method = MLE; 2,000 replications, with Monte Carlo errors in brackets

 n  estimand   truth         bias   empirical se           rmse   95% coverage  no interval  failed
 5  a              1  0.49 (0.02)  0.878 (0.009)  1.004 (0.013)  0.677 (0.011)        0.042    0.11
    b         varies  0.02 (0.03)  1.218 (0.017)  1.218 (0.017)  0.631 (0.011)        0.042    0.11
20  a              1  0.49 (0.02)  0.878 (0.009)  1.004 (0.013)  0.677 (0.011)        0.042    0.11
    b         varies  0.02 (0.03)  1.218 (0.017)  1.218 (0.017)  0.631 (0.011)        0.042    0.11

Failed fits, which the figures leave out
  no_maximum: line 23
    MLE at n = 5, sd = 2: 104 of 2,000, such as replication 6; the messages vary
    MLE at n = 20, sd = 2: 104 of 2,000, such as replication 6; the messages vary
  invalid_data: line 19
    MLE at n = 5, sd = 2: 115 of 2,000, such as replication 69; the messages vary
    MLE at n = 20, sd = 2: 115 of 2,000, such as replication 69; the messages vary
)");
}

TEST_F(Report, ShowsTheMeanWhereThereIsNoTruth) {
  add_scenario();
  add_method("m", {{{{1}}}, {{{2}}}});
  EXPECT_THAT(report(), HasSubstr("mean  empirical se\n1.5 (0.5)"));
}

TEST_F(Report, CutsALongSummaryButCountsEveryFailure) {
  catalogue.factors = {"n"};
  for (int n = 1; n <= 500; ++n) {
    add_scenario({std::to_string(n)});
    const SampleFit failed{{{}}, n < 500 ? Status::not_converged : Status::crashed};
    add_method("m", {n < 500 ? SampleFit{{{1}}} : failed, failed});
  }
  const std::string summary = report();
  EXPECT_FALSE(all_have_fits);
  EXPECT_LT(std::ranges::count(summary, '\n'), 160);
  EXPECT_THAT(summary, HasSubstr("380 more: see performance.csv"));
  EXPECT_THAT(summary, HasSubstr("m: 475 not_converged\n    m: 2 crashed\n"));
}

TEST_F(Report, KeepsUsersTextFromDrivingTheTerminal) {
  const std::string hostile = "\x1b[2J{}";
  catalogue.title = hostile;
  catalogue.factors = {hostile};
  add_scenario({hostile});
  add_method(hostile, SampleFits(2, {{{1}}, Status::error, hostile}));
  add_method("other", SampleFits(2, {{{1}}}));
  EXPECT_THAT(report(), Not(HasSubstr("\x1b")));
  catalogue.replications = 1;
  EXPECT_THAT(report(), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace thetahat::testing
