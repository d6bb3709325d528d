#include "modelling/compiler/correlations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/arguments.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/distributions/lkj.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

/// The most by which a known matrix may miss its symmetry, or the ones of its diagonal.
constexpr double correlation_rounding = 1e-10;

/// Whether two elements differ. Elements that a scenario draws are taken on trust.
bool are_apart(const Compiler& compiler, Node a, Node b) {
  if (a->is(graph::Operation::copy)) a = a->inputs[0];
  if (a->is_constant() && b->is_constant())
    return !(std::abs(a->number - b->number) <= correlation_rounding);
  const auto is_bare = [](Node x) {
    return x->kind == graph::Kind::parameter || x->kind == graph::Kind::gather;
  };
  return compiler.parameters() != nullptr && a != b && (is_bare(a) || is_bare(b));
}

Nodes below_diagonal(const Compiler& compiler, NodeSpan matrix, std::size_t side,
                     const Location& where) {
  Nodes elements;
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const Node element = matrix[i * side + j];
      const Node mirror = i == j ? compiler.graph().constant(1) : matrix[j * side + i];
      if (!compiler.is_dormant() && are_apart(compiler, element, mirror)) {
        throw InputError(where, "a correlation matrix must be symmetric, with ones on its diagonal",
                         "write one as in [[1, r], [r, 1]]");
      }
      if (j < i) elements.push_back(element);
    }
  }
  return elements;
}

/// An expression that turns negative would give a valid covariance, of the opposite correlations.
Node checked_sd(Node sd) {
  const bool is_restricted = sd->kind == graph::Kind::parameter || sd->kind == graph::Kind::gather;
  return is_restricted || sd->is(graph::Operation::exp) ? sd
                                                        : select(at_most(0, sd), sd, not_a_number);
}

}  // namespace

std::vector<Nodes> compile_correlations(Compiler& compiler, const language::Expression& given) {
  const Value value = compiler.numbers(given);
  const Shape& shape = value.shape;
  if (shape.size() < 2 || shape.back().size != shape[shape.size() - 2].size ||
      shape.back().size < 2) {
    throw InputError(given.where, "a correlation matrix is needed here, not " + describe(shape),
                     "write one as in [[1, r], [r, 1]], or give the parameter a shape, as in "
                     "\"R[3, 3]\"");
  }
  if (const auto name = compiler.indexed_parameter_name(given))
    compiler.parameters()->require_unit_diagonal(*name);
  const std::size_t side = shape.back().size;
  std::vector<Nodes> matrices;
  for (std::size_t first = 0; first < value.nodes.size(); first += side * side) {
    matrices.push_back(
        below_diagonal(compiler, NodeSpan(value.nodes).subspan(first), side, given.where));
    if (compiler.parameters() != nullptr && !compiler.is_dormant())
      compiler.parameters()->restrict_to_correlations(matrices.back(), given.where);
  }
  return matrices;
}

Nodes correlation_matrix(const Nodes& below_diagonal) {
  const std::size_t side = distributions::triangle_side(below_diagonal.size()) + 1;
  Nodes matrix;
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j < side; ++j) {
      matrix.push_back(i == j ? below_diagonal[0]->graph->constant(1)
                              : below_diagonal[distributions::place_below_diagonal(i, j)]);
    }
  }
  return matrix;
}

Value compile_scaled_correlations(Compiler& compiler, const language::Expression& call,
                                  std::optional<Axis> axis) {
  const auto given = match_arguments(call, {"s", "R"}, 2);
  for (const language::Expression* argument : given) {
    if (axis) break;
    const Value value = compiler.numbers(*argument);
    if (!value.is_single()) axis = Axis{value.shape.back().size};
  }
  if (axis) {
    compiler.shape_parameter(*given[0], {*axis});
    compiler.shape_parameter(*given[1], {*axis, *axis});
  }
  const std::vector<Nodes> correlations = compile_correlations(compiler, *given[1]);
  const Value sds = compiler.numbers(*given[0]);
  const std::size_t side = distributions::triangle_side(correlations[0].size()) + 1;
  if (correlations.size() > 1 || sds.shape.size() > 1 ||
      (!sds.is_single() && sds.nodes.size() != side)) {
    throw InputError(call.where,
                     fmt::format("covariance needs {0} sds and one {0} by {0} matrix here", side),
                     "pick each row's own with an index, as in covariance(s[g], R[g])");
  }
  for (const Node sd : sds.nodes)
    admit(compiler, {"sd of covariance", distributions::Domain::nonnegative, {sd}},
          given[0]->where);

  Value result{.shape = {{side}, {side}}, .nodes = correlation_matrix(correlations[0])};
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j < side; ++j) {
      Node& element = result.nodes[i * side + j];
      element = checked_sd(sds.node(i)) * checked_sd(sds.node(j)) * element;
    }
  }
  return result;
}

bool calls_lkj(const Compiler& compiler, const language::Expression& expression) {
  return expression.kind == language::Expression::Kind::call && expression.text == "lkj" &&
         !compiler.registry().distributions().contains("lkj");
}

distributions::DistributionPointer compile_lkj(Compiler& compiler, const language::Expression& call,
                                               std::size_t side) {
  const language::Expression& given = *match_arguments(call, {"eta"}, 1)[0];
  const Value eta = compiler.numbers(given);
  if (!eta.is_single() || eta.extent() == per_row)
    throw InputError(given.where, "the eta of lkj must be one number, the same for all rows");
  const auto beta = compiler.registry().distributions().find("beta");
  if (beta == compiler.registry().distributions().end())
    throw InputError(call.where, "lkj needs the family beta, which no plugin gives");
  compiler.use_family("beta");
  distributions::DistributionPointer made =
      distributions::make_lkj(eta.nodes[0], side, *beta->second.descriptor);
  admit(compiler, made->arguments()[0], given.where);
  return made;
}

}  // namespace thetahat::compiler
