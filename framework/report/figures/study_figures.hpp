// A study's plots. Each function adds the plots that apply, which may be none.
#pragma once

#include "report/figures/study_findings.hpp"
#include "report/page/page.hpp"

namespace thetahat::report {

/// Every plot, in the page's order.
void illustrate_study(const StudyFindings& study, Page& page);

// Plots of all scenarios.
void plot_convergence(const StudyFindings& study, Illustrations& illustrations);

// Plots of the scenarios that are shown in full.
void plot_sampling_distributions(const FactorialDesign& design, const EstimandFindings& findings,
                                 Illustrations& illustrations);
void plot_error_parts(const FactorialDesign& design, const EstimandFindings& findings,
                      Illustrations& illustrations);
void plot_zips(const FactorialDesign& design, const EstimandFindings& findings,
               Illustrations& illustrations);
void plot_calibration(const FactorialDesign& design, const EstimandFindings& findings,
                      Illustrations& illustrations);

/// " It rests on the first 4,096 replications.", if there are more.
std::string early_note(const FactorialDesign& design);

}  // namespace thetahat::report
