#pragma once

#include "input/data/read_table.hpp"
#include "input/data/table_text.hpp"

namespace thetahat::data {

/// Makes a column of codes a factor, whose levels are their labels in the order of the codes, if
/// every code in it has a label. If it is `listed_as_text`, a code without a label is its own.
/// A label that `data.missing` lists is a missing value.
void apply_value_labels(Column& column, const StoredVariable& variable, bool listed_as_text,
                        const FileFormat& format);

}  // namespace thetahat::data
