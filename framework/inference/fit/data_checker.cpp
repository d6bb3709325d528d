#include "inference/fit/data_checker.hpp"

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::fit {
namespace {

/// Conditions that are nested deeper than this are evaluated on every row.
constexpr int deepest_screen = 8;

/// A single number that is true only if `holds` is true on every row.
Node screen(Node holds, int depth = 0) {
  if (!holds->is_vector()) return holds;
  if (holds->kind != graph::Kind::elementwise || depth > deepest_screen)
    return equal(reduce(graph::Kind::least, holds), 1);
  const Node a = holds->inputs.front();
  const Node b = holds->inputs.back();
  if (holds->is(numerics::Operation::logical_and))
    return both(screen(a, depth + 1), screen(b, depth + 1));
  if (holds->is(numerics::Operation::equal) && a == b)
    return is_finite(reduce(graph::Kind::sum, a));
  if (holds->is(numerics::Operation::less) && a->is(numerics::Operation::abs) &&
      b->is_constant(infinity)) {
    return is_finite(reduce(graph::Kind::sum, a->inputs[0]));
  }
  const bool compares =
      holds->is(numerics::Operation::less) || holds->is(numerics::Operation::less_equal);
  if (compares && !a->is_vector()) return apply(holds->operation, a, reduce(graph::Kind::least, b));
  if (compares && !b->is_vector())
    return apply(holds->operation, reduce(graph::Kind::greatest, a), b);
  return equal(reduce(graph::Kind::least, holds), 1);
}

}  // namespace

Node screen_all(Graph& graph, const std::vector<model::DataCheck>& checks) {
  Node passes = graph.constant(1);
  for (const model::DataCheck& check : checks) passes = both(passes, screen(check.holds));
  return passes;
}

DataChecker::DataChecker(Graph& graph, graph::Evaluator& evaluator,
                         std::vector<model::DataCheck> checks, Node weights,
                         RowDescriber describe_row)
    : evaluator_(evaluator),
      checks_(std::move(checks)),
      weights_(weights),
      describe_row_(std::move(describe_row)),
      screen_(evaluator.compile(Nodes{screen_all(graph, checks_)})) {}

std::optional<std::string> DataChecker::first_fault() {
  screen_.run();
  return screen_.number(0) != 0 ? std::nullopt : search_rows();
}

std::optional<std::string> DataChecker::search_rows() {
  if (rows_ == nullptr) {
    Nodes results;
    for (const model::DataCheck& check : checks_) {
      // A row of weight 0 is not part of the data.
      results.push_back(
          broadcast(weights_ ? select(weights_, check.holds, 1) : check.holds, per_row));
      results.push_back(broadcast(check.shown ? check.shown : check.holds, per_row));
    }
    rows_ = &evaluator_.compile(results);
  }
  rows_->run();
  for (std::size_t row = 0; row < evaluator_.data().rows; ++row) {
    for (std::size_t k = 0; k < checks_.size(); ++k) {
      if (rows_->result(2 * k)[row] != 0) continue;
      const model::DataCheck& check = checks_[k];
      const std::string place = describe_row_(row);
      if (place.empty()) return fmt::format("{} {}", check.subject, check.complaint);
      const std::string value =
          check.shown ? fmt::format(" ({})", text::shortest(rows_->result(2 * k + 1)[row])) : "";
      return fmt::format("{}: {}{} {}", place, check.subject, value, check.complaint);
    }
  }
  return std::nullopt;
}

}  // namespace thetahat::fit
