// Student's (1908) t test of one mean or two, and Welch's (1947) for unequal variances, whose
// degrees of freedom are (v1 + v2)^2 / (v1^2 / (n1 - 1) + v2^2 / (n2 - 1)) with v = s^2 / n.
#include <array>
#include <optional>
#include <thetahat/probability.hpp>

#include "sample.hpp"

namespace thetahat::classical {
namespace {

class TTest {
 public:
  static constexpr auto name = "t_test";
  static constexpr auto summary = "The t test of a mean, or Welch's or Student's of two";
  static constexpr std::array options{
      sdk::column_option("outcome", "the values"),
      sdk::column_option("group",
                         "two levels, of which the first is subtracted; or none, for one mean"),
      sdk::flag_option("equal_variances", "whether to pool the variances, as Student's test does")};

  explicit TTest(const sdk::EstimatorSetup& setup)
      : counts_(setup),
        outcome_(of_numbers(required_column(setup, "outcome"))),
        pools_(setup.options()["equal_variances"] != 0) {
    if (const th_column* group = setup.column("group")) groups_.emplace(*group);
    if (pools_ && !groups_) throw std::invalid_argument("'equal_variances' needs a 'group'");
    setup.declare("difference");
    setup.declare_test("test");
  }

  void fit(sdk::FitResult result) {
    const auto [first, second] = summarise();
    double variance = first.variance_of_mean(), df = first.count - 1;
    if (pools_) {
      df += second.count - 1;
      variance = (first.squares + second.squares) / df * (1 / first.count + 1 / second.count);
    } else if (groups_) {
      variance += second.variance_of_mean();
      const double share = first.variance_of_mean() / variance;
      df = 1 / (share * share / df + (1 - share) * (1 - share) / (second.count - 1));
    }
    const double difference = groups_ ? second.mean - first.mean : first.mean,
                 se = std::sqrt(variance);
    if (!std::isfinite(se))
      throw std::runtime_error("there are too few finite values for a variance");
    if (se <= rounding * std::max(std::abs(first.mean), std::abs(second.mean)))
      throw std::runtime_error("the values do not vary");
    const double t = (difference - result.null_value(0)) / se;
    result.set_value(0, difference, se);
    result.set_degrees_of_freedom(0, df);
    result.set_test(1, t, 2 * sdk::t_cdf(df, -std::abs(t)), df);
  }

 private:
  static constexpr double rounding = 10 * std::numeric_limits<double>::epsilon();

  struct Summary {
    double count = 0, mean = 0, squares = 0;

    double variance_of_mean() const { return squares / (count * (count - 1)); }
  };

  std::array<Summary, 2> summarise() {
    counts_.load();
    if (groups_) {
      groups_->load(counts_);
      groups_->require_two();
    }
    // Each pass adds to both groups' sums, so that these stay in registers.
    const auto for_each = [&](auto add) {
      for (std::size_t row = 0; row < counts_.rows(); ++row) {
        if (counts_[row] != 0)
          add(groups_ && groups_->of(row) == 1, counts_[row], outcome_.values[row]);
      }
    };
    Summary first, second;
    for_each([&](bool is_second, double count, double y) {
      first.count += is_second ? 0 : count;
      second.count += is_second ? count : 0;
      first.mean += is_second ? 0 : count * y;
      second.mean += is_second ? count * y : 0;
    });
    first.mean /= std::max(first.count, 1.0);
    second.mean /= std::max(second.count, 1.0);
    for_each([&](bool is_second, double count, double y) {
      const double gap = y - (is_second ? second.mean : first.mean);
      first.squares += is_second ? 0 : count * gap * gap;
      second.squares += is_second ? count * gap * gap : 0;
    });
    return {first, second};
  }

  Counts counts_;
  const th_column& outcome_;
  std::optional<Levels> groups_;
  bool pools_;
};

THETAHAT_ESTIMATOR(TTest)

}  // namespace
}  // namespace thetahat::classical
