#include "report/figures/study_figures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

using Readings = std::vector<Reading>;

bool has_any_above_zero(const Readings& readings) {
  return std::ranges::any_of(readings, [](const Reading& reading) { return reading.value > 0; });
}

Readings within_unit(Readings proportions) {
  for (Reading& proportion : proportions) {
    proportion.lower = std::max(proportion.lower, 0.0);
    proportion.upper = std::min(proportion.upper, 1.0);
  }
  return proportions;
}

/// `is_brief` keeps to bias, RMSE and coverage.
std::vector<PlottedQuantity> measures_of(const store::Catalogue& catalogue,
                                         const EstimandFindings& findings, bool is_brief) {
  const auto of = [&](std::string_view measure) {
    const auto found = findings.measures.find(measure);
    return found == findings.measures.end() ? Readings() : found->second;
  };
  if (!catalogue.report.measures.empty()) {
    std::vector<PlottedQuantity> chosen;
    for (std::string measure : catalogue.report.measures) {
      PlottedQuantity quantity{
          .readings = of(measure),
          .is_proportion = measure.ends_with("coverage") || measure == "rejection"};
      if (quantity.is_proportion) quantity.readings = within_unit(quantity.readings);
      if (measure.ends_with("coverage")) quantity.reference = catalogue.level;
      if (measure.ends_with("bias") || measure.ends_with("error")) quantity.reference = 0;
      std::ranges::replace(measure, '_', ' ');
      quantity.label = measure;
      if (!quantity.readings.empty()) chosen.push_back(std::move(quantity));
    }
    return chosen;
  }
  const bool has_truth = !of("bias").empty();
  const std::string level = percent(catalogue.level);
  std::vector<PlottedQuantity> all{
      has_truth ? PlottedQuantity{.label = "bias", .readings = of("bias"), .reference = 0}
                : PlottedQuantity{"mean", of("mean")},
      {.label = "RMSE", .readings = of("rmse"), .from_zero = true},
      {"coverage", within_unit(of("coverage")),
       "Coverage should be on its dashed line, at " + level + ".", catalogue.level, true}};
  if (!is_brief || !has_truth) {
    all.push_back({.label = "empirical se",
                   .readings = of("empirical_se"),
                   .from_zero = true,
                   .companions = of("model_se"),
                   .companions_name = "se that the method reports"});
  }
  if (!is_brief) {
    all.push_back({.label = "interval width", .readings = of("width"), .from_zero = true});
    all.push_back(
        {"efficiency", of("efficiency"), "Efficiency is the Cramér-Rao bound over the MSE.", 1});
  }
  if (catalogue.tests_null) {
    all.push_back({"rejection", within_unit(of("rejection")),
                   "Rejection is the share of intervals that leave out the null value.",
                   1 - catalogue.level, true, true});
  }
  if (has_any_above_zero(of("no_interval")))
    all.push_back({"no interval", within_unit(of("no_interval")), "", std::nullopt, true, true});
  std::erase_if(all, [](const PlottedQuantity& quantity) { return quantity.readings.empty(); });
  return all;
}

void plot_measures(const StudyFindings& study, const EstimandFindings& findings, Page& page) {
  // With several factors each measure takes a chart, or a wide panel.
  const bool is_brief = study.design.factors().size() > 1 && &findings != study.estimands.data();
  const std::string& name = findings.estimand.label();
  plot_against_grid(study.design,
                    {"performance-" + name, "Performance for " + name, name, monte_carlo_bars,
                     measures_of(study.design.catalogue(), findings, is_brief)},
                    page.illustrations);
}

void plot_losses(const StudyFindings& study, bool of_divergence, Page& page) {
  Topic topic{of_divergence ? "divergence" : "losses",
              of_divergence ? "Divergence from the truth" : "Risks", "", monte_carlo_bars};
  for (const PlottedQuantity& loss : study.losses) {
    if ((loss.label == "kl") != of_divergence) continue;
    topic.quantities.push_back(loss);
    topic.quantities.back().from_zero = true;
  }
  plot_against_grid(study.design, topic, page.illustrations);
}

void plot_failures(const StudyFindings& study, Page& page) {
  if (!has_any_above_zero(study.failure_rates)) return;
  const PlottedQuantity rate{
      "failed fits",
      within_unit(study.failure_rates),
      "The other plots rest on the remaining fits, which may be the easier ones.",
      std::nullopt,
      true,
      true};
  plot_against_grid(study.design, {"failures", "Failed fits", "", monte_carlo_bars, {rate}},
                    page.illustrations);
}

void plot_effort(const StudyFindings& study, Page& page) {
  if (!study.design.catalogue().compares_optimizers()) return;
  std::vector<std::string> uses;
  for (std::size_t method = 0; method < study.design.methods().size(); ++method) {
    const store::Cell& cell = study.design.cell(0, method);
    if (!cell.optimizer.empty() && cell.method != cell.optimizer)
      uses.push_back(study.design.quoted(method) + " uses " + cell.optimizer);
  }
  Topic topic{"optimizers", "The optimizers' work", "",
              uses.empty() ? "" : "The method " + text::list_of(uses) + "."};
  const std::string counts = fmt::format("Counts are means over the usable fits. {}{}",
                                         monte_carlo_bars, early_note(study.design));
  topic.quantities = {
      {.label = "iterations", .readings = study.iterations, .meaning = counts, .from_zero = true},
      {.label = "evaluations",
       .readings = study.evaluations,
       .meaning = counts,
       .from_zero = true}};
  if (has_any_above_zero(study.microseconds)) {
    topic.quantities.push_back(
        {.label = "microseconds",
         .readings = study.microseconds,
         .meaning = fmt::format(
             "The time is that of a whole fit, on the machine that ran it: the mean of the "
             "quickest 90% of the first {}.",
             store::timed_replications),
         .from_zero = true});
  }
  plot_against_grid(study.design, topic, page.illustrations);
}

}  // namespace

std::string early_note(const FactorialDesign& design) {
  if (design.catalogue().replications <= measures::early_replications) return "";
  return fmt::format(" It rests on the first {} replications.",
                     grouped(measures::early_replications));
}

void illustrate_study(const StudyFindings& study, Page& page) {
  constexpr std::size_t most_close = 2;
  const FactorialDesign& design = study.design;
  plot_failures(study, page);
  plot_losses(study, false, page);
  std::size_t plotted = 0;
  for (const EstimandFindings& findings : study.estimands) {
    // Of a method that is there to predict, estimates without a truth say little.
    if (design.catalogue().predicts && !findings.measures.contains("bias")) continue;
    ++plotted;
    plot_measures(study, findings, page);
    if (plotted > most_close || !design.catalogue().report.measures.empty()) continue;
    plot_sampling_distributions(design, findings, page.illustrations);
    plot_error_parts(design, findings, page.illustrations);
    plot_zips(design, findings, page.illustrations);
    plot_calibration(design, findings, page.illustrations);
  }
  if (design.catalogue().report.measures.empty()) plot_convergence(study, page.illustrations);
  plot_losses(study, true, page);
  plot_effort(study, page);

  if (const std::size_t count = design.count_estimands(); plotted > 0 && count > plotted) {
    page.omissions.push_back(
        fmt::format("The plots show {} of the {}; performance.csv has them all.", plotted,
                    counted(count, "estimand")));
  }
}

}  // namespace thetahat::report
