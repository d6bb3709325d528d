// The days of date(x), for a column x of the data, are a column of their own. Code that reads them
// does not take x for a factor, so rows to predict may have dates that the fit never saw.
#pragma once

#include "data/table.hpp"

namespace thetahat {

/// Throws an InputError at `where` for a cell that is no ISO date or time. `rows_of` names the
/// table in that message: "the data".
Column days_column(const Table& table, const Column& dates, const Location& where,
                   const std::string& rows_of);

}  // namespace thetahat
