// A member's density as probabilities on a grid of outcomes, by quadrature. The grid comes from the
// log density and the support alone, so every other formula can be checked against it.
#pragma once

#include <functional>

#include "app/plugin_check/member.hpp"

namespace thetahat::plugin_check {

struct Atom {
  Numbers outcome;
  double probability;
  double log_density;
};

/// P(X <= x), which for a count includes the probability `own` of x.
struct CdfPoint {
  double x, cumulative, own;
};

class Discretisation {
 public:
  /// A log density of NaN counts as no mass.
  explicit Discretisation(Member& member);

  /// False if the support is empty or the log density never a number, as for arguments that the
  /// family rules out.
  bool is_defined() const { return is_defined_; }

  double total() const { return total_; }
  double mean(const std::function<double(const Atom&)>& function) const;
  /// Whether the function's mean owes next to nothing to the far tails, and so is finite and
  /// accurate.
  bool converges(const std::function<double(const Atom&)>& function) const;

  /// The first outcome at which the cumulative probability reaches this fraction of the total.
  const Numbers& outcome_at(double probability) const;
  /// A few outcomes, from one tail to the other.
  std::vector<Numbers> typical_outcomes() const;
  /// The distribution function at a few such outcomes and far in each tail, if the outcome is one
  /// number.
  std::vector<CdfPoint> typical_cdf_points() const;

 private:
  Atom weigh(Numbers outcome, double weight);
  Atom weigh_on_line(double x, double weight);
  void keep(Atom atom);
  void sum_line();
  void integrate_line();
  std::vector<Atom> gauss_atoms(double from, double to);
  void refine(double from, double to, double estimate, int depth);
  void cover_plane();

  Member& member_;
  graph::Tape& log_density_;
  double lower_, upper_;
  double outcome_sum_;  ///< NaN unless a pair has a fixed sum, and so lies on a line
  bool is_defined_ = false;
  double total_ = 0;
  std::vector<Atom> atoms_;
  std::vector<double> cumulative_;
  std::vector<CdfPoint> cdf_;
};

}  // namespace thetahat::plugin_check
