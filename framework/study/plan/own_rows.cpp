#include "study/plan/own_rows.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "modelling/graph/algebra.hpp"
#include "study/plan/series_checks.hpp"
#include "study/plan/weights.hpp"
#include "study/scenario/data_sets.hpp"
#include "study/scenario/open_ends.hpp"

namespace thetahat::plan {
namespace {

Node and_not(Node condition, Node other) {
  return other ? both_if_any(condition, negation(other)) : condition;
}

/// A row needs no value of its own in a column that the code reads only in other rows.
void erase_only_lagged(scenario::Slots& needed, NodeSpan code) {
  scenario::Slots own, lagged;
  for (const Node node : graph::reachable(code)) {
    if (node->kind == graph::Kind::column)
      (node->extent == per_row ? own : lagged).insert(node->index);
  }
  for (const std::size_t slot : lagged) {
    if (!own.contains(slot)) needed.erase(slot);
  }
}

}  // namespace

Node has_all(const scenario::Slots& slots, const scenario::ScenarioData& data, Graph& graph) {
  Node all;
  for (const std::size_t slot : slots) all = and_not(all, data.missing_in(slot, graph));
  return all;
}

OwnRows::OwnRows(const MethodSetting& setting, MethodPlan& plan)
    : setting_(setting),
      data_(setting.data),
      plan_(plan),
      all_(data_.rows()),
      scope_(data_, all_, setting.entry.known, *plan.graph) {
  if (!setting.entry.condition) return;
  if (calls(*setting.entry.condition, "lag")) scope_.read_as_series(all_, {});
  where_ = as_written_ = compile_where(plan.on_data, false);
  if (settle(where_, plan.kept)) where_ = {};
}

void OwnRows::allow_lags(scenario::MethodScope& scope) {
  if (!has_lags(setting_.entry, setting_.registry)) return;
  if (as_written_ && !results_in({&as_written_, 1}, data_.slots().size()).empty()) {
    throw InputError(setting_.entry.condition.value().where,
                     "an earlier fit cannot choose the rows of a method that has lags",
                     "make the lags columns, in the data's 'simulate'");
  }
  in_series_ = all_;
  if (as_written_) settle(as_written_, in_series_);
  scope.read_as_series(in_series_, as_written_);
}

Node OwnRows::missing_in(std::size_t slot) const {
  const Node is_missing = data_.missing_in(slot, *plan_.graph);
  if (!setting_.imputed.contains(slot)) return is_missing;
  return both(is_missing, graph::lacks_value(data_.read(slot, *plan_.graph)));
}

/// A row that lacks a column of the condition passes here, to be counted among the incomplete ones.
Node OwnRows::compile_where(Form& form, bool is_resample) {
  const language::Expression& code = setting_.entry.condition.value();
  Graph& graph = *plan_.graph;
  StageReader reader(setting_, scope_, graph, form, is_resample);
  compiler::Compiler compiler(graph, setting_.registry, reader);
  fit::Method of_data;
  read_weights(of_data, setting_.entry, data_, scope_);
  if (is_resample) take_frequencies(of_data, graph.column(data_.slots().size()));
  // Its aggregates are over the rows that have its columns, which a first compilation finds.
  compiler.set_rows({graph, Node()});
  const compiler::Value first = compiler.numbers(code);
  needed_by_where_ = scope_.slots_read();
  for (const auto& tested : scope_.slots_tested()) needed_by_where_.erase(tested.first);
  erase_only_lagged(needed_by_where_, first.nodes);
  Node is_complete = broadcast(graph.constant(1), per_row);
  for (const std::size_t slot : needed_by_where_)
    is_complete = and_not(is_complete, missing_in(slot));
  const std::optional<std::size_t> flag = data_.condition_slot();
  const Node is_counted = flag ? both(is_complete, data_.read(*flag, graph)) : is_complete;
  const auto counted = [&](Node column) { return column ? weigh(is_counted, column) : is_counted; };
  compiler.set_rows({graph, counted(of_data.weights), counted(of_data.frequencies)});
  const Node holds = scenario::as_condition(compiler.numbers(code), code, [this](Node column) {
    return scope_.slots_tested().contains(column->index) && data_.may_miss(column->index);
  });
  families_ = compiler.families();
  Node is_valid;
  for (const model::DataCheck& check : scope_.checks())
    is_valid = both_if_any(is_valid, check.holds);
  // So does one that is invalid, for the fit to report.
  return either(negation(both_if_any(is_complete, is_valid)), holds);
}

bool OwnRows::settle(Node condition, RowList& rows) const {
  const scenario::Slots slots = scenario::slots_in({&condition, 1});
  const auto varies = [this](std::size_t slot) {
    return slot >= data_.slots().size() || data_.is_random(slot) || setting_.imputed.contains(slot);
  };
  if (data_.population() != nullptr || std::ranges::any_of(slots, varies)) return false;
  if (data_.rows() == 0) return true;
  scenario::DataGenerator generator(data_, slots);
  generator.generate(0);
  graph::Evaluator evaluator(generator.data(), 0);
  graph::Tape& holds = evaluator.compile(Nodes{broadcast(condition, per_row)});
  holds.run();
  rows.keep_if([&](std::size_t row) { return holds.result(0)[row] != 0; });
  return true;
}

void OwnRows::leave_out_early(const scenario::Slots& needed, const scenario::Slots& spared,
                              RowList& rows, std::vector<std::string>& lacking) const {
  scenario::Slots not_imputed;
  std::ranges::set_difference(needed, setting_.imputed,
                              std::inserter(not_imputed, not_imputed.end()));
  for (const std::size_t place : data_.needed_behind(not_imputed)) {
    if (!data_.may_miss(place) || spared.contains(place)) continue;
    const data::Column& column = data_.table().columns()[place];
    const std::size_t before = rows.size();
    rows.keep_if([&](std::size_t i) { return !std::isnan(column.values[data_.table_rows()[i]]); });
    if (rows.size() < before) lacking.push_back(column.name);
  }
}

void OwnRows::spare_tested(const scenario::MethodScope& scope, NodeSpan code, Nodes read,
                           scenario::Slots& needed) {
  read.insert(read.end(), code.begin(), code.end());
  for (const auto& tested : scope.slots_tested()) {
    const std::size_t slot = tested.first;
    if (!data_.may_miss(slot) || setting_.imputed.contains(slot)) continue;
    const Node lacks =
        graph::rows_missing(read, [&](Node column) { return column->index == slot; });
    if (lacks == graph::lacks_value(data_.read(slot, *plan_.graph)) ||
        (lacks &&
         (lacks->has_parameters() || !results_in({&lacks, 1}, data_.slots().size()).empty()))) {
      errors::log_warning(annotate(tested.second,
                                   "this is never true, as the method needs that value elsewhere",
                                   R"(set missing = "keep" to keep the rows without it)"));
      continue;
    }
    needed.erase(slot);
    if (lacks) completeness_ = and_not(completeness_, both(lacks, missing_in(slot)));
  }
}

void OwnRows::leave_out_missing(const fit::Method& method, const scenario::MethodScope& scope,
                                NodeSpan nodes, RowList& rows, std::vector<std::string>& lacking) {
  const bool keeps = setting_.entry.keeps_missing;
  Nodes design{method.weights, method.cluster};
  std::erase(design, Node());
  scenario::Slots needed = keeps ? scenario::slots_in(design) : scope.slots_read(), ends_only;
  std::erase_if(needed, [this](std::size_t slot) { return slot >= data_.slots().size(); });
  Nodes all_code = design;
  all_code.insert(all_code.end(), nodes.begin(), nodes.end());
  erase_only_lagged(needed, all_code);
  Nodes others = design;
  for (const fit::PluginInputs::Column& column : method.inputs.columns)
    others.push_back(column.values);
  for (const std::size_t slot : needed_by_where_) {
    needed.insert(slot);
    others.push_back(data_.read(slot, *plan_.graph));
  }
  if (!keeps) spare_tested(scope, nodes, others, needed);
  const scenario::OpenEnds ends(data_, plan_.likelihood, std::move(others));
  ends.drop_rows_without_ends(rows, lacking);
  for (const Node without : ends.without_ends(*plan_.graph))
    completeness_ = and_not(completeness_, without);
  for (const std::size_t slot : needed) {
    if (ends.may_miss(slot)) {
      ends_only.insert(slot);
    } else if (setting_.imputed.contains(slot) || !data_.misses_with_table(slot)) {
      completeness_ = and_not(completeness_, missing_in(slot));
    }
  }
  leave_out_early(needed, ends_only, rows, lacking);

  if (const Node own =
          graph::rows_missing(keeps ? design : nodes, [](Node /*column*/) { return false; })) {
    if (own->has_parameters() || !results_in({&own, 1}, data_.slots().size()).empty()) {
      throw InputError(
          setting_.entry.where, "which values are missing here depends on a fit",
          "only the data can make a value missing; an earlier fit can choose rows in 'where'");
    }
    completeness_ = and_not(completeness_, own);
  }
  const std::size_t before = rows.size();
  if (completeness_ && settle(completeness_, rows)) completeness_ = {};
  if (rows.size() < before)
    lacking.emplace_back(scope.rows_in_series() ? "a lag or a computed column"
                                                : "a computed column");
}

Node OwnRows::condition() const { return both_if_any(where_, completeness_); }

Node OwnRows::condition_in_resample() {
  if (!where_ || results_in({&where_, 1}, data_.slots().size()).empty()) return condition();
  return both_if_any(compile_where(plan_.on_resample, true), completeness_);
}

}  // namespace thetahat::plan
