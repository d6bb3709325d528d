#include "inference/posterior/partial_noncentring.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::posterior {

PartialNoncentring::PartialNoncentring(graph::Evaluator& evaluator,
                                       const std::vector<model::HierarchyLevel>& levels)
    : values_(evaluator.parameters()) {
  for (const auto& [singles, vectors] : levels) {
    Nodes nodes;
    for (const model::Nested& nested : singles)
      nodes.insert(nodes.end(), {nested.location, nested.scale});
    std::vector<Hyperparameter> compiled;
    Level& level = levels_.emplace_back(
        Level{&compile_hyperparameters(evaluator, nodes, compiled), {}, {evaluator, vectors}});
    for (std::size_t k = 0; k < singles.size(); ++k) {
      level.members.push_back(
          {singles[k].parameter, singles[k].is_log, compiled[2 * k], compiled[2 * k + 1]});
    }
  }
}

void PartialNoncentring::forget_data() {
  for (Level& level : levels_) {
    for (Member& member : level.members) member.information = member.guess = 0;
    level.vectors.forget_data();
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
  LogProduct product;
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
      product.multiply(member.spread);
    }
    log_jacobian += level.vectors.to_parameters();
  }
  return log_jacobian + product.log();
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
    level.vectors.from_parameters();
  }
}

// dt/dm = 1 - r;  d log(spread)/ds = (1 - r)/s;  dr/ds = 2 r (1 - r)/s.
void PartialNoncentring::pull_back(double* gradient) {
  for (std::size_t depth = levels_.size(); depth-- > 0;) {
    Level& level = levels_[depth];
    level.vectors.pull_back(gradient);
    for (const Member& member : level.members) {
      double& own = gradient[member.parameter];
      const double by_t = member.is_log ? own * values_[member.parameter] + 1 : own;
      const double rest = 1 - member.data_weight;
      const double reach = 2 * member.data_weight * (member.guess - *member.location.value) +
                           member.spread * member.z;
      const double by_scale = (by_t * reach + 1) * rest / *member.scale.value;
      member.location.pull_back(by_t * rest, gradient);
      member.scale.pull_back(by_scale, gradient);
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
    if (level.vectors.empty()) continue;
    from_parameters();
    level.vectors.learn(gradient_of);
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
      signs[k] = probe_sign(probe - 1, k, count);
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
