// The host takes a family's closed form on trust, so this is the one place where it is checked.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/plugin_check/check.hpp"
#include "app/plugin_check/family_checks.hpp"
#include "base/numerics/matrix.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/sums/sum_of_terms.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr std::size_t sample_size = 2001;

/// Evenly spaced quantiles, on which the estimates are close to the member's own arguments.
std::vector<Numbers> ideal_sample(const Member& member, const Discretisation& grid) {
  std::vector<Numbers> points;
  for (std::size_t row = 0; row < sample_size; ++row)
    points.push_back(member.point(grid.outcome_at((static_cast<double>(row) + 0.5) / sample_size)));
  return points;
}

void require_maximum(Member& member, const Numbers& estimates, double claimed) {
  const graph::Rows rows(member.graph(), Node());
  graph::Tape& average = member.evaluator().compile(
      Nodes{rows.average(joint_log_density(member.distribution(), member.outcome_columns()))});
  const double height = member.at(average, estimates);
  require_close(claimed, height, 1e-8 * (1 + std::abs(height)), "its average log density",
                "the density");
  for (const Numbers& direction : argument_directions(member, estimates)) {
    for (const double step : {-1e-4, 1e-4}) {
      const Numbers other = moved(estimates, direction, step);
      if (!(member.at(average, other) > height + 1e-12 * (1 + std::abs(height)))) continue;
      throw CheckFailure(fmt::format("the likelihood is greater at {} than at its estimates, {}",
                                     describe_numbers(other), describe_numbers(estimates)));
    }
  }
}

/// The inverse of E[score score'], by the elements at these places.
Numbers least_covariance(Member& member, const Discretisation& grid,
                         const std::vector<std::size_t>& free) {
  const std::size_t size = free.size();
  graph::SumOfTerms log_density(
      member.graph(), member.evaluator(),
      {{joint_log_density(member.distribution(), member.outcome()), {}, scalar}}, false);
  Numbers score(member.evaluator().parameters().size());
  Numbers information(size * size), inverse(size * size), scratch(size * size);
  for (std::size_t k = 0; k < information.size(); ++k) {
    information[k] = grid.mean([&](const Atom& atom) {
      if (atom.probability < 1e-16) return 0.0;
      member.set(member.point(atom.outcome));
      log_density.evaluate(score.data(), nullptr);
      return score[free[k / size]] * score[free[k % size]];
    });
  }
  if (numerics::invert_positive_definite(information.data(), size, inverse.data(), scratch.data()) >
      0)
    return inverse;
  return {};
}

/// Only where the information bound is the MLE's covariance: for a fixed support, and no simplex.
void require_covariance(Member& member, const Discretisation& grid,
                        std::span<const double> claimed) {
  const distributions::Distribution& distribution = member.distribution();
  const auto [lower, upper] = distribution.support();
  const auto is_simplex = [](const distributions::Argument& argument) {
    return argument.domain == distributions::Domain::simplex;
  };
  if (lower->has_parameters() || upper->has_parameters() ||
      std::ranges::any_of(distribution.arguments(), is_simplex))
    return;
  const Nodes operands = distribution.operands();
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i]->has_parameters()) free.push_back(i);
  }
  const Numbers least = least_covariance(member, grid, free);
  const std::size_t size = free.size();
  for (std::size_t k = 0; k < least.size(); ++k) {
    const std::size_t i = k / size, j = k % size;
    require_close(claimed[free[i] * operands.size() + free[j]], least[k],
                  0.15 * std::sqrt(least[i * size + i] * least[j * size + j]),
                  fmt::format("its covariance [{},{}]", free[i], free[j]), "the information");
  }
}

}  // namespace

void check_closed_form(Member& member, const Discretisation& grid) {
  if (!member.defines(TH_MLE)) throw Inapplicable("it has none");
  member.set_rows(ideal_sample(member, grid));
  const Nodes formulas = member.distribution().closed_form(member.outcome_columns(),
                                                           graph::Rows(member.graph(), Node()));
  if (formulas.empty() || std::ranges::any_of(formulas, [](Node x) { return x->is_vector(); }))
    throw Inapplicable("it has too many arguments");
  const Numbers outputs = member.values(formulas);
  const Nodes operands = member.distribution().operands();
  Numbers estimates = member.arguments();
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    if (operands[i]->has_parameters()) estimates[i] = outputs.at(i);
  }
  const auto is_finite = [](double estimate) { return std::isfinite(estimate); };
  if (!std::ranges::all_of(estimates, is_finite)) return;  // The host then searches.
  require_maximum(member, estimates, outputs.back());
  require_covariance(member, grid, std::span(outputs).subspan(estimates.size()));
}

}  // namespace thetahat::plugin_check
