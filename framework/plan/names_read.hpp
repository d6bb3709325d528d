// Which names a piece of an experiment takes from outside, judged from its text alone. A data file
// is read before anything can be compiled, and only these of its columns are.
#pragma once

#include <map>

#include "data/read_table.hpp"
#include "experiment/experiment.hpp"
#include "host/registry.hpp"
#include "plan/scenario_values.hpp"

namespace thetahat {

/// The columns that a source's file must or may have, for it and for all the methods.
WantedColumns wanted_columns(const Experiment& experiment, const DataSource& source,
                             const Registry& registry);

/// Of those, the ones that stand alone in a date(...), each where it first does.
std::map<std::string, Location> date_columns(const Experiment& experiment, const DataSource& source,
                                             const Registry& registry);

/// Those that are not the method's own parameters, definitions or derived estimands.
NameSet names_read_by(const MethodEntry& method, const Registry& registry);

/// Whether `where` reads something that is drawn or simulated, and so changes by replication.
bool condition_is_simulated(const DataSource& source);

/// The families that stand right of a `~`.
NameSet families_in(const Statements& statements, const Registry& registry);

}  // namespace thetahat
