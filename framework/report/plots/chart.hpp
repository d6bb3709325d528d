// What a chart shows, in the data's units. svg.hpp draws it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "report/plots/style.hpp"

namespace thetahat::plots {

struct Point {
  double x, y;
};

struct Span {
  double from, to;
};

/// A point with a NaN is left out, and breaks a line. A segment runs to the edge of the panel, and
/// ends in an arrow, if it goes beyond it.
struct Mark {
  enum class Shape {
    line,             ///< through `at`
    dots,             ///< at `at`
    segments,         ///< from each of `at` to its `to`
    boxes,            ///< with each of `at` and its `to` as opposite corners
    band,             ///< between the lines through `at` and through `to`
    horizontal_rule,  ///< across the panel, through each of `at`
    vertical_rule,
  };

  Shape shape;
  Style style;
  std::vector<Point> at, to;
  Point shift{0, 0};  ///< in pixels, to keep marks from hiding one another

  void add(Point one, Point other) {
    at.push_back(one);
    to.push_back(other);
  }
};

inline Mark horizontal_rule(double y, Style style = reference_style) {
  return {Mark::Shape::horizontal_rule, style, {{0, y}}};
}
inline Mark vertical_rule(double x, Style style = reference_style) {
  return {Mark::Shape::vertical_rule, style, {{x, 0}}};
}

/// An axis without `limits` or `categories` covers every finite point of the marks.
struct Axis {
  std::string label;
  bool is_logarithmic = false;
  bool is_whole = false;  ///< only whole numbers get ticks
  bool is_percent = false;
  bool is_bare = false;  ///< no ticks, for units that mean nothing
  bool from_zero = false;
  /// At 0, 1, 2, ...: from the left, or from the top.
  std::vector<std::string> categories;
  /// Where to put the ticks, if they fit.
  std::vector<double> ticks;
  std::optional<Span> limits;
};

/// Text that starts just above a point, or beside it.
struct Label {
  Point at;
  std::string text;
  bool is_beside = false;
};

struct LegendEntry {
  enum class Key { line, dot, line_and_dot, box };

  std::string text;
  Style style;
  Key key = Key::line_and_dot;
};

struct Panel {
  std::string title, subtitle;
  Axis x, y;
  std::vector<Mark> marks;  ///< the first is at the back
  std::vector<Label> labels;
  std::vector<LegendEntry> keys;  ///< in the panel's top right corner
  double height = 190;            ///< between the axes, in pixels
};

/// Panels in rows. Any of the text may come from a user.
struct Chart {
  std::string title;  ///< for screen readers, and the name of a file's window
  std::vector<Panel> panels;
  std::vector<LegendEntry> legend;
  std::size_t columns = 0;  ///< 0 to have them chosen
  bool is_wide = false;     ///< a lone column takes the whole width
  /// Panels whose axes have the same label then have the same range.
  bool shares_x = false, shares_y = false;
};

}  // namespace thetahat::plots
