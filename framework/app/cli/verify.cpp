#include <fmt/core.h>

#include <iostream>

#include "app/cli/run_options.hpp"
#include "app/services/recomputation.hpp"
#include "app/services/staleness.hpp"
#include "app/services/stored_plan.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::cli {
namespace {

constexpr std::uint64_t usual_sample = 100;
constexpr std::uint64_t largest_sample = 100'000;
constexpr std::uint64_t most_differences_shown = 10;

void require_same_files(const plan::Plan& plan, const store::Store& store,
                        const store::Catalogue& catalogue,
                        const std::optional<store::Shard>& shard) {
  services::StalenessCheck check(plan, 1);
  for (std::size_t method = 0; method < plan.experiment().methods.size(); ++method) {
    for (const store::KeyRange& share : key_ranges_of(catalogue, shard, method)) {
      const std::optional<std::string> change = check.test_files(store, method, share);
      if (!change) continue;
      throw InputError(fmt::format("method '{}' cannot be recomputed: {} since the run",
                                   plan.experiment().methods[method].name.text, *change),
                       "restore it, or run the experiment again");
    }
  }
}

Exit conclude(std::uint64_t compared, std::uint64_t different, std::uint64_t passed_over) {
  if (passed_over > 0) {
    errors::log_warning(fmt::format("{} crashed or timed out, and cannot be compared",
                                    report::counted(passed_over, "fit")));
  }
  if (compared == 0) {
    errors::log_error("nothing has been verified, as there is no fit to compare");
    return Exit::broke;
  }
  if (different == 0) {
    std::cout << fmt::format("{0} of {0} recomputed fits have the same bits as in the store\n",
                             report::grouped(compared));
    return Exit::done;
  }
  std::cout << fmt::format("{} of {} recomputed fits differ from the store\n",
                           report::grouped(different), report::grouped(compared))
            << std::flush;
  errors::log_error(
      "the results do not repeat. Look for a plugin or program that keeps state, reads the clock "
      "or seeds a generator of its own; or for another C library than that in manifest.json");
  return Exit::broke;
}

}  // namespace

Exit verify_command(const Words& words) {
  const Option sample_option{"sample", Option::Takes::one_value, "N",
                             "how many replications to compute again (default: 100)"};
  const CommandLine line(words, "verify RESULTS [options]",
                         {sample_option, jobs_option, plugins_option, commands_option});
  const std::string& folder = line.operands(1, 1)[0];
  const std::uint64_t size = line.count(sample_option.name, largest_sample).value_or(usual_sample);
  const std::size_t jobs = read_jobs(line);
  const store::Store store = store::Store::open_to_read(folder);
  const store::Catalogue catalogue = store.catalogue();
  const std::optional<store::Shard> shard = store.run().shard;
  if (!is_finished(store, catalogue, shard)) {
    throw InputError(fmt::format("the run in {} is unfinished", folder),
                     "give the same 'thetahat run' command again to finish it");
  }
  const std::vector<runner::Task> work = runner::work_on(
      catalogue, fits_where(store, key_ranges_of(catalogue, shard), errors::has_numbers));

  const loader::Registry registry(line.plugin_paths());
  const std::unique_ptr<plan::Plan> plan =
      services::plan_again(store, registry, line.has(commands_option.name));
  require_same_files(*plan, store, catalogue, shard);
  const std::vector<runner::Task> sample = services::sample_of(work, size);
  std::uint64_t compared = 0, different = 0;
  services::recompute(*plan, sample, jobs, [&](const services::RecomputedFit& made) {
    ++compared;
    const auto fault =
        difference(made.fit, services::stored_fit(store, made.cell, made.replication).value());
    if (!fault || ++different > most_differences_shown) return;
    std::cout << text::printable(
                     fmt::format("{}, method '{}': {}", made.place(), made.cell.method, *fault))
              << '\n';
  });
  const std::uint64_t without_numbers =
      count_fits(runner::all_work(catalogue, shard)) - count_fits(work);
  return conclude(compared, different, without_numbers + count_fits(sample) - compared);
}

}  // namespace thetahat::cli
