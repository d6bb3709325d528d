#include "inference/fit/goodness_of_fit.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/loader/plugin_call.hpp"
#include "inference/fit/method.hpp"

namespace thetahat::fit {
namespace {

/// With u sorted, A^2 = -n - sum((2i - 1) log(u_i) + (2(n - i) + 1) log(1 - u_i)) / n. A row of
/// weight w counts w times, and `weights` may be null.
GoodnessOfFit distances(const double* log_cdf, const double* log_survival, const double* weights,
                        std::size_t rows) {
  std::vector<std::pair<double, std::size_t>> by_log_odds;
  double n = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const double weight = weights != nullptr ? weights[row] : 1;
    if (weight == 0) continue;
    by_log_odds.emplace_back(log_cdf[row] - log_survival[row], row);
    if (std::isnan(by_log_odds.back().first)) return {};
    n += weight;
  }
  std::ranges::sort(by_log_odds);

  GoodnessOfFit statistics{0, 0};
  double passed = 0;
  for (const auto& [log_odds, row] : by_log_odds) {
    const double weight = weights != nullptr ? weights[row] : 1;
    const double u = std::exp(log_cdf[row]);
    statistics.kolmogorov_smirnov =
        std::max({statistics.kolmogorov_smirnov, u - passed / n, (passed + weight) / n - u});
    const double middle = (passed + weight / 2) / n;
    statistics.anderson_darling -=
        weight * (1 + 2 * middle * log_cdf[row] + 2 * (1 - middle) * log_survival[row]);
    passed += weight;
  }
  return statistics;
}

}  // namespace

GoodnessOfFit goodness_of_fit(const Fit& fit) {
  if (!fit.has_optimum || fit.method->tails.empty()) return {};
  const Node weights = fit.method->weights;
  Nodes columns = fit.method->tails;
  if (weights) columns.push_back(weights);
  graph::Tape& tape = fit.evaluator->compile(columns);
  std::ranges::copy(fit.finite_parameters, fit.evaluator->parameters().begin());
  try {
    tape.run();
  } catch (const loader::PluginError&) {
    return {};  // The family has answered all that the fit asked.
  }
  GoodnessOfFit statistics =
      distances(tape.result(0), tape.result(1), weights ? tape.result(2) : nullptr,
                fit.evaluator->data().rows);
  statistics.anderson_darling *= fit.sample_size / fit.weight;
  return statistics;
}

}  // namespace thetahat::fit
