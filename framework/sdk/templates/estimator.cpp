// The trimmed mean of each of a method's `derive` entries. Put your own estimator in its place.
//
// With other flags an estimator is lent the likelihood, the prior and an optimizer, or columns by
// name: see <thetahat/estimator.hpp> and <thetahat/abi/estimator.h>.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <thetahat/estimator.hpp>
#include <vector>

using namespace thetahat::sdk;

class Estimator {
 public:
  static constexpr auto name = "@NAME@";
  static constexpr auto summary = "The trimmed mean of each `derive` row expression";
  static constexpr auto flags = TH_ESTIMATOR_ROW_EXPRESSIONS;
  static constexpr std::array options{
      number_option("trim", "The share cut from each end", 0.2, {0, 0.49})};

  // Once for many data sets. An exception refuses the experiment.
  explicit Estimator(const EstimatorSetup& setup)
      : model_(setup.model()), trim_(setup.options()["trim"]) {
    for (const char* estimand : model_.expression_names()) setup.declare(estimand);
  }

  // Once for each data set. An exception fails that one fit.
  void fit(FitResult result) {
    // It never asks for model_.weights(), so it gets counts and resamples as rows written out.
    const std::size_t n = model_.rows();
    const auto cut = static_cast<std::size_t>(trim_ * n);
    for (std::size_t k = 0; k < model_.expression_names().size(); ++k) {
      x_.assign(model_.expression(k).begin(), model_.expression(k).end());
      if (std::ranges::any_of(x_, [](double x) { return std::isnan(x); })) continue;
      std::ranges::sort(x_);
      const double kept = n - 2 * cut;
      const double mean = std::accumulate(x_.begin() + cut, x_.end() - cut, 0.0) / kept;
      result.set_value(k, mean, std::sqrt(winsorised_squares(cut) / (kept * (kept - 1))));
    }
  }

 private:
  // The sum of squares about their mean of the values, with each one cut set to the nearest kept.
  double winsorised_squares(std::size_t cut) {
    std::fill(x_.begin(), x_.begin() + cut, x_[cut]);
    std::fill(x_.end() - cut, x_.end(), x_[x_.size() - 1 - cut]);
    const double centre = std::accumulate(x_.begin(), x_.end(), 0.0) / x_.size();
    double squares = 0;
    for (const double x : x_) squares += (x - centre) * (x - centre);
    return squares;
  }

  Model model_;
  double trim_;
  std::vector<double> x_;  // only room: a fit must not depend on an earlier one
};

THETAHAT_ESTIMATOR(Estimator)
THETAHAT_PLUGIN  // once in a library, however many components it has
