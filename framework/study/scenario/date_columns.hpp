// date(x), for a column x of the data, is stored as a column of days since 1970. Code that reads
// the days does not use x as a factor, so rows to predict may have dates that the fit never saw.
#pragma once

#include "input/data/table.hpp"

namespace thetahat::scenario {

/// Throws an InputError at `where` for a cell that is no ISO date or time. `rows_of` names the
/// table in that message: "the data".
data::Column days_column(const data::Table& table, const data::Column& dates, const Location& where,
                         const std::string& rows_of);

}  // namespace thetahat::scenario
