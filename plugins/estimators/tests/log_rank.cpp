// The log-rank test (Mantel 1966; Peto and Peto 1972). At each time with d events among n at risk,
// a group with the share p of those expects d p, with the hypergeometric covariance.
#include <array>
#include <thetahat/linear_algebra.hpp>
#include <thetahat/probability.hpp>

#include "sample.hpp"

namespace thetahat::classical {
namespace {

class LogRank {
 public:
  static constexpr auto name = "log_rank";
  static constexpr auto summary = "The log-rank test that groups have the same survival";
  static constexpr std::array options{
      sdk::column_option("time", "when the event or the censoring came"),
      sdk::column_option("event",
                         "1 for an event and 0 for censoring; or none, if no row is censored"),
      sdk::column_option("group", "two or more levels")};

  explicit LogRank(const sdk::EstimatorSetup& setup)
      : counts_(setup),
        time_(of_numbers(required_column(setup, "time"))),
        event_(setup.column("event")),
        groups_(required_column(setup, "group")) {
    if (event_ != nullptr) of_numbers(*event_);
    setup.declare_test("test");
  }

  void fit(sdk::FitResult result) {
    counts_.load();
    groups_.load(counts_);
    if (groups_.size() < 2) groups_.require_two();
    sum_over_times();
    // The excesses sum to 0, so the last group that has any variance adds nothing.
    const std::size_t size = groups_.size();
    std::size_t used = size;
    while (used > 0 && covariance_[--used * (size + 1)] == 0) continue;
    sdk::take_root(covariance_.data(), size);
    double statistic = 0, df = 0;
    for (std::size_t k = 0; k < used; ++k) {
      const double* const root = &covariance_[k * size];
      if (root[k] == 0) continue;
      const double z = excess_[k] / root[k];
      for (std::size_t j = k + 1; j < used; ++j) excess_[j] -= z * root[j];
      statistic += z * z;
      ++df;
    }
    result.set_test(0, statistic, df > 0 ? sdk::chi_squared_survival(df, statistic) : 1, df);
  }

 private:
  /// From the last time back, so that the rows at risk only grow.
  void sum_over_times() {
    const std::size_t size = groups_.size();
    order_.clear();
    for (std::size_t row = 0; row < counts_.rows(); ++row) {
      if (counts_[row] != 0) order_.emplace_back(-time_.values[row], row);
    }
    std::ranges::sort(order_);
    excess_.assign(size, 0);
    at_risk_.assign(size, 0);
    covariance_.assign(size * size, 0);
    double all = 0, events = 0;
    for (std::size_t i = 0; i < order_.size(); ++i) {
      const std::size_t row = order_[i].second, group = groups_.of(row);
      const double event = event_ != nullptr ? event_->values[row] : 1;
      if (event != 0 && event != 1)
        throw std::runtime_error("the event must be 0 or 1 in every row");
      at_risk_[group] += counts_[row];
      all += counts_[row];
      excess_[group] += event * counts_[row];
      events += event * counts_[row];
      if (events == 0 || (i + 1 < order_.size() && order_[i + 1].first == order_[i].first))
        continue;
      const double spread = all > 1 ? events * (all - events) / (all - 1) : 0;
      for (std::size_t k = 0; k < size; ++k) {
        const double share = at_risk_[k] / all;
        excess_[k] -= events * share;
        for (std::size_t j = k; j < size; ++j)
          covariance_[k * size + j] += spread * share * ((j == k ? 1 : 0) - at_risk_[j] / all);
      }
      events = 0;
    }
  }

  Counts counts_;
  const th_column& time_;
  const th_column* event_;
  Levels groups_;
  std::vector<std::pair<double, std::size_t>> order_;
  std::vector<double> at_risk_, excess_, covariance_;
};

THETAHAT_ESTIMATOR(LogRank)

}  // namespace
}  // namespace thetahat::classical
