// `[solve]`: which levels a run tries next.
#pragma once

#include <map>
#include <string>

#include "study/measures/level_search.hpp"
#include "study/plan/plan.hpp"

namespace thetahat::services {

class LevelChooser {
 public:
  /// The store must have all the catalogue's results. It gives none once every search has ended.
  ///
  /// A setting that never reaches the target, as one in which the null is true, is then run at the
  /// others' answers, so that the size of a test stands beside its power.
  plan::Plan::Levels next(const store::Catalogue& catalogue, const store::Store& store);

 private:
  std::map<std::string, measures::Performance> measured_;  ///< by key
};

/// Throws an InputError if the experiment has [solve], as each level depends on all the
/// replications of those before it.
void refuse_shards_of_search(const experiment::Experiment& experiment);

}  // namespace thetahat::services
