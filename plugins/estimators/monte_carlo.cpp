// Monte Carlo integration: the mean of an expression over the rows, and its standard error.
//
//   n = sum w      mean = sum w x / n      se^2 = sum w (x - mean)^2 / (n (n - 1))
//
// Weights that are no counts come rescaled to sum to n, and se^2 has w^2 in the place of w.
// This is the corrected two-pass algorithm (Chan, Golub and LeVeque 1983), with pairwise sums.
#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <stdexcept>
#include <thetahat/estimator.hpp>

namespace thetahat {
namespace {

/// Two sums that are taken in one pass.
struct Pair {
  double first = 0;
  double second = 0;

  Pair operator+(Pair other) const { return {first + other.first, second + other.second}; }
  Pair operator*(double weight) const { return {weight * first, weight * second}; }
};

/// The sum of term(row) from `begin` to `end`. Its rounding error grows only as log(rows).
template <class Term>
Pair pairwise_sum(std::size_t begin, std::size_t end, const Term& term) {
  if (end - begin > 64) {
    const std::size_t middle = begin + (end - begin) / 2;
    return pairwise_sum(begin, middle, term) + pairwise_sum(middle, end, term);
  }
  Pair sum;
  for (std::size_t row = begin; row < end; ++row) sum = sum + term(row);
  return sum;
}

/// The sum of w term(x). A row of weight 0 does not count, even if its x is NaN.
template <class Term>
Pair weighted_sum(std::span<const double> x, const double* w, const Term& term) {
  if (w == nullptr) return pairwise_sum(0, x.size(), [&](std::size_t i) { return term(x[i]); });
  return pairwise_sum(0, x.size(),
                      [&](std::size_t i) { return w[i] == 0 ? Pair{} : term(x[i]) * w[i]; });
}

struct Average {
  double mean;
  double standard_error = std::numeric_limits<double>::quiet_NaN();
};

Average average(std::span<const double> values, const double* weights, bool are_counts, double n) {
  const auto [sum, magnitude] = weighted_sum(values, weights, [](double x) {
    return Pair{x, std::abs(x)};
  });
  const double rough_mean = sum / n;
  if (!std::isfinite(rough_mean)) return {rough_mean};

  // Likelihoods of 1e-200 have squares that underflow, so count in a power of 2 near their size.
  const double unit = std::exp2(std::clamp(std::logb(magnitude / n), -1000.0, 1000.0));
  const double per_unit = 1 / unit;
  const auto [residue, squares] = weighted_sum(values, weights, [&](double x) {
    const double deviation = (x - rough_mean) * per_unit;
    return Pair{deviation, deviation * deviation};
  });
  const double mean = rough_mean + unit * residue / n;
  if (n <= 1) return {mean};
  const auto weighted_square = [&](std::size_t i) {
    const double deviation = weights[i] == 0 ? 0 : weights[i] * (values[i] - mean) * per_unit;
    return Pair{deviation * deviation};
  };
  const double variance = (are_counts ? std::max(squares - residue * residue / n, 0.0)
                                      : pairwise_sum(0, values.size(), weighted_square).first) /
                          (n - 1);
  return {mean, unit * std::sqrt(variance / n)};
}

class MonteCarlo {
 public:
  static constexpr auto name = "monte_carlo";
  static constexpr auto summary = "The mean of each `derive` row expression, with its error";
  static constexpr auto flags = TH_ESTIMATOR_ROW_EXPRESSIONS;

  explicit MonteCarlo(const sdk::EstimatorSetup& setup) : model_(setup.model()) {
    if (model_.expression_names().empty()) {
      throw std::invalid_argument("monte_carlo needs a `derive` entry to average over the rows");
    }
    for (const char* estimand : model_.expression_names()) setup.declare(estimand);
  }

  void fit(sdk::FitResult result) const {
    const double* weights = model_.weights();
    const double n = model_.sample_size();
    if (n == 0) throw std::runtime_error("there are no rows to average");
    for (std::size_t i = 0; i < model_.expression_names().size(); ++i) {
      const auto [mean, standard_error] =
          average(model_.expression(i), weights, model_.are_weights_counts(), n);
      result.set_value(i, mean, standard_error);
    }
  }

 private:
  sdk::Model model_;
};

THETAHAT_ESTIMATOR(MonteCarlo)

}  // namespace
}  // namespace thetahat
