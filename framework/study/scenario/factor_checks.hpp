// Columns of a file that would be misread as factors. Each check throws an InputError.
#pragma once

#include <functional>

#include "input/data/table.hpp"

namespace thetahat::scenario {

/// Refuses labels such as 1.1 and 1.10, which would merge into one level. `read_as_text` reads the
/// table again with the column as text, to quote both spellings. The error is located at `file`.
void refuse_two_spellings(const data::Column& column, const Name& file,
                          const std::function<data::Table()>& read_as_text);

/// Refuses cells such as 5%, 10% and 15%, which would become levels though they are numbers.
void refuse_numbers_with_signs(const data::Column& column);

}  // namespace thetahat::scenario
