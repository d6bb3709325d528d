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

}  // namespace

Hierarchy::Hierarchy(graph::Evaluator& evaluator,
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
    const auto measure_of = [&](Node node) {
      auto [next, partials] = places.at(node);
      Measure measure{level.tape->result(next)};
      for (const graph::Partial& partial : partials)
        measure.slopes.push_back({partial.leaf->index, level.tape->result(++next)});
      return measure;
    };
    for (const model::Nested& nested : members) {
      level.members.push_back(
          {nested.parameter, nested.is_log, measure_of(nested.location), measure_of(nested.scale)});
    }
  }
}

void Hierarchy::forget_data() {
  for (Level& level : levels_) {
    for (Member& member : level.members) member.information = member.guess = 0;
  }
}

double Hierarchy::Member::settle() {
  const double odds = information * *scale.value * *scale.value;
  const double rest = 1 / (1 + odds);
  reliance = odds * rest;
  spread = *scale.value * std::sqrt(rest);
  return rest * *location.value + reliance * guess;
}

double Hierarchy::to_parameters() {
  double log_jacobian = 0;
  double product = 1;  // Logs are slow, so one is taken only when this nears the doubles' end.
  for (Level& level : levels_) {
    level.tape->run();
    for (Member& member : level.members) {
      double& value = values_[member.parameter];
      member.z = value;
      value = member.settle();
      value += member.spread * member.z;
      if (member.is_log) {
        log_jacobian += value;
        value = std::exp(value);
      }
      product *= member.spread;
      if (!(product > 1e-100 && product < 1e100))
        log_jacobian += std::log(std::exchange(product, 1));
    }
  }
  return log_jacobian + std::log(product);
}

void Hierarchy::from_parameters() {
  for (std::size_t depth = levels_.size(); depth-- > 0;) {
    Level& level = levels_[depth];
    level.tape->run();
    for (Member& member : level.members) {
      double& value = values_[member.parameter];
      const double centre = member.settle();
      value = ((member.is_log ? std::log(value) : value) - centre) / member.spread;
    }
  }
}

// dt/dm = 1 - r;  d log(spread)/ds = (1 - r)/s;  dr/ds = 2 r (1 - r)/s.
void Hierarchy::pull_back(double* gradient) const {
  for (std::size_t depth = levels_.size(); depth-- > 0;) {
    const Level& level = levels_[depth];
    for (const Member& member : level.members) {
      double& own = gradient[member.parameter];
      const double by_t = member.is_log ? own * values_[member.parameter] + 1 : own;
      const double rest = 1 - member.reliance;
      const double reach =
          2 * member.reliance * (member.guess - *member.location.value) + member.spread * member.z;
      const double by_scale = (by_t * reach + 1) * rest / *member.scale.value;
      for (const auto& [i, slope] : member.location.slopes) gradient[i] += by_t * rest * *slope;
      for (const auto& [i, slope] : member.scale.slopes) gradient[i] += by_scale * *slope;
      own = by_t * member.spread;
    }
  }
}

/// The lowest level goes first, so that what it knows reaches those above.
void Hierarchy::learn(const std::function<void(double*)>& slopes) {
  const std::vector<double> parameters(values_.begin(), values_.end());
  for (std::size_t depth = levels_.size(); depth-- > 0;) {
    Level& level = levels_[depth];
    from_parameters();
    learn_level(level, slopes);
    std::ranges::copy(parameters, values_.begin());
  }
}

/// The slope and curvature in each t, less those of a normal prior, are the data's.
void Hierarchy::learn_level(Level& level, const std::function<void(double*)>& slopes) {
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
    slopes(probe == 0 ? gradient.data() : moved.data());
    for (std::uint32_t k = 0; k < count && probe > 0; ++k) {
      const std::uint32_t i = level.members[k].parameter;
      curvatures[k] += signs[k] * (gradient[i] - moved[i]) / probe_length;
    }
  }

  for (std::uint32_t k = 0; k < count; ++k) {
    Member& member = level.members[k];
    double t = member.settle();
    t += member.spread * base[member.parameter];
    const double precision = 1 / (*member.scale.value * *member.scale.value);
    const double curvature = curvatures[k] / (is_one_by_one ? 1 : most_probes);
    const double information = curvature / (member.spread * member.spread) - precision;
    const double slope =
        gradient[member.parameter] / member.spread + precision * (t - *member.location.value);
    const bool is_informed = information > 1e-6 * precision && std::isfinite(slope / information);
    // Where the likelihood is almost straight, its peak is not to be believed.
    const double farthest = 10 * std::sqrt(1 / precision + 1 / information);
    member.information = is_informed && std::isfinite(information) ? information : 0;
    member.guess = is_informed ? t + std::clamp(slope / information, -farthest, farthest) : 0;
  }
}

}  // namespace thetahat::posterior
