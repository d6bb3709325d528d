// An objective's second derivatives. The solver asks only what this class offers, so that its
// storage can change without it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/numerics/matrix.hpp"

namespace thetahat::solve {

class Hessian {
 public:
  /// It takes no memory until it is filled, which a sampler with many parameters never asks for.
  explicit Hessian(std::size_t dimension) : n_(dimension) {}

  /// All entries, row after row, as an objective fills them and a plugin reads them.
  double* dense() {
    entries_.resize(n_ * n_);
    return entries_.data();
  }

  double diagonal(std::size_t j) const { return entries_[j * n_ + j]; }
  bool is_finite() const;

  void add_to_diagonal(std::size_t j, double amount) { entries_[j * n_ + j] += amount; }
  void scale(double factor);
  void add(double multiple, const Hessian& other);
  /// Adds the Hessian of weight * f^2 / 2, given the value and the derivatives of f.
  void add_square(double weight, double f, std::span<const double> gradient, const Hessian& of_f);
  /// Gives a coordinate the row and column of the identity.
  void fix(std::size_t coordinate);

  /// As numerics::invert_positive_definite.
  double invert(std::vector<double>& inverse);
  /// That of U H U, for the diagonal U of `units`. Empty if an entry of that is not finite.
  numerics::Spectrum spectrum(std::span<const double> units) const;

 private:
  std::size_t n_;
  std::vector<double> entries_, scratch_;
};

inline double* dense_or_null(Hessian* hessian) {
  return hessian != nullptr ? hessian->dense() : nullptr;
}

}  // namespace thetahat::solve
