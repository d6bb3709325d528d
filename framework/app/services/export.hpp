// `thetahat export`: every replication in a store, as CSV.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/services/options.hpp"

namespace thetahat::services {

struct ExportOptions {
  std::filesystem::path folder;  ///< of the results
  bool with_data = false;        ///< also make the data sets again, and write them to data.csv
  bool with_covariance = false;  ///< also write covariance.csv, however many parameters there are
  PluginOptions plugins;         ///< needed only for the data sets
};

/// Returns the names of the files that it has written to the folder.
std::vector<std::string> export_replications(const ExportOptions& options);

}  // namespace thetahat::services
