#include "inference/predict/predictive_distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "inference/predict/descriptions.hpp"
#include "inference/predict/level_effects.hpp"

namespace thetahat::predict {
namespace {

/// The probability that a table of counts leaves out at each end.
constexpr double neglected_tail = 1e-12;

bool reads_covariates(const model::Prediction& prediction) {
  if (!prediction.quantile) return !prediction.inputs.empty();
  return std::ranges::any_of(graph::reachable({&prediction.quantile, 1}), [&](Node node) {
    return node->kind == graph::Kind::column &&
           node->index != prediction.slot_of(model::Prediction::Extra::at);
  });
}

/// Bayes' rule. The likeliest outcome's log probability keeps its digits however near 0 it is.
void normalise(std::vector<Numbers>& logs, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    const auto likeliest =
        std::ranges::max_element(logs, {}, [row](const auto& of) { return of[row]; });
    const double top = (*likeliest)[row];
    double others = 0;
    for (auto outcome = logs.begin(); outcome != logs.end(); ++outcome) {
      if (outcome != likeliest) others += std::exp((*outcome)[row] - top);
    }
    const double excess = std::log1p(others);
    for (Numbers& outcome : logs) outcome[row] = outcome[row] - top - excess;
  }
}

}  // namespace

PredictiveDistribution::PredictiveDistribution(const model::Prediction& prediction,
                                               graph::Evaluator& fitted, OwnPredictions own)
    : fitted_(fitted),
      batch_(prediction, fitted),
      own_(std::move(own)),
      log_probabilities_(batch_.compile(prediction.log_probabilities)),
      inputs_(batch_.compile(prediction.inputs)),
      is_same_for_all_(!reads_covariates(prediction)) {
  for (std::size_t i = 0; i < prediction.inputs.size(); ++i)
    input_columns_.push_back(inputs_.result(i));
}

PredictiveDistribution::~PredictiveDistribution() = default;

Describer& PredictiveDistribution::describer() {
  if (!describer_) describer_ = std::make_unique<Describer>(*this, fitted_);
  return *describer_;
}

void PredictiveDistribution::begin(const FitError& fit_error,
                                   const posterior::WeightedPoints* points,
                                   const marginal::FittedEffects& effects) {
  fit_error_ = fit_error;
  effects_ = &effects;
  with_normals_.weights.clear();
  if (points != nullptr && prediction().new_level_normals > 0) {
    with_normals_ = with_standard_normals(*points, prediction().new_level_normals);
    points = &with_normals_;
  }
  points_ = points;
  posterior_.reset();
  if (points != nullptr) posterior_.emplace(batch_, *points);
  batch_.begin(fit_error.values);
}

void PredictiveDistribution::load(const graph::DataSet& data, std::span<const std::uint32_t> rows) {
  batch_.load(data, rows);
  if (!prediction().effect_keys.empty()) {
    posterior_.reset();
    if (batch_.load_effects(*effects_)) {
      if (with_normals_.size() == 0)
        with_normals_ = with_standard_normals(fit_error_.values, prediction().new_level_normals);
      posterior_.emplace(batch_, with_normals_);
    }
  }
  is_repeat_ = has_outcomes_ = false;
}

void PredictiveDistribution::set_rows(std::size_t count) {
  batch_.set_rows(count);
  is_repeat_ = has_outcomes_ = false;
}

const double* PredictiveDistribution::evaluate(Node node) {
  graph::Tape& tape = batch_.tape_of(node);
  if (posterior_ && (node == prediction().censored_score || node == prediction().divergence)) {
    const double sign = node == prediction().divergence ? -1 : 1;
    averaged_ = posterior_->log_means(tape, 1, sign)[0];
    for (double& value : averaged_) value *= sign;
    return averaged_.data();
  }
  tape.run();
  return tape.result(0);
}

void PredictiveDistribution::ask(std::uint32_t question, const double* at, double* answers) {
  if (prediction().source == model::Prediction::Source::estimator) {
    if (!is_repeat_) inputs_.run();
    own_.answer(
        {sizeof(th_query), question, is_repeat_, rows(), input_columns_.data(), at, answers});
    is_repeat_ = true;
    return;
  }
  if (at != nullptr) batch_.set(model::Prediction::Extra::at, at);
  const Node node = question == TH_PREDICT_MEAN       ? prediction().mean
                    : question == TH_PREDICT_VARIANCE ? prediction().variance
                    : question == TH_PREDICT_QUANTILE ? prediction().quantile
                                                      : prediction().log_density;
  if (!posterior_) {
    std::copy_n(evaluate(node), rows(), answers);
    return;
  }
  const Numbers mixed = question == TH_PREDICT_MEAN       ? posterior_->mean_of(node)
                        : question == TH_PREDICT_VARIANCE ? posterior_->variances()
                        : question == TH_PREDICT_QUANTILE
                            ? posterior_->quantiles(at)
                            : posterior_->log_means(batch_.tape_of(node), 1)[0];
  std::ranges::copy(mixed, answers);
}

std::vector<double> PredictiveDistribution::likely_counts() {
  const auto quantiles_at = [&](double p) {
    Numbers quantiles(rows());
    ask(TH_PREDICT_QUANTILE, Numbers(rows(), p).data(), quantiles.data());
    return quantiles;
  };
  const double least = std::ranges::min(quantiles_at(neglected_tail));
  const double count = std::ranges::max(quantiles_at(1 - neglected_tail)) - least + 1;
  std::vector<double> counts(count <= RowBatch::most_rows ? static_cast<std::size_t>(count) : 0);
  std::iota(counts.begin(), counts.end(), least);
  return counts;
}

const PredictiveDistribution::OutcomeTable& PredictiveDistribution::outcomes() {
  if (has_outcomes_) return outcomes_;
  const model::Prediction& code = prediction();
  outcomes_.values = code.is_finite() ? code.outcomes : likely_counts();
  outcomes_.log_probabilities.resize(outcomes_.values.size());
  std::vector<Numbers> factors;
  if (posterior_ && code.is_finite()) {
    factors = posterior_->log_means(log_probabilities_, code.log_probabilities.size());
  } else {
    log_probabilities_.run();
  }
  for (std::size_t k = 0; k < outcomes_.values.size(); ++k) {
    Numbers& logs = outcomes_.log_probabilities[k];
    logs.assign(rows(), 0.0);
    if (code.log_probabilities.empty()) {
      ask(TH_PREDICT_LOG_DENSITY, Numbers(rows(), outcomes_.values[k]).data(), logs.data());
    } else if (factors.empty()) {
      std::copy_n(log_probabilities_.result(k), rows(), logs.begin());
    } else {
      for (const Numbers& factor : std::span(factors).subspan(k * code.factors, code.factors))
        std::ranges::transform(logs, factor, logs.begin(), std::plus());
    }
  }
  if (!code.log_probabilities.empty()) normalise(outcomes_.log_probabilities, rows());
  has_outcomes_ = true;
  return outcomes_;
}

const double* PredictiveDistribution::loss(Node loss, const double* decisions, const double* truths,
                                           std::size_t count) {
  const std::size_t loaded = rows();
  batch_.set_rows(count);
  batch_.set(model::Prediction::Extra::decision, decisions);
  batch_.set(model::Prediction::Extra::at, truths);
  const double* const values = evaluate(loss);
  batch_.set_rows(loaded);
  return values;
}

}  // namespace thetahat::predict
