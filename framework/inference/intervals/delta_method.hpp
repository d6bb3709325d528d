// From fitted parameters and their covariance to each estimand's estimate, error and interval.
#pragma once

#include <span>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/estimands.hpp"

namespace thetahat::intervals {

/// NaN stands for none.
struct Estimate {
  double value = not_a_number;
  double se = not_a_number;
  double lower = not_a_number;
  double upper = not_a_number;
  double truth_cdf = not_a_number;  ///< the posterior probability below the truth
};

/// estimate +- z se, on the scale that carries `domain` to the whole line: its own, a log or a
/// logit.
void set_interval(Estimate& estimate, graph::Bounds domain, double z);

class DeltaMethod {
 public:
  DeltaMethod(graph::Evaluator& evaluator, const std::vector<model::Estimand>& estimands);

  /// At the evaluator's parameters. A parameter that has no error has a variance of NaN, and so has
  /// no estimand that depends on it. Unless it is empty, `root` is a B for which B'B is the
  /// covariance: a variance taken from it loses half as many digits where the parameters are nearly
  /// collinear.
  void compute(std::span<const double> covariance, std::span<const double> root, double z,
               Estimate* estimates);

 private:
  struct Slope {
    std::size_t parameter;
    const double* value;
  };
  struct Entry {
    const double *value, *se, *lower, *upper;
    std::vector<Slope> slopes;
    graph::Bounds domain;
    bool is_centred;  ///< an intercept, which keeps its error though one of its slopes has none
  };

  double variance_from(std::span<const double> root, const Entry& entry) const;

  graph::Tape* tape_;
  std::size_t parameter_count_;
  std::vector<Entry> entries_;
};

}  // namespace thetahat::intervals
