// Columns of a file that would be misread as factors. Each check throws an InputError.
#pragma once

#include <functional>

#include "input/data/table.hpp"

namespace thetahat::scenario {

/// Plots 1.1 and 1.10 would become one level. `read_as_text` reads the table again with the column
/// as text, for the message, which is at `file`.
void refuse_two_spellings(const data::Column& column, const Name& file,
                          const std::function<data::Table()>& read_as_text);

/// 5%, 10% and 15% would become levels, though they are numbers.
void refuse_numbers_with_signs(const data::Column& column);

}  // namespace thetahat::scenario
