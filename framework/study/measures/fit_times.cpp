#include "study/measures/fit_times.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::measures {

Figure seconds_a_fit(const store::Store& store, const store::Cell& cell,
                     std::uint64_t replications) {
  std::vector<double> times;
  store::Block first;
  store.for_each_block(
      cell.key, {0, std::min(replications, store::timed_replications)},
      [&](const store::StoredBlock& stored) {
        first.reset({stored.view.range().first, 1}, stored.view.estimands(), stored.view.scores());
        stored.view.copy_into(first);
        for (const double time : first.attachment(store::seconds_attachment)) times.push_back(time);
      });
  std::ranges::sort(times);
  times.resize(times.size() - times.size() / 10);
  // Trimming, and whatever else the machine was doing, leave no honest error.
  return {Moments::of(times).mean().value, NAN, times.size()};
}

}  // namespace thetahat::measures
