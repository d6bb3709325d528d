#include "inference/posterior/posterior.hpp"

#include <cmath>

#include "base/loader/plugin_call.hpp"

namespace thetahat::posterior {

Posterior::Posterior(graph::Evaluator& evaluator, const fit::Method& method,
                     PosteriorDensity& density, std::size_t dimension)
    : evaluator_(evaluator),
      method_(method),
      density_(density),
      order_(evaluator, method.model.mixtures.swaps, density),
      point_(dimension),
      normal_(dimension) {
  Nodes values;
  for (const model::Estimand& estimand : method.estimands) values.push_back(estimand.value);
  estimands_ = &evaluator.compile(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values_.push_back(estimands_->result(i) +
                      (values[i]->is_vector() ? method.estimands[i].row : 0));
  }
  if (const Node mass = method.model.prior_outline.log_mass)
    prior_mass_ = &evaluator.compile({&mass, 1});
}

void Posterior::summarise(const th_posterior& table, std::span<const double* const> truths,
                          bool is_one_mode, fit::Fit& fit) {
  const bool has_chains = table.draws != nullptr && table.chain_count > 0 && table.chain_length > 0;
  if (has_chains == (table.transport != nullptr))
    throw loader::PluginError("a posterior needs either draws or a transport");
  table_ = &table;
  truths_ = truths;
  points_.numbers.clear();
  points_.weights.clear();
  draws_.clear();
  fit.log_likelihood = fit.objective = not_a_number;

  if (!method_.model.mixtures.swaps.empty()) {
    // Not the middle, where the two ways round might be one.
    for (std::size_t j = 0; j < normal_.size(); ++j) normal_[j] = 0.3 + 0.1 * std::sin(j);
    if (!has_chains) table.transport(table.context, normal_.data(), point_.data());
    density_.to_parameters(has_chains ? table.draws : point_.data());
    order_.begin();
  }
  set_evidence(table.log_evidence + (is_one_mode ? std::log(order_.orders()) : 0), fit);
  has_chains ? summarise_chains(fit) : summarise_transport(fit);
}

void Posterior::set_evidence(double log_integral, fit::Fit& fit) {
  if (prior_mass_ == nullptr) return;
  prior_mass_->run();
  fit.log_evidence = log_integral - prior_mass_->number(0);
}

void Posterior::go_to(const double* point) {
  density_.to_parameters(point);
  order_.put_in_order();
}

void Posterior::go_to_normals(const double* normals) {
  table_->transport(table_->context, normals, point_.data());
  go_to(point_.data());
}

FigureRequest Posterior::request_for(std::size_t estimand) const {
  return {(1 - method_.level) / 2, table_->reports_median != 0,
          estimand < truths_.size() ? *truths_[estimand] : not_a_number};
}

const WeightedPoints& Posterior::normals(std::size_t count) {
  WeightedPoints& known = normals_[count];
  if (known.size() == 0) known = normal_points(point_.size(), count);
  return known;
}

const WeightedPoints& Posterior::points() {
  if (points_.size() > 0) return points_;
  const std::span parameters = evaluator_.parameters();
  points_.dimension = parameters.size();
  if (table_->transport == nullptr) {
    const std::size_t count = std::size_t{table_->chain_count} * table_->chain_length;
    points_.weights.assign(count, 1 / static_cast<double>(count));
    for (std::size_t i = 0; i < count; ++i) {
      go_to(table_->draws + i * point_.size());
      points_.numbers.insert(points_.numbers.end(), parameters.begin(), parameters.end());
    }
    return points_;
  }
  const WeightedPoints& standard = normals(point_.size() == 1 ? 512 : 8192);
  for (std::size_t i = 0; i < standard.size(); ++i) {
    go_to_normals(standard[i]);
    points_.numbers.insert(points_.numbers.end(), parameters.begin(), parameters.end());
  }
  points_.weights = standard.weights;
  return points_;
}

std::vector<double> Posterior::draws() const {
  if (draws_.empty()) return {};
  std::vector<double> all{static_cast<double>(table_->chain_count),
                          static_cast<double>(table_->chain_length)};
  all.insert(all.end(), draws_.begin(), draws_.end());
  return all;
}

}  // namespace thetahat::posterior
