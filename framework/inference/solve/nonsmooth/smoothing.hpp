// How much the corners are rounded at present: one share of a scale that each has for itself.
#pragma once

#include <functional>
#include <vector>

#include "inference/solve/nonsmooth/kinks.hpp"
#include "inference/solve/search.hpp"

namespace thetahat::solve {

class Rounding {
 public:
  /// `on_change` is called whenever the objective becomes another function.
  Rounding(Corners& corners, graph::Evaluator& evaluator, model::Transform& coordinates,
           const Search& search, std::function<void()> on_change);

  /// For a new fit. The corners are sharp until a search starts, which rounds them by this share.
  void begin(double first_share);
  /// Takes each corner's scale at the start of a search, and rounds it by the first share.
  void start(const th_objective& objective, const double* point);

  double share() const { return share_; }
  void set(double share);
  /// Sharp, with one side's derivatives within this share of a corner: which, its sign says.
  void lean(double share);

  /// The corners, other than those of single rows, that `point` is on to within this share.
  std::vector<std::size_t> reached(const double* point, double share);

 private:
  void measure(const double* point);
  double telling_width(std::size_t corner, const th_objective& objective, const double* point);

  Corners& corners_;
  graph::Evaluator& evaluator_;
  model::Transform& coordinates_;
  const Search& search_;
  std::function<void()> on_change_;
  double first_share_ = 0, share_ = 0;
  std::vector<double> scales_;
};

}  // namespace thetahat::solve
