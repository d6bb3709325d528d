// Coordinates without a hierarchy's funnel: partial non-centring (Papaspiliopoulos, Roberts and
// Skoeld 2007).
//
// Let t have a prior of location m and scale s, and let the data say that it is near y, with the
// information I. Given m and s, its posterior is then about normal, and it is sampled as z in
//
//   t = m + r (y - m) + s sqrt(1 - r) z,    r = I s^2 / (1 + I s^2).
//
// Without data that is the non-centred form, and with many it is the centred one, so each group
// gets the form that suits it. Any y and I give the same posterior: they only change its shape.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "inference/posterior/noncentred_vectors.hpp"

namespace thetahat::posterior {

/// It works on the evaluator's parameters, in which each nested one is first its z.
class PartialNoncentring {
 public:
  PartialNoncentring(graph::Evaluator& evaluator, const std::vector<model::HierarchyLevel>& levels);

  /// Sets each I to 0.
  void forget_data();

  /// From each z to its parameter. Gives the log Jacobian, plus the log density of each
  /// vector that has a `normal_term`.
  double to_parameters();
  /// The other way.
  void from_parameters();
  /// After `to_parameters`: from a gradient by the parameters to one by the z and the others, with
  /// that of its result added.
  void pull_back(double* gradient);

  /// Finds each y and I near the evaluator's parameters, which must be true ones, and leaves those
  /// as they were. `gradient_of` takes the evaluator's parameters with their z, and gives that
  /// gradient.
  void learn(const std::function<void(double* gradient)>& gradient_of);

 private:
  struct Member {
    std::uint32_t parameter;
    bool is_log;
    Hyperparameter location, scale;
    double information = 0, guess = 0;  ///< I and y

    // At the last point.
    double data_weight = 0;  ///< r: 1 less the shrinkage towards the prior
    double spread = 0;       ///< s sqrt(1 - r)
    double z = 0;

    /// Sets `data_weight` and `spread`, and gives the t at which z is 0.
    double centre();
  };
  struct Level {
    graph::Tape* tape;
    std::vector<Member> members;
    NoncentredVectors vectors;
  };

  void learn_level(Level& level, const std::function<void(double*)>& gradient_of);

  std::span<double> values_;
  std::vector<Level> levels_;
};

}  // namespace thetahat::posterior
