#include "modelling/compiler/calls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"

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

}  // namespace thetahat::compiler
