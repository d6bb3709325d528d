// Trial fits, which show two things of a user's estimator that its descriptor does not say: whether
// it takes weights, and whether it minimises the model's likelihood. Each fit has a process of its
// own, since a plugin may crash.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "inference/fit/method.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::plan {

struct TrialFindings {
  bool takes_weights = true;
  bool has_own_objective = false;
};

struct MethodPlan;
struct MethodSetting;

struct TrialSetting {
  const MethodSetting& of_method;
  const MethodPlan& plan;  ///< with its rows, slots and the results that it reads
  bool is_bundled;         ///< a bundled estimator needs no trial
};

/// Remembers its findings, so that a scenario gets the same ones whenever it is compiled.
class TrialFits {
 public:
  /// `method` has no errors to compute. With `is_refit`, it reads frequencies from the slot after
  /// the data's last. The first scenario that settles both questions answers for all others with
  /// the same source and options.
  TrialFindings of(const fit::Method& method, bool is_refit, const TrialSetting& setting);

 private:
  std::map<std::string, TrialFindings> findings_;
};

/// Throws an InputError for weights or errors that a method with these findings cannot have.
void check_findings(const fit::Method& method, const TrialFindings& findings,
                    const TrialSetting& setting);

}  // namespace thetahat::plan
