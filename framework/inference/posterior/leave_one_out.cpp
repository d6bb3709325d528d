#include "inference/posterior/leave_one_out.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"
#include "inference/posterior/pareto_smoothing.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::posterior {
namespace {

/// The rows are taken in parts whose tails hold at most this many numbers.
constexpr std::size_t most_tail_numbers = 1 << 24;

}  // namespace

LeaveOneOut::LeaveOneOut(graph::Evaluator& evaluator, const model::Model& model, Node counts)
    : evaluator_(evaluator) {
  Nodes terms;
  for (const graph::Summation& term : model.likelihood) terms.push_back(term.summand);
  tape_ =
      &evaluator.compile(Nodes{broadcast(add_all(terms), per_row),
                               broadcast(counts ? counts : terms[0]->graph->constant(1), per_row)});
}

PredictiveDensity LeaveOneOut::over(const WeightedPoints& draws, std::string& remarks) {
  const std::size_t rows = evaluator_.data().rows;
  const std::size_t part = most_tail_numbers / LeftOutRow::room_for(draws.size());
  const double* const counts = tape_->result(1);
  PredictiveDensity density{.elpd_loo = 0, .p_loo = 0, .elpd_waic = 0};
  double total = 0;
  for (std::size_t first = 0; first < rows; first += part) {
    std::vector<LeftOutRow> left_out(std::min(part, rows - first), LeftOutRow(draws.size()));
    for (std::size_t d = 0; d < draws.size(); ++d) {
      std::copy_n(draws[d], draws.dimension, evaluator_.parameters().begin());
      tape_->run();
      const double* const log_likelihoods = tape_->result(0) + first;
      for (std::size_t i = 0; i < left_out.size(); ++i) left_out[i].add(log_likelihoods[i]);
    }
    for (std::size_t i = 0; i < left_out.size(); ++i) {
      const double count = counts[first + i];
      if (count == 0) continue;
      const RowPrediction row = left_out[i].finish();
      total += count;
      density.elpd_loo += count * row.elpd_loo;
      density.p_loo += count * (row.log_density - row.elpd_loo);
      density.elpd_waic += count * (row.log_density - row.variance);
      density.max_pareto_k = std::fmax(density.max_pareto_k, row.pareto_k);
      density.by_row.insert(density.by_row.end(), {count, row.elpd_loo});
    }
  }
  double squares = 0;
  for (std::size_t i = 0; i < density.by_row.size(); i += 2)
    squares += density.by_row[i] * std::pow(density.by_row[i + 1] - density.elpd_loo / total, 2);
  density.elpd_loo_se = std::sqrt(total * squares / (total - 1));
  if (density.max_pareto_k > PredictiveDensity::worst_pareto_k) {
    text::add_remark(
        remarks,
        "a row has a Pareto k over 0.7, so elpd_loo may be too high; that row has much "
        "influence, and 'folds' in [predict] would refit without it");
  }
  return density;
}

}  // namespace thetahat::posterior
