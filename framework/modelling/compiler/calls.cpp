#include "modelling/compiler/calls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"

namespace thetahat::compiler {

std::vector<const language::Expression*> match_arguments(const language::Expression& call,
                                                         const std::vector<std::string>& names,
                                                         std::size_t required) {
  const auto usage = [&] { return fmt::format("write {}({})", call.text, fmt::join(names, ", ")); };
  std::vector<const language::Expression*> matched(names.size());
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    const Name& label = call.labels[i];
    if (label.text.empty()) continue;
    const std::size_t place = std::ranges::find(names, label.text) - names.begin();
    if (place == names.size()) {
      throw InputError(label.where, fmt::format("{} has no argument '{}'", call.text, label.text),
                       text::suggest(label.text, names));
    }
    if (matched[place] != nullptr) {
      throw InputError(label.where, fmt::format("'{}' is given twice", label.text), usage());
    }
    matched[place] = &call.operands[i];
  }
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    if (!call.labels[i].text.empty()) continue;
    const auto free = std::ranges::find(matched, nullptr);
    if (free == matched.end()) {
      throw InputError(call.operands[i].where,
                       fmt::format("{} takes {} argument{}, not {}", call.text, names.size(),
                                   names.size() == 1 ? "" : "s", call.operands.size()),
                       usage());
    }
    *free = &call.operands[i];
  }
  for (std::size_t i = 0; i < required; ++i) {
    if (matched[i] != nullptr) continue;
    throw InputError(call.where, fmt::format("{} needs its argument '{}'", call.text, names[i]),
                     usage());
  }
  return matched;
}

Value each_element(const std::vector<Value>& operands, const Location& where,
                   const std::function<Node(NodeSpan)>& build) {
  Value result;
  for (const Value& operand : operands)
    result.shape = common_shape(result.shape, operand.shape, where);
  Nodes x(operands.size());
  for (std::size_t i = 0; i < size_of(result.shape); ++i) {
    graph::Extent extent = scalar;
    for (std::size_t k = 0; k < x.size(); ++k) {
      x[k] = operands[k].node(i);
      extent = std::max(extent, x[k]->extent);
    }
    // A column stays a column even if it simplifies to a number, or its sum would change.
    result.nodes.push_back(broadcast(build(x), extent));
  }
  return result;
}

void require_numbers(const Value& value, const Location& source) {
  if (value.is_distribution()) {
    throw InputError(source, "this is a distribution, where a number is needed",
                     "draw from it or score it with ~, or take a function of it, such as its mean");
  }
  if (value.text) {
    throw InputError(source, "this is text, where a number is needed",
                     fmt::format("compare it with a level, as in x == '{}', use it as an index, or "
                                 "pass it to linear",
                                 value.text->labels.back()));
  }
}

LevelsPointer unify_text(std::span<Value> values, const Location& where) {
  if (std::ranges::none_of(values, [](const Value& value) { return value.text != nullptr; }))
    return {};
  std::set<std::string> labels;
  for (const Value& value : values) {
    if (!value.text && value.is_single() &&
        value.nodes[0] == graph::missing_value(*value.nodes[0]->graph))
      continue;
    if (!value.text) {
      throw InputError(where, "this mixes text with numbers",
                       "write text in single quotes, and a number without them");
    }
    labels.insert(value.text->labels.begin(), value.text->labels.end());
  }
  // If one value has all the levels, its order stands.
  const auto whole = std::ranges::find(values, labels.size(), [](const Value& value) {
    return value.text ? value.text->labels.size() : 0;
  });
  LevelsPointer levels =
      whole != values.end() ? whole->text : text_levels({labels.begin(), labels.end()});
  for (Value& value : values) {
    if (value.text) value = recoded(value, levels);
  }
  return levels;
}

Nodes compile_keys(Compiler& compiler, const language::Expression* by) {
  if (by == nullptr) return {};
  // The columns in [g, h] may be text and numbers.
  const bool is_list = by->kind == language::Expression::Kind::array;
  Nodes keys;
  for (const language::Expression& code : is_list ? std::span(by->operands) : std::span(by, 1)) {
    const Value key = compiler.compile(code);
    if (key.is_distribution() || !key.is_single() || key.extent() != per_row ||
        key.nodes[0]->has_parameters() || key.nodes[0]->has_unknowns) {
      throw InputError(code.where, "'by' takes a column of the data",
                       "write by = g, or by = [g, h] for several");
    }
    compiler.scope().check_factor(key.nodes[0]);
    keys.push_back(key.nodes[0]);
  }
  return keys;
}

}  // namespace thetahat::compiler
