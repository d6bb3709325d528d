// Tests of independence in the table of an outcome by a group: Pearson's (1900) chi-squared, and
// Fisher's (1935) exact test. A table with one row or column is no evidence, and has the p-value 1.
#include <array>
#include <thetahat/probability.hpp>

#include "sample.hpp"

namespace thetahat::classical {
namespace {

struct Table {
  explicit Table(const sdk::EstimatorSetup& setup)
      : counts(setup),
        outcomes(required_column(setup, "outcome")),
        groups(required_column(setup, "group")) {
    setup.declare_test("test");
  }

  void load() {
    counts.load();
    outcomes.load(counts);
    groups.load(counts);
    cells.assign(outcomes.size() * groups.size(), 0);
    of_outcome.assign(outcomes.size(), 0);
    of_group.assign(groups.size(), 0);
    total = 0;
    for (std::size_t row = 0; row < counts.rows(); ++row) {
      if (counts[row] == 0) continue;
      const std::size_t i = outcomes.of(row), j = groups.of(row);
      for (double* sum : {&cells[i * groups.size() + j], &of_outcome[i], &of_group[j], &total})
        *sum += counts[row];
    }
  }

  Counts counts;
  Levels outcomes, groups;
  std::vector<double> cells, of_outcome, of_group;
  double total = 0;
};

class ChiSquaredTest {
 public:
  static constexpr auto name = "chi_squared_test";
  static constexpr auto summary = "Pearson's test that an outcome is independent of a group";
  static constexpr std::array options{
      sdk::column_option("outcome", "the rows of the table"),
      sdk::column_option("group", "its columns"),
      sdk::flag_option("correct", "whether a two by two table has Yates's correction")};

  explicit ChiSquaredTest(const sdk::EstimatorSetup& setup)
      : table_(setup), corrects_(setup.options()["correct"] != 0) {}

  void fit(sdk::FitResult result) {
    table_.load();
    const std::size_t width = table_.groups.size();
    const auto df = static_cast<double>((table_.outcomes.size() - 1) * (width - 1));
    if (df == 0) return result.set_test(0, 0, 1, 0);
    const double correction = corrects_ && df == 1 ? 0.5 : 0;
    double statistic = 0;
    for (std::size_t k = 0; k < table_.cells.size(); ++k) {
      const double expected =
          table_.of_outcome[k / width] * table_.of_group[k % width] / table_.total;
      const double gap = std::max(std::abs(table_.cells[k] - expected) - correction, 0.0);
      statistic += gap * gap / expected;
    }
    result.set_test(0, statistic, sdk::chi_squared_survival(df, statistic), df);
  }

 private:
  Table table_;
  bool corrects_;
};

class FisherTest {
 public:
  static constexpr auto name = "fisher_test";
  static constexpr auto summary = "Fisher's exact test of a two by two table";
  static constexpr std::array options{sdk::column_option("outcome", "two levels"),
                                      sdk::column_option("group", "two levels")};

  explicit FisherTest(const sdk::EstimatorSetup& setup) : table_(setup) {}

  /// The sum of the hypergeometric probabilities that are at most that of the table, each taken as
  /// a multiple of the greatest.
  void fit(sdk::FitResult result) {
    constexpr double same_probability = 1 + 1e-7;
    table_.load();
    table_.outcomes.require_two(true);
    table_.groups.require_two(true);
    const double seen = table_.cells[0], marked = table_.of_outcome[0], drawn = table_.of_group[0];
    const double rest = table_.total - marked - drawn;
    const double mode = std::floor((drawn + 1) * (marked + 1) / (table_.total + 2));
    terms_ = {1};
    double own = seen == mode ? 1 : 0;
    for (const double step : {1.0, -1.0}) {
      double term = 1, x = mode;
      while (term > std::numeric_limits<double>::min()) {
        term *= step > 0 ? (marked - x) * (drawn - x) / ((x + 1) * (rest + x + 1))
                         : x * (rest + x) / ((marked - x + 1) * (drawn - x + 1));
        x += step;
        if (x == seen) own = term;
        terms_.push_back(term);
      }
    }
    double all = 0, as_rare = 0;
    for (const double term : terms_) {
      all += term;
      if (term <= own * same_probability) as_rare += term;
    }
    result.set_test(0, seen, as_rare / all);
  }

 private:
  Table table_;
  std::vector<double> terms_;
};

THETAHAT_ESTIMATOR(ChiSquaredTest)
THETAHAT_ESTIMATOR(FisherTest)

}  // namespace
}  // namespace thetahat::classical
