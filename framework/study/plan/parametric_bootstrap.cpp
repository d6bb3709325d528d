#include "study/plan/parametric_bootstrap.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/errors/input_error.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/across_rows/all_rows.hpp"
#include "modelling/graph/across_rows/equations.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"

namespace thetahat::plan {
namespace {

/// The nodes that `roots` depend on, without going past those for which `is_end` holds.
template <class Predicate>
std::set<Node, graph::ById> nodes_down_to(NodeSpan roots, Predicate is_end) {
  std::set<Node, graph::ById> seen;
  Nodes pending(roots.begin(), roots.end());
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    if (seen.insert(node).second && !is_end(node))
      pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
  }
  return seen;
}

bool is_column(Node node) { return node->kind == graph::Kind::column; }

/// Whether a node says which rows have a value, or come before others. A resample keeps that.
bool tells_rows(Node node) { return is_test_for_value(node) || node->is(graph::Across::previous); }

/// Adds that `outcome` is now `value`, and so the column behind it if that is in `redrawn`.
void set_outcome(Node outcome, Node value, const Replacements& redrawn, Replacements& values) {
  values[outcome] = value;
  const auto [column, solved] = solve_for_column(outcome, value);
  if (column && redrawn.contains(column) && redrawn.at(column) == outcome) values[column] = solved;
}

}  // namespace

ParametricBootstrap::ParametricBootstrap(std::vector<model::Observation> likelihood,
                                         std::size_t first_slot, Location where, std::string advice)
    : likelihood_(std::move(likelihood)), where_(std::move(where)), advice_(std::move(advice)) {
  find_outcomes();
  for (const model::Observation& observation : likelihood_) find_totals(observation);
  find_invertible_columns();
  find_covariates();
  sort_by_dependence();
  draw(first_slot);
  add_lagged_outcomes(first_slot);
}

void ParametricBootstrap::refuse(const std::string& reason) const {
  throw InputError(
      where_, "no data can be drawn from this model, as " + reason,
      advice_.empty() ? R"(resample the rows: interval = "percentile" or "bca")" : advice_);
}

ParametricBootstrap::NodeSet ParametricBootstrap::data_read_by(NodeSpan roots) const {
  const auto is_data = [this](Node node) {
    return is_column(node) || outcome_of_.contains(node) || totals_.contains(node);
  };
  NodeSet read = nodes_down_to(roots, is_data);
  std::erase_if(read, std::not_fn(is_data));
  return read;
}

void ParametricBootstrap::find_outcomes() {
  for (const model::Observation& observation : likelihood_) {
    for (const Node outcome : observation.outcomes()) {
      if (!outcome_of_.emplace(outcome, outcome).second)
        refuse(fmt::format("'{}' has two distributions", observation.name));
    }
  }
}

/// A total is free of parameters, and combines the outcome with another column of the same row. It
/// is the largest sum of that kind, or else the smallest node.
void ParametricBootstrap::find_totals(const model::Observation& observation) {
  const Nodes outcomes = observation.outcomes();
  const Nodes operands = observation.distribution->operands();
  const auto is_end = [this](Node node) {
    return outcome_of_.contains(node) || !node->is_vector() ||
           node->kind == graph::Kind::across_rows;
  };
  NodeSet reads_outcome, reads_other;
  for (const Node node : nodes_down_to(operands, is_end)) {
    if (!node->is_vector()) continue;
    if (outcome_of_.contains(node) || is_column(node)) {
      (std::ranges::count(outcomes, node) > 0 ? reads_outcome : reads_other).insert(node);
      continue;
    }
    for (NodeSet* readers : {&reads_outcome, &reads_other}) {
      if (std::ranges::any_of(node->inputs, [&](Node input) { return readers->contains(input); }))
        readers->insert(node);
    }
  }
  const auto combines = [&](Node node) {
    return reads_outcome.contains(node) && reads_other.contains(node) && !node->has_parameters();
  };
  const auto is_total = [&](Node node) {
    return combines(node) &&
           (node->is(numerics::Operation::add) || std::ranges::none_of(node->inputs, combines));
  };
  for (const Node node :
       nodes_down_to(operands, [&](Node x) { return is_end(x) || is_total(x); })) {
    if (is_total(node)) totals_.insert(node);
  }
}

/// A column behind two outcomes cannot follow both.
void ParametricBootstrap::find_invertible_columns() {
  Nodes outcomes;
  outcomes.reserve(outcome_of_.size());
  for (const auto& entry : outcome_of_) outcomes.push_back(entry.first);
  std::map<Node, int, graph::ById> readers;
  for (const Node outcome : outcomes) {
    for (const Node node : graph::reachable({&outcome, 1})) ++readers[node];
  }
  for (const Node outcome : outcomes) {
    const Node column = solve_for_column(outcome, outcome).first;
    if (column && readers.at(column) == 1) outcome_of_.emplace(column, outcome);
  }
}

/// An outcome such as `after - before` can change only if one of its columns is no covariate, and
/// likewise a total can stay only if one of its own gives way.
void ParametricBootstrap::find_covariates() {
  for (const model::Observation& observation : likelihood_)
    covariates_.merge(data_read_by(observation.distribution->operands()));
  const auto add_stale_columns = [this](Node made) {
    NodeSet columns = data_read_by(made->inputs);
    std::erase_if(columns, [this](Node x) { return !is_column(x) || outcome_of_.contains(x); });
    const bool has_none = columns.empty();
    std::erase_if(columns, [this](Node x) { return covariates_.contains(x); });
    stale_.insert(columns.begin(), columns.end());
    return has_none || !columns.empty();
  };
  for (const model::Observation& observation : likelihood_) {
    if (std::ranges::all_of(observation.outcomes(), add_stale_columns)) continue;
    refuse(fmt::format("a distribution reads the columns that '{0}' is made from, and not '{0}'",
                       observation.name));
  }
  if (!std::ranges::all_of(totals_, add_stale_columns))
    refuse("a distribution reads a part of a total that is made from an outcome");
}

/// Names break ties, so that the order of the statements changes no draw.
void ParametricBootstrap::sort_by_dependence() {
  std::ranges::stable_sort(likelihood_, {}, &model::Observation::name);
  NodeSet drawn;
  const auto is_ready = [&](const model::Observation& observation) {
    const Nodes own = observation.outcomes();
    return std::ranges::all_of(data_read_by(observation.distribution->operands()), [&](Node node) {
      return !outcome_of_.contains(node) || drawn.contains(outcome_of_.at(node)) ||
             std::ranges::count(own, outcome_of_.at(node)) > 0;
    });
  };
  for (auto next = likelihood_.begin(); next != likelihood_.end(); ++next) {
    const auto ready = std::find_if(next, likelihood_.end(), is_ready);
    if (ready == likelihood_.end())
      refuse(fmt::format("'{}' needs outcomes that depend on one another", next->name));
    std::rotate(next, ready, ready + 1);
    for (const Node outcome : next->outcomes()) drawn.insert(outcome);
  }
}

Nodes ParametricBootstrap::sample_of(const distributions::Distribution& written, NodeSpan operands,
                                     distributions::Draws& sites) const {
  const auto given = written.with_operands(written.graph(), operands);
  try {
    return checked(*given, joint_sample(*given, sites));
  } catch (const distributions::Unsupported&) {
    throw InputError(
        where_, "this model does not say how its data arose, so none can be drawn from it",
        advice_.empty() ? R"(with censoring, resample the rows: "percentile" or "bca")" : advice_);
  }
}

/// A distribution that reads its own outcome, as by `sd(y)`, draws with the observed one.
void ParametricBootstrap::draw(std::size_t first_slot) {
  for (const Node total : totals_) replacements_[total] = total;
  Replacements drawn = replacements_;
  for (const auto& entry : outcome_of_) drawn[entry.first] = entry.first;
  distributions::Draws sites;
  for (const model::Observation& observation : likelihood_) {
    const distributions::Distribution& written = *observation.distribution;
    const Nodes sample = sample_of(written, replaced(written.operands(), drawn), sites);
    const Nodes outcomes = observation.outcomes();
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const Node slot = written.graph().column(first_slot + draws_.size());
      draws_.push_back(broadcast(sample[k], per_row));
      set_outcome(outcomes[k], draws_.back(), outcome_of_, drawn);
      set_outcome(outcomes[k], slot, outcome_of_, replacements_);
    }
  }
}

/// Lags read the outcomes in all rows: as drawn where they are fitted, and as observed elsewhere.
void ParametricBootstrap::add_lagged_outcomes(std::size_t first_slot) {
  Replacements lagged;
  for (const auto& [node, outcome] : outcome_of_) lagged[in_all_rows(node)] = outcome;
  NodeSet stale;
  for (const Node column : stale_) stale.insert(in_all_rows(column));
  Nodes operands;
  for (const model::Observation& observation : likelihood_)
    std::ranges::copy(observation.distribution->operands(), std::back_inserter(operands));
  const NodeSet read = nodes_down_to(operands, [&](Node node) {
    return lagged.contains(node) || totals_.contains(node) || tells_rows(node);
  });
  if (std::ranges::any_of(read, [&](Node node) { return stale.contains(node); }))
    refuse("a lag reads a column that would have to change with an outcome");
  if (std::ranges::any_of(read, [&](Node node) { return lagged.contains(node); })) {
    if (std::ranges::any_of(
            read, [&](Node node) { return is_column(node) && node->index >= first_slot; }))
      refuse("it has both random effects and lags of an outcome");
    draw_row_by_row(lagged);
  }
  for (const auto& [node, outcome] : outcome_of_) {
    const Node wide = in_all_rows(node);
    replacements_[wide] = spread(replacements_.at(node), wide);
  }
  outcome_of_.merge(lagged);
  stale_.merge(stale);
}

/// The draws are then a recursion. `lagged` is as `outcome_of_`, for all rows.
void ParametricBootstrap::draw_row_by_row(const Replacements& lagged) {
  Replacements unknowns, wide_outcome_of;
  for (const auto& [node, outcome] : lagged) wide_outcome_of[node] = in_all_rows(outcome);
  for (const Node total : totals_) unknowns[in_all_rows(total)] = in_all_rows(total);
  std::vector<graph::Equation> equations;
  for (const model::Observation& observation : likelihood_) {
    for (const Node outcome : in_all_rows(observation.outcomes())) {
      equations.push_back({new_unknown(*outcome->graph, graph::all_rows, true), outcome});
      set_outcome(outcome, equations.back().unknown, wide_outcome_of, unknowns);
    }
  }
  distributions::Draws sites{.extent = graph::all_rows};
  auto equation = equations.begin();
  for (const model::Observation& observation : likelihood_) {
    const distributions::Distribution& written = *observation.distribution;
    const Nodes operands = graph::substitute(in_all_rows(written.operands()), [&](Node node) {
      if (node->extent != graph::all_rows || tells_rows(node)) return node;
      return unknowns.contains(node) ? unknowns.at(node) : Node();
    });
    for (const Node draw : sample_of(written, operands, sites)) {
      equation->value = select(is_fitted_row(written.graph()), draw, equation->value);
      ++equation;
    }
  }
  const std::optional<graph::Solution> solution = graph::solve(equations);
  if (!solution) refuse("an outcome depends on itself in its own row");
  for (std::size_t k = 0; k < draws_.size(); ++k)
    draws_[k] = in_fitted_rows(solution.value().at(equations[k].unknown));
}

void ParametricBootstrap::redirect(model::ModelStatements& statements) const {
  for (auto* list : {&statements.likelihood, &statements.conditional, &statements.prior,
                     &statements.prior_terms}) {
    for (model::Observation& observation : *list) {
      const distributions::Distribution& written = *observation.distribution;
      observation.distribution =
          written.with_operands(written.graph(), replaced(written.operands(), replacements_));
      observation.outcome = replaced({&observation.outcome, 1}, replacements_)[0];
      observation.further_outcomes = replaced(observation.further_outcomes, replacements_);
    }
  }
}

bool ParametricBootstrap::reads_unmodelled_column(Node node) const {
  return std::ranges::any_of(data_read_by({&node, 1}), [this](Node read) {
    return !outcome_of_.contains(read) && !covariates_.contains(read);
  });
}

bool ParametricBootstrap::reads_stale_column(Node node) const {
  return std::ranges::any_of(data_read_by({&node, 1}),
                             [this](Node read) { return stale_.contains(read); });
}

bool ParametricBootstrap::is_held_fixed(Node node) const {
  const NodeSet read = data_read_by({&node, 1});
  return !node->has_parameters() && !read.empty() &&
         std::ranges::none_of(read, [this](Node x) { return outcome_of_.contains(x); });
}

}  // namespace thetahat::plan
