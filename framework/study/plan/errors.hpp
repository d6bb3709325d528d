// Which kind of standard error a method has, and which errors and intervals it cannot have.
#pragma once

#include "inference/fit/method.hpp"

namespace thetahat::plan {

/// Whether the method's errors or intervals depend on the data's clusters, if there are any. Only
/// such methods lose the rows that lack one.
bool errors_use_clusters(const experiment::MethodEntry& entry,
                         const loader::EstimatorTraits& traits);

/// Sets the method's `se`, once its estimator, weights and cluster are set. Throws an InputError.
void choose_errors(fit::Method& method, const experiment::MethodEntry& entry, bool has_clusters);

/// Throws an InputError if the compiled model cannot give them.
void check_errors(const fit::Method& method, const experiment::MethodEntry& entry);

/// For an estimator that declares a test. Throws an InputError if the data have a `cluster` that
/// the estimator cannot see, unless the method says that its rows are to be taken as independent.
void check_test_of_clusters(const fit::Method& method, const experiment::MethodEntry& entry,
                            const std::optional<Name>& cluster);

}  // namespace thetahat::plan
