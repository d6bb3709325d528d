#include "report/plots/marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

namespace thetahat::plots {
namespace {

using Pixels = std::vector<Point>;

bool is_missing(Point point) { return std::isnan(point.x) || std::isnan(point.y); }

/// The `d` of a path, to a tenth of a pixel.
class Path {
 public:
  Path& go(char command, Point pixel) {
    text_ += command;
    append(pixel.x);
    text_ += ' ';
    append(pixel.y);
    return *this;
  }
  Path& then(std::string_view commands) {
    text_ += commands;
    return *this;
  }

  std::string stroked(const Style& style, std::string_view more = "") const {
    const std::string dashes =
        *style.dashes == '\0' ? "" : fmt::format(R"( stroke-dasharray="{}")", style.dashes);
    return element(style, fmt::format(R"(stroke="{}" stroke-width="{:.2g}"{}{})", style.colour,
                                      style.width, dashes, more));
  }
  std::string filled(const Style& style) const {
    return element(style, fmt::format(R"(fill="{}")", style.colour));
  }

 private:
  void append(double pixels) {
    constexpr double far_outside = 1e5;
    const long tenths = std::lround(10 * std::clamp(pixels, -far_outside, far_outside));
    if (tenths < 0) text_ += '-';
    text_ += std::to_string(std::abs(tenths) / 10);
    if (tenths % 10 != 0) text_ += {'.', static_cast<char>('0' + std::abs(tenths) % 10)};
  }

  std::string element(const Style& style, const std::string& paint) const {
    if (text_.empty()) return "";
    const std::string opacity =
        style.opacity == 1 ? "" : fmt::format(R"( opacity="{:.2g}")", style.opacity);
    return fmt::format("<path {}{} d=\"{}\"/>\n", paint, opacity, text_);
  }

  std::string text_;
};

/// Of each run of points within a column of pixels, the highest and the lowest, in their order.
Pixels thinned(const Pixels& pixels) {
  Pixels kept;
  for (auto run = pixels.begin(); run != pixels.end();) {
    const auto end = std::find_if(run + 1, pixels.end(), [&](Point pixel) {
      return is_missing(*run) || is_missing(pixel) || std::floor(pixel.x) != std::floor(run->x);
    });
    const auto [low, high] = std::ranges::minmax_element(run, end, {}, &Point::y);
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
    run = end;
  }
  return kept;
}

std::string draw_line(const Pixels& pixels, const Style& style) {
  Path path;
  char command = 'M';
  for (const Point pixel : pixels) {
    if (!is_missing(pixel)) path.go(command, pixel);
    command = is_missing(pixel) ? 'M' : 'L';
  }
  return path.stroked(style);
}

std::string draw_band(const Pixels& lower, const Pixels& upper, const Style& style) {
  Path path;
  Pixels bottom, top;
  const auto close = [&] {
    for (const Point& pixel : bottom) path.go(&pixel == bottom.data() ? 'M' : 'L', pixel);
    for (; !top.empty(); top.pop_back()) path.go('L', top.back());
    bottom.clear();
  };
  for (std::size_t i = 0; i < lower.size(); ++i) {
    if (is_missing(lower[i]) || is_missing(upper[i])) {
      close();
    } else if (!top.empty() && std::floor(top.back().x) == std::floor(upper[i].x)) {
      bottom.back().y = std::max(bottom.back().y, lower[i].y);
      top.back().y = std::min(top.back().y, upper[i].y);
    } else {
      bottom.push_back(lower[i]);
      top.push_back(upper[i]);
    }
  }
  close();
  return path.filled(style);
}

/// From the marker's centre. The shapes have about the same area.
std::string outline(Marker marker, double r) {
  switch (marker) {
    case Marker::square:
      return fmt::format("m-{0:.1f}-{0:.1f}h{1:.1f}v{1:.1f}h-{1:.1f}z", 0.9 * r, 1.8 * r);
    case Marker::triangle:
      return fmt::format("m0-{0:.1f}l{0:.1f} {1:.1f}h-{2:.1f}z", 1.3 * r, 2.1 * r, 2.6 * r);
    case Marker::wedge:
      return fmt::format("m0 {0:.1f}l{0:.1f}-{1:.1f}h-{2:.1f}z", 1.3 * r, 2.1 * r, 2.6 * r);
    case Marker::diamond:
      return fmt::format("m0-{0:.1f}l{0:.1f} {0:.1f}-{0:.1f} {0:.1f}-{0:.1f}-{0:.1f}z", 1.3 * r);
    case Marker::circle: break;
  }
  return fmt::format("m-{0:.1f} 0a{0:.1f} {0:.1f} 0 1 0 {1:.1f} 0a{0:.1f} {0:.1f} 0 1 0-{1:.1f} 0",
                     r, 2 * r);
}

std::string draw_dots(const Pixels& pixels, const Style& style) {
  // A line of no length with round ends is the shortest way to write a disc.
  const bool is_disc = style.marker == Marker::circle && !style.is_hollow;
  const std::string shape = is_disc ? "h0" : outline(style.marker, style.radius);
  Path path;
  for (const Point pixel : pixels) {
    if (std::isfinite(pixel.x) && std::isfinite(pixel.y)) path.go('M', pixel).then(shape);
  }
  const Style plain = style.dashed("");
  if (is_disc) return path.stroked(plain.thick(2 * style.radius), R"( stroke-linecap="round")");
  return style.is_hollow ? path.stroked(plain.thick(1.2), R"( fill="#fff")") : path.filled(style);
}

std::string draw_segments(const Pixels& starts, const Pixels& ends, const Style& style,
                          const Frame& frame) {
  Path path;
  const auto inside = [&](Point pixel) {
    return Point{std::clamp(pixel.x, 0.0, frame.width), std::clamp(pixel.y, 0.0, frame.height)};
  };
  for (std::size_t i = 0; i < starts.size(); ++i) {
    if (is_missing(starts[i]) || is_missing(ends[i])) continue;
    path.go('M', inside(starts[i])).go('L', inside(ends[i]));
    for (const Point end : {starts[i], ends[i]}) {
      if (end.x < -1) path.go('M', inside(end)).then("m4-3-4 3 4 3");
      if (end.x > frame.width + 1) path.go('M', inside(end)).then("m-4-3 4 3-4 3");
      if (end.y < -1) path.go('M', inside(end)).then("m-3 4 3-4 3 4");
      if (end.y > frame.height + 1) path.go('M', inside(end)).then("m-3-4 3 4 3-4");
    }
  }
  // With square ends, an interval of no width still shows.
  const bool is_fine = *style.dashes == '\0' && style.width < 1.5;
  return path.stroked(style, is_fine ? R"( stroke-linecap="square")" : "");
}

std::string draw_boxes(const Pixels& corners, const Pixels& opposites, const Style& style) {
  Path path;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point a = corners[i], b = opposites[i];
    if (is_missing(a) || is_missing(b) || a.y == b.y) continue;
    path.go('M', a).go('L', {b.x, a.y}).go('L', b).go('L', {a.x, b.y}).then("z");
  }
  return path.filled(style);
}

std::string draw_rules(const Pixels& pixels, const Mark& mark, const Frame& frame) {
  const bool is_level = mark.shape == Mark::Shape::horizontal_rule;
  Path path;
  for (const Point pixel : pixels) {
    if (!std::isfinite(is_level ? pixel.y : pixel.x)) continue;
    path.go('M', is_level ? Point{0, pixel.y} : Point{pixel.x, 0});
    path.go('L', is_level ? Point{frame.width, pixel.y} : Point{pixel.x, frame.height});
  }
  return path.stroked(mark.style);
}

}  // namespace

std::string draw_mark(const Mark& mark, const Frame& frame) {
  const auto pixels_of = [&](const std::vector<Point>& points) {
    Pixels pixels;
    pixels.reserve(points.size());
    for (const Point point : points) {
      const Point pixel = frame.pixel(point);
      pixels.push_back({pixel.x + mark.shift.x, pixel.y + mark.shift.y});
    }
    return pixels;
  };
  const Pixels at = pixels_of(mark.at), to = pixels_of(mark.to);
  switch (mark.shape) {
    case Mark::Shape::line:
      return draw_line(std::ssize(at) > 2 * frame.width ? thinned(at) : at, mark.style);
    case Mark::Shape::dots: return draw_dots(at, mark.style);
    case Mark::Shape::segments: return draw_segments(at, to, mark.style, frame);
    case Mark::Shape::boxes: return draw_boxes(at, to, mark.style);
    case Mark::Shape::band: return draw_band(at, to, mark.style);
    default: return draw_rules(at, mark, frame);
  }
}

std::string draw_key(const LegendEntry& entry, Point centre) {
  using Key = LegendEntry::Key;
  const auto [x, y] = centre;
  if (entry.key == Key::box) return draw_boxes({{x - 8, y - 5}}, {{x + 8, y + 5}}, entry.style);
  std::string svg;
  if (entry.key != Key::dot)
    svg += draw_line({{x - key_width / 2, y}, {x + key_width / 2, y}}, entry.style);
  if (entry.key != Key::line) svg += draw_dots({centre}, entry.style);
  return svg;
}

}  // namespace thetahat::plots
