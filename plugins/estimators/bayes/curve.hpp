// A density of one coordinate, known but for a constant, as Chebyshev series on panels, which are
// integrated by the rule of Clenshaw and Curtis (1960). Panels are added at the ends until the
// tails are negligible, and halved until each series has converged.
#pragma once

#include <functional>

#include "common.hpp"

namespace thetahat::bayes {

class Curve {
 public:
  /// Where some of the mass may be. Panels are laid around each such place.
  struct Hint {
    double centre, scale;
  };
  struct Task {
    std::function<double(double)> log_density;
    std::vector<Hint> hints;
    double far, reach;  ///< distances from the first hint: what is beyond the reach is left out
    /// Unless it is empty, a function whose mean and sd are wanted in full precision.
    std::function<double(double)> value;
  };

  explicit Curve(const Task& task);

  double log_integral() const { return top_ + std::log(totals_[0]); }
  /// The estimated error, as a fraction of the integral.
  double error() const { return error_; }
  /// The fraction of the integral that is far, and so may well go on beyond the reach.
  double far_fraction() const { return (far_[0][0] + far_[1][0]) / totals_[0]; }

  /// The mean and sd of the task's value, or else of the coordinate. Infinite, or NaN, if far
  /// values count.
  double mean() const;
  double sd() const;

  double cdf(double u) const;
  /// The quantile at the probability Phi(z).
  double quantile_at_z(double z) const;

 private:
  static constexpr std::size_t degree = 16;
  using Triple = std::array<double, 3>;  ///< for f, f d and f d^2, with d the value less a centre

  /// A panel's numbers are in units of exp(top).
  struct Panel {
    double low, high, top;
    Triple integrals, errors;
    std::array<double, degree + 1> series;
    std::array<double, degree + 2> antiderivative;
  };

  Panel sampled(const Task& task, double low, double high) const;
  void lay_panels(const Task& task);
  void add_up(const Task& task);
  bool extend(const Task& task, bool is_upper);
  bool split_worst(const Task& task);
  void finish();
  static double solve(const Panel& panel, double fraction_below);

  std::vector<Panel> panels_;
  std::size_t powers_;  ///< how many of a Triple must be accurate
  double centre_value_;
  double top_ = -infinity;
  Triple totals_{}, sizes_{};
  std::array<Triple, 2> far_{};  ///< below and above
  double error_ = 0;
  Numbers below_, above_;  ///< the fractions of the panels before each, and after each
};

}  // namespace thetahat::bayes
