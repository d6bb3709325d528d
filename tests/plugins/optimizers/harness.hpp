// Runs the bundled optimizers as the host does: from their libraries, through the C ABI.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/loader/options.hpp"

namespace thetahat::testing {

using Vector = std::vector<double>;

struct Evaluation {
  double value;
  Vector gradient;
  Vector hessian;  ///< row after row
};

using Function = std::function<Evaluation(const Vector&)>;

struct Residuals {
  Vector values;
  Vector jacobian;  ///< a row for each coordinate
};

using Squares = std::function<Residuals(const Vector&)>;

struct Outcome {
  Vector point;
  std::uint32_t iterations = 0;
  std::vector<Vector> visited;  ///< every point that was evaluated, in order
};

class Optimizer {
 public:
  explicit Optimizer(const std::string& name, const loader::GivenOptions& given = {},
                     std::uint32_t max_dimension = 20);
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;
  ~Optimizer() { descriptor_->destroy(state_); }

  bool searches_unit_cube() const { return (descriptor_->flags & TH_OPTIMIZER_UNIT_CUBE) != 0; }

  Outcome minimize(const Function& function, const Vector& start, std::uint64_t seed = 1);
  /// The objective has only residuals, and the points visited are not kept.
  Outcome minimize_squares(const Squares& squares, const Vector& start);

 private:
  const th_optimizer* descriptor_;
  void* state_ = nullptr;
};

}  // namespace thetahat::testing
