#include "app/services/verify.hpp"

#include <fmt/core.h>

#include "app/services/compute/recomputation.hpp"
#include "app/services/compute/staleness.hpp"
#include "app/services/compute/stored_plan.hpp"
#include "base/os/resources.hpp"

namespace thetahat::services {
namespace {

void require_same_files(const plan::Plan& plan, const store::Store& store,
                        const store::Catalogue& catalogue,
                        const std::optional<store::Shard>& shard) {
  StalenessCheck check(plan, 1);
  for (std::size_t method = 0; method < plan.experiment().methods.size(); ++method) {
    for (const store::KeyRange& results : key_ranges_of(catalogue, shard, method)) {
      const std::optional<std::string> change = check.test_files(store, method, results);
      if (!change) continue;
      throw InputError(fmt::format("method '{}' cannot be recomputed: {} since the run",
                                   plan.experiment().methods[method].name.text, *change),
                       "restore it, or run the experiment again");
    }
  }
}

}  // namespace

Verification verify_results(const VerifyOptions& options,
                            const std::function<void(const std::string&)>& on_difference) {
  const store::Store store = store::Store::open_to_read(options.folder);
  const store::Catalogue catalogue = store.catalogue();
  const std::optional<store::Shard> shard = store.run().shard;
  if (!is_finished(store, catalogue, shard)) {
    throw InputError(fmt::format("the run in {} is unfinished", options.folder.string()),
                     "give the same 'thetahat run' command again to finish it");
  }
  const std::vector<runner::Task> comparable = runner::work_on(
      catalogue, fits_where(store, key_ranges_of(catalogue, shard), errors::has_numbers));

  const loader::Registry registry = options.plugins.load();
  const std::unique_ptr<plan::Plan> plan =
      plan_again(store, registry, options.plugins.allows_commands);
  require_same_files(*plan, store, catalogue, shard);

  const std::vector<runner::Task> sample = sample_of(comparable, options.sample);
  Verification counts;
  const auto compare = [&](const RecomputedFit& made) {
    ++counts.compared;
    const std::optional<std::string> change =
        difference(made.fit, stored_fit(store, made.cell, made.replication).value());
    if (!change) return;
    ++counts.different;
    on_difference(fmt::format("{}, method '{}': {}", made.place(), made.cell.method, *change));
  };
  recompute(*plan, sample, options.jobs.value_or(os::available_cores()), compare);
  const std::uint64_t aborted_in_store =
      count_fits(runner::all_work(catalogue, shard)) - count_fits(comparable);
  counts.aborted = aborted_in_store + count_fits(sample) - counts.compared;
  return counts;
}

}  // namespace thetahat::services
