// The standard errors and intervals of a fit that has an optimum, by the method's kind of error.
#pragma once

#include <optional>

#include "inference/fit/optimum.hpp"
#include "inference/fit/restrictions.hpp"
#include "inference/intervals/delta_method.hpp"
#include "inference/intervals/profile.hpp"
#include "inference/intervals/sandwich.hpp"
#include "inference/solve/loose_directions.hpp"

namespace thetahat::fit {

class Uncertainty {
 public:
  /// `stacked` may be null.
  Uncertainty(const Method& method, const ModelServices& services, StackedErrors* stacked);

  /// Replaces the covariance from the objective's curvature by the one that the method asks for.
  void adjust_covariance(const Answer& answer, Fit& fit);
  /// Sets the estimates of the method's estimands, with Wald intervals.
  void estimate(Fit& fit);
  /// For a fit without a single optimum: sets the estimates that do not move in its loose
  /// directions, and nothing else.
  void estimate_identified(const solve::LooseDirections& directions, Fit& fit);
  /// Replaces their intervals. `null_values` is as in Context.
  void profile(Answer& answer, const Optimum& optimum, std::span<const double> null_values,
               Fit& fit);

  /// After `estimate`: sets the p-values that the user wrote, in place of any others.
  void copy_own_p_values(Fit& fit) const {
    delta_method_.value().copy_p_values(fit.estimates.data());
  }
  /// Of the estimands that are parameters, after `estimate`.
  std::vector<double> parameter_covariance(const Fit& fit) const;

  intervals::CriticalValue& critical_value() { return critical_value_; }

 private:
  /// The estimands that have one thing to be said of them.
  struct Remarked {
    void add(const std::string& name);
    std::string names() const;

    std::vector<std::string> first;
    std::size_t count = 0;
  };
  struct Remarks {
    Remarked unsupported, irregular, fixed;
  };

  intervals::WorkingRows* working_rows();
  bool begin_sandwich(const Fit& fit);
  void take_sandwich(Fit& fit);
  void take_sandwich_of_groups(Fit& fit);
  void take_dispersion(Fit& fit);
  bool is_spoilt_by_rounding(const Fit& fit);
  double refine_error(std::size_t estimand, Fit& fit, Remarks& remarks);
  double stack_error(std::size_t estimand, Fit& fit, Remarks& remarks);
  void estimate_restrictions(Fit& fit);
  void note(const Remarks& remarks, Fit& fit) const;

  const Method& method_;
  ModelFunctions& functions_;
  solve::Solver& solver_;
  StackedErrors* stacked_;
  model::RowScores scores_;
  intervals::CriticalValue critical_value_;
  bool reads_aggregates_;
  model::SparseVector gradient_;
  // Each of these is made when it is first needed.
  graph::Tape* unexplained_fractions_ = nullptr;
  std::optional<intervals::WorkingRows> working_rows_;
  std::optional<intervals::Sandwich> sandwich_;
  std::optional<intervals::DeltaMethod> delta_method_;
  std::optional<intervals::Profile> profile_;
  std::optional<RestrictionErrors> restrictions_;

  // Of the fit in hand.
  solve::Covariance model_covariance_;  ///< unless the kind of error is "observed"
  bool has_sandwich_ = false;
  std::vector<std::uint32_t> unsupported_;  ///< the parameters that the sandwich says too little of
};

}  // namespace thetahat::fit
