#include "report/plots/layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "report/plots/text.hpp"

namespace thetahat::plots {
namespace {

constexpr double full_width = 920, lone_width = 600;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Widens `extent` to the panel's marks, along x or along y.
void cover(Span& extent, const Panel& panel, bool along_x) {
  const Axis& axis = along_x ? panel.x : panel.y;
  const auto spanning_rule = along_x ? Mark::Shape::horizontal_rule : Mark::Shape::vertical_rule;
  for (const Mark& mark : panel.marks) {
    if (mark.shape == spanning_rule) continue;
    for (const std::vector<Point>* points : {&mark.at, &mark.to}) {
      for (const Point point : *points) {
        const double value = along_x ? point.x : point.y;
        if (!std::isfinite(value) || (axis.is_logarithmic && value <= 0)) continue;
        extent = {std::min(extent.from, value), std::max(extent.to, value)};
      }
    }
  }
}

Scale scale_of(const Chart& chart, const Panel& panel, bool along_x) {
  const auto axis = along_x ? &Panel::x : &Panel::y;
  const bool is_shared = along_x ? chart.shares_x : chart.shares_y;
  Span extent{infinity, -infinity};
  for (const Panel& other : chart.panels) {
    if (&other == &panel || (is_shared && (other.*axis).label == (panel.*axis).label))
      cover(extent, other, along_x);
  }
  return {panel.*axis, extent};
}

std::size_t count_columns(const Chart& chart) {
  const std::size_t count = std::max<std::size_t>(chart.panels.size(), 1);
  if (chart.columns > 0) return std::min(chart.columns, count);
  return count <= 3 ? count : count == 4 ? 2 : 3;
}

/// Gives the legend's height.
double place_legend(const Chart& chart, Layout& layout) {
  constexpr double indent = 8, gap = 18;
  Point next{indent, 12};
  for (const LegendEntry& entry : chart.legend) {
    const double text = std::min(text_width(legible(entry.text), label_font), widest_legend_text);
    const double width = key_width + 6 + text;
    if (next.x + width > layout.width) next = {indent, next.y + line_height + 2};
    layout.legend.push_back(next);
    next.x += width + gap;
  }
  return chart.legend.empty() ? 0 : next.y + line_height;
}

/// Lays out a panel's axes and margins, but not its place or width.
PlacedPanel measure(const Chart& chart, const Panel& panel, const Panel* to_its_left) {
  const bool has_rows = !panel.y.categories.empty();
  PlacedPanel placed{.panel = &panel,
                     .frame = {scale_of(chart, panel, true), scale_of(chart, panel, false), 0,
                               panel.height, has_rows}};
  placed.y_ticks = placed.frame.y.ticks(panel.height, tick_font, false);
  if (to_its_left != nullptr && to_its_left->y.label == panel.y.label) {
    placed.omits_y_label = true;
    placed.omits_y_ticks = has_rows ? to_its_left->y.categories == panel.y.categories &&
                                          to_its_left->height == panel.height
                                    : chart.shares_y;
  }
  double widest = 0;
  for (const Tick& tick : placed.y_ticks)
    widest = std::max(widest, text_width(legible(tick.label), tick_font));
  placed.left_margin = 10 + (placed.omits_y_ticks ? 0 : std::min(widest, widest_category)) +
                       (placed.omits_y_label || panel.y.label.empty() ? 0 : line_height + 4);
  placed.top_margin =
      10 + (panel.title.empty() ? 0 : line_height) + (panel.subtitle.empty() ? 0 : line_height);
  return placed;
}

/// Frames are all as wide, and line up in columns.
void place_across(Layout& layout, std::size_t columns) {
  constexpr double narrowest_frame = 150;
  std::vector<double> margins(columns, 0);
  for (std::size_t i = 0; i < layout.panels.size(); ++i)
    margins[i % columns] = std::max(margins[i % columns], layout.panels[i].left_margin);
  const double all_margins = std::reduce(margins.begin(), margins.end()) + columns * right_margin;
  const double width = std::max((layout.width - all_margins) / columns, narrowest_frame);
  layout.width = all_margins + columns * width;
  double left = 0;
  for (std::size_t i = 0; i < layout.panels.size(); ++i) {
    PlacedPanel& placed = layout.panels[i];
    if (i % columns == 0) left = 0;
    placed.left_margin = margins[i % columns];
    placed.corner.x = left + placed.left_margin;
    placed.frame.width = width;
    placed.x_ticks = placed.frame.x.ticks(width, tick_font, true);
    left = placed.corner.x + width + right_margin;
  }
}

void place_down(Layout& layout, std::size_t columns) {
  for (std::size_t first = 0; first < layout.panels.size(); first += columns) {
    const auto row = layout.panels.begin() + first;
    const auto end = row + std::min(columns, layout.panels.size() - first);
    const double top_margin =
        std::ranges::max_element(row, end, {}, &PlacedPanel::top_margin)->top_margin;
    const double top = layout.height + top_margin;
    for (auto placed = row; placed != end; ++placed) {
      const Axis& x = placed->panel->x;
      const double below =
          8 + (x.is_bare ? 0 : line_height) + (x.label.empty() ? 0 : line_height + 6);
      placed->top_margin = top_margin;
      placed->corner.y = top;
      layout.height = std::max(layout.height, top + placed->frame.height + below);
    }
  }
}

}  // namespace

Layout lay_out(const Chart& chart) {
  const std::size_t columns = count_columns(chart);
  Layout layout{columns == 1 && !chart.is_wide ? lone_width : full_width, 0};
  for (std::size_t i = 0; i < chart.panels.size(); ++i) {
    const Panel* to_its_left = i % columns == 0 ? nullptr : &chart.panels[i - 1];
    layout.panels.push_back(measure(chart, chart.panels[i], to_its_left));
  }
  place_across(layout, columns);
  layout.height = place_legend(chart, layout);
  place_down(layout, columns);
  return layout;
}

}  // namespace thetahat::plots
