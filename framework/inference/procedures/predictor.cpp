#include "inference/procedures/predictor.hpp"

#include <algorithm>
#include <cmath>

#include "inference/predict/decisions.hpp"

namespace thetahat::procedures {

void WeightedMean::add(const Cases& cases, std::span<const std::uint32_t> rows,
                       const double* values) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double own = cases.weights != nullptr ? cases.weights[rows[i]] : 1;
    if (own == 0) continue;
    sum += own * values[i];
    weight += own;
  }
}

Predictor::Predictor(Graph& graph, const fit::Method& method, const graph::DataSet& data)
    : evaluator_(data, method.model.parameters.size()),
      fitter_(graph, evaluator_, method),
      forecast_(*fitter_.method().prediction, fitter_, evaluator_) {}

const fit::Fit& Predictor::fit() {
  evaluator_.data_changed();
  const fit::Fit& fit = fitter_.fit();
  if (stands()) forecast_.begin();
  return fit;
}

template <class Visitor>
void Predictor::for_each_batch(const Cases& cases, Visitor visit) {
  for (std::size_t first = 0; first < cases.rows.size(); first += predict::Forecast::most_rows) {
    const auto rows = cases.rows.subspan(
        first, std::min(predict::Forecast::most_rows, cases.rows.size() - first));
    forecast_.load(cases.data, rows);
    visit(rows);
  }
}

void Predictor::add_losses(const Cases& cases, std::size_t first_loss,
                           std::span<WeightedMean> risks) {
  if (risks.empty()) return;
  for_each_batch(cases, [&](std::span<const std::uint32_t> rows) {
    for (std::size_t k = 0; k < risks.size(); ++k) {
      risks[k].add(cases, rows,
                   losses_met(forecast_, forecast_.prediction().losses[first_loss + k]).data());
    }
  });
}

double Predictor::divergence(const Cases& cases) {
  WeightedMean mean;
  for_each_batch(cases, [&](std::span<const std::uint32_t> rows) {
    mean.add(cases, rows, forecast_.evaluate(forecast_.prediction().divergence));
  });
  return mean.value();
}

void Predictor::describe(const Cases& cases, std::vector<double>& lines) {
  constexpr double none = not_a_number;
  const model::Prediction& prediction = forecast_.prediction();
  for_each_batch(cases, [&](std::span<const std::uint32_t> rows) {
    if (!prediction.decision && !prediction.is_finite()) return describe_numbers(rows, lines);
    const double* const decisions =
        prediction.decision ? forecast_.evaluate(prediction.decision) : nullptr;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double row = rows[i];
      if (decisions != nullptr) {
        lines.insert(lines.end(), {row, prediction.is_text ? decisions[i] : none, none,
                                   prediction.is_text ? none : decisions[i], none, none, none});
        continue;
      }
      for (std::size_t k = 0; k < prediction.outcomes.size(); ++k) {
        const double probability = std::exp(forecast_.outcomes().log_probabilities[k][i]);
        lines.insert(lines.end(),
                     {row, static_cast<double>(k), probability, none, none, none, none});
      }
    }
  });
}

void Predictor::describe_numbers(std::span<const std::uint32_t> rows, std::vector<double>& lines) {
  if (forecast_.is_same_for_all()) forecast_.set_rows(1);
  const auto ask = [&](std::uint32_t question, double p = 0) {
    const bool is_own = forecast_.prediction().source == model::Prediction::Source::estimator;
    std::vector<double> answers(forecast_.rows(), not_a_number);
    const std::vector<double> at(answers.size(), p);
    if (!is_own || (fitter_.answers() & question) != 0)
      forecast_.ask(question, at.data(), answers.data());
    answers.resize(rows.size(), answers[0]);
    return answers;
  };
  const double tail = (1 - fitter_.method().level) / 2;
  const std::vector<double> mean = ask(TH_PREDICT_MEAN);
  const std::vector<double> variance = ask(TH_PREDICT_VARIANCE);
  const std::vector<double> lower = ask(TH_PREDICT_QUANTILE, tail);
  const std::vector<double> upper = ask(TH_PREDICT_QUANTILE, 1 - tail);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    lines.insert(lines.end(), {static_cast<double>(rows[i]), not_a_number, not_a_number, mean[i],
                               std::sqrt(variance[i]), lower[i], upper[i]});
  }
}

}  // namespace thetahat::procedures
