#include "modelling/model/simulator.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/correlations.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/level_draws.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/targets.hpp"

namespace thetahat::model {
namespace {

compiler::LevelsPointer outcomes_of(const distributions::Distribution& distribution) {
  constexpr double most = 10'000;
  const auto [lower, upper] = distribution.support();
  if (!distribution.is_discrete() || !lower->is_constant() || !upper->is_constant() ||
      !(upper->number - lower->number < most)) {
    return nullptr;
  }
  std::vector<double> numbers(static_cast<std::size_t>(upper->number - lower->number) + 1);
  std::iota(numbers.begin(), numbers.end(), lower->number);
  return compiler::number_levels(std::move(numbers));
}

/// Fills `value`, which has the shape of the outcomes, with a draw for each.
void draw_into(compiler::Value& value, const compiler::Value& distributions,
               distributions::Draws& draws) {
  const graph::Extent extent = value.by.empty() ? draws.extent : per_row;
  for (std::size_t i = 0; i < size_of(value.shape); ++i) {
    const distributions::Distribution& distribution = *distributions.distribution(i);
    const Nodes draw = value.by.empty() ? joint_sample(distribution, draws)
                                        : sample_by_level(distribution, value.by, draws);
    for (const Node x : checked(distribution, draw)) value.nodes.push_back(broadcast(x, extent));
  }
  const std::size_t length = distributions.distribution(0)->length();
  if (length > 0) value.shape.push_back({length});
}

Simulated draw_correlations(compiler::Compiler& compiler, const language::Statement& statement,
                            distributions::Draws& draws) {
  const Name& name = statement.targets[0].name;
  compiler::Value value = outline_of(compiler, statement);
  const compiler::Shape& shape = value.shape;
  if (shape.size() != 2 || shape[0].size != shape[1].size || shape[0].size < 2 ||
      !value.by.empty()) {
    throw InputError(name.where, "lkj draws one square matrix", "write R[3, 3] ~ lkj(2)");
  }
  const auto lkj = compile_lkj(compiler, statement.value, shape[0].size);
  for (const Node x : compiler::correlation_matrix(checked(*lkj, lkj->sample(draws))))
    value.nodes.push_back(broadcast(x, draws.extent));
  compiler.define(name, value);
  return {name, value};
}

std::vector<Simulated> draw_from(compiler::Compiler& compiler, const language::Statement& statement,
                                 distributions::Draws& draws) {
  if (calls_lkj(compiler, statement.value)) return {draw_correlations(compiler, statement, draws)};
  compiler::Value value = outline_of(compiler, statement);
  const compiler::Value distributions = compiler.distributions(
      statement.value,
      {.elements = value.is_single() ? std::nullopt : std::optional(value.shape.back())});
  const distributions::Distribution& first = *distributions.distribution(0);
  if (statement.targets.size() > 1) require_fit(value, distributions, statement);
  if (!value.is_single()) {
    value.shape = shape_of_outcomes(value.shape, first, statement.targets[0].name.where);
  }
  value.shape = common_shape(value.shape, distributions.shape, statement.where);
  try {
    draw_into(value, distributions, draws);
  } catch (const distributions::Unsupported& unsupported) {
    throw InputError(statement.value.where, unsupported.what());
  }

  std::vector<Simulated> made;
  for (const language::Target& target : statement.targets) {
    const compiler::Value own =
        statement.targets.size() == 1
            ? value
            : compiler::Value{.nodes = {value.nodes[made.size()]}, .by = value.by};
    compiler.define(target.name, own);
    made.push_back({target.name, own, outcomes_of(first)});
  }
  compiler.solve_recursion();
  return made;
}

std::vector<Simulated> run(compiler::Compiler& compiler, const language::Statements& statements,
                           distributions::Draws& draws) {
  std::vector<Simulated> made;
  for (const language::Statement& statement : statements) {
    if (statement.random) {
      std::ranges::move(draw_from(compiler, statement, draws), std::back_inserter(made));
      continue;
    }
    compiler.define(statement);
    const Name& name = statement.targets[0].name;
    const compiler::Value& value = compiler.definitions().at(name.text);
    if (!value.is_distribution()) made.push_back({name, value});
  }
  // Outside the simulator, what was made for each level is a plain column.
  for (Simulated& each : made) {
    if (std::ranges::any_of(each.value.nodes, [](Node x) { return x->has_unknowns; }))
      each.value = compiler.definitions().at(each.name.text);
    each.value.by.clear();
  }
  return made;
}

/// Whether the expression has a subscript that may be a label.
bool may_pick_by_label(const language::Expression& expression) {
  const auto is_number = [](const language::Expression& subscript) {
    return subscript.kind == language::Expression::Kind::number;
  };
  return (expression.kind == language::Expression::Kind::index &&
          !std::ranges::all_of(std::span(expression.operands).subspan(1), is_number)) ||
         std::ranges::any_of(expression.operands, may_pick_by_label);
}

bool calls_linear(const language::Expression& expression) { return calls(expression, "linear"); }

/// A trial on a copy of the compiler, after which `b[x]` can stand before the `linear` that labels
/// b. A statement that fails for want of the labels is passed over.
void find_labels(compiler::Compiler compiler, const language::Statements& statements,
                 distributions::Draws draws) {
  if (std::ranges::none_of(statements, may_pick_by_label, &language::Statement::value) ||
      std::ranges::none_of(statements, calls_linear, &language::Statement::value)) {
    return;
  }
  for (const language::Statement& statement : statements) {
    try {
      run(compiler, {statement}, draws);
    } catch (const InputError&) {
      const Name& name = statement.targets[0].name;
      if (!compiler.definitions().contains(name.text))
        compiler.define(name, compiler::Value::of(compiler.graph().constant(1)));
    }
  }
}

}  // namespace

Simulator compile_simulator(compiler::Compiler& compiler, const language::Statements& draw,
                            const language::Statements& simulate, bool is_fresh) {
  distributions::Draws draws{.extent = scalar};
  Simulator simulator{.drawn = run(compiler, draw, draws)};
  for (const Simulated& drawn : simulator.drawn) {
    if (drawn.value.extent() != per_row) continue;
    throw InputError(drawn.name.where, "'draw' runs once a replication, so it cannot read a column",
                     "move this statement to 'simulate'");
  }
  compiler.set_rows(graph::Rows(compiler.graph(), {}));
  draws.extent = per_row;
  if (is_fresh) draws.next_site += 1U << 31;
  compiler.later_names().expect(names_read_ahead(simulate, true));
  find_labels(compiler, simulate, draws);
  simulator.columns = run(compiler, simulate, draws);
  return simulator;
}

}  // namespace thetahat::model
