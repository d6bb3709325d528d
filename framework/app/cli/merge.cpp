#include <fmt/core.h>

#include <set>

#include "app/cli/run_options.hpp"
#include "app/services/manifest.hpp"
#include "app/services/results_folder.hpp"
#include "app/services/reuse.hpp"
#include "app/services/shard_set.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "study/store/key_ranges.hpp"
#include "study/store/superseded.hpp"

namespace thetahat::cli {
namespace {

namespace fs = std::filesystem;

fs::path read_destination(const CommandLine& line) {
  fs::path out = line.value("out").value_or("");
  if (out.empty()) {
    throw InputError("merge needs --out", "name the folder for the results, such as results/NAME");
  }
  for (const std::string& shard : line.operands(1)) {
    std::error_code absent;
    if (!fs::equivalent(shard, out, absent)) continue;
    throw InputError("--out is one of the folders to merge", "name another folder");
  }
  return out;
}

/// Shards may come from a machine with other paths, and there is then no telling.
void refuse_another_experiment(const fs::path& out, const fs::path& shard) {
  const store::StoredRun run = store::Store::open_to_read(shard).run();
  const std::vector<fs::path> files = services::experiment_files(run.manifest, shard);
  const std::optional<store::StoredRun> last = services::last_run_in(out);
  if (last && last->identity != run.identity && !files.empty())
    services::refuse_namesake(out, files[0]);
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
  std::set<std::string> current_keys;  // those of the folder's last run
  services::with_salvage(merged, [&] {
    forget(merged, fits_where(merged, key_ranges_of(whole, std::nullopt),
                              [](Status status) { return !has_numbers(status); }));
    last_manifest = merged.run().manifest;
    if (last_manifest.empty()) return;
    for (const store::KeyRange& share : key_ranges_of(merged.catalogue(), std::nullopt))
      current_keys.insert(share.key);
  });

  services::MergedManifest manifest;
  for (const fs::path& folder : shards) {
    const store::Store shard = store::Store::open_to_read(folder);
    const store::Catalogue own = shard.catalogue();
    // Either may have recomputed what both have, as after a change to a script. The later run
    // stands.
    const store::KeyRanges shares = key_ranges_of(own, shard.run().shard);
    store::KeyRanges replaced = shares;
    if (services::is_later(last_manifest, shard.run().manifest)) {
      std::erase_if(replaced,
                    [&](const store::KeyRange& share) { return current_keys.contains(share.key); });
    }
    forget(merged, replaced);
    copy_missing(shard, merged, shares);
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

Exit merge_command(const Words& words) {
  const Option out_option{"out", Option::Takes::one_value, "RESULTS",
                          "the folder for the whole; it keeps its other results"};
  const CommandLine line(words, "merge SHARD... --out RESULTS [options]",
                         {out_option, fresh_option, prune_option, quiet_option});
  if (line.has(quiet_option.name)) set_verbosity(errors::Verbosity::warnings);
  const fs::path out = read_destination(line);
  const std::vector<fs::path> shards = services::complete_shard_set(line.operands(1));
  const bool is_fresh = line.has(fresh_option.name);
  if (!is_fresh) refuse_another_experiment(out, shards[0]);

  store::Store merged = store::Store::open_to_write(out, is_fresh);
  gather(shards, merged);
  if (line.has(prune_option.name)) prune(merged, merged.catalogue());
  const bool all_have_fits = services::publish(merged, out);
  errors::log_note(fmt::format("results are in {}, and no longer need their shards",
                               text::printable(out.string())));
  return all_have_fits ? Exit::done : Exit::no_usable_fit;
}

}  // namespace thetahat::cli
