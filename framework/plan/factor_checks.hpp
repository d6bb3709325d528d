// Columns of a file that would be misread as factors. Each check throws an InputError.
#pragma once

#include <functional>

#include "data/table.hpp"

namespace thetahat {

/// Plots 1.1 and 1.10 would become one level. `read_as_text` reads the table again with the column
/// as text, for the message, which is at `file`.
void refuse_two_spellings(const Column& column, const Name& file,
                          const std::function<Table()>& read_as_text);

/// 5%, 10% and 15% would become levels, though they are numbers.
void refuse_numbers_with_signs(const Column& column);

}  // namespace thetahat
