#include "app/cli/command_line.hpp"
#include "app/services/data_export.hpp"
#include "app/services/results_folder.hpp"
#include "app/services/stored_plan.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/tables/tables.hpp"
#include "study/store/block_reader.hpp"

namespace thetahat::cli {

Exit export_command(const Words& words) {
  const Option data_option{"data", Option::Takes::nothing, "",
                           "also make the data sets again, and write them to data.csv"};
  const CommandLine line(words, "export RESULTS [options]",
                         {data_option, plugins_option, commands_option});
  const std::filesystem::path folder = line.operands(1, 1)[0];
  const store::Store store = store::Store::open_snapshot(folder);
  const store::Catalogue catalogue = store.catalogue();
  const std::string digest = digest_of_results(store, catalogue);
  const bool with_data = line.has(data_option.name);
  report::OutputFolder output = services::output_of(store, folder);
  for (const char* name : {report::estimates_file, report::fits_file})
    output.require_free(name, false);
  if (with_data) {
    output.require_free(report::data_file, false);
    const loader::Registry registry(line.plugin_paths());
    const std::unique_ptr<plan::Plan> plan =
        services::plan_again(store, registry, line.has(commands_option.name));
    services::export_data(*plan, catalogue, output.stage(report::data_file, digest));
  }
  write_replications(store, catalogue, output, digest);
  output.commit();
  Words names{text::printable((folder / report::estimates_file).string()), report::fits_file};
  if (with_data) names.emplace_back(report::data_file);
  errors::log_note("wrote " + text::list_of(names));
  return Exit::done;
}

}  // namespace thetahat::cli
