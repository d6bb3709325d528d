#include "app/services/export.hpp"

#include "app/services/compute/stored_plan.hpp"
#include "app/services/results/data_export.hpp"
#include "app/services/results/results_folder.hpp"
#include "base/errors/input_error.hpp"
#include "report/tables/covariance_table.hpp"
#include "report/tables/tables.hpp"
#include "study/store/block_reader.hpp"

namespace thetahat::services {

std::vector<std::string> export_replications(const ExportOptions& options) {
  const store::Store store = store::Store::open_snapshot(options.folder);
  const store::Catalogue catalogue = store.catalogue();
  const std::string digest = digest_of_results(store, catalogue);
  std::vector<std::string> names{report::estimates_file, report::fits_file};
  if (options.with_data) names.emplace_back(report::data_file);
  if (options.with_covariance) {
    if (!report::has_covariances(catalogue, store::most_covariance_parameters)) {
      throw InputError("these results have no covariances",
                       "they are kept for a method with 1 to 2,000 parameters, in an experiment "
                       "with one replication");
    }
    names.emplace_back(report::covariance_file);
  }

  report::OutputFolder output = output_of(store, options.folder);
  for (const std::string& name : names) output.require_free(name, false);
  if (options.with_data) {
    const loader::Registry registry = options.plugins.load();
    const std::unique_ptr<plan::Plan> plan =
        plan_again(store, registry, options.plugins.allows_commands);
    export_data(*plan, catalogue, output.stage(report::data_file, digest));
  }
  write_replications(store, catalogue, output, digest);
  if (options.with_covariance)
    report::write_covariances(store, catalogue, store::most_covariance_parameters, output, digest);
  output.commit();
  return names;
}

}  // namespace thetahat::services
