#include "app/services/results/results_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "app/services/results/manifest.hpp"
#include "report/report.hpp"
#include "study/store/block_reader.hpp"
#include "study/store/store_file.hpp"

namespace thetahat::services {

namespace fs = std::filesystem;

fs::path results_folder(const std::optional<fs::path>& out, const fs::path& experiment) {
  const fs::path parent = out.value_or("results");
  if (parent.empty()) throw InputError("--out is empty", "name a folder, or write . for this one");
  return parent / experiment.stem();
}

fs::path shard_folder(const fs::path& results, const store::Shard& shard) {
  return fmt::format("{}.shard-{}-of-{}", results.string(), shard.number, shard.count);
}

std::optional<store::StoredRun> last_run_in(const fs::path& folder) {
  try {
    return store::Store::open_to_read(folder).run();
  } catch (const InputError&) {
    return std::nullopt;  // Opening to write will start a store, or say what is wrong.
  }
}

void refuse_other_experiment(const fs::path& folder, const fs::path& experiment) {
  const std::optional<store::StoredRun> last = last_run_in(folder);
  if (!last) return;
  const std::vector<fs::path> owners = experiment_files(last->manifest, folder);
  std::error_code absent;
  const auto is_it = [&](const fs::path& file) { return fs::equivalent(file, experiment, absent); };
  if (owners.empty() || std::ranges::any_of(owners, is_it)) return;
  throw InputError(fmt::format("{} has the results of another experiment, {}", folder.string(),
                               owners.front().lexically_normal().string()),
                   "choose another folder with --out, or replace those results with --fresh");
}

void require_free_names(const fs::path& folder, const store::Catalogue& catalogue,
                        const store::StoredRun& run) {
  if (!store::has_contents(folder / store::store_file)) return;
  const std::optional<store::StoredRun> last = last_run_in(folder);
  const report::OutputFolder output(folder, input_files(run.manifest, folder));
  output.require_free(manifest_file, true);
  if (run.shard) return;
  const bool may_differ = !last || last->identity != run.identity;
  for (const std::string& name : report::report_files(catalogue))
    output.require_free(name, may_differ);
}

report::OutputFolder output_of(const store::Store& store, const fs::path& folder) {
  return report::OutputFolder(folder, input_files(store.run().manifest, folder));
}

bool write_results(const store::Store& store, const fs::path& folder, std::ostream& summary) {
  const store::StoredRun run = store.run();
  const store::Catalogue catalogue = store.catalogue();
  report::OutputFolder output = output_of(store, folder);
  const bool all_have_fits = run.shard || write_report(store, catalogue, output, summary);
  summary.flush();
  output.write(manifest_file, run.manifest);
  output.commit();

  std::string digest;
  output.remove_others([&](const report::WrittenFile& file) {
    if (file.hash == report::unknown_origin) return report::is_report_table(file.name);
    if (file.digest.empty() || run.shard) return true;
    if (digest.empty()) digest = digest_of_results(store, catalogue);
    return file.digest != digest;
  });
  return all_have_fits;
}

}  // namespace thetahat::services
