// Elements of arrays by the labels that the result tables print for them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/language/syntax.hpp"
#include "modelling/compiler/value.hpp"

namespace thetahat::compiler {

/// A name or text without its quotes, or any other expression as the user wrote it.
std::string as_written(const language::Expression& expression);

/// The place of `label` among `labels`. Failing an exact match, spaces do not count.
std::optional<std::size_t> find_label(const std::vector<std::string>& labels,
                                      const std::string& label);

/// The element of `axis` whose label `subscript` spells, or whose level is that number. The column
/// that gave the axis its levels is never taken for a label.
std::optional<std::size_t> labelled_place(const language::Expression& subscript, const Axis& axis);

/// For each label of `wanted`, its place in `given`. Empty unless both axes are coefficients, with
/// the same labels in some order.
std::vector<std::size_t> places_of_coefficients(const Axis& wanted, const Axis& given);

/// `value` with `labels` on its last axis, if they are not null and that axis has room but no
/// levels.
Value with_labels(Value value, const LevelsPointer& labels);

}  // namespace thetahat::compiler
