// An element's label in square brackets, as the result tables print it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace thetahat::language {

/// The length of the label that `rest` starts with, if that label is no expression: a term with its
/// level, as in `region=north east`, or words such as `New York` and `2nd`. Otherwise 0.
std::size_t label_length(std::string_view rest);

/// The label without the spaces and quotes around its term and its level.
std::string plain_label(std::string_view written);

/// Whether two labels differ at most in spaces and backquotes, as `x^2` and `x ^ 2` do.
bool is_same_label(std::string_view first, std::string_view second);

}  // namespace thetahat::language
