// What only posteriors have: a sampler's draws, Bayes factors, elpd_loo and predictive checks.
#pragma once

#include <iosfwd>

#include "report/figures/predictive_findings.hpp"
#include "report/output/output_folder.hpp"
#include "report/page/page.hpp"
#include "study/store/store.hpp"

namespace thetahat::report {

inline constexpr const char* draws_file = "draws.csv";

/// Stages draws.csv if there are draws, and shows the samplers' checks and the evidence.
void report_posteriors(const store::Store& store, const store::Catalogue& catalogue,
                       OutputFolder& output, std::ostream& terminal, Page& page);

/// Shows the comparison by elpd_loo, and the predictive checks.
void report_predictive(const FactorialDesign& design, const PredictiveFindings& findings,
                       std::ostream& terminal, Page& page);

}  // namespace thetahat::report
