// What the plots of a run with one replication need, gathered while its fits are read.
#pragma once

#include <vector>

#include "report/figures/grid_plots.hpp"
#include "report/figures/predictive_findings.hpp"
#include "report/fit_reader.hpp"
#include "study/store/plot_data.hpp"

namespace thetahat::report {

struct PlottedFit {
  std::size_t scenario, method;
  store::PlotData plot;
};

/// The elements of an array, by one method in one scenario.
struct ArrayEstimate {
  std::string array;
  std::size_t scenario, method;
  bool has_intercept;
  std::vector<std::string> elements;
  std::vector<Reading> readings;
  std::size_t length = 0;  ///< of the whole array, of which `elements` may hold only the start
};

struct Trace {
  std::size_t scenario, method;
  std::string estimand;
  std::vector<std::vector<double>> chains;
};

struct FitFindings {
  /// The design must outlive this object.
  explicit FitFindings(const FactorialDesign& fitted);

  void add(std::size_t scenario, std::size_t method, const StoredFit& fit);

  // Each set of two or more fits that can be compared, with the best fit first.
  std::vector<std::vector<Reading>> aic_rivals() const;
  std::vector<std::vector<Reading>> evidence_rivals() const;

  const FactorialDesign& design;
  std::vector<Featured> estimands;
  std::vector<PlottedQuantity> estimates;  ///< one for each of `estimands`
  std::vector<Reading> log_likelihoods, aics, log_evidences;
  PredictiveFindings predictive;
  std::vector<PlottedFit> plots;
  std::vector<ArrayEstimate> arrays;
  std::vector<Trace> traces;
  std::size_t traceable = 0;  ///< how many traces exist, of which `traces` may hold only some
};

}  // namespace thetahat::report
