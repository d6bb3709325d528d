#include "app/services/merge.hpp"

#include <fmt/core.h>

#include <set>

#include "app/services/cluster/shard_set.hpp"
#include "app/services/compute/reuse.hpp"
#include "app/services/results/manifest.hpp"
#include "app/services/results/results_folder.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "study/store/key_ranges.hpp"
#include "study/store/superseded.hpp"

namespace thetahat::services {
namespace {

namespace fs = std::filesystem;

void refuse_shard_as_destination(const MergeOptions& options) {
  for (const fs::path& shard : options.shards) {
    std::error_code absent;
    if (!fs::equivalent(shard, options.out, absent)) continue;
    throw InputError("--out is one of the folders to merge", "name another folder");
  }
}

/// Throws an InputError if `out` has another experiment's results. Shards from a machine with other
/// paths name no experiment file that exists here, and so cannot be checked.
void refuse_foreign_destination(const fs::path& out, const fs::path& shard) {
  const store::StoredRun run = store::Store::open_to_read(shard).run();
  const std::vector<fs::path> files = experiment_files(run.manifest, shard);
  const std::optional<store::StoredRun> last = last_run_in(out);
  if (last && last->identity != run.identity && !files.empty())
    refuse_other_experiment(out, files[0]);
}

/// Under a precision target, only a scenario's own shard knows where it stopped.
void note_stops(const store::Catalogue& of_shard, store::Catalogue& whole) {
  const std::set<std::string> known(whole.warnings.begin(), whole.warnings.end());
  for (const std::string& warning : of_shard.warnings) {
    if (!known.contains(warning)) whole.warnings.push_back(warning);
  }
  for (std::size_t scenario = 0; scenario < whole.scenarios.size(); ++scenario) {
    const std::optional<std::uint64_t> stop = of_shard.scenarios.at(scenario).stopped_at;
    if (stop) whole.scenarios[scenario].stopped_at = stop;
  }
}

/// The experiment is set last, so that a merge which is cut short leaves the earlier one in force.
void gather(const std::vector<fs::path>& shards, store::Store& merged) {
  const store::Store first = store::Store::open_to_read(shards[0]);
  store::Catalogue whole = first.catalogue();
  const store::StoredRun run = first.run();
  std::string last_manifest;
  std::set<std::string> current_keys;  // of the destination's last run
  with_salvage(merged, [&] {
    forget(merged, fits_where(merged, key_ranges_of(whole, std::nullopt),
                              [](Status status) { return !has_numbers(status); }));
    last_manifest = merged.run().manifest;
    if (last_manifest.empty()) return;
    for (const store::KeyRange& results : key_ranges_of(merged.catalogue(), std::nullopt))
      current_keys.insert(results.key);
  });

  MergedManifest manifest;
  for (const fs::path& folder : shards) {
    const store::Store shard = store::Store::open_to_read(folder);
    const store::Catalogue own = shard.catalogue();
    // The shard or the destination may have recomputed fits that both have, as after a change to a
    // script. The later run's fits stand.
    const store::KeyRanges ranges = key_ranges_of(own, shard.run().shard);
    store::KeyRanges replaced = ranges;
    if (is_later(last_manifest, shard.run().manifest)) {
      std::erase_if(replaced, [&](const store::KeyRange& results) {
        return current_keys.contains(results.key);
      });
    }
    forget(merged, replaced);
    copy_missing(shard, merged, ranges);
    merged.commit();
    note_stops(own, whole);
    manifest.add(shard.run().manifest);
  }
  if (manifest.mixes_c_libraries()) {
    errors::log_warning("the shards ran on different C libraries, which may change last digits");
  }
  merged.set_experiment(first.experiment());
  merged.set_run({run.identity, run.time_limit, std::nullopt, manifest.text()});
  merged.set_catalogue(whole);
}

}  // namespace

bool merge_shards(const MergeOptions& options, std::ostream& summary) {
  refuse_shard_as_destination(options);
  const std::vector<fs::path> shards = complete_shard_set(options.shards);
  if (!options.is_fresh) refuse_foreign_destination(options.out, shards[0]);

  store::Store merged = store::Store::open_to_write(options.out, options.is_fresh);
  gather(shards, merged);
  if (options.prunes) prune(merged, merged.catalogue());
  const bool all_have_fits = write_results(merged, options.out, summary);
  errors::log_note(fmt::format("results are in {}, and no longer need their shards",
                               text::printable(options.out.string())));
  return all_have_fits;
}

}  // namespace thetahat::services
