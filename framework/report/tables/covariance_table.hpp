// covariance.csv: the covariance of each ordered pair of a fit's parameters.
#pragma once

#include <string>

#include "report/output/output_folder.hpp"
#include "study/store/store.hpp"

namespace thetahat::report {

inline constexpr const char* covariance_file = "covariance.csv";
/// A report leaves out a method with more parameters, and an export does not.
inline constexpr std::size_t most_reported_parameters = 200;

/// Whether the experiment is no study, and has a method with 1 to `most_parameters` parameters.
bool has_covariances(const store::Catalogue& catalogue, std::size_t most_parameters);

void write_covariances(const store::Store& store, const store::Catalogue& catalogue,
                       std::size_t most_parameters, OutputFolder& output,
                       const std::string& digest = {});

}  // namespace thetahat::report
