// How much the kinks are smoothed at present. Each kink has a scale of its own, and the *width* is
// one fraction of all those scales.
#pragma once

#include <vector>

#include "inference/solve/nonsmooth/kinks.hpp"
#include "inference/solve/search.hpp"

namespace thetahat::solve {

class Smoothing {
 public:
  Smoothing(Kinks& kinks, graph::Evaluator& evaluator)
      : kinks_(kinks), evaluator_(evaluator), scales_(kinks.size()) {}

  /// For a new fit. The objective is exact until a search starts, at this width.
  void begin(double first_width);
  /// Takes each kink's scale at the start of a search, and sets the first width.
  void start(const Iterate& at);

  const std::vector<double>& scales() const { return scales_; }
  /// Goes back to the scales and the width of an earlier search.
  void resume(const std::vector<double>& scales, double width) {
    scales_ = scales;
    set(width);
  }

  double width() const { return width_; }
  void set(double width);
  /// Makes the objective exact, with one side's derivatives for a point within |width| of a kink:
  /// those of the kink's first operand if `width` is positive, and else those of the second.
  void take_one_side(double width);

  /// The kinks, other than those of single rows, that the point is within `width` of.
  std::vector<std::size_t> kinks_within(double width, const Iterate& at);

 private:
  void measure(const Iterate& at);
  double scale_by_effect(std::size_t kink, const Iterate& at);

  Kinks& kinks_;
  graph::Evaluator& evaluator_;
  double first_width_ = 0, width_ = 0;
  std::vector<double> scales_;
};

}  // namespace thetahat::solve
