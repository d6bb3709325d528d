#include "modelling/compiler/labels.hpp"

#include <algorithm>

#include "base/text/unicode.hpp"
#include "input/language/labels.hpp"

namespace thetahat::compiler {

std::string as_written(const language::Expression& expression) {
  using Kind = language::Expression::Kind;
  if (expression.kind == Kind::name || expression.kind == Kind::text) return expression.text;
  const Location& where = expression.where;
  return where.file ? text::nfc(where.file->text.substr(where.offset, where.length))
                    : canonical(expression);
}

std::optional<std::size_t> find_label(const std::vector<std::string>& labels,
                                      const std::string& label) {
  auto found = std::ranges::find(labels, label);
  if (found == labels.end()) {
    found = std::ranges::find_if(
        labels, [&](const std::string& each) { return language::is_same_label(each, label); });
  }
  if (found == labels.end()) return std::nullopt;
  return found - labels.begin();
}

std::optional<std::size_t> labelled_place(const language::Expression& subscript, const Axis& axis) {
  if (!axis.levels) return std::nullopt;
  const std::string written = as_written(subscript);
  if (written == axis.column && subscript.kind != language::Expression::Kind::text)
    return std::nullopt;
  const std::vector<std::string>& labels = axis.levels->labels;
  const std::optional<std::size_t> place = find_label(labels, written);
  // Only a term of `linear` is code, whose spacing means nothing.
  return place && (axis.has_coefficients() || labels[*place] == written) ? place : std::nullopt;
}

std::vector<std::size_t> places_of_coefficients(const Axis& wanted, const Axis& given) {
  if (!wanted.has_coefficients() || !given.has_coefficients() || wanted.size != given.size)
    return {};
  std::vector<std::size_t> places;
  std::vector<bool> is_taken(given.size);
  for (const std::string& label : wanted.levels->labels) {
    const std::optional<std::size_t> place = find_label(given.levels->labels, label);
    if (!place || is_taken[*place]) return {};
    is_taken[*place] = true;
    places.push_back(*place);
  }
  return places;
}

Value with_labels(Value value, const LevelsPointer& labels) {
  if (!labels || value.is_single()) return value;
  Axis& axis = value.shape.back();
  if (!axis.levels && axis.size == labels->labels.size()) axis.levels = labels;
  return value;
}

}  // namespace thetahat::compiler
