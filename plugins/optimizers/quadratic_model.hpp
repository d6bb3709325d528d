#pragma once

#include <cstddef>
#include <optional>
#include <thetahat/elimination_order.hpp>
#include <vector>

#include "common.hpp"

namespace thetahat {

struct Step {
  const double* move;  ///< holds until the model's next step
  double length;
  double predicted_fall;
};

/// Steps p that minimise g'p + p'Hp/2, for a gradient g and a Hessian H.
class QuadraticModel {
 public:
  explicit QuadraticModel(std::size_t max_dimension)
      : factors_(max_dimension * max_dimension), move_(max_dimension), scratch_(max_dimension) {}

  /// The derivatives are borrowed, and must be finite.
  void set(const double* gradient, const double* hessian, std::size_t dimension) {
    gradient_ = gradient;
    hessian_ = hessian;
    n_ = dimension;
    order_ = sdk::elimination_order(hessian, dimension);
  }

  /// p = -H^-1 g, if H is positive definite. The predicted fall is half the Newton decrement.
  std::optional<Step> newton_step();

  /// Corrects the move of the Newton step just found for the third derivatives, which the change of
  /// the Hessian over the `last` step shows. If the correction is not small, the step is left as it
  /// is.
  void bend(const Step& newton, const double* last, const double* hessian_before);

  /// Nearly the best p with |p| <= radius, for any H. The step stays out of flat directions.
  Step step_within(double radius);

 private:
  struct Bracket;

  bool factor(double shift, double ridge = 0);
  double divide(double* x) const;
  Step solve(double shift);
  Step shifted_step(double radius);
  Bracket bracket_shift(double radius) const;
  double next_shift(double shift, double length, double radius);
  double find_weakest_direction();
  std::optional<Step> stretch(const Step& step, double shift, double radius, double enough);
  std::optional<Step> solve_hard_case(const Step& inner, double shift, double radius,
                                      Bracket& bracket);

  const double* gradient_ = nullptr;
  const double* hessian_ = nullptr;
  std::size_t n_ = 0;
  std::vector<std::size_t> order_;  ///< of the factors' rows, unless that is their own
  std::vector<double> factors_;
  std::vector<double> move_;
  std::vector<double> scratch_;
};

}  // namespace thetahat
