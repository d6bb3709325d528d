// What each estimate is compared with: its truth, and the value that `rejection` tests.
#pragma once

#include <span>
#include <vector>

#include "modelling/model/estimands.hpp"
#include "study/scenario/method_scope.hpp"

namespace thetahat::truth {

struct Truth {
  Node value;               ///< free of parameters; no node if the estimand has no truth
  std::size_t row = 0;      ///< the row to read, if `value` is a column
  bool is_by_name = false;  ///< whether `value` is the scenario value of the estimand's name
  std::size_t place = 0;    ///< which element `value` is of the array that it was taken from
  bool is_false = false;    ///< whether `truth` says that the estimand has none
};

/// The truth of each estimand, from the first of these that exists:
///   1. the estimand's entry in the method's `truth`, where false means none;
///   2. the scenario value of the estimand's name;
///   3. for an estimand derived from parameters alone, its expression at the parameters' truths.
/// An array goes by its labels if it has those of the simulator's `linear`, and otherwise by place.
/// `compiler` reads `scope`, and has no parameters or definitions. Throws an InputError.
std::vector<Truth> find_truths(const experiment::MethodEntry& method,
                               const std::vector<model::Estimand>& estimands,
                               compiler::Compiler& compiler, scenario::MethodScope& scope);

/// The estimands that `name` stands for: an element such as "b[age]", or all of an array.
std::vector<std::size_t> estimands_named(const std::vector<model::Estimand>& estimands,
                                         const std::string& name);

/// The estimands of one group as an array, whose elements keep their labels.
compiler::Shape shape_of(std::span<const model::Estimand> group);

/// The value of `[null]` for each estimand, 0 by default. Throws an InputError.
std::vector<double> null_values(const std::vector<experiment::Definition>& entries,
                                const std::vector<model::Estimand>& estimands,
                                compiler::Compiler& compiler);

}  // namespace thetahat::truth
