#include "inference/posterior/partial_noncentring.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "modelling/graph/derivatives.hpp"

namespace thetahat::posterior {
namespace {

/// A level with more members than this is probed that many times, with all of them moved at once
/// by random signs (Hutchinson 1989). Groups that share no rows need only one.
constexpr std::uint32_t most_probes = 12;
constexpr double probe_length = 1e-5;
/// Data with less than this part of the prior's precision are taken to say nothing.
constexpr double least_information = 1e-6;
/// Where the likelihood is almost straight its peak is not believed, beyond so many standard
/// errors.
constexpr double farthest_peak = 10;
/// Logs are slow, so that of a product is taken only when it leaves this range.
constexpr double least_product = 1e-100, greatest_product = 1e100;

}  // namespace

PartialNoncentring::PartialNoncentring(graph::Evaluator& evaluator,
                                       const std::vector<std::vector<model::Nested>>& levels)
    : values_(evaluator.parameters()) {
  graph::Differentiator differentiator;
  for (const std::vector<model::Nested>& members : levels) {
    std::map<Node, std::pair<std::size_t, graph::Partials>, graph::ById> places;
    Nodes results;
    for (const model::Nested& nested : members) {
      for (const Node node : {nested.location, nested.scale}) {
        if (places.contains(node)) continue;
        const auto& entry = places[node] = {results.size(), differentiator.by_parameter(node)};
        results.push_back(node);
        for (const graph::Partial& partial : entry.second) results.push_back(partial.value);
      }
    }
    Level& level = levels_.emplace_back(Level{&evaluator.compile(results)});
    const auto hyperparameter_of = [&](Node node) {
      auto [next, partials] = places.at(node);
      Hyperparameter hyperparameter{level.tape->result(next)};
      for (const graph::Partial& partial : partials)
        hyperparameter.gradient.push_back({partial.leaf->index, level.tape->result(++next)});
      return hyperparameter;
    };
    for (const model::Nested& nested : members) {
      level.members.push_back({nested.parameter, nested.is_log, hyperparameter_of(nested.location),
                               hyperparameter_of(nested.scale)});
    }
  }
}

void PartialNoncentring::forget_data() {
  for (Level& level : levels_) {
    for (Member& member : level.members) member.information = member.guess = 0;
  }
}

double PartialNoncentring::Member::centre() {
  const double odds = information * *scale.value * *scale.value;
  const double rest = 1 / (1 + odds);
  data_weight = odds * rest;
  spread = *scale.value * std::sqrt(rest);
  return rest * *location.value + data_weight * guess;
}

double PartialNoncentring::to_parameters() {
  double log_jacobian = 0;
  double product = 1;
  for (Level& level : levels_) {
    level.tape->run();
    for (Member& member : level.members) {
      double& value = values_[member.parameter];
      member.z = value;
      value = member.centre();
      value += member.spread * member.z;
      if (member.is_log) {
        log_jacobian += value;
        value = std::exp(value);
      }
      product *= member.spread;
      if (!(product > least_product && product < greatest_product))
        log_jacobian += std::log(std::exchange(product, 1));
    }
  }
  return log_jacobian + std::log(product);
}

void PartialNoncentring::from_parameters() {
  for (std::size_t depth = levels_.size(); depth-- > 0;) {
    Level& level = levels_[depth];
    level.tape->run();
    for (Member& member : level.members) {
      double& value = values_[member.parameter];
      const double middle = member.centre();
      value = ((member.is_log ? std::log(value) : value) - middle) / member.spread;
    }
  }
}

// dt/dm = 1 - r;  d log(spread)/ds = (1 - r)/s;  dr/ds = 2 r (1 - r)/s.
void PartialNoncentring::pull_back(double* gradient) const {
  for (std::size_t depth = levels_.size(); depth-- > 0;) {
    const Level& level = levels_[depth];
    for (const Member& member : level.members) {
      double& own = gradient[member.parameter];
      const double by_t = member.is_log ? own * values_[member.parameter] + 1 : own;
      const double rest = 1 - member.data_weight;
      const double reach = 2 * member.data_weight * (member.guess - *member.location.value) +
                           member.spread * member.z;
      const double by_scale = (by_t * reach + 1) * rest / *member.scale.value;
      for (const auto& [i, derivative] : member.location.gradient)
        gradient[i] += by_t * rest * *derivative;
      for (const auto& [i, derivative] : member.scale.gradient)
        gradient[i] += by_scale * *derivative;
      own = by_t * member.spread;
    }
  }
}

/// The lowest level goes first, so that what it knows reaches those above.
void PartialNoncentring::learn(const std::function<void(double*)>& gradient_of) {
  const std::vector<double> parameters(values_.begin(), values_.end());
  for (std::size_t depth = levels_.size(); depth-- > 0;) {
    Level& level = levels_[depth];
    from_parameters();
    learn_level(level, gradient_of);
    std::ranges::copy(parameters, values_.begin());
  }
}

/// The derivative and curvature in each t, less those of a normal prior, are the data's.
void PartialNoncentring::learn_level(Level& level,
                                     const std::function<void(double*)>& gradient_of) {
  const std::vector<double> base(values_.begin(), values_.end());
  const auto count = static_cast<std::uint32_t>(level.members.size());
  const bool is_one_by_one = count <= most_probes;
  std::vector<double> gradient(base.size()), moved(base.size()), signs(count), curvatures(count);
  for (std::uint32_t probe = 0; probe <= std::min(count, most_probes); ++probe) {
    std::ranges::copy(base, values_.begin());
    for (std::uint32_t k = 0; k < count && probe > 0; ++k) {
      signs[k] = is_one_by_one                                 ? k + 1 == probe
                 : numerics::uniform_at({}, 0, k, probe) < 0.5 ? -1
                                                               : 1;
      values_[level.members[k].parameter] += probe_length * signs[k];
    }
    gradient_of(probe == 0 ? gradient.data() : moved.data());
    for (std::uint32_t k = 0; k < count && probe > 0; ++k) {
      const std::uint32_t i = level.members[k].parameter;
      curvatures[k] += signs[k] * (gradient[i] - moved[i]) / probe_length;
    }
  }

  for (std::uint32_t k = 0; k < count; ++k) {
    Member& member = level.members[k];
    double t = member.centre();
    t += member.spread * base[member.parameter];
    const double precision = 1 / (*member.scale.value * *member.scale.value);
    const double curvature = curvatures[k] / (is_one_by_one ? 1 : most_probes);
    const double information = curvature / (member.spread * member.spread) - precision;
    const double derivative =
        gradient[member.parameter] / member.spread + precision * (t - *member.location.value);
    const bool is_informed =
        information > least_information * precision && std::isfinite(derivative / information);
    const double farthest = farthest_peak * std::sqrt(1 / precision + 1 / information);
    member.information = is_informed && std::isfinite(information) ? information : 0;
    member.guess = is_informed ? t + std::clamp(derivative / information, -farthest, farthest) : 0;
  }
}

}  // namespace thetahat::posterior
