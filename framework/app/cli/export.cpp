#include "app/services/export.hpp"

#include "app/cli/shared_options.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"

namespace thetahat::cli {

Exit export_command(const Words& words) {
  const Option data_option{"data", Option::Takes::nothing, "",
                           "also make the data sets again, and write them to data.csv"};
  const Option covariance_option{"covariance", Option::Takes::nothing, "",
                                 "also write covariance.csv, for more than 200 parameters too"};
  const CommandLine line(words, "export RESULTS [options]",
                         {data_option, covariance_option, plugins_option, commands_option});
  const services::ExportOptions options{.folder = line.operands(1, 1)[0],
                                        .with_data = line.has(data_option.name),
                                        .with_covariance = line.has(covariance_option.name),
                                        .plugins = read_plugin_options(line)};
  Words names = services::export_replications(options);
  names.front() = text::printable((options.folder / names.front()).string());
  errors::log_note("wrote " + text::list_of(names));
  return Exit::done;
}

}  // namespace thetahat::cli
