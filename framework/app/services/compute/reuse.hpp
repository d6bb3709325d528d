// Which of a store's results a run may reuse.
#pragma once

#include "app/services/compute/completion.hpp"

namespace thetahat::services {

/// Leaves under the keys of some of the plan's `scenarios` only results that still stand, with a
/// note of the others. Dropped are damaged blocks, crashes, timeouts that would now have more time,
/// and the methods to be redone. Stale results are set aside, and earlier versions that are current
/// again are restored.
void keep_reusable(const plan::Plan& plan, const store::Catalogue& scenarios,
                   const store::StoredRun& run, store::Store& store,
                   const CompletionOptions& options);

/// Whether a run would find nothing to do, as far as can be told without running a program.
bool is_up_to_date(const plan::Plan& plan, const store::StoredRun& run, const store::Store& store);

/// Calls `work`, which writes to the store. If it meets damage, the store is salvaged with a
/// warning, and `work` is called once more.
void with_salvage(store::Store& store, const std::function<void()>& work);

}  // namespace thetahat::services
