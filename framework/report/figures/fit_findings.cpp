#include "report/figures/fit_findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace thetahat::report {
namespace {

Reading estimate_in(const StoredFit& fit, std::size_t place, std::size_t scenario,
                    std::size_t method) {
  using enum store::EstimandField;
  if (!usable(fit.status())) return {scenario, method, NAN, NAN, NAN};
  return {scenario, method, fit.get(place, estimate), fit.get(place, lower), fit.get(place, upper)};
}

/// An intercept is left out, as its scale is not that of the slopes.
void add_arrays(FitFindings& findings, std::size_t scenario, std::size_t method,
                const StoredFit& fit) {
  constexpr std::size_t most_elements = 40, most_arrays = 48;
  std::vector<ArrayEstimate>& arrays = findings.arrays;
  const std::vector<store::EstimandEntry>& estimands =
      findings.design.cell(scenario, method).estimands;
  for (std::size_t place = 0; place < estimands.size() && arrays.size() < most_arrays; ++place) {
    const std::string& name = estimands[place].name;
    const std::size_t bracket = name.find('[');
    if (bracket == std::string::npos || name.ends_with("[intercept]") || estimands[place].is_check)
      continue;
    const std::string array = name.substr(0, bracket);
    if (arrays.empty() || arrays.back().array != array || arrays.back().method != method ||
        arrays.back().scenario != scenario) {
      arrays.push_back({array, scenario, method,
                        place > 0 && estimands[place - 1].name == array + "[intercept]"});
    }
    if (++arrays.back().length > most_elements) continue;
    arrays.back().elements.push_back(name);
    arrays.back().readings.push_back(estimate_in(fit, place, scenario, method));
  }
}

/// A failed fit's traces are added too, since they show what went wrong.
void add_traces(FitFindings& findings, std::size_t scenario, std::size_t method,
                const StoredFit& fit) {
  constexpr std::size_t most_traces = 8, most_chains = 8;
  const std::span<const double> draws = fit.attachment(store::draws_attachment);
  const store::Cell& cell = findings.design.cell(scenario, method);
  if (draws.size() < 2 ||
      !(draws[0] >= 1 && draws[1] >= 1 && draws[0] * draws[1] < std::ssize(draws)))
    return;
  const auto chains = static_cast<std::size_t>(draws[0]),
             length = static_cast<std::size_t>(draws[1]);
  const std::size_t estimands = (draws.size() - 2) / (chains * length);
  findings.traceable += estimands;
  for (const Featured& featured : findings.estimands) {
    const std::optional<std::size_t> place = featured.place_in(cell);
    if (!place || *place >= estimands || findings.traces.size() == most_traces) continue;
    const auto is_logical = [](double draw) { return draw == 0 || draw == 1; };
    if (std::ranges::all_of(draws.subspan(2 + *place * chains * length, length), is_logical))
      continue;
    Trace& trace = findings.traces.emplace_back(Trace{scenario, method, featured.name});
    for (std::size_t chain = 0; chain < std::min(chains, most_chains); ++chain) {
      const auto own = draws.subspan(2 + (*place * chains + chain) * length, length);
      trace.chains.emplace_back(own.begin(), own.end());
    }
  }
}

/// `sign` is 1 if the least is best, and -1 if the greatest is.
std::vector<std::vector<Reading>> rivals_among(const FactorialDesign& design,
                                               const std::vector<Reading>& readings,
                                               std::size_t store::Cell::*group_of, double sign) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Reading>> groups;
  for (const Reading& reading : readings) {
    const std::size_t group = design.cell(reading.scenario, reading.method).*group_of;
    if (group != 0) groups[{reading.scenario, group}].push_back(reading);
  }
  std::vector<std::vector<Reading>> rivals;
  for (auto& [key, group] : groups) {
    std::ranges::stable_sort(group, {},
                             [=](const Reading& reading) { return sign * reading.value; });
    if (group.size() > 1) rivals.push_back(std::move(group));
  }
  return rivals;
}

}  // namespace

FitFindings::FitFindings(const FactorialDesign& fitted)
    : design(fitted),
      estimands(design.featured(design.factors().size() > 1 ? 4 : FactorialDesign::most_panels)),
      predictive(fitted) {
  for (const Featured& featured : estimands) estimates.push_back({featured.label()});
}

void FitFindings::add(std::size_t scenario, std::size_t method, const StoredFit& fit) {
  const bool stands = usable(fit.status());
  const auto bare = [&](double value) { return Reading{scenario, method, value, NAN, NAN}; };
  const store::Cell& cell = design.cell(scenario, method);
  if (std::isfinite(fit.aic()) && !estimands.empty()) aics.push_back(bare(fit.aic()));
  if (stands && std::isfinite(fit.get(store::FitField::log_evidence)))
    log_evidences.push_back(bare(fit.get(store::FitField::log_evidence)));
  predictive.add(scenario, method, fit);
  if (method >= design.methods().size()) return;

  if (cell.estimands.empty() && cell.scores.empty())
    log_likelihoods.push_back(bare(stands ? fit.get(store::FitField::log_likelihood) : NAN));
  for (std::size_t k = 0; k < estimands.size(); ++k) {
    const std::optional<std::size_t> place = estimands[k].place_in(cell);
    if (!place) continue;
    estimates[k].readings.push_back(estimate_in(fit, *place, scenario, method));
    const double truth = fit.get(*place, store::EstimandField::truth);
    if (!std::isnan(truth)) estimates[k].companions.push_back(bare(truth));
  }
  if (scenario >= store::plotted_scenarios) return;
  if (std::optional<store::PlotData> plot =
          store::unpack_plot_data(fit.attachment(store::plot_data_attachment))) {
    std::erase_if(plot->estimands, [&](const store::EstimandPlot& each) {
      return each.estimand >= cell.estimands.size();
    });
    plots.push_back({scenario, method, std::move(*plot)});
  }
  if (stands) add_arrays(*this, scenario, method, fit);
  add_traces(*this, scenario, method, fit);
}

std::vector<std::vector<Reading>> FitFindings::aic_rivals() const {
  return rivals_among(design, aics, &store::Cell::aic_group, 1);
}

std::vector<std::vector<Reading>> FitFindings::evidence_rivals() const {
  return rivals_among(design, log_evidences, &store::Cell::evidence_group, -1);
}

}  // namespace thetahat::report
