// Profile log likelihoods, traced outwards from the maximum.
//
// With f the negative log likelihood and h an estimand, the profile at t is where f' = λ h' and
// h = t. Newton's method on those equations needs two or three steps from the point before, and no
// optimizer plugin, which might be slow or stop short.
#pragma once

#include <optional>

#include "inference/fit/method.hpp"
#include "modelling/model/log_density.hpp"
#include "study/plot_data/fitted_model.hpp"
#include "study/store/plot_data.hpp"

namespace thetahat::plot_data {

class ProfileCurves {
 public:
  /// The likelihood must be smooth. It looks for its maximum from the working parameters `start`.
  ProfileCurves(Graph& graph, graph::Evaluator& evaluator, const model::Model& model,
                const Numbers& start);

  /// Down to `depth` below the maximum, or as far as it can be followed. Empty if there is no
  /// plain maximum.
  store::Curve trace(const model::Estimand& estimand, double depth);

 private:
  struct Expansion {
    double value;
    Numbers gradient, hessian;
  };

  struct Place {
    Numbers point;
    double estimand, rise;
    double slope;  ///< λ
  };

  Expansion expand(model::LogDensity& function, const Numbers& point, double sign) const;
  bool find_maximum();
  std::optional<Place> move(model::LogDensity& estimand, Place place, double target, double se);
  store::Curve follow(model::LogDensity& estimand, graph::Bounds domain, Place place,
                      double signed_se, double depth);

  Graph& graph_;
  graph::Evaluator& evaluator_;
  model::Transform coordinates_;
  model::LogDensity likelihood_;
  Numbers best_, covariance_;
  double least_ = 0;
  bool has_maximum_ = false;
};

/// Each parameter's bounds on the evaluator's data.
std::vector<graph::Bounds> parameter_bounds(graph::Evaluator& evaluator, const model::Model& model);

}  // namespace thetahat::plot_data
