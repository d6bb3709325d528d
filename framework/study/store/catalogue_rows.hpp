// The catalogue as rows of JSON: the experiment at place 0, then each scenario at its number. A row
// a scenario keeps the parsed JSON small however many there are.
#pragma once

#include "study/store/catalogue.hpp"
#include "study/store/database.hpp"

namespace thetahat::store {

void write_catalogue_rows(Database& database, const Catalogue& catalogue);
Catalogue read_catalogue_rows(Database& database);

}  // namespace thetahat::store
