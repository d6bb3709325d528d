// A family's other formulas, against sums and integrals of its density.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/plugin_check/check.hpp"
#include "app/plugin_check/family_checks.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr double tolerance = 1e-6;
constexpr const char* from_density = "the density";

using AtomFunction = std::function<double(const Atom&)>;

/// The distance between the quartiles of one element, or 1 if there is none.
double spread_of(const Discretisation& grid) {
  const double spread = grid.outcome_at(0.75)[0] - grid.outcome_at(0.25)[0];
  return spread > 0 ? spread : 1;
}

void require_mean(double formula, const Discretisation& grid, const AtomFunction& function,
                  const std::string& what) {
  if (!grid.converges(function)) return;
  const double size = grid.mean([&](const Atom& atom) { return std::abs(function(atom)); });
  require_close(formula, grid.mean(function), 10 * tolerance * std::max(size, tolerance), what,
                from_density);
}

void check_mean_and_variance(Member& member, const Discretisation& grid) {
  const Numbers mean = member.values(member.distribution().mean());
  const Numbers variance = member.values(member.distribution().variance());
  Numbers centre;
  for (std::size_t i = 0; i < member.outcome().size(); ++i) {
    const AtomFunction element = [i](const Atom& atom) { return atom.outcome[i]; };
    if (!mean.empty()) require_mean(mean[i], grid, element, "the mean");
    centre.push_back(grid.mean(element));
    for (std::size_t j = 0; j <= i && !variance.empty() && grid.converges(element); ++j) {
      const AtomFunction product = [&](const Atom& atom) {
        return (atom.outcome[i] - centre[i]) * (atom.outcome[j] - centre[j]);
      };
      require_mean(variance[distributions::triangle_place(i, j)], grid, product, "the variance");
    }
  }
}

void check_divergence(Member& member, const Discretisation& grid) {
  Nodes operands;
  for (const double value : member.rival_arguments())
    operands.push_back(member.graph().constant(value));
  const distributions::Distribution& own = member.distribution();
  const distributions::DistributionPointer rival = own.with_operands(member.graph(), operands);
  const Numbers ends = member.values(
      {rival->support().lower, own.support().lower, own.support().upper, rival->support().upper});
  if (!std::ranges::is_sorted(ends)) return;
  graph::Tape& log_rival =
      member.evaluator().compile(Nodes{joint_log_density(*rival, member.outcome())});
  const AtomFunction log_ratio = [&](const Atom& atom) {
    return atom.log_density - member.at(log_rival, member.point(atom.outcome));
  };
  require_mean(member.values({own.kl(*rival)})[0], grid, log_ratio,
               "kl from the arguments " + describe_numbers(member.rival_arguments()));
}

/// A smooth rise from -1 to 1 in the sum of the outcome's elements from `first` to `last`.
struct Sigmoid {
  std::size_t first, last;
  double centre, width;

  double of_sum(double sum) const {
    const double z = std::clamp((sum - centre) / width, -1e100, 1e100);
    return z / std::sqrt(1 + z * z);
  }
  double sum_of(const Numbers& x) const { return first == last ? x[first] : x[first] + x[last]; }
};

/// The draws' average of a bounded function must be within five standard errors of its mean.
void check_sigmoid(const Sigmoid& sigmoid, const std::vector<Numbers>& draws,
                   const Discretisation& grid) {
  const AtomFunction height = [&](const Atom& atom) {
    return sigmoid.of_sum(sigmoid.sum_of(atom.outcome));
  };
  const double mean = grid.mean(height);
  const double variance =
      grid.mean([&](const Atom& atom) { return std::pow(height(atom) - mean, 2); });
  const auto count = static_cast<double>(draws[0].size());
  double sum = 0;
  for (std::size_t row = 0; row < draws[0].size(); ++row) {
    sum += sigmoid.of_sum(draws[sigmoid.first][row] +
                          (sigmoid.first == sigmoid.last ? 0 : draws[sigmoid.last][row]));
  }
  const double errors = (sum / count - mean) / (std::sqrt(variance / count) + tolerance);
  if (std::abs(errors) <= 5) return;
  throw CheckFailure(fmt::format("too {} draws lie above {:.6g}, by {:.0f} standard errors",
                                 errors > 0 ? "many" : "few", sigmoid.centre, std::abs(errors)));
}

void require_possible(Member& member, const std::vector<Numbers>& draws) {
  graph::Tape& log_density =
      member.evaluator().compile(Nodes{joint_log_density(member.distribution(), member.outcome())});
  for (std::size_t row = 0; row < draws[0].size(); row += 50) {
    Numbers outcome;
    for (const Numbers& column : draws) outcome.push_back(column[row]);
    if (member.at(log_density, member.point(outcome)) > -infinity) continue;
    throw CheckFailure(
        fmt::format("it draws {}, where there is no density", describe_numbers(outcome)));
  }
}

}  // namespace

void check_mass(Member& /*member*/, const Discretisation& grid) {
  if (std::abs(grid.total() - 1) <= tolerance) return;
  throw CheckFailure(fmt::format(
      "the density has mass {:.9g}; is a constant or the support missing?", grid.total()));
}

void check_tails(Member& member, const Discretisation& grid) {
  const distributions::Distribution& distribution = member.distribution();
  if (distribution.length() > 0 || !(member.defines(TH_LOG_CDF) || member.defines(TH_LOG_SURVIVAL)))
    throw Inapplicable("it has none");
  const Node x = member.outcome()[0];
  graph::Tape& tails =
      member.evaluator().compile(Nodes{log_cdf(distribution, x), log_survival(distribution, x)});
  for (const CdfPoint& cdf : grid.typical_cdf_points()) {
    const double below = std::exp(member.at(tails, member.point({cdf.x})));
    require_close(below, cdf.cumulative, tolerance, fmt::format("P(X <= {:.6g})", cdf.x),
                  from_density);
    require_close(std::exp(tails.number(1)), grid.total() - cdf.cumulative, tolerance,
                  fmt::format("P(X > {:.6g})", cdf.x), from_density);
  }
}

void check_quantile(Member& member, const Discretisation& grid) {
  const distributions::Distribution& distribution = member.distribution();
  if (distribution.length() > 0 || !member.defines(TH_QUANTILE)) throw Inapplicable("it has none");
  graph::Tape& quantile =
      member.evaluator().compile(Nodes{distribution.quantile(member.outcome()[0])});
  for (const CdfPoint& cdf : grid.typical_cdf_points()) {
    const double p = (cdf.cumulative - cdf.own / 2) / grid.total();
    if (p > 1 - 10 * tolerance) continue;
    require_close(member.at(quantile, member.point({p})), cdf.x,
                  (10 + 0.01 / (1 - p)) * tolerance * (spread_of(grid) + std::abs(cdf.x)),
                  fmt::format("the {:.6g} quantile", p), from_density);
  }
}

void check_sampler(Member& member, const Discretisation& grid) {
  if (!member.defines(TH_SAMPLE)) throw Inapplicable("it has none");
  const std::vector<Numbers> draws = draw_columns(member);
  require_possible(member, draws);
  for (const Numbers& outcome : grid.typical_outcomes()) {
    for (std::size_t last = 0; last < outcome.size(); ++last) {
      for (std::size_t first = 0; first <= last; ++first) {
        Sigmoid sigmoid{first, last, 0, spread_of(grid) / 3};
        sigmoid.centre = sigmoid.sum_of(outcome);
        check_sigmoid(sigmoid, draws, grid);
      }
    }
  }
}

void check_moments(Member& member, const Discretisation& grid) {
  const auto is_defined = [&](const char* id) { return member.defines(id); };
  if (std::ranges::none_of(std::array{TH_MEAN, TH_VARIANCE, TH_ENTROPY, TH_KL}, is_defined))
    throw Inapplicable("it has no mean, variance, entropy or kl");
  check_mean_and_variance(member, grid);
  if (const Node entropy = member.distribution().entropy()) {
    require_mean(
        member.values({entropy})[0], grid, [](const Atom& atom) { return -atom.log_density; },
        "the entropy");
  }
  if (member.defines(TH_KL)) check_divergence(member, grid);
}

}  // namespace thetahat::plugin_check
