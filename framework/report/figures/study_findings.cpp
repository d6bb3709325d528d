#include "report/figures/study_findings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors/status.hpp"
#include "report/shown.hpp"
#include "study/measures/fit_times.hpp"

namespace thetahat::report {
namespace {

constexpr std::size_t most_detailed_scenarios = 6, most_losses = 6;

/// A very large grid has fewer featured estimands, to bound the memory.
std::size_t most_estimands(const FactorialDesign& design) {
  return design.scenarios() * design.methods().size() > 20'000 ? 1 : 4;
}

void add_loss(std::vector<PlottedQuantity>& losses, const store::ScoreEntry& score,
              const Reading& reading) {
  const std::string label = score.measure + (score.estimand.empty() ? "" : " of " + score.estimand);
  auto loss = std::ranges::find(losses, label, &PlottedQuantity::label);
  if (loss == losses.end() && losses.size() == most_losses) return;
  if (loss == losses.end()) loss = losses.insert(loss, PlottedQuantity{label});
  if (label == "kl")
    loss->meaning =
        "kl is the Kullback-Leibler divergence of the fitted model from the simulator, for one "
        "row.";
  loss->readings.push_back(reading);
}

}  // namespace

double ScenarioDetail::calibrations() const {
  return std::accumulate(truth_cdfs.begin(), truth_cdfs.end(), 0.0);
}

std::vector<double> ScenarioDetail::ecdf_differences() const {
  const double total = calibrations();
  std::vector<double> differences{0};
  double below = 0;
  for (const std::uint64_t count : truth_cdfs) {
    below += static_cast<double>(count);
    differences.push_back(below / total - static_cast<double>(differences.size()) / bins);
  }
  return differences;
}

double dkw_half_width(double count, double chance) {
  return std::sqrt(std::log(2 / chance) / (2 * count));
}

StudyFindings::StudyFindings(const FactorialDesign& studied)
    : design(studied),
      detailed_scenarios(spread_over(design.scenarios(), most_detailed_scenarios)),
      rows(design.scenarios()) {
  for (const Featured& featured : design.featured(most_estimands(design)))
    estimands.push_back({featured});
}

void StudyFindings::add_chunk(std::size_t scenario, std::size_t method, const store::Block& chunk) {
  if (method >= design.methods().size() ||
      !std::ranges::binary_search(detailed_scenarios, scenario))
    return;
  const auto statuses = chunk.column(store::FitField::status);
  const bool is_early = chunk.range().first < measures::early_replications;
  for (EstimandFindings& findings : estimands) {
    const std::optional<std::size_t> place =
        findings.estimand.place_in(design.cell(scenario, method));
    if (!place) continue;
    ScenarioDetail& detail = findings.details[scenario][method];
    const auto has_any = [](std::uint64_t count) { return count > 0; };
    if (!is_early && std::ranges::none_of(detail.truth_cdfs, has_any)) continue;
    for (std::size_t i = 0; i < statuses.size(); ++i) {
      if (!usable(static_cast<Status>(statuses[i]))) continue;
      using enum store::EstimandField;
      const auto get = [&](store::EstimandField field) { return chunk.column(*place, field)[i]; };
      if (is_early) detail.early.push_back({get(estimate), get(lower), get(upper), get(truth)});
      if (const double probability = get(truth_cdf); probability >= 0)
        ++detail.truth_cdfs[static_cast<std::size_t>(std::min(probability, 0.999) *
                                                     ScenarioDetail::bins)];
    }
  }
}

void StudyFindings::add(std::size_t scenario, std::size_t method,
                        const measures::Performance& performance) {
  if (method >= design.methods().size()) return;
  const store::Cell& cell = design.cell(scenario, method);
  const auto reading = [&](const measures::Figure& figure) {
    return reading_of(scenario, method, figure);
  };
  for (EstimandFindings& findings : estimands) {
    const std::optional<std::size_t> place = findings.estimand.place_in(cell);
    if (!place) continue;
    for (const measures::Measure& measure : performance.estimands[*place].measures)
      findings.measures[measure.name].push_back(reading(measure.figure));
    if (const std::optional<double> bound = cell.estimands[*place].least_variance)
      findings.least_rmse.push_back(reading({std::sqrt(*bound), NAN, 0}));
    if (findings.details.contains(scenario))
      findings.details[scenario][method].performance = performance.estimands[*place];
  }
  for (std::size_t k = 0; k < cell.scores.size(); ++k) {
    const auto& [measure, estimand, role] = cell.scores[k];
    if (role == store::ScoreEntry::Role::measure && shows_measure(design.catalogue(), measure) &&
        (estimand.empty() || shows_estimand(design.catalogue(), estimand)))
      add_loss(losses, cell.scores[k], reading(performance.scores[k]));
  }
  failure_rates.push_back(reading(performance.failure_rate));
  rows[scenario] = std::fmax(rows[scenario], performance.rows.value);
  if (cell.optimizer.empty()) return;
  iterations.push_back(reading(performance.iterations));
  evaluations.push_back(reading(performance.evaluations));
}

void StudyFindings::add_times(const store::Store& store) {
  if (!design.catalogue().compares_optimizers()) return;
  for (const Reading& each : iterations) {
    const measures::Figure seconds =
        measures::seconds_a_fit(store, design.cell(each.scenario, each.method),
                                design.catalogue().replications_of(each.scenario));
    microseconds.push_back({each.scenario, each.method, 1e6 * seconds.value, NAN, NAN});
  }
}

}  // namespace thetahat::report
