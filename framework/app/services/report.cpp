#include "app/services/report.hpp"

#include <fmt/core.h>

#include <ostream>

#include "app/services/results/manifest.hpp"
#include "app/services/results/results_folder.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/page/page_files.hpp"
#include "report/report.hpp"
#include "study/store/key_ranges.hpp"

namespace thetahat::services {
namespace {

/// The catalogue of what a run that is still going has saved, with a warning that says so.
store::Catalogue results_so_far(const store::Store& store, const store::Catalogue& whole) {
  store::Catalogue part = finished_part(store, whole);
  if (part.scenarios.empty()) {
    throw InputError("the run has not saved any results yet", "try again in a few seconds");
  }
  std::uint64_t done = 0;
  for (std::size_t scenario = 0; scenario < part.scenarios.size(); ++scenario) {
    done += part.replications_of(scenario);
  }
  const std::string warning =
      fmt::format("the run is still going: these are its first {}, in {} of {}",
                  report::counted(done, "data set"), report::grouped(part.scenarios.size()),
                  report::counted(whole.scenarios.size(), "scenario"));
  errors::log_warning(warning);
  part.warnings.insert(part.warnings.begin(), warning);
  part.title = part.title.empty() ? "Results so far" : part.title + ": results so far";
  return part;
}

}  // namespace

bool rewrite_report(const std::filesystem::path& folder, std::ostream& summary) {
  const bool is_going = store::Store::has_writer(folder);
  const store::Store store = store::Store::open_snapshot(folder);
  store::Catalogue catalogue = store.catalogue();
  if (is_going && !store.run().shard && !is_finished(store, catalogue, std::nullopt)) {
    catalogue = results_so_far(store, catalogue);
  }

  report::OutputFolder output = output_of(store, folder);
  const bool all_have_fits = write_report(store, catalogue, output, summary);
  summary.flush();
  output.commit();
  output.remove_others([](const report::WrittenFile& file) {
    return file.hash != report::unknown_origin && file.digest.empty() && file.name != manifest_file;
  });
  errors::log_note("wrote " + text::printable((folder / report::page_file).string()));
  return all_have_fits;
}

}  // namespace thetahat::services
