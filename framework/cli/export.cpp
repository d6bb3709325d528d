#include "cli/command_line.hpp"
#include "cli/data_export.hpp"
#include "cli/results_folder.hpp"
#include "cli/stored_plan.hpp"
#include "diagnostics/log.hpp"
#include "diagnostics/text.hpp"
#include "report/tables.hpp"
#include "store/block_reader.hpp"

namespace thetahat {

Exit export_command(const Words& words) {
  const Option data_option{"data", Option::Takes::nothing, "",
                           "also make the data sets again, and write them to data.csv"};
  const CommandLine line(words, "export RESULTS [options]",
                         {data_option, plugins_option, commands_option});
  const std::filesystem::path folder = line.operands(1, 1)[0];
  const Store store = Store::open_snapshot(folder);
  const Catalogue catalogue = store.catalogue();
  const std::string digest = digest_of_results(store, catalogue);
  const bool with_data = line.has(data_option.name);
  OutputFolder output = output_of(store, folder);
  for (const char* name : {estimates_file, fits_file}) output.require_free(name, false);
  if (with_data) {
    output.require_free(data_file, false);
    const Registry registry(line.plugin_paths());
    const std::unique_ptr<Plan> plan = plan_again(store, registry, line.has(commands_option.name));
    export_data(*plan, catalogue, output.stage(data_file, digest));
  }
  write_replications(store, catalogue, output, digest);
  output.commit();
  Words names{printable((folder / estimates_file).string()), fits_file};
  if (with_data) names.emplace_back(data_file);
  log_note("wrote " + list_of(names));
  return Exit::done;
}

}  // namespace thetahat
