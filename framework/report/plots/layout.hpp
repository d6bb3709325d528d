// Where a chart's panels go, and the ranges of their axes.
#pragma once

#include <vector>

#include "report/plots/chart.hpp"
#include "report/plots/marks.hpp"

namespace thetahat::plots {

inline constexpr double tick_font = 11.5, label_font = 12.5, line_height = 16;
inline constexpr double right_margin = 16;

struct PlacedPanel {
  const Panel* panel;
  Point corner;        ///< the frame's top left
  double left_margin;  ///< the room for the y axis
  double top_margin;   ///< the room for titles
  Frame frame;
  std::vector<Tick> x_ticks, y_ticks;
  /// Set where the panel to the left shows the same label or ticks.
  bool omits_y_label = false, omits_y_ticks = false;
};

struct Layout {
  double width, height;
  std::vector<Point> legend;  ///< the left end of each entry
  std::vector<PlacedPanel> panels;
};

inline constexpr double widest_legend_text = 260, widest_category = 210;

/// The chart must outlive its layout.
Layout lay_out(const Chart& chart);

}  // namespace thetahat::plots
