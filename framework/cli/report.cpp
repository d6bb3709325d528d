#include "report/report.hpp"

#include <fmt/core.h>

#include <iostream>

#include "cli/command_line.hpp"
#include "cli/manifest.hpp"
#include "cli/results_folder.hpp"
#include "diagnostics/log.hpp"
#include "diagnostics/text.hpp"
#include "report/number_text.hpp"
#include "report/page_files.hpp"
#include "store/shares.hpp"

namespace thetahat {
namespace {

/// For a run that is going.
Catalogue results_so_far(const Store& store, const Catalogue& whole) {
  Catalogue part = finished_part(store, whole);
  if (part.scenarios.empty()) {
    throw InputError("the run has not saved any results yet", "try again in a few seconds");
  }
  std::uint64_t done = 0;
  for (std::size_t scenario = 0; scenario < part.scenarios.size(); ++scenario) {
    done += part.replications_of(scenario);
  }
  const std::string warning = fmt::format(
      "the run is still going: these are its first {}, in {} of {}", counted(done, "data set"),
      grouped(part.scenarios.size()), counted(whole.scenarios.size(), "scenario"));
  log_warning(warning);
  part.warnings.insert(part.warnings.begin(), warning);
  part.title = part.title.empty() ? "Results so far" : part.title + ": results so far";
  return part;
}

}  // namespace

Exit report_command(const Words& words) {
  const CommandLine line(words, "report RESULTS", {});
  const std::filesystem::path folder = line.operands(1, 1)[0];
  const bool is_going = Store::has_writer(folder);
  const Store store = Store::open_snapshot(folder);
  Catalogue catalogue = store.catalogue();
  if (is_going && !store.run().shard && !is_finished(store, catalogue, std::nullopt)) {
    catalogue = results_so_far(store, catalogue);
  }

  OutputFolder output = output_of(store, folder);
  const bool all_have_fits = write_report(store, catalogue, output, std::cout);
  std::cout.flush();
  output.commit();
  output.remove_others([](const WrittenFile& file) {
    return file.hash != unknown_origin && file.digest.empty() && file.name != manifest_file;
  });
  log_note("wrote " + printable((folder / page_file).string()));
  return all_have_fits ? Exit::done : Exit::no_usable_fit;
}

}  // namespace thetahat
