#include "modelling/model/row_gradients.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::model {

RowGradients::RowGradients(graph::Evaluator& evaluator, NodeSpan terms, NodeSpan columns)
    : evaluator_(evaluator) {
  graph::Differentiator differentiator;
  Nodes results, leaves;
  for (const Node term : terms) {
    for (const auto& [leaf, derivative] : differentiator.of(term)) {
      leaves.push_back(leaf);
      results.push_back(broadcast(derivative, per_row));
      results.insert(results.end(), leaf->inputs.begin(), leaf->inputs.end());
    }
  }
  for (const Node column : columns) {
    if (column) results.push_back(broadcast(column, per_row));
  }
  tape_ = &evaluator.compile(results);

  std::size_t next = 0;
  for (const Node leaf : leaves) connect(leaf, next);
  for (const Node column : columns) columns_.push_back(column ? tape_->result(next++) : nullptr);
}

void RowGradients::connect(Node leaf, std::size_t& next) {
  static constexpr double one = 1;
  const double* const derivative = tape_->result(next++);
  if (leaf->kind == graph::Kind::parameter) {
    terms_.push_back({derivative, &one, nullptr, true, {&leaf->index, 1}});
  } else if (leaf->kind == graph::Kind::gather) {
    terms_.push_back({derivative, &one, tape_->result(next++), true, leaf->table});
  } else {
    for (std::size_t j = 0; j < leaf->table.size(); ++j) {
      const bool is_shared = !leaf->inputs[j]->is_vector();
      terms_.push_back(
          {derivative, tape_->result(next++), nullptr, is_shared, {&leaf->table[j], 1}});
    }
  }
}

void RowGradients::compute_at(std::span<const double> parameters) {
  std::ranges::copy(parameters, evaluator_.parameters().begin());
  tape_->run();
}

void RowGradients::add(std::size_t row, double factor, SparseVector& sum) const {
  for (const Term& term : terms_) {
    const double place = term.index != nullptr ? term.index[row] : 0;
    const double covariate = term.factor[term.is_factor_shared ? 0 : row];
    if (term.derivative[row] == 0 || covariate == 0) continue;
    if (!(place >= 0 && place < std::ssize(term.table))) continue;
    sum.add(term.table[static_cast<std::size_t>(place)], factor * term.derivative[row] * covariate);
  }
}

}  // namespace thetahat::model
