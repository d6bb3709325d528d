// The plots of a run with one replication. Each function adds any plots that apply.
#pragma once

#include "report/figures/fit_findings.hpp"
#include "report/page/page.hpp"

namespace thetahat::report {

/// Every plot, in the page's order.
void illustrate_fits(const FitFindings& fits, Page& page);

// Plots of the data.
void plot_regressions(const FitFindings& fits, Illustrations& illustrations);
void plot_marginals(const FitFindings& fits, Illustrations& illustrations);
void plot_quantiles(const FitFindings& fits, Illustrations& illustrations);
void plot_series(const FitFindings& fits, Illustrations& illustrations);

// Plots of the parameters.
void plot_likelihoods(const FitFindings& fits, Illustrations& illustrations);
void plot_posteriors(const FitFindings& fits, Illustrations& illustrations);
void plot_traces(const FitFindings& fits, Illustrations& illustrations);

// Plots of how well a posterior predicts.
void plot_loo(const FitFindings& fits, Illustrations& illustrations);
void plot_checks(const FitFindings& fits, Illustrations& illustrations);

plots::Mark mark_of(plots::Mark::Shape shape, const store::Curve& curve, plots::Style style);
/// From the curve's `lower` to its `upper`: a band, or a segment at each x.
plots::Mark limits_of(plots::Mark::Shape shape, const store::Curve& curve, plots::Style style);

/// Keeps as many panels as a chart has room for, and adds the chart unless it has none.
void add_chart(Illustrations& illustrations, std::string name, plots::Chart chart,
               std::string caption);

}  // namespace thetahat::report
