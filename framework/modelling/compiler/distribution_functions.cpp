// log_density(d, x), cdf(d, x), mean(d), kl(p, q) and the like, as the language calls them.
#include <algorithm>

#include "modelling/compiler/calls.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

/// The whole matrix for `var`, and the roots of its diagonal for `sd`.
Nodes spread(const distributions::Distribution& d, bool is_matrix) {
  const Nodes triangle = variance(d);
  const std::size_t side = distributions::triangle_side(triangle.size());
  Nodes elements;
  for (std::size_t i = 0; i < side; ++i) {
    if (!is_matrix) elements.push_back(sqrt(triangle[distributions::triangle_place(i, i)]));
    for (std::size_t j = 0; j < side && is_matrix; ++j) {
      elements.push_back(triangle[distributions::triangle_place(i, j)]);
    }
  }
  return elements;
}

Node at_point(const std::string& name, const distributions::Distribution& d, Node x) {
  require_single_outcome(d, name);
  if (name == "log_cdf") return log_cdf(d, x);
  if (name == "log_survival") return log_survival(d, x);
  return quantile(d, x);
}

Nodes summary(const std::string& name, const distributions::Distribution& d) {
  if (name == "mean") return mean(d);
  if (name == "var" || name == "sd") return spread(d, name == "var");
  return {name == "median" ? at_point(name, d, d.graph().constant(0.5)) : entropy(d)};
}

/// `function(d, i)` for each place i of `shape`, valid only where d is.
template <class Function>
Value of_each(const Value& distributions, const Shape& shape, graph::Extent extent,
              Function function) {
  Value result{.shape = shape};
  for (std::size_t i = 0; i < size_of(shape); ++i) {
    const distributions::Distribution& d = *distributions.distribution(i);
    for (const Node value : checked(d, function(d, i))) {
      result.nodes.push_back(broadcast(value, extent));
    }
  }
  return result;
}

Value compile_summary(const language::Expression& call, const Value& first) {
  match_arguments(call, {"d"}, 1);
  Value result = of_each(
      first, first.shape, first.extent(),
      [&](const distributions::Distribution& d, std::size_t) { return summary(call.text, d); });
  const std::size_t length = first.distribution(0)->length();
  if (length > 0 && call.text != "entropy") {
    result.shape.insert(result.shape.end(), call.text == "var" ? 2 : 1, Axis{length});
  }
  return result;
}

Value compile_kl(Compiler& compiler, const language::Expression& call, const Value& p) {
  const Value q = compiler.distributions(*match_arguments(call, {"p", "q"}, 2)[1]);
  return of_each(p, common_shape(p.shape, q.shape, call.where), std::max(p.extent(), q.extent()),
                 [&](const distributions::Distribution& d, std::size_t i) {
                   return Nodes{checked(*q.distribution(i), kl(d, *q.distribution(i)))};
                 });
}

/// The logarithms of the result and of its complement are those of the two tails.
Value compile_cdf(const Value& first, const Value& x, const Shape& shape) {
  Value result{.shape = shape};
  for (std::size_t i = 0; i < size_of(shape); ++i) {
    const distributions::Distribution& d = *first.distribution(i);
    require_single_outcome(d, "cdf");
    const Nodes tails = checked(d, Nodes{log_cdf(d, x.node(i)), log_survival(d, x.node(i))});
    result.nodes.push_back(
        broadcast(exp(log_tail(tails[0], tails[1])), std::max(first.extent(), x.extent())));
  }
  return result;
}

Value compile_at_point(Compiler& compiler, const language::Expression& call, const Value& first) {
  const language::Expression& given =
      *match_arguments(call, {"d", call.text == "quantile" ? "p" : "x"}, 2)[1];
  const Value x = compiler.numbers(given);
  if (call.text == "cdf")
    return compile_cdf(first, x, common_shape(first.shape, x.shape, call.where));
  const bool is_density = call.text == "log_density";
  const Shape points =
      is_density ? shape_of_outcomes(x.shape, *first.distribution(0), given.where) : x.shape;
  const std::size_t width = x.nodes.size() / size_of(points);
  return of_each(
      first, common_shape(first.shape, points, call.where), std::max(first.extent(), x.extent()),
      [&](const distributions::Distribution& d, std::size_t i) {
        const NodeSpan at = NodeSpan(x.nodes).subspan(points.empty() ? 0 : i * width, width);
        return Nodes{is_density ? joint_log_density(d, at) : at_point(call.text, d, at[0])};
      });
}

}  // namespace

const std::vector<std::string>& distribution_function_names() {
  static const std::vector<std::string> names{"mean",         "var",      "sd",         "median",
                                              "entropy",      "kl",       "cdf",        "log_cdf",
                                              "log_survival", "quantile", "log_density"};
  return names;
}

std::optional<Value> compile_distribution_function(Compiler& compiler,
                                                   const language::Expression& call,
                                                   const Value& first) {
  const std::vector<std::string>& names = distribution_function_names();
  const auto name = std::ranges::find(names, call.text);
  if (!first.is_distribution() || name == names.end()) return std::nullopt;
  if (call.text == "kl") return compile_kl(compiler, call, first);
  const bool takes_point = name > std::ranges::find(names, "kl");
  return takes_point ? compile_at_point(compiler, call, first) : compile_summary(call, first);
}

}  // namespace thetahat::compiler
