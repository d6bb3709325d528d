#include "report/tables/effects.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"
#include "report/figures/fit_figures.hpp"
#include "report/number_text.hpp"
#include "report/tables/tables.hpp"
#include "report/terminal/terminal.hpp"
#include "study/store/effects.hpp"

namespace thetahat::report {
namespace {

/// A caterpillar plot of more levels shows this many, evenly spaced in their order.
constexpr std::size_t most_plotted_levels = 200;

std::string name_of_level(const store::EffectEntry& entry, const store::StoredEffect& effect,
                          std::size_t level) {
  std::string name = entry.name;
  for (std::size_t c = 0; c < entry.labels.size(); ++c) {
    const double key = effect.keys[level * entry.labels.size() + c];
    const std::vector<std::string>& labels = entry.labels[c];
    name += c == 0 ? '[' : ',';
    name += key >= 0 && key < std::ssize(labels) ? labels[static_cast<std::size_t>(key)]
                                                 : text::shortest(key);
  }
  return name + ']';
}

plots::Panel caterpillar(const store::StoredEffect& effect, const plots::Style& style) {
  std::vector<std::pair<double, double>> levels;
  levels.reserve(effect.estimates.size());
  for (std::size_t k = 0; k < effect.estimates.size(); ++k)
    levels.emplace_back(effect.estimates[k], effect.sds[k]);
  std::ranges::sort(levels);
  plots::Mark bars{plots::Mark::Shape::segments, style.faded(0.45)};
  plots::Mark dots{plots::Mark::Shape::dots, style};
  const std::size_t shown = std::min(levels.size(), most_plotted_levels);
  for (std::size_t k = 0; k < shown; ++k) {
    const std::size_t place = k * (levels.size() - 1) / std::max<std::size_t>(shown - 1, 1);
    const auto [mode, sd] = levels[place];
    const auto rank = static_cast<double>(place + 1);
    bars.add({rank, mode - 2 * sd}, {rank, mode + 2 * sd});
    dots.at.push_back({rank, mode});
  }
  return {.x = {.label = "rank of the level"}, .marks = {std::move(bars), std::move(dots)}};
}

}  // namespace

bool has_effects(const store::Catalogue& catalogue) {
  const auto has_some = [](const store::Cell& cell) { return !cell.effects.empty(); };
  return catalogue.replications == 1 &&
         std::ranges::any_of(catalogue.scenarios, [&](const store::ScenarioEntry& scenario) {
           return std::ranges::any_of(scenario.cells, has_some);
         });
}

EffectsReport::EffectsReport(const store::Catalogue& catalogue, OutputFolder& output)
    : catalogue_(catalogue),
      labels_(catalogue),
      components_(labels_.headings(
          {{"effect", TextTable::Role::label}, {"levels"}, {"variance"}, {"sd"}})) {
  if (has_effects(catalogue)) {
    table_.emplace(output.stage(effects_file), catalogue,
                   std::vector<std::string>{"method", "effect", "estimate", "sd"});
  }
}

void EffectsReport::add(std::size_t scenario, std::size_t method, const StoredFit& fit) {
  const store::Cell& cell = catalogue_.scenarios[scenario].cells[method];
  if (cell.effects.empty()) return;
  const store::StoredEffects stored =
      store::unpack_effects(fit.attachment(store::effects_attachment), cell.effects);
  const auto add_component = [&](const std::string& name, std::string levels, double variance) {
    components_.add(
        labels_.row(scenario, cell,
                    {name, std::move(levels), rounded_to_error(variance, variance / 100),
                     rounded_to_error(std::sqrt(variance), std::sqrt(variance) / 100)}));
  };
  table_->start_scenario(scenario);
  for (std::size_t e = 0; e < stored.effects.size(); ++e) {
    const store::StoredEffect& effect = stored.effects[e];
    for (std::size_t level = 0; level < effect.estimates.size(); ++level) {
      CsvCells& row = table_->start_row().text(cell.method);
      row.text(name_of_level(cell.effects[e], effect, level));
      row.number(effect.estimates[level]).number(effect.sds[level]);
      table_->end_row();
    }
    add_component(cell.effects[e].name, grouped(effect.estimates.size()), effect.variance);
    if (scenario >= store::plotted_scenarios) continue;
    plots::Panel& panel =
        caterpillars_.panels.emplace_back(caterpillar(effect, plots::series_style(method)));
    panel.title = labels_.phrase(scenario, cell);
    panel.y.label = cell.effects[e].name;
  }
  if (!std::isnan(stored.residual_variance))
    add_component("(residual)", "", stored.residual_variance);
}

void EffectsReport::finish(std::ostream& terminal, Page& page) {
  if (table_) table_->finish();
  if (components_.empty()) return;
  print_section(terminal, "Variance components", components_, estimates_file);
  page.add_table("variance_components", "Variance components", components_, estimates_file,
                 "A variance that differs between levels or rows is their mean.");
  add_chart(page.illustrations, "effects", std::move(caterpillars_),
            "Each level's most probable effect, in rising order. Bars reach two standard "
            "deviations to each side, given the estimated parameters.");
}

void SingularFits::add(std::size_t scenario, std::size_t method, const store::Block& chunk) {
  if (catalogue_.scenarios[scenario].cells[method].effects.empty()) return;
  counts_[{scenario, method}] += std::ranges::count(chunk.column(store::FitField::status),
                                                    static_cast<double>(Status::boundary));
}

void SingularFits::finish(std::ostream& terminal, Page& page) const {
  if (counts_.empty()) return;
  const CellLabels labels(catalogue_);
  TextTable table(labels.headings({{"share"}}));
  for (const auto& [place, count] : counts_) {
    const auto all = static_cast<double>(catalogue_.replications_of(place.first));
    const double share = static_cast<double>(count) / all;
    table.add(labels.row(place.first, catalogue_.scenarios[place.first].cells[place.second],
                         {with_error({share, std::sqrt(share * (1 - share) / all)})}));
  }
  print_section(terminal, "Singular fits", table, fits_file);
  page.add_table("singular", "Singular fits", table, fits_file,
                 "The share of fits with the status boundary: a variance of 0, a singular "
                 "covariance, or another parameter on its edge. They count in every measure.");
}

}  // namespace thetahat::report
