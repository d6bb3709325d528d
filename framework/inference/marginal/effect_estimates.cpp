#include "inference/marginal/effect_estimates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modelling/graph/algebra.hpp"

namespace thetahat::marginal {

EffectReader::EffectReader(const Workspace& space) : space_(space), variables_(space) {
  graph::Differentiator differentiator;
  Nodes results;
  for (const model::NamedEffect& effect : space.marginal.effects) {
    const Node value = results.emplace_back(variables_.on_rows({&effect.value, 1})[0]);
    const graph::Partials& partials = differentiator.of(value);
    for (std::size_t k = 0; k < space.marginal.variables.size(); ++k) {
      const auto found = std::ranges::find(partials, variables_.leaf(k), &graph::Partial::leaf);
      results.push_back(found == partials.end() ? space.graph.constant(0) : found->value);
    }
  }
  tape_ = &space.rows.compile_columns(results);
  Nodes variances;
  for (const model::NamedEffect& effect : space.marginal.effects)
    variances.push_back(effect.variance);
  const std::optional<model::LinearForm>& linear = space.marginal.linear;
  const Node weight = space.marginal.weights ? space.marginal.weights : space.graph.constant(1);
  variances.push_back(linear ? linear->scale / linear->precision
                             : space.graph.constant(not_a_number));
  variances.push_back(weight);
  variances_ = &space.rows.compile_columns(variables_.on_rows(variances));
}

void EffectReader::set_classes(const Modes& modes) {
  for (std::size_t c = 0; c < modes.class_probabilities.size(); ++c) {
    const std::vector<double>& values = space_.marginal.classes[c].values;
    std::vector<double> likeliest;
    for (std::size_t g = 0; g < space_.levels.group_count(); ++g) {
      const double* const own = &modes.class_probabilities[c][g * values.size()];
      likeliest.push_back(values[std::max_element(own, own + values.size()) - own]);
    }
    spread_over_groups(space_.levels, likeliest.data(), 1, variables_.class_column(c));
  }
}

/// By the delta method. An effect around another grouping's is taken to be uncorrelated with that.
double EffectReader::variance_of(std::size_t effect, std::size_t row, const Modes& modes) const {
  const model::MarginalModel& model = space_.marginal;
  double variance = 0;
  const auto latent =
      std::ranges::find(model.classes, model.effects[effect].value, &model::LatentClass::column);
  if (latent != model.classes.end()) {
    const std::vector<double>& values = latent->values;
    const double* const chances =
        &modes.class_probabilities[latent - model.classes.begin()]
                                  [space_.levels.codes(0)[row] * values.size()];
    const double mean = std::inner_product(values.begin(), values.end(), chances, 0.0);
    for (std::size_t k = 0; k < values.size(); ++k)
      variance += chances[k] * (values[k] - mean) * (values[k] - mean);
    return variance;
  }
  for (std::size_t t = 0; t < model.groupings.size(); ++t) {
    const std::size_t width = model.groupings[t].width;
    const std::size_t first =
        effect * (1 + model.variables.size()) + 1 + model.groupings[t].first_variable;
    for (std::size_t a = 0; a < width * width; ++a) {
      variance += tape_->result(first + a / width)[row] * tape_->result(first + a % width)[row] *
                  modes.covariances[modes.layout->first_block(t) +
                                    space_.levels.codes(t)[row] * width * width + a];
    }
  }
  return variance;
}

FittedEffects EffectReader::read(std::span<const double> parameters, const Modes& modes) {
  const model::MarginalModel& model = space_.marginal;
  const Levels& levels = space_.levels;
  space_.set_parameters(parameters);
  variables_.set(*modes.layout, modes.values.data());
  set_classes(modes);
  tape_->run();
  variances_->run();
  std::vector<EffectEstimates> all(model.effects.size());
  for (std::size_t e = 0; e < all.size(); ++e) {
    const std::size_t t = model.effects[e].grouping, columns = model.groupings[t].by.size();
    std::vector<std::uint32_t> order(levels.count(t));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
      std::size_t c = 0;
      while (c + 1 < columns && levels.key(t, c, a) == levels.key(t, c, b)) ++c;
      return levels.key(t, c, a) < levels.key(t, c, b);
    });
    for (const std::uint32_t level : order) {
      const std::size_t row = levels.first_row(t, level);
      for (std::size_t c = 0; c < columns; ++c) all[e].keys.push_back(levels.key(t, c, level));
      all[e].estimates.push_back(tape_->result(e * (1 + model.variables.size()))[row]);
      all[e].variance += variances_->result(e)[row] / std::ssize(order);
      all[e].sds.push_back(std::sqrt(variance_of(e, row, modes)));
    }
  }
  const double *const residual = variances_->result(all.size()), *const weights =
                                                                     variances_->result(all.size() +
                                                                                        1);
  const std::size_t rows = levels.rows().size();
  return {std::move(all), std::inner_product(weights, weights + rows, residual, 0.0) /
                              std::accumulate(weights, weights + rows, 0.0)};
}

}  // namespace thetahat::marginal
