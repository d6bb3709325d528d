#include "modelling/model/targets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/labels.hpp"

namespace thetahat::model {
namespace {

language::Expression whole_of(const language::Target& target) {
  return {.kind = language::Expression::Kind::name,
          .text = target.name.text,
          .where = target.name.where};
}

/// The shape of the parameter or definition that a target names. A column has no labels.
compiler::Shape labelled_shape(compiler::Compiler& compiler, const language::Target& target) {
  const bool is_own = compiler.parameter_name(whole_of(target)) ||
                      compiler.definitions().contains(target.name.text);
  return is_own ? compiler.compile(whole_of(target)).shape : compiler::Shape();
}

/// Whether a subscript is a label, or is a name that can be nothing but a misspelt one.
bool picks_by_label(compiler::Compiler& compiler, const language::Expression& index,
                    const compiler::Axis& axis) {
  const bool is_name = index.kind == language::Expression::Kind::name;
  return labelled_place(index, axis) ||
         (is_name && axis.levels && index.text != axis.column && !compiler.knows(index.text));
}

/// Whether any subscript is a label. Throws an InputError for one that is a column.
bool has_labels(compiler::Compiler& compiler, const language::Target& target) {
  const compiler::Shape shape = labelled_shape(compiler, target);
  bool has_label = false;
  for (std::size_t k = 0; k < target.indices.size(); ++k) {
    const language::Expression& index = target.indices[k];
    if (k < shape.size() && picks_by_label(compiler, index, shape[k])) {
      has_label = true;
    } else if (compiler.compile(index).extent() == per_row) {
      throw InputError(
          index.where, "a column in brackets left of ~ makes a random effect",
          fmt::format("write that in 'model'; for a prior on all of '{}', leave out the brackets",
                      target.name.text));
    }
  }
  return has_label;
}

/// `x[5]` is the whole of an array of 5, unless 5 is one of its levels. It is an element of a
/// longer array.
Targets compile_target(compiler::Compiler& compiler, const language::Target& target) {
  if (target.is_slopes) {
    const compiler::Value slopes = compiler.compile({.kind = language::Expression::Kind::call,
                                                     .text = "slopes",
                                                     .operands = {expression_of(target)},
                                                     .labels = {Name()},
                                                     .where = target.name.where});
    return {slopes, element_names(target.name.text, slopes.shape)};
  }
  const bool may_be_lengths = !has_labels(compiler, target);
  const Name& name = target.name;
  compiler::Value value = compiler.compile(whole_of(target));
  if (value.is_distribution())
    throw InputError(name.where, "a distribution cannot stand left of ~");
  const auto spans = [&](const language::Expression& index, const compiler::Axis& axis) {
    const compiler::Value size = compiler.compile(index);
    return !size.text && size.is_constant() &&
           size.nodes[0]->is_constant(static_cast<double>(axis.size));
  };
  if (target.indices.empty() ||
      (may_be_lengths && std::ranges::equal(target.indices, value.shape, spans))) {
    return {value, element_names(name.text, value.shape)};
  }
  value = compiler.compile(element_of(target));
  return {value, std::vector(value.nodes.size(), "an element of " + name.text)};
}

}  // namespace

language::Expression element_of(const language::Target& target) {
  language::Expression element{.kind = language::Expression::Kind::index,
                               .operands = {whole_of(target)},
                               .where = target.name.where};
  element.operands.insert(element.operands.end(), target.indices.begin(), target.indices.end());
  return element;
}

language::Expression expression_of(const language::Target& target) {
  return target.indices.empty() ? whole_of(target) : element_of(target);
}

std::string Targets::name_of_vector(std::size_t first, std::size_t length) const {
  if (length > 4) return fmt::format("({}, ..., {})", names[first], names[first + length - 1]);
  return fmt::format("({})", fmt::join(std::span(names).subspan(first, length), ", "));
}

Targets compile_targets(compiler::Compiler& compiler, const language::Statement& statement) {
  if (statement.targets.size() == 1) return compile_target(compiler, statement.targets[0]);
  Targets all{{.shape = {{statement.targets.size()}}}};
  for (const language::Target& target : statement.targets) {
    const auto [value, names] = compile_target(compiler, target);
    if (!value.is_single() || value.text) {
      throw InputError(target.name.where,
                       fmt::format("'{}' is {}, but each of several outcomes must be one number",
                                   target.name.text, value.text ? "text" : describe(value.shape)));
    }
    all.value.nodes.push_back(value.nodes[0]);
    all.names.push_back(names[0]);
  }
  return all;
}

compiler::Value outline_of(compiler::Compiler& compiler, const language::Statement& statement) {
  compiler::Value outline = compiler.outline_of(statement.targets[0]);
  if (statement.targets.size() == 1) return outline;
  for (const language::Target& target : statement.targets) {
    const compiler::Value own = compiler.outline_of(target);
    if (own.is_single() && own.by == outline.by) continue;
    throw InputError(target.name.where, "each of several outcomes must be one number",
                     "give them no brackets, or all the same column in brackets");
  }
  outline.shape = {{statement.targets.size()}};
  return outline;
}

void require_fit(const compiler::Value& targets, const compiler::Value& distributions,
                 const language::Statement& statement) {
  const distributions::Distribution& first = *distributions.distribution(0);
  if (statement.targets.size() > 1 && first.length() == 0) {
    throw InputError(statement.targets[1].name.where,
                     "this distribution has one outcome, not several",
                     "write a statement for each");
  }
  const compiler::Shape outcomes =
      shape_of_outcomes(targets.shape, first, statement.targets[0].name.where);
  if (outcomes.empty() && !distributions.is_single()) {
    throw InputError(statement.value.where,
                     fmt::format("this is {} of distributions, for a single outcome",
                                 describe(distributions.shape)),
                     "pick each row's element with an index, as in mu[g]");
  }
  common_shape(outcomes, distributions.shape, statement.where);
}

}  // namespace thetahat::model
