#pragma once

#include <array>
#include <cstddef>

namespace thetahat::plots {

enum class Marker { circle, square, triangle, diamond, wedge };

struct Style {
  const char* colour = "#555555";
  Marker marker = Marker::circle;
  const char* dashes = "";  ///< as SVG's stroke-dasharray
  double width = 1.6;       ///< of a line
  double radius = 3.2;      ///< of a dot
  double opacity = 1;
  bool is_hollow = false;

  template <class Value>
  constexpr Style with(Value Style::*member, Value value) const {
    Style changed = *this;
    changed.*member = value;
    return changed;
  }

  constexpr Style dashed(const char* pattern = "5 4") const {
    return with(&Style::dashes, pattern);
  }
  constexpr Style thick(double pixels) const { return with(&Style::width, pixels); }
  constexpr Style sized(double pixels) const { return with(&Style::radius, pixels); }
  constexpr Style faded(double fraction) const { return with(&Style::opacity, fraction); }
  constexpr Style hollow() const { return with(&Style::is_hollow, true); }
};

inline constexpr Style data_style{.colour = "#444444"};
inline constexpr Style reference_style{.colour = "#333333", .dashes = "4 3", .width = 1};

/// Six colours for colour-blind readers from Okabe and Ito (2008), then two of Paul Tol's. Eight
/// colours and five markers tell 40 series apart.
constexpr Style series_style(std::size_t series) {
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                               "#e69f00", "#56b4e9", "#332288", "#882255"};
  return {colours[series % colours.size()], static_cast<Marker>(series % 5)};
}

/// For lines without markers, which must show where they coincide, and in black and white.
constexpr Style curve_style(std::size_t series) {
  constexpr std::array patterns{"", "7 3", "2 2.5", "9 3 2 3", "4 4"};
  return series_style(series).dashed(patterns[series % patterns.size()]).thick(2);
}

}  // namespace thetahat::plots
