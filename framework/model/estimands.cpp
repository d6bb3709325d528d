#include "model/estimands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diagnostics/input_error.hpp"

namespace thetahat {
namespace {

constexpr std::size_t most_estimands = 100'000;

/// Derived estimands may use one another in any order. One's own name means what it did before.
class DerivedScope final : public Scope {
 public:
  DerivedScope(const Compiler& compiler, const std::vector<DeriveEntry>& entries)
      : outer_(compiler.scope()), compiler_(compiler.within(*this)), entries_(entries) {}

  Compiler& compiler() { return compiler_; }

  std::optional<Value> find(const Name& name) override {
    const auto entry =
        std::ranges::find_if(entries_, [&](const auto& e) { return e.name.text == name.text; });
    if (entry == entries_.end() || (!open_.empty() && open_.back() == name.text))
      return outer_.find(name);
    if (const auto done = values_.find(name.text); done != values_.end()) return done->second;
    if (std::ranges::count(open_, name.text) > 0 || open_.size() > 100) {
      throw InputError(
          name.where,
          fmt::format("'{}' and '{}' are derived from each other", name.text, open_.back()),
          "write one of them from the parameters or the data");
    }
    open_.push_back(name.text);
    const Value value = compiler_.numbers(entry->estimate);
    open_.pop_back();
    return values_[name.text] = value;
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> all = outer_.names();
    for (const DeriveEntry& entry : entries_) all.push_back(entry.name.text);
    return all;
  }

  LevelsPointer levels_of(Node column) override { return outer_.levels_of(column); }
  void check_factor(Node column) const override { outer_.check_factor(column); }
  bool has_listed_levels(Node column) const override { return outer_.has_listed_levels(column); }

 private:
  Scope& outer_;
  Compiler compiler_;
  const std::vector<DeriveEntry>& entries_;
  std::map<std::string, Value> values_;
  std::vector<std::string> open_;
};

/// A parameter's own bounds; the unit interval for an inv_logit; else positive, or the whole line.
Bounds interval_domain(Node value, Ranges& ranges) {
  const Bounds bounds = ranges.of(value);
  if (value->kind == Kind::parameter || value->kind == Kind::inv_logit) return bounds;
  return bounds.lower >= 0 ? Bounds{0, infinity} : Bounds();
}

/// An entry's `se`, `lower` or `upper`.
Value compile_part(Compiler& compiler, const std::optional<Expression>& part,
                   const Value& estimate) {
  if (!part) return Value::of({});
  Value value = compiler.numbers(*part);
  if ((!value.is_single() && value.nodes.size() != estimate.nodes.size()) ||
      value.extent() > estimate.extent()) {
    throw InputError(part->where, "this must have the shape of the estimate, or be one number");
  }
  return value;
}

void add_derived(std::vector<Estimand>& estimands, DerivedScope& scope, const DeriveEntry& entry,
                 Ranges& ranges, std::size_t rows_per_column) {
  const Name& name = entry.name;
  const Value value = scope.find(name).value();
  const bool by_row = value.extent() == per_row && rows_per_column > 0;
  if (by_row && !value.is_single()) {
    throw InputError(name.where, fmt::format("'{}' is an array for each row", name.text),
                     "reduce it to a number for each row, or aggregate its elements down the rows");
  }
  const Shape shape = by_row ? Shape{{rows_per_column}} : value.shape;
  if (estimands.size() + size_of(shape) > most_estimands) {
    throw InputError(name.where, fmt::format("'{}' makes more than 100,000 estimands", name.text),
                     by_row ? "a column gives one for each row: did you mean its mean(...)?" : "");
  }
  const Value se = compile_part(scope.compiler(), entry.se, value);
  const Value lower = compile_part(scope.compiler(), entry.lower, value);
  const Value upper = compile_part(scope.compiler(), entry.upper, value);
  const std::vector<std::string> names = element_names(name.text, shape);
  for (std::size_t i = 0; i < names.size(); ++i) {
    // Whoever writes the error out means estimate +- z se, whatever the estimate's range.
    const Bounds domain = entry.se ? Bounds() : interval_domain(value.node(i), ranges);
    estimands.push_back({names[i], name.text, value.node(i), se.node(i), lower.node(i),
                         upper.node(i), by_row ? i : 0, domain});
  }
}

}  // namespace

std::vector<Estimand> compile_estimands(const ModelStatements& model,
                                        const std::vector<DeriveEntry>& derive,
                                        std::size_t rows_per_column) {
  std::vector<Estimand> estimands;
  for (const auto& [name, value] : model.parameters->groups()) {
    // The mirror elements of a covariance are one parameter under two names.
    const std::vector<std::string> names = element_names(name.text, value.shape);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Node node = value.nodes[i];
      const Parameter& parameter = model.parameters->elements()[node->index];
      estimands.push_back({.name = names[i],
                           .group = name.text,
                           .value = node,
                           .domain = parameter.bounds,
                           .is_parameter = true});
    }
  }
  DerivedScope scope(model.compiler, derive);
  Ranges ranges(model.parameters->bounds());
  for (const DeriveEntry& entry : derive) {
    if (model.parameters->find(entry.name.text) != nullptr) {
      throw InputError(entry.name.where,
                       fmt::format("'{}' is a parameter already", entry.name.text),
                       "give the derived estimand another name");
    }
    add_derived(estimands, scope, entry, ranges, rows_per_column);
  }
  return estimands;
}

}  // namespace thetahat
