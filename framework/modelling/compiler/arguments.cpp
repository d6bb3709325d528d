#include "modelling/compiler/arguments.hpp"

#include <fmt/core.h>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/correlations.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

[[noreturn]] void refuse_shape(const language::Expression& given, distributions::Domain domain,
                               const Shape& shape, const std::optional<Axis>& axis) {
  const std::size_t size = axis ? axis->size : 3;
  if (domain == distributions::Domain::covariance) {
    throw InputError(given.where, "a square matrix is needed here, not " + describe(shape),
                     fmt::format("write one as in [[2, 0.6], [0.6, 1]], or give the parameter a "
                                 "shape, as in \"S[{0}, {0}]\"",
                                 size));
  }
  const bool is_simplex = domain == distributions::Domain::simplex;
  throw InputError(given.where,
                   is_simplex ? "an array of shares is needed here" : "an array is needed here",
                   fmt::format("write one such as [0.2, 0.5, 0.3], or give the parameter a shape, "
                               "as in \"{}[{}]\"",
                               is_simplex ? "p" : "m", size));
}

/// The element that two mirror places of a matrix hold; NaN if they differ by more than rounding.
Node mirrored(Node below, Node above, const Location& where) {
  if (below == above) return below;
  const auto is_bare = [](Node x) {
    return x->kind == graph::Kind::parameter || x->kind == graph::Kind::gather;
  };
  if (is_bare(below) && is_bare(above)) {
    throw InputError(where, "a covariance must be symmetric",
                     "write the same parameter on both sides of the diagonal");
  }
  return select(at_most(abs(below - above), 1e-10 * abs(below)), below, not_a_number);
}

GivenArgument triangles_of(const Value& value, const Location& where) {
  const std::size_t side = value.shape.back().size;
  GivenArgument argument{{}, {value.shape.begin(), value.shape.end() - 2}, side};
  for (std::size_t first = 0; first < value.nodes.size(); first += side * side) {
    for (std::size_t i = 0; i < side; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        argument.nodes.push_back(
            mirrored(value.nodes[first + i * side + j], value.nodes[first + j * side + i], where));
      }
    }
  }
  return argument;
}

GivenArgument compile_covariance(Compiler& compiler, const language::Expression& given,
                                 const std::optional<Axis>& axis) {
  if (axis) compiler.shape_parameter(given, Shape{*axis, *axis});
  const bool is_scaled =
      given.kind == language::Expression::Kind::call && given.text == "covariance";
  const Value value =
      is_scaled ? compile_scaled_correlations(compiler, given, axis) : compiler.numbers(given);
  const Shape& shape = value.shape;
  if (shape.size() < 2 || shape.back().size != shape[shape.size() - 2].size) {
    refuse_shape(given, distributions::Domain::covariance, shape, axis);
  }
  if (const auto name = compiler.indexed_parameter_name(given)) {
    compiler.parameters()->require_symmetry(*name);
  }
  return triangles_of(value, given.where);
}

}  // namespace

Nodes GivenArgument::elements(std::size_t i) const {
  const std::size_t count = nodes.size() / size_of(shape);
  const auto first = nodes.begin() + (shape.empty() ? 0 : i * count);
  return {first, first + count};
}

GivenArgument compile_argument(Compiler& compiler, const language::Expression& given) {
  const Value value = compiler.numbers(given);
  return {value.nodes, value.shape};
}

GivenArgument compile_array_argument(Compiler& compiler, const language::Expression& given,
                                     distributions::Domain domain,
                                     const std::optional<Axis>& axis) {
  if (domain == distributions::Domain::covariance) return compile_covariance(compiler, given, axis);
  if (axis) compiler.shape_parameter(given, Shape{*axis});
  const Value value = compiler.numbers(given);
  if (!value.is_single()) {
    return {value.nodes,
            {value.shape.begin(), value.shape.end() - 1},
            value.shape.back().size,
            value.shape.back().levels};
  }
  // With a + b*x for a mean, the parameters are far more likely to lack a shape than to be shared.
  if (!axis || domain == distributions::Domain::simplex || value.nodes[0]->has_parameters()) {
    refuse_shape(given, domain, value.shape, axis);
  }
  return {Nodes(axis->size, value.nodes[0]), {}, axis->size};
}

void admit(Compiler& compiler, const distributions::Argument& argument, const Location& where) {
  if (compiler.is_dormant()) return;
  if (is_valid(argument)->is_constant(0)) {
    Value shown{.nodes = argument.elements};
    if (is_array(argument.domain)) shown.shape = {{argument.elements.size()}};
    const bool is_shown =
        shown.is_constant() && argument.domain != distributions::Domain::covariance;
    throw InputError(where,
                     fmt::format("the {} must be {}{}", argument.name, describe(argument.domain),
                                 is_shown ? ", not " + format_constant(shown) : ""));
  }
  if (compiler.parameters() != nullptr) compiler.parameters()->restrict(argument, where);
}

void require_support(const Compiler& compiler, const distributions::Distribution& distribution,
                     const Location& where) {
  if (compiler.is_dormant() || !has_support(distribution)->is_constant(0)) return;
  throw InputError(where, fmt::format("this {} has no values", distribution.name()),
                   "its lower end must be below its upper end");
}

}  // namespace thetahat::compiler
