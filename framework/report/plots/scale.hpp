// An axis, once its range is known: where a value lies along it, and its ticks.
#pragma once

#include <string>
#include <vector>

#include "report/plots/chart.hpp"

namespace thetahat::plots {

struct Tick {
  double value;
  std::string label;
};

class Scale {
 public:
  /// `extent` covers the marks; `from` is above `to` if there are no marks. The axis must outlive
  /// the scale.
  Scale(const Axis& axis, Span extent);

  /// From 0 to 1 within the range. On a logarithmic axis what is not positive is at -infinity.
  double position(double value) const;

  /// As many round values as have room on an axis of `length` pixels. Side by side each needs the
  /// width of its label, and otherwise the height.
  std::vector<Tick> ticks(double length, double font_size, bool side_by_side) const;

 private:
  double transformed(double value) const;
  std::vector<Tick> linear_ticks(double from, double to, int most) const;
  std::vector<Tick> logarithmic_ticks(int most) const;
  std::vector<Tick> chosen_ticks() const;

  const Axis* axis_;
  double from_, to_;  ///< logarithms, on a logarithmic axis
};

}  // namespace thetahat::plots
