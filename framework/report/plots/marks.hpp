// Marks as SVG paths.
#pragma once

#include <string>

#include "report/plots/chart.hpp"
#include "report/plots/scale.hpp"

namespace thetahat::plots {

/// The rectangle between a panel's axes. Pixels count from its top left corner.
struct Frame {
  Scale x, y;
  double width, height;
  bool runs_down;  ///< whether the y axis has categories

  Point pixel(Point point) const {
    const double up = y.position(point.y);
    return {x.position(point.x) * width, (runs_down ? up : 1 - up) * height};
  }
};

/// A line or band with more points than pixels keeps the least and greatest in each column of
/// pixels, so that its size is bounded and no spike is lost.
std::string draw_mark(const Mark& mark, const Frame& frame);

/// A sample of the entry's marks, centred on a pixel.
std::string draw_key(const LegendEntry& entry, Point centre);
inline constexpr double key_width = 24;

}  // namespace thetahat::plots
