// The linear map x = A y under which a posterior is about standard normal in y:
//
//   A = D (I + U (S - I) U'),  with D diagonal, U a few orthonormal directions and S their sds.
//
// U has only the directions that are much wider or narrower than D makes them. So the metric is
// diagonal, of low rank or dense, as the correlations call for, and costs no more than that.
#pragma once

#include "normal.hpp"

namespace thetahat::bayes {

struct Metric {
  /// out = A y
  void apply(const Numbers& y, Numbers& out) const;
  /// out = A' gradient
  void apply_transpose(const Numbers& gradient, Numbers& out) const;

  Numbers scales;                   ///< D
  std::vector<Numbers> directions;  ///< U
  Numbers stretches;                ///< S - I
};

Metric metric_of(const Normal& normal);

/// Draws of a chain, with the log posterior's gradient at each.
class Window {
 public:
  Window(std::size_t dimension, std::size_t length);

  void add(const Numbers& draw, const Numbers& gradient);

  /// The covariance S for which S cov(gradients) S = cov(draws): it brings the posterior closest to
  /// a standard normal in Fisher's divergence (Seyboldt, Carlson and Carpenter, as in nutpie). For
  /// a normal posterior it is exact once the draws span the space, however badly they have mixed.
  /// Where nothing moved, the scale is that of `before`.
  Metric metric(const Metric& before) const;

 private:
  /// Welford's (1962) running sums.
  struct Spread {
    Numbers mean, squares;
    std::vector<Numbers> kept;
  };

  std::size_t count_ = 0;
  std::size_t stride_;  ///< between the draws that are kept, or 0 if none is kept
  Spread draws_, gradients_;
};

}  // namespace thetahat::bayes
