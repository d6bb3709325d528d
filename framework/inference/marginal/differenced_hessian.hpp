// Columns of a Hessian, as differences of an exact gradient.
//
// The differences are forward, over about 10^-5 standard errors, and have about six digits. Where
// some direction is nearly flat they are central, so that it can be told from one that is flat.
#pragma once
#include <functional>
#include <span>
#include <vector>

#include "modelling/model/transform.hpp"

namespace thetahat::marginal {

class DifferencedHessian {
 public:
  /// Fills the gradient by the coordinates, and then any further numbers whose derivatives are
  /// wanted too. False if the point is infeasible.
  using Function = std::function<bool(const double* point, std::vector<double>& values)>;

  /// `transform` must outlive it. Only these coordinates' rows and columns are found.
  DifferencedHessian(const model::Transform& transform, std::vector<std::size_t> coordinates);

  /// For a new data set.
  void forget();
  /// Suits the next step along the k-th coordinate to about this curvature.
  void expect_curvature(std::size_t k, double curvature);
  /// `values` are the function's at `point`.
  void fill(const Function& function, const double* point, const std::vector<double>& values,
            double* hessian);

  const std::vector<std::size_t>& coordinates() const { return coordinates_; }
  /// The derivatives of all the function's values by the k-th of those, from the last `fill`.
  const std::vector<double>& derivatives(std::size_t k) const { return derivatives_[k]; }

 private:
  bool difference(const Function& function, std::size_t k, double step,
                  const std::vector<double>& values, std::vector<double>& quotients);
  void step_forward(const Function& function, std::size_t k, const std::vector<double>& values);
  void copy_to(double* hessian) const;
  /// The curved coordinates' block of minus the Hessian, scaled to a diagonal of ones.
  struct Scaled {
    std::vector<std::size_t> coordinates;
    std::vector<double> units, matrix;
    double independence = 1;  ///< see solve::QuadraticModel
  };
  Scaled scaled(const double* hessian) const;
  void remove_noise(const Scaled& block, double* hessian) const;

  const model::Transform& transform_;
  std::vector<std::size_t> coordinates_;
  std::vector<double> steps_, last_steps_;  ///< for the next difference, and of the last
  std::vector<double> point_, backward_;
  std::vector<std::vector<double>> derivatives_;
};

}  // namespace thetahat::marginal
