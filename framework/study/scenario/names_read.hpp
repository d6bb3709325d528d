// Which names a piece of an experiment takes from outside, judged from its text alone. A data file
// must be read before anything can be compiled, and only the columns so named are loaded.
#pragma once

#include <map>

#include "base/loader/registry.hpp"
#include "input/data/read_table.hpp"
#include "input/experiment/experiment.hpp"
#include "study/scenario/scenario_values.hpp"

namespace thetahat::scenario {

/// The columns that a source's file must or may have, for the source and all the methods.
data::WantedColumns wanted_columns(const experiment::Experiment& experiment,
                                   const experiment::DataSource& source,
                                   const loader::Registry& registry);

/// Those of the wanted columns that are read only in square brackets, where a name may be a label,
/// or by `derive`, where it may be an estimand that the estimator declares.
NameSet possible_labels(const experiment::Experiment& experiment,
                        const experiment::DataSource& source, const loader::Registry& registry);

/// The columns that stand alone in a date(...), each with the place of its first such use.
std::map<std::string, Location> date_columns(const experiment::Experiment& experiment,
                                             const experiment::DataSource& source,
                                             const loader::Registry& registry);

/// The names that a method reads, other than its own parameters, definitions and derived estimands.
/// Tuned values count as read, and the code of `truth` does not count.
NameSet names_read_by(const experiment::MethodEntry& method, const loader::Registry& registry);

/// The names that `draw` and `simulate` make.
NameSet names_made(const experiment::DataSource& source);

/// Whether `where` reads something that is drawn or simulated, and so changes by replication.
bool condition_is_simulated(const experiment::DataSource& source);

/// The families that stand right of a `~`.
NameSet families_in(const language::Statements& statements, const loader::Registry& registry);

/// The names within any is_missing(...).
NameSet names_tested_in(const language::Expression& code);

}  // namespace thetahat::scenario
