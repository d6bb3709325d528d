#include "inference/predict/risks.hpp"

#include <algorithm>
#include <cmath>

#include "inference/predict/decisions.hpp"
#include "inference/predict/descriptions.hpp"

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
                          std::vector<Line>& lines) {
  for_each_batch(predictive, cases, [&](RowNumbers rows) {
    predictive.describer().describe(cases.data, rows, level, lines);
  });
}

}  // namespace thetahat::predict
