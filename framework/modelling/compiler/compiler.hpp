// Turns expressions into nodes: looks names up, checks shapes, and finds the parameters' domains.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/loader/registry.hpp"
#include "input/language/syntax.hpp"
#include "modelling/compiler/later_names.hpp"
#include "modelling/compiler/parameters.hpp"
#include "modelling/compiler/scope.hpp"
#include "modelling/compiler/value.hpp"
#include "modelling/graph/rows.hpp"

namespace thetahat::compiler {

/// What is known of the outcomes that a distribution is for, from which parameters take their
/// shapes.
struct Outcomes {
  /// Gives the values of a single outcome, each of which needs a share. The argument is the axis
  /// that the shares have already, or null.
  std::function<Axis(const Axis*)> categories;
  /// Gives the values of a single outcome as levels. The argument says that their order matters.
  std::function<LevelsPointer(bool)> levels;
  /// The last axis of an array of outcomes, which may be the elements of a vector outcome.
  std::optional<Axis> elements;
};

/// Every mistake in the code is thrown as an InputError.
class Compiler {
 public:
  Compiler(Graph& graph, const loader::Registry& registry, Scope& scope)
      : graph_(&graph), registry_(&registry), scope_(&scope) {}

  /// Lets the code read `row` and `rows`, and aggregate columns.
  void set_rows(graph::Rows rows) { rows_ = rows; }
  void set_parameters(Parameters& parameters) { parameters_ = &parameters; }
  /// A compiler with the same definitions, that finds other names in `scope`.
  Compiler within(Scope& scope) const;

  Value compile(const language::Expression& expression);
  /// Compiles an expression of numbers, and refuses text and distributions.
  Value numbers(const language::Expression& expression);
  /// One number that is known before the run. `what` names the number in messages.
  double constant(const language::Expression& expression, const std::string& what);
  /// A whole number from 1 to `most` that is known before the run.
  std::size_t count(const language::Expression& expression, const std::string& what,
                    std::size_t most);
  /// Compiles an operand of `not`, `and`, `or` or `if`, and refuses a column that is not 0 or 1.
  Value condition(const language::Expression& expression);
  /// Refuses anything but distributions. A family's bare name makes its arguments parameters.
  Value distributions(const language::Expression& expression, const Outcomes& outcomes = {});

  /// Compiles a statement with `=`.
  void define(const language::Statement& statement);
  void define(const Name& name, Value value);
  const std::map<std::string, Value>& definitions() const { return definitions_; }
  /// For a statement that the caller has compiled, once all its targets are defined.
  void solve_recursion();
  LaterNames& later_names() { return later_names_; }
  /// Compiles what a `lag` takes from earlier rows, which may read the later names.
  Value lagged(const language::Expression& expression);
  /// The columns in the brackets of the definition that is being compiled, as g in m[g] = mean(y).
  const Nodes& level_keys() const { return level_keys_; }
  /// What a target's brackets give: a value without nodes, whose `by` is the leading columns in the
  /// brackets, and whose shape is the lengths that follow.
  Value outline_of(const language::Target& target);

  /// Whether the name is that of a definition, a parameter, a built-in value or one in the scope.
  bool knows(const std::string& name) const;

  /// Gives the last axis of a known array the labels that a `linear` reads it by. An array that is
  /// read by two lists of labels has none.
  void label_coefficients(const std::string& name, const LevelsPointer& labels);
  /// The labels by the arrays' names. They are null where two lists disagree.
  const std::map<std::string, LevelsPointer>& coefficients() const { return *coefficients_; }

  /// A value that shares an estimated array's name and size is its truth, and so takes its labels.
  void label_truth(const std::string& name, const Shape& shape) { (*truth_shapes_)[name] = shape; }

  /// The levels of `column`, which is text or takes few numbers.
  LevelsPointer levels_of(const Value& column, const Location& where);
  /// If `expression` is a parameter, indexed or not, requires that the parameter's last axes be
  /// `last`.
  void shape_parameter(const language::Expression& expression, const Shape& last);
  /// The name in `expression`, if the expression is just a parameter that can still be shaped.
  std::optional<Name> parameter_name(const language::Expression& expression) const;
  /// As `parameter_name`, but brackets may follow the name.
  std::optional<Name> indexed_parameter_name(const language::Expression& expression) const;

  /// See graph::with_saturation.
  Nodes with_saturation(NodeSpan nodes) const;

  Graph& graph() const { return *graph_; }
  const loader::Registry& registry() const { return *registry_; }
  Scope& scope() const { return *scope_; }
  /// Null where the code has no parameters, or where the parameters are frozen.
  Parameters* parameters() const {
    return parameters_ != nullptr && !parameters_->is_frozen() ? parameters_ : nullptr;
  }
  const graph::Rows& rows(const Location& where) const;
  graph::Series series(const Location& where) const;

  /// Notes a family that the code has used, so that results can be keyed by its plugin.
  void use_family(const std::string& name) { families_->insert(name); }
  const std::set<std::string>& families() const { return *families_; }

  /// With an axis, each `linear` has a row of coefficients for each of its elements.
  void set_predictor_axis(std::optional<Axis> axis) { predictor_axis_ = std::move(axis); }
  const std::optional<Axis>& predictor_axis() const { return predictor_axis_; }

  /// Inside the branch that a constant `if` passes over, values need not make sense.
  bool is_dormant() const { return dormant_; }

 private:
  Value look_up(const Name& name);
  Value labelled(const std::string& name, Value value) const;
  Value array(const language::Expression& expression);
  Value chain(const language::Expression& expression);
  Value choice(const language::Expression& call);
  Value call(const language::Expression& call);

  Graph* graph_;
  const loader::Registry* registry_;
  Scope* scope_;
  Parameters* parameters_ = nullptr;
  std::optional<graph::Rows> rows_;
  std::map<std::string, Value> definitions_;
  std::shared_ptr<std::set<std::string>> families_ = std::make_shared<std::set<std::string>>();
  std::shared_ptr<std::map<std::string, LevelsPointer>> coefficients_ =
      std::make_shared<std::map<std::string, LevelsPointer>>();
  std::shared_ptr<std::map<std::string, Shape>> truth_shapes_ =
      std::make_shared<std::map<std::string, Shape>>();
  std::optional<Axis> predictor_axis_;
  LaterNames later_names_;
  Nodes level_keys_;
  bool dormant_ = false, is_in_lag_ = false;
};

/// The names that have a built-in value, unless the user defines them.
const std::set<std::string>& built_in_values();

}  // namespace thetahat::compiler
