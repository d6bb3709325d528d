// What every search by NLopt needs: a budget, the best point so far, and a handle.
#pragma once

#include <nlopt.h>

#include <cstdint>
#include <memory>
#include <span>
#include <thetahat/optimizer.hpp>
#include <vector>

#include "../common.hpp"

namespace thetahat {

constexpr th_option max_evaluations_option(double default_value) {
  return max_iterations_option(default_value, "The most evaluations of the objective");
}

struct Limits {
  static Limits from(const sdk::Options& values) {
    return {static_cast<std::uint32_t>(values["max_iterations"]), values["tolerance"]};
  }

  std::uint32_t max_evaluations;
  double tolerance;
};

/// Counts a search's evaluations, and keeps the best point so far in `search.point()`.
class Progress {
 public:
  /// Evaluates the start.
  Progress(const sdk::Search& search, const Limits& limits);

  /// +infinity, without a look at the objective, once the search is over.
  double evaluate(const double* point, double* gradient = nullptr);
  void record_best(const double* point, double value);

  /// Whether the evaluations are used up, or the objective has no minimum.
  bool is_over() const { return evaluations_left() == 0 || least_ == -infinity; }
  std::uint32_t evaluations() const { return evaluations_; }
  std::uint32_t evaluations_left() const { return limits_.max_evaluations - evaluations_; }
  double tolerance() const { return limits_.tolerance; }
  std::span<const double> best() const { return search_.point(); }
  double least() const { return least_; }

 private:
  const sdk::Search& search_;
  Limits limits_;
  std::uint32_t evaluations_ = 0;
  double least_ = infinity;
};

using Nlopt = std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)>;

Nlopt make_nlopt(nlopt_algorithm algorithm, const Progress& progress);

/// Runs NLopt from `start`. Only a misuse or a lack of memory throws, as the host judges the
/// answer.
void run_nlopt(const Nlopt& nlopt, std::vector<double> start);

}  // namespace thetahat
