// How an experiment's methods depend on one another, as far as their text shows.
#pragma once

#include "input/experiment/experiment.hpp"

namespace thetahat::experiment {

/// Finds the places of the methods that `against` and `impute` name, and marks each method that a
/// later one may read. Throws an InputError for a name that is no earlier method's.
void link_methods(Experiment& experiment);

/// Whether `name` is spelt as METHOD.NAME is for this method. A column of that name still wins.
inline bool is_result_of(const MethodEntry& method, const std::string& name) {
  return name.size() > method.name.text.size() + 1 && name.starts_with(method.name.text) &&
         name[method.name.text.size()] == '.';
}

/// Throws the InputError for a `use`, in the method `reader`, of one that is not above it.
[[noreturn]] void refuse_reading_ahead(const Location& use, const MethodEntry& reader,
                                       const MethodEntry& read);

}  // namespace thetahat::experiment
