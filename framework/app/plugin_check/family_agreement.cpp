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
double spread_of(const Mass& mass) {
  const double spread = mass.outcome_at(0.75)[0] - mass.outcome_at(0.25)[0];
  return spread > 0 ? spread : 1;
}

void require_mean(double formula, const Mass& mass, const AtomFunction& function,
                  const std::string& what) {
  if (!mass.converges(function)) return;
  const double size = mass.mean([&](const Atom& atom) { return std::abs(function(atom)); });
  require_close(formula, mass.mean(function), 10 * tolerance * std::max(size, tolerance), what,
                from_density);
}

void check_mean_and_variance(Member& member, const Mass& mass) {
  const Numbers mean = member.values(member.distribution().mean());
  const Numbers variance = member.values(member.distribution().variance());
  Numbers centre;
  for (std::size_t i = 0; i < member.outcome().size(); ++i) {
    const AtomFunction element = [i](const Atom& atom) { return atom.outcome[i]; };
    if (!mean.empty()) require_mean(mean[i], mass, element, "the mean");
    centre.push_back(mass.mean(element));
    for (std::size_t j = 0; j <= i && !variance.empty() && mass.converges(element); ++j) {
      const AtomFunction product = [&](const Atom& atom) {
        return (atom.outcome[i] - centre[i]) * (atom.outcome[j] - centre[j]);
      };
      require_mean(variance[distributions::triangle_place(i, j)], mass, product, "the variance");
    }
  }
}

void check_divergence(Member& member, const Mass& mass) {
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
  require_mean(member.values({own.kl(*rival)})[0], mass, log_ratio,
               "kl from the arguments " + describe_numbers(member.rival_arguments()));
}

/// A smooth step from -1 to 1 in the sum of the outcome's elements from `first` to `last`.
struct Step {
  std::size_t first, last;
  double centre, width;

  double of_sum(double sum) const {
    const double z = std::clamp((sum - centre) / width, -1e100, 1e100);
    return z / std::sqrt(1 + z * z);
  }
  double sum_of(const Numbers& x) const { return first == last ? x[first] : x[first] + x[last]; }
};

/// The draws' average of a bounded function must be within five standard errors of its mean.
void check_step(const Step& step, const std::vector<Numbers>& draws, const Mass& mass) {
  const AtomFunction height = [&](const Atom& atom) {
    return step.of_sum(step.sum_of(atom.outcome));
  };
  const double mean = mass.mean(height);
  const double variance =
      mass.mean([&](const Atom& atom) { return std::pow(height(atom) - mean, 2); });
  const auto count = static_cast<double>(draws[0].size());
  double sum = 0;
  for (std::size_t row = 0; row < draws[0].size(); ++row) {
    sum +=
        step.of_sum(draws[step.first][row] + (step.first == step.last ? 0 : draws[step.last][row]));
  }
  const double errors = (sum / count - mean) / (std::sqrt(variance / count) + tolerance);
  if (std::abs(errors) <= 5) return;
  throw Fault(fmt::format("too {} draws lie above {:.6g}, by {:.0f} standard errors",
                          errors > 0 ? "many" : "few", step.centre, std::abs(errors)));
}

void require_possible(Member& member, const std::vector<Numbers>& draws) {
  graph::Tape& log_density =
      member.evaluator().compile(Nodes{joint_log_density(member.distribution(), member.outcome())});
  for (std::size_t row = 0; row < draws[0].size(); row += 50) {
    Numbers outcome;
    for (const Numbers& column : draws) outcome.push_back(column[row]);
    if (member.at(log_density, member.point(outcome)) > -infinity) continue;
    throw Fault(fmt::format("it draws {}, where there is no density", describe_numbers(outcome)));
  }
}

}  // namespace

void check_mass(Member& /*member*/, const Mass& mass) {
  if (std::abs(mass.total() - 1) <= tolerance) return;
  throw Fault(fmt::format("the density has mass {:.9g}; is a constant or the support missing?",
                          mass.total()));
}

void check_tails(Member& member, const Mass& mass) {
  const distributions::Distribution& distribution = member.distribution();
  if (distribution.length() > 0 || !(member.defines(TH_LOG_CDF) || member.defines(TH_LOG_SURVIVAL)))
    throw Inapplicable("it has none");
  const Node x = member.outcome()[0];
  graph::Tape& tails =
      member.evaluator().compile(Nodes{log_cdf(distribution, x), log_survival(distribution, x)});
  for (const Mark& mark : mass.typical_marks()) {
    const double below = std::exp(member.at(tails, member.point({mark.x})));
    require_close(below, mark.cumulative, tolerance, fmt::format("P(X <= {:.6g})", mark.x),
                  from_density);
    require_close(std::exp(tails.number(1)), mass.total() - mark.cumulative, tolerance,
                  fmt::format("P(X > {:.6g})", mark.x), from_density);
  }
}

void check_quantile(Member& member, const Mass& mass) {
  const distributions::Distribution& distribution = member.distribution();
  if (distribution.length() > 0 || !member.defines(TH_QUANTILE)) throw Inapplicable("it has none");
  graph::Tape& quantile =
      member.evaluator().compile(Nodes{distribution.quantile(member.outcome()[0])});
  for (const Mark& mark : mass.typical_marks()) {
    const double p = (mark.cumulative - mark.own / 2) / mass.total();
    if (p > 0.999) continue;
    require_close(member.at(quantile, member.point({p})), mark.x,
                  10 * tolerance * (spread_of(mass) + std::abs(mark.x)),
                  fmt::format("the {:.6g} quantile", p), from_density);
  }
}

void check_sampler(Member& member, const Mass& mass) {
  if (!member.defines(TH_SAMPLE)) throw Inapplicable("it has none");
  const std::vector<Numbers> draws = draw_columns(member);
  require_possible(member, draws);
  for (const Numbers& outcome : mass.typical_outcomes()) {
    for (std::size_t last = 0; last < outcome.size(); ++last) {
      for (std::size_t first = 0; first <= last; ++first) {
        Step step{first, last, 0, spread_of(mass) / 3};
        step.centre = step.sum_of(outcome);
        check_step(step, draws, mass);
      }
    }
  }
}

void check_moments(Member& member, const Mass& mass) {
  const auto is_defined = [&](const char* id) { return member.defines(id); };
  if (std::ranges::none_of(std::array{TH_MEAN, TH_VARIANCE, TH_ENTROPY, TH_KL}, is_defined))
    throw Inapplicable("it has no mean, variance, entropy or kl");
  check_mean_and_variance(member, mass);
  if (const Node entropy = member.distribution().entropy()) {
    require_mean(
        member.values({entropy})[0], mass, [](const Atom& atom) { return -atom.log_density; },
        "the entropy");
  }
  if (member.defines(TH_KL)) check_divergence(member, mass);
}

}  // namespace thetahat::plugin_check
