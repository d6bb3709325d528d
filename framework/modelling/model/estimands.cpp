#include "modelling/model/estimands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"

namespace thetahat::model {
namespace {

constexpr std::size_t most_estimands = 100'000;

/// Derived estimands may use one another in any order. Within an estimand's own definition, its
/// name keeps the outer meaning.
class DerivedScope final : public compiler::InnerScope {
 public:
  DerivedScope(const compiler::Compiler& compiler,
               const std::vector<experiment::DeriveEntry>& entries)
      : InnerScope(compiler.scope()), compiler_(compiler.within(*this)), entries_(entries) {}

  compiler::Compiler& compiler() { return compiler_; }

  std::optional<compiler::Value> find(const Name& name) override {
    const auto entry =
        std::ranges::find_if(entries_, [&](const auto& e) { return e.name.text == name.text; });
    if (entry == entries_.end() || (!open_.empty() && open_.back() == name.text))
      return InnerScope::find(name);
    if (const auto done = values_.find(name.text); done != values_.end()) return done->second;
    if (std::ranges::count(open_, name.text) > 0 || open_.size() > 100) {
      throw InputError(
          name.where,
          fmt::format("'{}' and '{}' are derived from each other", name.text, open_.back()),
          "write one of them from the parameters or the data");
    }
    open_.push_back(name.text);
    const compiler::Value value = compiler_.numbers(entry->estimate);
    open_.pop_back();
    return values_[name.text] = value;
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> all = InnerScope::names();
    for (const experiment::DeriveEntry& entry : entries_) all.push_back(entry.name.text);
    return all;
  }

 private:
  compiler::Compiler compiler_;
  const std::vector<experiment::DeriveEntry>& entries_;
  std::map<std::string, compiler::Value> values_;
  std::vector<std::string> open_;
};

/// A parameter's own bounds; the unit interval for an inv_logit; else positive, or the whole line.
graph::Bounds interval_domain(Node value, graph::Ranges& ranges) {
  const graph::Bounds bounds = ranges.of(value);
  if (value->kind == graph::Kind::parameter || value->kind == graph::Kind::inv_logit) return bounds;
  return bounds.lower >= 0 ? graph::Bounds{0, infinity} : graph::Bounds();
}

/// Weights are never negative, and a weighted mean has the range of its column. So weights leave an
/// estimand the domain that it has without them.
void assume_ranges_of_weighted_sums(NodeSpan values, const graph::Rows& rows,
                                    graph::Ranges& ranges) {
  if (!rows.weights()) return;
  for (const Node size : {rows.weights(), rows.sample_size()}) ranges.assume(size, {0, infinity});
  for (const Node node : graph::reachable(values)) {
    if (!node->is(graph::Operation::weigh) || node->inputs[0] != rows.weights()) continue;
    const Node column = node->inputs[1];
    if (column->is_vector()) ranges.assume(rows.mean(column), ranges.of(column));
  }
}

/// An entry's `se`, `lower`, `upper`, `df` or `p_value`.
compiler::Value compile_part(compiler::Compiler& compiler,
                             const std::optional<language::Expression>& part,
                             const compiler::Value& estimate) {
  if (!part) return compiler::Value::of({});
  compiler::Value value = compiler.numbers(*part);
  if ((!value.is_single() && value.nodes.size() != estimate.nodes.size()) ||
      value.extent() > estimate.extent()) {
    throw InputError(part->where, "this must have the shape of the estimate, or be one number");
  }
  return value;
}

void add_derived(std::vector<Estimand>& estimands, DerivedScope& scope,
                 const experiment::DeriveEntry& entry, graph::Ranges& ranges,
                 std::size_t rows_per_column) {
  const Name& name = entry.name;
  compiler::Value value = scope.find(name).value();
  value.nodes = scope.compiler().with_saturation(value.nodes);
  const bool by_row = value.extent() == per_row && rows_per_column > 0;
  if (by_row && !value.is_single()) {
    throw InputError(name.where, fmt::format("'{}' is an array for each row", name.text),
                     "reduce it to a number for each row, or aggregate its elements down the rows");
  }
  const compiler::Shape shape = by_row ? compiler::Shape{{rows_per_column}} : value.shape;
  if (estimands.size() + size_of(shape) > most_estimands) {
    throw InputError(name.where, fmt::format("'{}' makes more than 100,000 estimands", name.text),
                     by_row ? "a column gives one for each row: did you mean its mean(...)?" : "");
  }
  const compiler::Value se = compile_part(scope.compiler(), entry.se, value);
  const compiler::Value lower = compile_part(scope.compiler(), entry.lower, value);
  const compiler::Value upper = compile_part(scope.compiler(), entry.upper, value);
  const compiler::Value df = compile_part(scope.compiler(), entry.df, value);
  const compiler::Value p_value = compile_part(scope.compiler(), entry.p_value, value);
  const std::vector<std::string> names = element_names(name.text, shape);
  assume_ranges_of_weighted_sums(value.nodes, scope.compiler().rows(name.where), ranges);
  for (std::size_t i = 0; i < names.size(); ++i) {
    // Whoever writes the error out means estimate +- z se, whatever the estimate's range.
    const graph::Bounds domain =
        entry.se ? graph::Bounds() : interval_domain(value.node(i), ranges);
    estimands.push_back({names[i], name.text, value.node(i), se.node(i), lower.node(i),
                         upper.node(i), by_row ? i : 0, domain});
    estimands.back().df = df.node(i);
    estimands.back().p_value = p_value.node(i);
  }
}

}  // namespace

std::vector<Estimand> compile_estimands(const ModelStatements& model,
                                        const std::vector<experiment::DeriveEntry>& derive,
                                        std::size_t rows_per_column, compiler::Scope* outer) {
  std::vector<Estimand> estimands;
  for (const auto& [name, value] : model.parameters->groups()) {
    // The mirror elements of a covariance are one parameter under two names.
    const std::vector<std::string> names = element_names(name.text, value.shape);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Node node = value.nodes[i];
      // The diagonal of a correlation matrix is constant.
      const graph::Bounds domain =
          node->is_constant() ? graph::Bounds() : model.parameters->elements()[node->index].bounds;
      estimands.push_back({.name = names[i],
                           .group = name.text,
                           .value = node,
                           .domain = domain,
                           .is_parameter = true});
    }
  }
  DerivedScope scope(outer != nullptr ? model.compiler.within(*outer) : model.compiler, derive);
  graph::Ranges ranges(model.parameters->bounds());
  for (const experiment::DeriveEntry& entry : derive) {
    if (model.parameters->find(entry.name.text) != nullptr) {
      throw InputError(entry.name.where,
                       fmt::format("'{}' is a parameter already", entry.name.text),
                       "give the derived estimand another name");
    }
    add_derived(estimands, scope, entry, ranges, rows_per_column);
  }
  return estimands;
}

}  // namespace thetahat::model
