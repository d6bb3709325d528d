#include "inference/predict/risks.hpp"

#include <algorithm>
#include <cmath>

#include "inference/predict/decisions.hpp"

namespace thetahat::predict {
namespace {

using RowNumbers = std::span<const std::uint32_t>;

template <class Visit>
void for_each_batch(PredictiveDistribution& predictive, const Cases& cases, Visit visit) {
  for (std::size_t first = 0; first < cases.rows.size(); first += RowBatch::most_rows) {
    const RowNumbers rows =
        cases.rows.subspan(first, std::min(RowBatch::most_rows, cases.rows.size() - first));
    predictive.load(cases.data, rows);
    visit(rows);
  }
}

void add_to(WeightedMean& mean, const Cases& cases, RowNumbers rows, const double* values) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = cases.weights != nullptr ? cases.weights[rows[i]] : 1;
    if (weight == 0) continue;
    mean.sum += weight * values[i];
    mean.weight += weight;
  }
}

struct Line {
  double row;
  double outcome = not_a_number, probability = not_a_number;
  double estimate = not_a_number, sd = not_a_number, lower = not_a_number, upper = not_a_number;

  void append_to(std::vector<double>& lines) const {
    lines.insert(lines.end(), {row, outcome, probability, estimate, sd, lower, upper});
  }
};

void describe_decisions(PredictiveDistribution& predictive, RowNumbers rows,
                        std::vector<double>& lines) {
  const double* const decisions = predictive.evaluate(predictive.prediction().decision);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Line line{static_cast<double>(rows[i])};
    (predictive.prediction().is_text ? line.outcome : line.estimate) = decisions[i];
    line.append_to(lines);
  }
}

void describe_outcomes(PredictiveDistribution& predictive, RowNumbers rows,
                       std::vector<double>& lines) {
  const std::vector<Numbers>& logs = predictive.outcomes().log_probabilities;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t k = 0; k < logs.size(); ++k) {
      Line{static_cast<double>(rows[i]), static_cast<double>(k), std::exp(logs[k][i])}.append_to(
          lines);
    }
  }
}

void describe_numbers(PredictiveDistribution& predictive, RowNumbers rows, double level,
                      std::vector<double>& lines) {
  if (predictive.is_same_for_all()) predictive.set_rows(1);
  const auto ask = [&](std::uint32_t question, double p = 0) {
    Numbers answers(predictive.rows(), not_a_number);
    if (predictive.answers(question))
      predictive.ask(question, Numbers(answers.size(), p).data(), answers.data());
    answers.resize(rows.size(), answers[0]);
    return answers;
  };
  const double tail = (1 - level) / 2;
  const Numbers mean = ask(TH_PREDICT_MEAN);
  const Numbers variance = ask(TH_PREDICT_VARIANCE);
  const Numbers lower = ask(TH_PREDICT_QUANTILE, tail);
  const Numbers upper = ask(TH_PREDICT_QUANTILE, 1 - tail);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Line line{.row = static_cast<double>(rows[i]),
                    .estimate = mean[i],
                    .sd = std::sqrt(variance[i]),
                    .lower = lower[i],
                    .upper = upper[i]};
    line.append_to(lines);
  }
}

}  // namespace

void add_losses(PredictiveDistribution& predictive, const Cases& cases, std::size_t first_loss,
                std::span<WeightedMean> risks) {
  if (risks.empty()) return;
  for_each_batch(predictive, cases, [&](RowNumbers rows) {
    for (std::size_t k = 0; k < risks.size(); ++k) {
      const model::Loss& loss = predictive.prediction().losses[first_loss + k];
      add_to(risks[k], cases, rows, losses_met(predictive, loss).data());
    }
  });
}

double mean_divergence(PredictiveDistribution& predictive, const Cases& cases) {
  WeightedMean mean;
  for_each_batch(predictive, cases, [&](RowNumbers rows) {
    add_to(mean, cases, rows, predictive.evaluate(predictive.prediction().divergence));
  });
  return mean.value();
}

void describe_predictions(PredictiveDistribution& predictive, const Cases& cases, double level,
                          std::vector<double>& lines) {
  for_each_batch(predictive, cases, [&](RowNumbers rows) {
    if (predictive.prediction().decision) return describe_decisions(predictive, rows, lines);
    if (predictive.prediction().is_finite()) return describe_outcomes(predictive, rows, lines);
    describe_numbers(predictive, rows, level, lines);
  });
}

}  // namespace thetahat::predict
