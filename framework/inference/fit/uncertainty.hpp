// The standard errors and intervals of a fit that has an optimum.
#pragma once

#include <optional>

#include "inference/fit/optimum.hpp"
#include "inference/intervals/delta_method.hpp"
#include "inference/intervals/profile.hpp"
#include "modelling/model/row_scores.hpp"

namespace thetahat::fit {

class Uncertainty {
 public:
  Uncertainty(const Method& method, const ModelServices& services);

  /// Replaces the covariance from the objective's curvature by the one that the method asks for.
  void adjust_covariance(const Answer& answer, Fit& fit);
  /// Sets the estimates of the method's estimands, by the delta method.
  void estimate(Fit& fit);
  /// Replaces their intervals.
  void profile(Answer& answer, const Optimum& optimum, Fit& fit);

  double critical_value(const Fit& fit) { return critical_value_.on(fit.degrees_of_freedom); }

 private:
  bool is_spoilt_by_rounding(const Fit& fit);

  const Method& method_;
  ModelFunctions& functions_;
  solve::Solver& solver_;
  model::RowScores scores_;
  intervals::CriticalValue critical_value_;
  // Each of these is made when it is first needed.
  graph::Tape* unexplained_fractions_ = nullptr;
  std::optional<intervals::DeltaMethod> delta_method_;
  std::optional<intervals::Profile> profile_;
};

}  // namespace thetahat::fit
