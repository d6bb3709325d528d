// Cox's (1972) partial likelihood, given each subject's predictor eta and its gradient x.
//
// A set whose d events weigh W adds -(W/d) log(S - f E) for each f = 0, 1/d, ... (Efron 1977),
// where S and E are the sums of weight*exp(eta) over those at risk and over the events. Breslow's f
// is 0. The derivatives come from each subject's cumulative hazard (Therneau and Grambsch 2000,
// chapter 4).
#pragma once

#include <vector>

#include "risk_sets.hpp"

namespace thetahat::cox {

class PartialLikelihood {
 public:
  PartialLikelihood(const RiskSets& sets, std::size_t size, bool is_efron)
      : sets_(sets), size_(size), is_efron_(is_efron) {}

  /// Minus its logarithm, as for th_objective. The Hessian leaves out the curvature of eta.
  double evaluate(double* gradient, double* hessian);
  /// After an evaluation with a gradient: each subject's weighted martingale residual.
  const std::vector<double>& residuals() const { return residuals_; }
  /// Adds each subject's weighted score residual to its row of `scores`.
  void add_scores(double* scores);

  std::vector<double> eta;  ///< by subject
  std::vector<double> x;    ///< one subject after another

 private:
  /// Over a set's values of f, with h = W/(d (S - f E)): the sums of h and f h; and those of h,
  /// f h and f^2 h, each over S - f E.
  struct Sums {
    double hazard = 0, spared = 0, a = 0, b = 0, c = 0;
  };

  Sums sums_of(const RiskSets::Set& set, double at_risk, double of_events, auto& logs) const;
  double find_hazards(const RiskSets::Stratum& stratum);
  template <class Visit>
  void for_each_set(const RiskSets::Stratum& stratum, auto size, Visit visit);
  void add_subjects(auto size, double* gradient, double* hessian);
  void accumulate_means(auto size, double* means);
  void take_expected_mean(std::size_t i, auto size);

  const RiskSets& sets_;
  std::size_t size_;
  bool is_efron_;
  std::vector<double> risks_, residuals_;  ///< by subject
  std::vector<Sums> sums_;                 ///< by set
  std::vector<double> cumulative_;         ///< by set: its hazard and that of all earlier times
  std::vector<double> s_, e_;              ///< the gradients of S and E
  /// By set: the hazard times the mean of x, summed over it and all earlier times; and the part of
  /// its own term that its tied events are spared.
  std::vector<double> cumulative_means_, spared_means_;
};

}  // namespace thetahat::cox
