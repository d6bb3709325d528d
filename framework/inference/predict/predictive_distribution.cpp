#include "inference/predict/predictive_distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "inference/posterior/posterior.hpp"

namespace thetahat::predict {
namespace {

using Extra = model::Prediction::Extra;

Nodes all_nodes(const model::Prediction& prediction) {
  Nodes all = prediction.log_probabilities;
  all.insert(all.end(), prediction.inputs.begin(), prediction.inputs.end());
  for (const Node node : {prediction.target, prediction.mean, prediction.variance,
                          prediction.quantile, prediction.log_density, prediction.censored_score,
                          prediction.decision, prediction.divergence}) {
    if (node) all.push_back(node);
  }
  return all;
}

std::vector<numerics::Buffer> buffers_for(const model::Prediction& prediction) {
  std::vector<numerics::Buffer> buffers(prediction.slot_of(Extra::decision) + 1);
  for (const Node node : graph::reachable(all_nodes(prediction))) {
    if (node->kind == graph::Kind::column) buffers[node->index].resize(Forecast::most_rows);
  }
  for (const Extra extra : {Extra::row, Extra::at, Extra::decision}) {
    buffers[prediction.slot_of(extra)].resize(Forecast::most_rows);
  }
  return buffers;
}

graph::DataSet data_for(const model::Prediction& prediction,
                        const std::vector<numerics::Buffer>& buffers, const graph::DataSet& fitted,
                        const graph::Tape& frozen) {
  graph::DataSet data{.capacity = Forecast::most_rows, .drawn = fitted.drawn};
  for (const numerics::Buffer& buffer : buffers) data.columns.push_back(buffer.data());
  data.drawn.resize(prediction.first_slot);
  for (std::size_t i = 0; i < prediction.frozen.size(); ++i) data.drawn.push_back(frozen.result(i));
  return data;
}

bool reads_covariates(const model::Prediction& prediction) {
  if (!prediction.quantile) return !prediction.inputs.empty();
  return std::ranges::any_of(graph::reachable({&prediction.quantile, 1}), [&](Node node) {
    return node->kind == graph::Kind::column && node->index != prediction.slot_of(Extra::at);
  });
}

}  // namespace

Forecast::Forecast(const model::Prediction& prediction, fit::Fitter& fitter,
                   graph::Evaluator& fitted)
    : prediction_(prediction),
      fitter_(fitter),
      fitted_(fitted),
      frozen_(fitted.compile(prediction.frozen)),
      buffers_(buffers_for(prediction)),
      data_(data_for(prediction, buffers_, fitted.data(), frozen_)),
      evaluator_(data_, fitted.parameters().size()),
      log_probabilities_(&evaluator_.compile(prediction.log_probabilities)),
      inputs_(&evaluator_.compile(prediction.inputs)),
      is_same_for_all_(!reads_covariates(prediction)),
      at_(most_rows) {
  for (std::size_t i = 0; i < prediction.inputs.size(); ++i)
    input_columns_.push_back(inputs_->result(i));
}

void Forecast::begin() {
  points_ = fitter_.posterior() != nullptr ? &fitter_.posterior()->points() : nullptr;
  std::ranges::copy(fitter_.fitted_parameters(), fitted_.parameters().begin());
  std::ranges::copy(fitter_.fitted_parameters(), evaluator_.parameters().begin());
  frozen_.run();
}

void Forecast::load(const graph::DataSet& data, std::span<const std::uint32_t> rows) {
  for (std::size_t slot = 0; slot < std::min(prediction_.first_slot, data.columns.size()); ++slot) {
    if (buffers_[slot].empty() || data.columns[slot] == nullptr) continue;
    for (std::size_t i = 0; i < rows.size(); ++i) buffers_[slot][i] = data.columns[slot][rows[i]];
  }
  std::ranges::copy(rows, extra(Extra::row).begin());
  set_rows(rows.size());
}

void Forecast::set_rows(std::size_t count) {
  data_.rows = count;
  evaluator_.data_changed();
  is_repeat_ = has_outcomes_ = false;
}

graph::Tape& Forecast::tape_of(Node node) {
  graph::Tape*& tape = tapes_[node];
  if (tape == nullptr) tape = &evaluator_.compile({&node, 1});
  return *tape;
}

const double* Forecast::evaluate(Node node) {
  graph::Tape& tape = tape_of(node);
  if (has_posterior() && (node == prediction_.censored_score || node == prediction_.divergence)) {
    const double sign = node == prediction_.divergence ? -1 : 1;
    averaged_ = log_means(tape, 1, sign)[0];
    for (double& value : averaged_) value *= sign;
    return averaged_.data();
  }
  tape.run();
  return tape.result(0);
}

void Forecast::set_at(const double* at) {
  std::copy_n(at, rows(), extra(Extra::at).begin());
  evaluator_.data_changed();
}

void Forecast::ask(std::uint32_t question, const double* at, double* answers) {
  if (prediction_.source == model::Prediction::Source::estimator) {
    if (!is_repeat_) inputs_->run();
    fitter_.predict(
        {sizeof(th_query), question, is_repeat_, rows(), input_columns_.data(), at, answers});
    is_repeat_ = true;
    return;
  }
  if (at != nullptr) set_at(at);
  if (has_posterior()) {
    std::ranges::copy(question == TH_PREDICT_MEAN       ? mean_of(prediction_.mean)
                      : question == TH_PREDICT_VARIANCE ? variances()
                      : question == TH_PREDICT_QUANTILE
                          ? quantiles(at)
                          : log_means(tape_of(prediction_.log_density), 1)[0],
                      answers);
    return;
  }
  const Node node = question == TH_PREDICT_MEAN       ? prediction_.mean
                    : question == TH_PREDICT_VARIANCE ? prediction_.variance
                    : question == TH_PREDICT_QUANTILE ? prediction_.quantile
                                                      : prediction_.log_density;
  std::copy_n(evaluate(node), rows(), answers);
}

void Forecast::list_counts() {
  constexpr double most_counts = most_rows;
  std::vector<double> ends(rows());
  const auto end_at = [&](double p) {
    std::ranges::fill(at_, p);
    ask(TH_PREDICT_QUANTILE, at_.data(), ends.data());
    return p < 0.5 ? std::ranges::min(ends) : std::ranges::max(ends);
  };
  const double least = end_at(1e-12);
  const double count = end_at(1 - 1e-12) - least + 1;
  outcomes_.values.resize(count <= most_counts ? static_cast<std::size_t>(count) : 0);
  std::iota(outcomes_.values.begin(), outcomes_.values.end(), least);
}

const Forecast::Outcomes& Forecast::outcomes() {
  if (has_outcomes_) return outcomes_;
  if (prediction_.is_finite()) {
    outcomes_.values = prediction_.outcomes;
  } else {
    list_counts();
  }
  outcomes_.log_probabilities.resize(outcomes_.values.size());
  std::vector<Numbers> factors;
  if (has_posterior() && prediction_.is_finite()) {
    factors = log_means(*log_probabilities_, prediction_.log_probabilities.size());
  } else {
    log_probabilities_->run();
  }
  for (std::size_t k = 0; k < outcomes_.values.size(); ++k) {
    std::vector<double>& logs = outcomes_.log_probabilities[k];
    logs.resize(rows());
    if (prediction_.log_probabilities.empty()) {
      std::fill_n(at_.begin(), rows(), outcomes_.values[k]);
      ask(TH_PREDICT_LOG_DENSITY, at_.data(), logs.data());
    } else if (factors.empty()) {
      std::copy_n(log_probabilities_->result(k), rows(), logs.begin());
    } else {
      std::ranges::fill(logs, 0.0);
      for (const Numbers& factor :
           std::span(factors).subspan(k * prediction_.factors, prediction_.factors))
        std::ranges::transform(logs, factor, logs.begin(), std::plus());
    }
  }
  if (!prediction_.log_probabilities.empty()) normalise();
  has_outcomes_ = true;
  return outcomes_;
}

/// Bayes' rule. The likeliest outcome's log probability keeps its digits however near 0 it is.
void Forecast::normalise() {
  std::vector<std::vector<double>>& logs = outcomes_.log_probabilities;
  for (std::size_t row = 0; row < rows(); ++row) {
    const auto likeliest =
        std::ranges::max_element(logs, {}, [row](const auto& of) { return of[row]; });
    const double top = (*likeliest)[row];
    double others = 0;
    for (auto outcome = logs.begin(); outcome != logs.end(); ++outcome) {
      if (outcome != likeliest) others += std::exp((*outcome)[row] - top);
    }
    const double excess = std::log1p(others);
    for (std::vector<double>& outcome : logs) outcome[row] = outcome[row] - top - excess;
  }
}

const double* Forecast::loss(Node loss, const double* decisions, const double* truths,
                             std::size_t count) {
  std::copy_n(decisions, count, extra(Extra::decision).begin());
  std::copy_n(truths, count, extra(Extra::at).begin());
  const std::size_t rows = std::exchange(data_.rows, count);
  evaluator_.data_changed();
  const double* const values = evaluate(loss);
  data_.rows = rows;
  evaluator_.data_changed();
  return values;
}

}  // namespace thetahat::predict
