// Columns of a Hessian, as differences of an exact gradient.
//
// A step is about a thousandth of a standard error. A forward difference then has about four
// digits, which is enough to steer a search. Near a stationary point, where the errors are taken,
// the differences are central unless the gradient is very costly, and have about seven.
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
  /// `values` are the function's at `point`.
  void fill(const Function& function, const double* point, const std::vector<double>& values,
            bool is_costly, double* hessian);

  const std::vector<std::size_t>& coordinates() const { return coordinates_; }
  /// The derivatives of all the function's values by the k-th of those, from the last `fill`.
  const std::vector<double>& derivatives(std::size_t k) const { return derivatives_[k]; }

 private:
  bool difference(const Function& function, std::size_t k, double step,
                  const std::vector<double>& values, std::vector<double>& quotients);
  void step_forward(const Function& function, std::size_t k, const std::vector<double>& values);
  void remove_noise(double noise, double* hessian) const;

  const model::Transform& transform_;
  std::vector<std::size_t> coordinates_;
  std::vector<double> steps_, point_, backward_;
  std::vector<std::vector<double>> derivatives_;
};

}  // namespace thetahat::marginal
