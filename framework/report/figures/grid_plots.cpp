#include "report/figures/grid_plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "report/figures/nested_loop.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using plots::Mark;
using plots::Panel;
using Key = plots::LegendEntry::Key;
using Readings = std::vector<Reading>;

constexpr std::size_t most_dots = 30;

std::vector<bool> methods_in(const FactorialDesign& design,
                             std::span<const PlottedQuantity> quantities) {
  std::vector<bool> shown(design.methods().size());
  for (const PlottedQuantity& quantity : quantities) {
    for (const Reading& reading : quantity.readings) shown[reading.method] = true;
  }
  return shown;
}

/// The panels of one chart, which have the same axis for the grid.
class Plotter {
 public:
  Plotter(const FactorialDesign& design, std::span<const PlottedQuantity> quantities,
          const VaryingFactor* factor)
      : design_(design), factor_(factor) {
    const std::vector<bool> shown = methods_in(design, quantities);
    for (std::size_t method = 0; method < shown.size(); ++method) {
      if (shown[method]) methods_.push_back(method);
    }
    if (factor_ != nullptr) facets_ = design.facets_along(*factor_);
  }

  bool has_rows() const { return factor_ == nullptr || factor_->numbers.empty(); }
  const Facets& facets() const { return facets_; }

  /// The panel of one facet; without a facet, of every reading.
  Panel panel(const PlottedQuantity& quantity,
              std::optional<std::size_t> facet = std::nullopt) const {
    Panel panel = blank();
    plots::Axis& values = has_rows() ? panel.x : panel.y;
    values = {.label = quantity.label,
              .is_percent = quantity.is_proportion,
              .from_zero = quantity.from_zero};
    if (const std::optional<double> reference = quantity.reference) {
      panel.marks.push_back(has_rows() ? plots::vertical_rule(*reference)
                                       : plots::horizontal_rule(*reference));
    }
    std::size_t undrawn = 0;
    for (std::size_t place = 0; place < methods_.size(); ++place) {
      const plots::Style style = plots::series_style(methods_[place]);
      const double shift =
          factor_ == nullptr ? 0 : dodge(place, methods_.size(), has_rows() ? 8 : 4);
      add(panel, select(quantity.companions, place, facet), place, style.hollow().dashed(),
          has_rows() ? shift + 4 : shift);
      const Readings own = select(quantity.readings, place, facet);
      add(panel, own, place, style, shift);
      undrawn +=
          std::ranges::count_if(own, [](const Reading& r) { return !std::isfinite(r.value); });
    }
    if (undrawn > 0)
      panel.subtitle = fmt::format("{} missing or infinite", counted(undrawn, "value"));
    return panel;
  }

 private:
  Panel blank() const {
    Panel panel;
    if (factor_ == nullptr) {
      for (const std::size_t method : methods_)
        panel.y.categories.push_back(design_.methods()[method]);
      panel.height = 24.0 * std::ssize(methods_) + 8;
    } else if (has_rows()) {
      panel.y = {.label = factor_->name, .categories = factor_->levels};
      panel.height =
          std::max(std::ssize(factor_->levels) * (8.0 * std::ssize(methods_) + 14), 70.0);
    } else {
      panel.x = {.label = factor_->name, .is_logarithmic = factor_->is_geometric()};
      if (panel.x.is_logarithmic) panel.x.label += " (log scale)";
      panel.x.is_whole =
          std::ranges::all_of(factor_->numbers, [](double x) { return x == std::floor(x); });
      if (factor_->numbers.size() <= 10) panel.x.ticks = factor_->numbers;
      std::ranges::sort(panel.x.ticks);
      panel.height = 170;
    }
    return panel;
  }

  double position(const Reading& reading, std::size_t place) const {
    if (factor_ == nullptr) return static_cast<double>(place);
    const std::size_t level = factor_->level_in[reading.scenario];
    return has_rows() ? static_cast<double>(level) : factor_->numbers[level];
  }

  Readings select(const Readings& all, std::size_t place, std::optional<std::size_t> facet) const {
    Readings own;
    for (const Reading& reading : all) {
      if (reading.method == methods_[place] &&
          (!facet || facets_.facet_of[reading.scenario] == *facet)) {
        own.push_back(reading);
      }
    }
    std::ranges::stable_sort(own, {},
                             [&](const Reading& reading) { return position(reading, place); });
    return own;
  }

  void add(Panel& panel, const Readings& readings, std::size_t place, plots::Style style,
           double shift) const {
    std::vector<double> along;
    for (const Reading& reading : readings) along.push_back(position(reading, place));
    add_series(panel, readings, along, style, shift);
  }

  const FactorialDesign& design_;
  const VaryingFactor* factor_;
  std::vector<std::size_t> methods_;
  Facets facets_;
};

plots::Chart blank_chart(const FactorialDesign& design, std::span<const PlottedQuantity> quantities,
                         std::string title) {
  plots::Chart chart{.title = std::move(title)};
  if (design.main_factor() != nullptr) chart.legend = design.legend(methods_in(design, quantities));
  for (const PlottedQuantity& quantity : quantities) {
    const auto is_named = [&](const auto& entry) { return entry.text == quantity.companions_name; };
    if (quantity.companions.empty() || std::ranges::any_of(chart.legend, is_named)) continue;
    if (!quantity.own_name.empty()) chart.legend.push_back({quantity.own_name, plots::data_style});
    chart.legend.push_back({quantity.companions_name, plots::data_style.hollow().dashed()});
  }
  return chart;
}

std::string caption_of(const Topic& topic, std::span<const PlottedQuantity> quantities) {
  std::string caption = topic.bars;
  for (const PlottedQuantity& quantity : quantities) {
    if (caption.find(quantity.meaning) == std::string::npos) caption += " " + quantity.meaning;
  }
  return caption;
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
  return text;
}

Illustration by_quantity(const FactorialDesign& design, const Topic& topic) {
  const Plotter plotter(design, topic.quantities, design.main_factor());
  plots::Chart chart = blank_chart(design, topic.quantities, topic.title);
  for (const PlottedQuantity& quantity : topic.quantities) {
    Panel& panel = chart.panels.emplace_back(plotter.panel(quantity));
    if (topic.quantities.size() == 1 && !plotter.has_rows()) panel.height = 240;
    if (topic.quantities.size() > 1)
      panel.title = std::exchange((plotter.has_rows() ? panel.x : panel.y).label, "");
  }
  return {topic.name, caption_of(topic, topic.quantities), std::move(chart)};
}

Illustration by_facet(const FactorialDesign& design, const Topic& topic,
                      const PlottedQuantity& quantity) {
  const std::span own(&quantity, 1);
  const Plotter plotter(design, own, design.main_factor());
  const bool is_alone = topic.quantities.size() == 1;
  plots::Chart chart =
      blank_chart(design, own,
                  is_alone                ? topic.title
                  : topic.subject.empty() ? topic.title + ": " + quantity.label
                                          : capitalised(quantity.label) + " for " + topic.subject);
  chart.shares_x = chart.shares_y = true;
  for (const std::string& title : plotter.facets().titles) {
    chart.panels.push_back(plotter.panel(quantity, chart.panels.size()));
    chart.panels.back().title = title;
  }
  return {is_alone ? topic.name : topic.name + "-" + quantity.label, caption_of(topic, own),
          std::move(chart)};
}

/// For each method and level, the mean over the scenarios that have that level.
PlottedQuantity averaged(const PlottedQuantity& quantity, const VaryingFactor& factor) {
  std::map<std::pair<std::size_t, std::size_t>, Readings> groups;
  for (const Reading& reading : quantity.readings)
    groups[{reading.method, factor.level_in[reading.scenario]}].push_back(reading);
  PlottedQuantity means{quantity.label,    {}, "", quantity.reference, quantity.is_proportion,
                        quantity.from_zero};
  for (const auto& [key, group] : groups) {
    double mean = 0, squared_half_width = 0;
    for (const Reading& reading : group) {
      mean += reading.value / std::ssize(group);
      const double half_width =
          std::max(reading.upper - reading.value, reading.value - reading.lower);
      squared_half_width += std::pow(half_width / std::ssize(group), 2);
    }
    const double half_width = std::sqrt(squared_half_width);
    means.readings.push_back(
        {group[0].scenario, key.first, mean, mean - half_width, mean + half_width});
  }
  return means;
}

/// A row for each of the first quantities, and a column for each factor with numbers.
void add_main_effects(const FactorialDesign& design, const Topic& topic,
                      Illustrations& illustrations) {
  constexpr std::size_t most_rows = 3, most_columns = 4;
  std::vector<const VaryingFactor*> factors;
  for (const VaryingFactor& factor : design.factors()) {
    if (!factor.numbers.empty() && factors.size() < most_columns) factors.push_back(&factor);
  }
  if (factors.empty()) return;
  const auto quantities =
      std::span(topic.quantities).first(std::min(topic.quantities.size(), most_rows));
  plots::Chart chart{.title = topic.title + ", by factor",
                     .legend = design.legend(methods_in(design, quantities)),
                     .columns = factors.size(),
                     .shares_y = true};
  for (const PlottedQuantity& quantity : quantities) {
    for (const VaryingFactor* factor : factors)
      chart.panels.push_back(
          Plotter(design, quantities, factor).panel(averaged(quantity, *factor)));
  }
  illustrations.push_back(
      {topic.name + "-by-factor",
       "Each dot is a mean over all levels of the other factors, so it can hide what "
       "goes wrong at a few of them. Error bars are 95% Monte Carlo intervals if the scenarios "
       "have data of their own. The next plot has every scenario.",
       std::move(chart)});
}

}  // namespace

Reading reading_of(std::size_t scenario, std::size_t method, const measures::Figure& figure) {
  const double half_width = monte_carlo_z * figure.mcse;
  return {scenario, method, figure.value, figure.value - half_width, figure.value + half_width};
}

double dodge(std::size_t place, std::size_t count, double step) {
  constexpr double widest_beside = 18;
  const double gaps = static_cast<double>(count) - 1;
  if (step < 8) step = std::min(step, widest_beside / std::max(gaps, 1.0));
  return (static_cast<double>(place) - gaps / 2) * step;
}

void add_series(Panel& panel, const Readings& readings, const std::vector<double>& along,
                plots::Style style, double shift) {
  if (readings.empty()) return;
  const bool has_rows = !panel.y.categories.empty();
  const bool is_dense = !has_rows && readings.size() > most_dots;
  const plots::Point moved =
      has_rows ? plots::Point{0, shift} : plots::Point{is_dense ? 0 : shift, 0};
  Mark values{Mark::Shape::line, style, {}, {}, moved};
  Mark errors{is_dense ? Mark::Shape::band : Mark::Shape::segments,
              is_dense ? style.faded(0.2) : style.dashed(""),
              {},
              {},
              moved};
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const auto point = [&](double value) {
      return has_rows ? plots::Point{value, along[i]} : plots::Point{along[i], value};
    };
    values.at.push_back(point(std::isfinite(readings[i].value) ? readings[i].value : NAN));
    errors.add(point(readings[i].lower), point(readings[i].upper));
  }
  panel.marks.push_back(std::move(errors));
  if (!has_rows) panel.marks.push_back(values);
  values.shape = Mark::Shape::dots;
  if (!is_dense) panel.marks.push_back(std::move(values));
}

void plot_against_grid(const FactorialDesign& design, const Topic& topic,
                       Illustrations& illustrations) {
  if (topic.quantities.empty()) return;
  const VaryingFactor* const factor = design.main_factor();
  const std::size_t facets = factor == nullptr ? 1 : design.facets_along(*factor).titles.size();
  const bool has_too_many_rows = factor != nullptr && factor->numbers.empty() &&
                                 factor->levels.size() * design.methods().size() > 2 * most_dots;
  if (facets > FactorialDesign::most_panels || has_too_many_rows) {
    if (facets > 1 && design.catalogue().replications > 1)
      add_main_effects(design, topic, illustrations);
    plots::Chart chart = blank_chart(design, topic.quantities, topic.title);
    for (plots::LegendEntry& entry : chart.legend) entry.key = Key::line;
    const Topic plain{.bars = add_nested_loop(design, topic.quantities, chart)};
    illustrations.push_back({topic.name, caption_of(plain, topic.quantities), std::move(chart)});
  } else if (facets == 1) {
    illustrations.push_back(by_quantity(design, topic));
  } else {
    for (const PlottedQuantity& quantity : topic.quantities)
      illustrations.push_back(by_facet(design, topic, quantity));
  }
}

}  // namespace thetahat::report
