#include "study/truth/score_moments.hpp"

#include <algorithm>

#include "modelling/distributions/numerical.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"
#include "study/scenario/data_sets.hpp"

namespace thetahat::truth {
namespace {

/// The test for an infinite variance damps scores beyond 10^8 standard deviations, and fails the
/// variance if less than this fraction remains.
constexpr double damped_variance_ratio = 1e16;
constexpr double least_undamped_fraction = 0.95;

/// Expectations of the scores of one draw.
class OneDraw {
 public:
  OneDraw(const distributions::Distribution& distribution, const std::vector<Nodes>& jacobian)
      : distribution_(distribution),
        jacobian_(jacobian),
        mean_(means_under(distribution, [this](const distributions::Distribution& copy, Node x) {
          const graph::Partials partials =
              graph::Differentiator().by_parameter(copy.log_density(x));
          Nodes scores;
          for (std::size_t j = 0; j < jacobian_[0].size(); ++j)
            scores.push_back(score(j, copy, partials));
          return scores;
        })) {}

  bool depends_on(std::size_t j) const {
    return std::ranges::any_of(jacobian_, [j](const Nodes& by) { return !by[j]->is_constant(0); });
  }

  /// The mean of f(score j, score k).
  double mean(std::size_t j, std::size_t k, const auto& f) const {
    return mean_([=](const double* scores) { return f(scores[j], scores[k]); });
  }

  /// Rounding can cut a divergent integral off at a finite value, as at the upper end of a GEV with
  /// shape <= -1/2. Much of such an integral then comes from extreme scores.
  bool variance_diverges(std::size_t j, double variance) const {
    if (distribution_.is_discrete()) return false;
    const double within = mean(j, j, [=](double s, double) {
      return s * s / (1 + s * s / (damped_variance_ratio * variance));
    });
    return within < least_undamped_fraction * variance;
  }

 private:
  Node score(std::size_t j, const distributions::Distribution& copy,
             const graph::Partials& partials) const {
    const Nodes operands = copy.operands();
    Nodes terms{copy.graph().constant(0)};
    for (std::size_t a = 0; a < operands.size(); ++a) {
      const auto found = std::ranges::find(partials, operands[a], &graph::Partial::leaf);
      if (found != partials.end()) terms.push_back(weigh(jacobian_[a][j]->number, found->value));
    }
    return add_all(terms);
  }

  const distributions::Distribution& distribution_;
  const std::vector<Nodes>& jacobian_;
  std::function<double(distributions::OfStatistics)> mean_;
};

}  // namespace

ScoreMoments integrated_moments(const distributions::Distribution& distribution,
                                const std::vector<Nodes>& jacobian, std::size_t rows) {
  const OneDraw draw(distribution, jacobian);
  const std::size_t size = jacobian[0].size();
  const auto n = static_cast<double>(rows);
  ScoreMoments moments(size);
  for (std::size_t j = 0; j < size; ++j) {
    if (!draw.depends_on(j)) continue;
    moments.mean[j] = n * draw.mean(j, j, [](double s, double) { return s; });
    for (std::size_t k = 0; k <= j; ++k) {
      if (!draw.depends_on(k)) continue;
      moments.product[j * size + k] = moments.product[k * size + j] =
          n * draw.mean(j, k, [](double s, double t) { return s * t; });
    }
    double& variance = moments.product[j * size + j];
    if (draw.variance_diverges(j, variance / n)) variance = not_a_number;
  }
  return moments;
}

ScoreMoments simulated_moments(const Nodes& scores, const scenario::ScenarioData& data,
                               std::uint32_t data_sets) {
  const std::size_t size = scores.size();
  const graph::Rows rows(*scores[0]->graph, {});
  Nodes sums;
  for (std::size_t j = 0; j < size; ++j) {
    sums.push_back(rows.sum(scores[j]));
    for (std::size_t k = 0; k <= j; ++k) sums.push_back(rows.sum(scores[j] * scores[k]));
  }
  scenario::DataGenerator generator(data, scenario::slots_in(sums));
  graph::Evaluator evaluator(generator.data(), 0);
  graph::Tape& tape = evaluator.compile(sums);

  ScoreMoments moments(size);
  for (std::uint32_t replication = 0; replication < data_sets; ++replication) {
    generator.generate(replication);
    evaluator.data_changed();
    tape.run();
    for (std::size_t j = 0, next = 0; j < size; ++j) {
      moments.mean[j] += tape.number(next++) / data_sets;
      for (std::size_t k = 0; k <= j; ++k) {
        moments.product[k * size + j] = moments.product[j * size + k] +=
            tape.number(next++) / data_sets;
      }
    }
  }
  return moments;
}

}  // namespace thetahat::truth
