// From the optimum of an objective with rounded corners to that of the exact one.
//
// The width shrinks tenfold at each stage, and Newton's method finds the optimum again. Once it is
// plain which corners the optimum is on, the path is straight in the width: each stage then starts
// almost at its end, and the last one reaches on to a width of 0. At every stage the rounded
// gradient is 0, which makes the corners' rounded slopes a witness that no direction leads down.
#pragma once

#include <vector>

#include "inference/solve/nonsmooth/smoothing.hpp"
#include "inference/solve/optimality_check.hpp"

namespace thetahat::solve {

class CornerPath {
 public:
  CornerPath(Rounding& rounding, Search& search, const model::Transform& coordinates,
             const Examiner& namer);

  /// From a `point` that has been examined with the corners rounded, and found to be an optimum on
  /// these edges. It leaves the corners sharp.
  Verdict follow(const th_objective& objective, double* point, std::vector<Edge> edges);

  /// The share of their scales within which the path has placed the corners.
  double last_share() const { return last_share_; }

 private:
  using Point = std::vector<double>;

  bool take_stage();
  bool descend();
  bool solve_for_step();
  bool search_line();
  void measure_gap();
  double resolution() const;

  void try_point(const Point& candidate, double slack = 0);
  Point extrapolated(double share_of_last_move) const;
  void finish();
  bool leads_down(const Point& direction, double value);
  bool passes_directional_check();

  Rounding& rounding_;
  Search& search_;
  const model::Transform& coordinates_;
  const Examiner& namer_;

  const th_objective* objective_ = nullptr;
  std::span<double> point_;
  std::vector<Edge> edges_;
  Point before_;  ///< the optimum of the stage before
  Point units_;   ///< standard errors at the first stage, each given the other coordinates
  double last_share_ = 0;
  double gap_ = 0;  ///< between the rounded objective and the exact one
  double size_ =
      1;  ///< the first gap, if that is under 1: what the later ones are measured against

  double value_ = 0, decrement_ = 0;
  bool is_convex_ = false;
  Point gradient_, hessian_, step_, ridged_, inverse_, scratch_, trial_;
};

}  // namespace thetahat::solve
