// A study's plots. Each function adds those that apply, which may be none.
#pragma once

#include "report/figures/study_findings.hpp"
#include "report/page/page.hpp"

namespace thetahat::report {

/// All of them, in their order on the page.
void illustrate_study(const StudyFindings& study, Page& page);

// Of all scenarios.
void plot_convergence(const StudyFindings& study, Illustrations& illustrations);

// Of the scenarios that are shown in full.
void plot_sampling_distributions(const Design& design, const EstimandFindings& findings,
                                 Illustrations& illustrations);
void plot_error_parts(const Design& design, const EstimandFindings& findings,
                      Illustrations& illustrations);
void plot_zips(const Design& design, const EstimandFindings& findings,
               Illustrations& illustrations);
void plot_calibration(const Design& design, const EstimandFindings& findings,
                      Illustrations& illustrations);

/// " It rests on the first 4,096 replications.", if there are more.
std::string early_note(const Design& design);

}  // namespace thetahat::report
