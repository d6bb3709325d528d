// The arguments of the priors in one level of a hierarchy, with their gradients.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::posterior {

/// Its numbers are those of the last run of its tape.
struct Hyperparameter {
  struct Derivative {
    std::uint32_t parameter;
    const double* value;
  };

  /// The chain rule, given a function's derivative by this hyperparameter.
  void pull_back(double by_this, double* gradient) const {
    for (const Derivative& each : derivatives) gradient[each.parameter] += by_this * *each.value;
  }

  const double* value;
  std::vector<Derivative> derivatives;
};

/// Compiles one tape, and puts a hyperparameter for each node in `compiled`.
graph::Tape& compile_hyperparameters(graph::Evaluator& evaluator, const Nodes& nodes,
                                     std::vector<Hyperparameter>& compiled);

/// What the data say of a nested parameter is found by differences of the gradient. A level with
/// more members than `most_probes` is probed that many times, with all of them moved at once by
/// random signs (Hutchinson 1989). Groups that share no rows need only one.
inline constexpr std::uint32_t most_probes = 12;
inline constexpr double probe_length = 1e-5;
/// How a probe, counted from 0, moves one of `count` members: by -1, 0 or 1.
double probe_sign(std::uint32_t probe, std::uint32_t member, std::uint32_t count);

/// Data with less than this part of the prior's precision are taken to say nothing.
inline constexpr double least_information = 1e-6;
/// Where the likelihood is almost straight its peak is not believed, beyond so many standard
/// errors.
inline constexpr double farthest_peak = 10;

/// A sum of logs. They are slow, so that of a product is taken only when it leaves a safe range.
class LogProduct {
 public:
  void multiply(double factor) {
    constexpr double least = 1e-100, greatest = 1e100;
    product_ *= factor;
    if (!(product_ > least && product_ < greatest)) sum_ += std::log(std::exchange(product_, 1));
  }
  double log() const { return sum_ + std::log(product_); }

 private:
  double sum_ = 0, product_ = 1;
};

}  // namespace thetahat::posterior
