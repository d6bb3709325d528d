#include <fmt/core.h>

#include <iostream>

#include "app/cli/command_line.hpp"
#include "app/services/manifest.hpp"
#include "app/services/results_folder.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/page/page_files.hpp"
#include "report/report.hpp"
#include "study/store/key_ranges.hpp"

namespace thetahat::cli {
namespace {

/// For a run that is going.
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

Exit report_command(const Words& words) {
  const CommandLine line(words, "report RESULTS", {});
  const std::filesystem::path folder = line.operands(1, 1)[0];
  const bool is_going = store::Store::has_writer(folder);
  const store::Store store = store::Store::open_snapshot(folder);
  store::Catalogue catalogue = store.catalogue();
  if (is_going && !store.run().shard && !is_finished(store, catalogue, std::nullopt)) {
    catalogue = results_so_far(store, catalogue);
  }

  report::OutputFolder output = services::output_of(store, folder);
  const bool all_have_fits = write_report(store, catalogue, output, std::cout);
  std::cout.flush();
  output.commit();
  output.remove_others([](const report::WrittenFile& file) {
    return file.hash != report::unknown_origin && file.digest.empty() &&
           file.name != services::manifest_file;
  });
  errors::log_note("wrote " + text::printable((folder / report::page_file).string()));
  return all_have_fits ? Exit::done : Exit::no_usable_fit;
}

}  // namespace thetahat::cli
