#include "report/plots/svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/plots/layout.hpp"
#include "report/plots/text.hpp"

namespace thetahat::plots {
namespace {

constexpr std::string_view svg_opening =
    R"(<svg xmlns="http://www.w3.org/2000/svg" class="thetahat")";

constexpr const char* centred = R"( text-anchor="middle")";

/// Text that has to be cut keeps more of itself in a tooltip.
std::string draw_text(std::string_view text, Point at, double font_size, double room,
                      std::string_view attributes = "") {
  if (text.empty()) return "";
  constexpr double tooltip_room = 2000;
  const std::string shown = fitted(text, font_size, room);
  const std::string whole = fitted(text, font_size, tooltip_room);
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" font-size=\"{}\"{}>{}{}</text>\n", at.x, at.y,
                     font_size, attributes, escaped(shown),
                     shown == whole ? "" : "<title>" + escaped(whole) + "</title>");
}

std::string draw_grid(const PlacedPanel& placed) {
  constexpr Style faint{.colour = "#e4e4e4", .width = 1};
  Mark across{Mark::Shape::horizontal_rule, faint}, down{Mark::Shape::vertical_rule, faint};
  if (placed.panel->y.categories.empty()) {
    for (const Tick& tick : placed.y_ticks) across.at.push_back({0, tick.value});
  }
  for (const Tick& tick : placed.x_ticks) down.at.push_back({tick.value, 0});
  return draw_mark(across, placed.frame) + draw_mark(down, placed.frame) +
         fmt::format("<rect width=\"{:.1f}\" height=\"{:.1f}\" stroke=\"#b5b5b5\"/>\n",
                     placed.frame.width, placed.frame.height);
}

/// An inner `svg` clips, and needs no id to do so.
std::string draw_marks(const PlacedPanel& placed) {
  const Frame& frame = placed.frame;
  std::string svg = fmt::format(
      "<svg x=\"-2\" y=\"-2\" width=\"{0:.1f}\" height=\"{1:.1f}\" viewBox=\"-2 -2 {0:.1f} "
      "{1:.1f}\">\n",
      frame.width + 4, frame.height + 4);
  for (const Mark& mark : placed.panel->marks) svg += draw_mark(mark, frame);
  return svg + "</svg>\n";
}

std::string draw_x_axis(const PlacedPanel& placed) {
  const Frame& frame = placed.frame;
  const Axis& axis = placed.panel->x;
  const double room =
      axis.categories.empty() ? frame.width : frame.width / std::ssize(axis.categories) - 4;
  std::string svg;
  for (const Tick& tick : placed.x_ticks) {
    // A label at an end of the axis would run into the next panel, or off the page.
    const double x = frame.x.position(tick.value) * frame.width;
    const double half = std::min(text_width(legible(tick.label), tick_font), room) / 2;
    if (x - half < -10 || x + half > frame.width + right_margin - 4) continue;
    svg += draw_text(tick.label, {x, frame.height + line_height}, tick_font, room, centred);
  }
  const double lines = axis.is_bare ? 1 : 2;
  return svg + draw_text(axis.label, {frame.width / 2, frame.height + lines * line_height + 2},
                         label_font, frame.width, centred);
}

std::string draw_y_axis(const PlacedPanel& placed) {
  const Frame& frame = placed.frame;
  std::string svg;
  for (const Tick& tick : placed.y_ticks) {
    if (placed.omits_y_ticks) break;
    svg += draw_text(tick.label, {-6, frame.pixel({0, tick.value}).y + 4}, tick_font,
                     widest_category, R"( text-anchor="end")");
  }
  if (placed.omits_y_label) return svg;
  return svg + draw_text(placed.panel->y.label,
                         {-frame.height / 2, line_height - placed.left_margin}, label_font,
                         frame.height + line_height,
                         R"svg( text-anchor="middle" transform="rotate(-90)")svg");
}

std::string draw_words(const PlacedPanel& placed) {
  constexpr double bold_widening = 1.06;
  const Panel& panel = *placed.panel;
  const double room = placed.frame.width + right_margin - 2;
  const double first_line = line_height + 3 - placed.top_margin;
  std::string svg = draw_text(panel.title, {0, first_line}, label_font, room / bold_widening,
                              R"( font-weight="bold")");
  svg += draw_text(panel.subtitle, {0, -7}, tick_font, room, R"( fill="#555")");
  for (const auto& [at, text, is_beside] : panel.labels) {
    const Point pixel = placed.frame.pixel(at);
    const double x = std::max(pixel.x, 0.0) + (is_beside ? 9 : 4);
    svg += draw_text(text, {x, pixel.y + (is_beside ? 4 : -4)}, tick_font, placed.frame.width - x);
  }
  Point key{placed.frame.width - key_width / 2 - 2, 12};
  for (const LegendEntry& entry : panel.keys) {
    svg +=
        draw_key(entry, key) + draw_text(entry.text, {key.x - key_width / 2, key.y + 4}, tick_font,
                                         placed.frame.width / 2, R"( text-anchor="end")");
    key.y += line_height - 1;
  }
  return svg;
}

std::string draw_panel(const PlacedPanel& placed) {
  return fmt::format(
      "<g class=\"panel\" transform=\"translate({:.1f} {:.1f})\">\n"
      "<g fill=\"none\" stroke-linejoin=\"round\">\n{}{}</g>\n{}{}{}</g>\n",
      placed.corner.x, placed.corner.y, draw_grid(placed), draw_marks(placed), draw_x_axis(placed),
      draw_y_axis(placed), draw_words(placed));
}

}  // namespace

std::string draw(const Chart& chart) {
  const Layout layout = lay_out(chart);
  std::string svg = fmt::format(
      "{0} role=\"img\" width=\"{1}\" height=\"{2}\" viewBox=\"0 0 {1} {2}\" fill=\"#222\" "
      "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\n<title>{3}</title>\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
      svg_opening, std::ceil(layout.width), std::ceil(layout.height), escaped(chart.title));
  for (std::size_t i = 0; i < chart.legend.size(); ++i) {
    const auto [x, y] = layout.legend[i];
    svg += draw_key(chart.legend[i], {x + key_width / 2, y});
    svg +=
        draw_text(chart.legend[i].text, {x + key_width + 6, y + 4}, label_font, widest_legend_text);
  }
  for (const PlacedPanel& placed : layout.panels) svg += draw_panel(placed);
  return svg + "</svg>\n";
}

}  // namespace thetahat::plots
