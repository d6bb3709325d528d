#include "inference/solve/starts/threshold_scan.hpp"

#include <algorithm>
#include <numeric>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::solve {
namespace {

/// All places are tried if there are at most the first number. A finer scan has the second.
constexpr std::size_t most_places = 600, places_per_refinement = 24;
/// Among many rows the first scan has no more places than this over the rows, but at least as many
/// as the second.
constexpr double scan_effort = 2e7, fewest_places = 60;
constexpr std::size_t refined_places = 3;
/// So many of the best places are searched from. Some may be spikes, such as a sd of one row.
constexpr std::size_t places_searched = 5;
/// A jump is tried this part of the way to the next row from each row, as rounding blurs its place.
constexpr double beside_row = 1e-9;

}  // namespace

ThresholdScan::ThresholdScan(const std::vector<model::Threshold>& thresholds,
                             const ModelStructure& structure, Solver& solver)
    : structure_(structure), solver_(solver), point_(solver.search().transform().dimension()) {
  Nodes leaves;
  for (const auto& [leaf, difference, is_jump] : thresholds) {
    graph::Differentiator differentiator;
    const graph::Partials& partials = differentiator.of(difference);
    const auto own = std::ranges::find(partials, leaf, &graph::Partial::leaf);
    if (own == partials.end()) continue;
    ParameterFunction function(leaf);
    const Nodes parts = model::parametric_parts({&difference, 1});
    while (function.extend_to_only_use(parts)) {
    }
    Nodes results{
        difference, broadcast(own->value, per_row),
        broadcast(structure.weights ? structure.weights : structure.graph.constant(1), per_row)};
    function.add_inputs_to(results);
    crossings_.push_back({function, is_jump, &structure.evaluator.compile(results)});
    leaves.push_back(leaf);
  }
  parameters_ = graph::parameters_of(leaves);
  for (std::size_t kink = 0; kink < structure.kinks.size(); ++kink) {
    if (!std::ranges::includes(parameters_, structure.kinks.parameters_at(kink)))
      smoothing_ = tolerance::kink::first_widths[1];
  }
}

std::vector<Start> ThresholdScan::scan(std::uint32_t parameter, std::span<const double> base,
                                       Objective& objective) {
  const bool is_jump = list_places(parameter, base);
  if (places_.empty()) return {};
  scanned_ = parameter;
  base_.assign(base.begin(), base.end());
  fitted_.clear();
  const auto rows = static_cast<double>(structure_.evaluator.data().rows);
  fit_between(
      0, places_.size() - 1,
      std::min(most_places, static_cast<std::size_t>(std::max(scan_effort / rows, fewest_places))),
      objective);
  for (std::size_t before = 0; before < fitted_.size();) {
    before = fitted_.size();
    std::vector<std::size_t> best = best_places();
    best.resize(std::min(best.size(), refined_places));
    for (const std::size_t place : best) {
      const auto here = fitted_.find(place);
      fit_between(here == fitted_.begin() ? place : std::prev(here)->first,
                  std::next(here) == fitted_.end() ? place : std::next(here)->first,
                  places_per_refinement, objective);
    }
  }

  const std::vector<std::size_t> best = best_places();
  const double least = fitted_.at(best.front()).value;
  if (best.size() > 1 && !(fitted_.at(best.back()).value > least + tolerance::same_height(least)))
    return {};
  const bool is_change_point =
      std::ranges::binary_search(structure_.model.change_points, parameter);
  std::vector<Start> starts;
  for (std::size_t k = 0; k < best.size() && fitted_.at(best[k]).value < infinity; ++k) {
    const bool is_near =
        std::ranges::any_of(std::span(best).first(std::min(k, places_searched)),
                            [&](std::size_t better) { return is_beside(best[k], better); });
    if (k >= places_searched && is_near) continue;
    Start& start = starts.emplace_back(Start{fitted_.at(best[k]).parameters});
    start.smoothing = tolerance::kink::first_widths[2];
    start.wins_ties = is_change_point && k == 0;
    start.is_beside_best = is_near || k == 0;
    if (is_jump && !is_change_point) starts.emplace_back(Start(start)).pinned = {parameter};
    if (k >= places_searched) break;
  }
  return starts;
}

/// The places are halfway between the values at which the parameter passes a row. If it has a
/// derivative too, its optimum may be at such a value, or just to one side.
bool ThresholdScan::list_places(std::uint32_t parameter, std::span<const double> base) {
  const auto [lower, upper] = solver_.search().transform().bounds(parameter);
  std::ranges::copy(base, structure_.evaluator.parameters().begin());
  std::vector<double> passes;
  bool is_jump = false;
  for (const auto& [function, jumps, tape] : crossings_) {
    tape->run();
    for (std::size_t row = 0; row < structure_.evaluator.data().rows; ++row) {
      if (!(tape->result(2)[row] > 0) || function.parameter(*tape, row) != parameter) continue;
      const double step = -tape->result(0)[row] / tape->result(1)[row];
      const double value = function.after_step(base[parameter], step, *tape, row);
      if (value > lower && value < upper) passes.push_back(value);
      is_jump = is_jump || jumps;
    }
  }
  for (const double bound : {lower, upper}) {
    if (std::isfinite(bound)) passes.push_back(bound);
  }
  std::ranges::sort(passes);
  const bool is_smooth = !std::ranges::binary_search(structure_.model.change_points, parameter);
  places_.clear();
  for (std::size_t k = 1; k < passes.size(); ++k) {
    const double from = passes[k - 1];
    const double gap = passes[k] - from;
    if (!(gap > beside_row * (passes[passes.size() * 3 / 4] - passes[passes.size() / 4]))) continue;
    if (is_smooth && from > lower) places_.push_back(from + (is_jump ? beside_row * gap : 0));
    places_.push_back(std::midpoint(from, passes[k]));
    if (is_smooth && is_jump) places_.push_back(passes[k] - beside_row * gap);
  }
  return is_jump;
}

void ThresholdScan::fit_between(std::size_t first, std::size_t last, std::size_t most,
                                Objective& objective) {
  const std::size_t steps = std::min(last - first, most);
  for (std::size_t k = 0; k <= steps; ++k)
    fit_at(first + (steps == 0 ? 0 : k * (last - first) / steps), objective);
}

void ThresholdScan::fit_at(std::size_t place, Objective& objective) {
  const auto [entry, is_new] = fitted_.try_emplace(place);
  if (!is_new) return;
  Fitted& fitted = entry->second;
  fitted.parameters = base_;
  fitted.parameters[scanned_] = places_[place];
  if (!solver_.start_again(objective, fitted.parameters, smoothing_, point_)) return;
  const Iterate at{solver_.search(), objective, point_};
  for (std::size_t j = 0; j < point_.size(); ++j) {
    if (std::ranges::binary_search(parameters_, at.transform().parameter_of(j))) at.search.fix(j);
  }
  at.minimize();
  solver_.stop_smoothing();
  fitted.value = at.value();
  at.transform().to_parameters(point_.data(), fitted.parameters.data());
}

std::vector<std::size_t> ThresholdScan::best_places() const {
  std::vector<std::size_t> places;
  places.reserve(fitted_.size());
  for (const auto& entry : fitted_) places.push_back(entry.first);
  std::ranges::stable_sort(places, {},
                           [this](std::size_t place) { return fitted_.at(place).value; });
  return places;
}

/// Whether no place between the two is far worse than both.
bool ThresholdScan::is_beside(std::size_t place, std::size_t best) const {
  const double ceiling = fitted_.at(place).value + tolerance::starts::rival;
  return std::all_of(fitted_.find(std::min(place, best)), fitted_.find(std::max(place, best)),
                     [&](const auto& entry) { return entry.second.value <= ceiling; });
}

}  // namespace thetahat::solve
