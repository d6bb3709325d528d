#include "study/plot_data/learned.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/loader/plugin_call.hpp"
#include "inference/predict/predictive_distribution.hpp"
#include "study/plot_data/regression.hpp"

namespace thetahat::plot_data {
namespace {

using RowNumbers = std::vector<std::uint32_t>;

std::vector<std::size_t> columns_in(NodeSpan nodes) {
  std::vector<std::size_t> slots;
  for (const Node node : graph::reachable(nodes)) {
    if (node->kind == graph::Kind::column) slots.push_back(node->index);
  }
  return slots;
}

class LearnedOutcome {
 public:
  LearnedOutcome(const graph::DataSet& data, Node weights,
                 predict::PredictiveDistribution& predictive)
      : data_(data), predictive_(predictive), prediction_(predictive.prediction()) {
    const double* const counts = weights ? data.columns[weights->index] : nullptr;
    for (const std::size_t row : sampled_rows(data.rows)) {
      if (counts == nullptr || counts[row] > 0) rows_.push_back(row);
    }
    const Numbers targets =
        in_batches(data, rows_, [&](double* values) { copy(prediction_.target, values); });
    for (std::size_t i = 0; i < rows_.size(); ++i)
      observations_.push_back({targets[i], targets[i], counts == nullptr ? 1 : counts[rows_[i]]});
  }

  bool has_numbers() const {
    return !rows_.empty() && std::ranges::all_of(observations_, [](const SamplePoint& each) {
      return std::isfinite(each.high);
    });
  }

  store::MarginalPlot density() {
    store::MarginalPlot marginal = histogram_of(observations_);
    if (marginal.observed.empty()) return {};
    store::Curve& fitted = marginal.fitted;
    fitted.x = evenly_spaced(marginal.observed.x.front(), marginal.observed.x.back(), 201);
    fitted.y = in_batches(data_, RowNumbers(fitted.x.size(), rows_[0]), [&](double* values) {
      predictive_.ask(TH_PREDICT_LOG_DENSITY, fitted.x.data(), values);
    });
    for (double& y : fitted.y) y = std::exp(y);
    return marginal;
  }

  store::RegressionPlot regression(const scenario::ScenarioData& scenario, NodeSpan inputs) {
    store::RegressionPlot regression{.centre = prediction_.decision ? "decision" : "mean"};
    const std::vector<std::size_t> slots = columns_in(inputs);
    Numbers x;
    if (slots.size() == 1 && !name_of_numbers(scenario, slots[0]).empty()) {
      for (const std::uint32_t row : rows_) x.push_back(data_.columns[slots[0]][row]);
    }
    if (can_interpolate(inputs, x)) {
      regression.covariate = name_of_numbers(scenario, slots[0]);
      regression.fitted = curve(slots[0], x);
    } else {
      x = centres(data_, rows_);
    }
    if (!std::ranges::all_of(x, [](double value) { return std::isfinite(value); })) return {};
    set_observed(regression, x, observations_, prediction_.is_finite());
    return regression;
  }

 private:
  void copy(Node node, double* values) {
    std::copy_n(predictive_.evaluate(node), predictive_.rows(), values);
  }

  template <class Fill>
  Numbers in_batches(const graph::DataSet& data, const RowNumbers& rows, Fill fill) {
    Numbers values(rows.size());
    for (std::size_t first = 0; first < rows.size(); first += predict::RowBatch::most_rows) {
      predictive_.load(data, std::span(rows).subspan(first, std::min(predict::RowBatch::most_rows,
                                                                     rows.size() - first)));
      fill(&values[first]);
    }
    return values;
  }

  Numbers centres(const graph::DataSet& data, const RowNumbers& rows) {
    return in_batches(data, rows, [&](double* values) {
      if (prediction_.decision) return copy(prediction_.decision, values);
      if (!prediction_.is_finite()) return predictive_.ask(TH_PREDICT_MEAN, nullptr, values);
      const Numbers& logs = predictive_.outcomes().log_probabilities[1];
      for (std::size_t i = 0; i < predictive_.rows(); ++i) values[i] = std::exp(logs[i]);
    });
  }

  store::Curve curve(std::size_t slot, const Numbers& x) {
    store::Curve curve{
        evenly_spaced(std::ranges::min(x), std::ranges::max(x), 4 * regression_points)};
    graph::DataSet grid{.columns = std::vector<const double*>(slot + 1)};
    grid.columns[slot] = curve.x.data();
    RowNumbers rows(curve.x.size());
    std::iota(rows.begin(), rows.end(), 0);
    curve.y = centres(grid, rows);
    return curve;
  }

  const graph::DataSet& data_;
  predict::PredictiveDistribution& predictive_;
  const model::Prediction& prediction_;
  RowNumbers rows_;
  SamplePoints observations_;
};

/// A decision on a class may be a label or a score, so it has no curve to be held against the data.
bool has_centre(const predict::PredictiveDistribution& predictive) {
  const model::Prediction& prediction = predictive.prediction();
  if (prediction.decision) return !prediction.is_finite() && !prediction.decision->is_logical;
  return prediction.is_finite() ? prediction.outcomes == Numbers{0, 1}
                                : predictive.answers(TH_PREDICT_MEAN);
}

}  // namespace

void attach_learned_plot_data(const plan::MethodPlan& plan, const scenario::ScenarioData& scenario,
                              const fit::Fit& fit, store::Attachments& attachments) {
  if (!usable(fit.status) || fit.predictive == nullptr) return;
  predict::PredictiveDistribution& predictive = *fit.predictive;
  const graph::DataSet& data = fit.evaluator->data();
  const model::Prediction& prediction = predictive.prediction();
  if (prediction.source == model::Prediction::Source::model || prediction.is_text ||
      prediction.target->kind != graph::Kind::column)
    return;
  LearnedOutcome learned(data, plan.method.weights, predictive);
  if (!learned.has_numbers()) return;
  store::OutcomePlots outcome{name_of_numbers(scenario, prediction.target->index)};
  const Nodes inputs = prediction.decision ? Nodes{prediction.decision} : prediction.inputs;
  try {
    if (inputs.empty() && !prediction.is_finite() &&
        prediction.source == model::Prediction::Source::estimator &&
        predictive.answers(TH_PREDICT_LOG_DENSITY))
      outcome.marginal = learned.density();
    if (!inputs.empty() && has_centre(predictive) && prediction.frozen_columns.empty())
      outcome.regression = learned.regression(scenario, inputs);
  } catch (const loader::PluginError&) {
    return;  // It has answered for the rows that count, and a plot is not worth failing the fit.
  }
  attachments[store::plot_data_attachment] = store::pack_plot_data(
      {data.rows, std::min(data.rows, FittedModel::most_rows), false, {std::move(outcome)}});
}

}  // namespace thetahat::plot_data
