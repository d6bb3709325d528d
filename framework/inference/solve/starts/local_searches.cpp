#include "inference/solve/starts/local_searches.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace thetahat::solve {
namespace {

/// Those of `parameters` in which the profile of the objective is no parabola close around the
/// point. A search that starts far along a ridge takes its units there, and in those units the
/// ridge looks like an optimum. But a small part of its huge standard error leads far away.
std::vector<std::size_t> levelling_coordinates(const Iterate& at,
                                               const std::vector<std::uint32_t>& parameters) {
  namespace limits = tolerance::starts;
  const std::size_t n = at.point.size();
  QuadraticModel local(n);
  local.expand(at);
  std::vector<std::size_t> found;
  for (std::size_t j = 0; j < n && local.independence > 0; ++j) {
    if (at.search.is_fixed(j) ||
        std::ranges::count(parameters, at.transform().parameter_of(j)) == 0)
      continue;
    const double* const row = &local.covariance[j * n];
    const auto rises_as_it_should = [&](double side) {
      std::vector<double> moved = at.copy();
      for (std::size_t k = 0; k < n; ++k)
        moved[k] += at.search.is_fixed(k) ? 0 : side * limits::probe * row[k] / std::sqrt(row[j]);
      const auto is_right = [&] {
        const double ratio =
            (at.value_at(moved) - local.value) / (limits::probe * limits::probe / 2);
        return ratio > 1 / limits::probe_ratio && ratio < limits::probe_ratio;
      };
      if (is_right()) return true;
      at.search.fix(j);
      at.search.minimize(at.objective, moved.data());
      at.search.release(j);
      return is_right();
    };
    if (!std::ranges::all_of(std::array{-1.0, 1.0}, rises_as_it_should)) found.push_back(j);
  }
  return found;
}

}  // namespace

void set_held(Search& search, const std::vector<std::uint32_t>& parameters, bool is_held) {
  for (std::size_t j = 0; j < search.transform().dimension() && !parameters.empty(); ++j) {
    if (std::ranges::count(parameters, search.transform().parameter_of(j)) > 0)
      search.set_held(j, is_held);
  }
}

LocalSearches::LocalSearches(Solver& solver, const ModelStructure& structure, ModelStarts& starts)
    : solver_(solver),
      search_(solver.search()),
      transform_(search_.transform()),
      structure_(structure),
      starts_(starts),
      found_([&starts](std::span<const double> at) { return starts.row_values(at); }),
      point_(transform_.dimension()) {}

void LocalSearches::begin(Objective& objective, std::span<const double> point) {
  objective_ = &objective;
  scale_ = search_.objective_scale();
  search_.anchor(objective, point.data());
  first_ = parameters_at(search_.origin());
  const Conditions& conditions = solver_.conditions();
  rows_ = conditions.are_weights_counts ? std::max(conditions.rows, conditions.total_weight)
                                        : conditions.rows;
  row_errors_.assign(first_.size(), 1.0);
  for (std::size_t j = 0; j < point_.size(); ++j)
    row_errors_[transform_.parameter_of(j)] = search_.units()[j] * std::sqrt(rows_);
  found_.clear();
  point_.assign(point.begin(), point.end());
  check({}, height_at(point_.data()));
  starts_.load(first_);
}

std::vector<double> LocalSearches::parameters_at(std::span<const double> point) {
  std::vector<double> parameters(transform_.parameters().size());
  transform_.to_parameters(point.data(), parameters.data());
  return parameters;
}

/// The scale of a sum of squares is taken to be unknown, as it is in least squares.
double LocalSearches::height_at(const double* point) {
  const double value = search_.evaluate(*objective_, point) * (scale_ / search_.objective_scale());
  return objective_->has_residuals()
             ? rows_ / 2 * std::log(value + tolerance::starts::exact_squares * rows_)
             : value;
}

double LocalSearches::height_of(const std::vector<double>& parameters) {
  solver_.stop_smoothing();
  transform_.from_parameters(parameters.data(), point_.data());
  return height_at(point_.data());
}

Progress LocalSearches::progress() const {
  const Found* const best = found_.best_optimum();
  return {first_, best != nullptr ? best->parameters : first_, row_errors_, rows_};
}

Solution& LocalSearches::finish(const SearchEnd& end) {
  Solution& solution = solver_.finish(*objective_, end.point);
  if (end.is_from_first_start || solution.termination.reason != Reason::interior_optimum ||
      objective_->has_residuals() || !structure_.kinks.empty() || starts_.nonlinear().empty())
    return solution;
  const std::vector<std::size_t> levelling =
      levelling_coordinates({search_, *objective_, solution.point}, starts_.nonlinear());
  if (!levelling.empty())
    solution.termination = failure_in(Reason::residuals_fade, levelling, transform_);
  return solution;
}

void LocalSearches::check(const Start& start, double end_height) {
  Found found{.end_height = end_height,
              .is_beside_best = start.is_beside_best,
              .wins_ties = start.wins_ties};
  solver_.save(point_, found.end);
  Solution& solution = finish(found.end);
  const bool can_stay =
      found.end.is_from_first_start && structure_.kinks.empty() && !found.end.transform;
  first_solution_ = can_stay ? &solution : nullptr;
  found.reason = solution.termination.reason;
  found.parameters = parameters_at(solution.point);
  if (!found.is_optimum()) solver_.stop_smoothing();
  found.height = found.is_optimum() && !objective_->has_residuals()
                     ? solution.value * scale_
                     : height_at(solution.point.data());
  found_.add(std::move(found));
}

Solution& LocalSearches::solution_of(const Found& found) {
  if (first_solution_ == nullptr) solver_.resume(found.end);
  Solution& solution = first_solution_ != nullptr ? *first_solution_ : finish(found.end);
  parameters_at(solution.point);  // The transform's derivatives are those at its last point.
  if (objective_->has_residuals()) search_.set_objective_scale(scale_);
  return solution;
}

void LocalSearches::search_from(const Start& start) {
  first_solution_ = nullptr;
  const Iterate at{search_, *objective_, point_};
  set_held(search_, start.pinned, true);
  const std::vector<double>& origin = start.origin.empty() ? start.parameters : start.origin;
  if (solver_.start_again(*objective_, origin, start.smoothing, point_)) {
    if (!start.origin.empty()) {
      search_.anchor(*objective_, point_.data());
      transform_.from_parameters(start.parameters.data(), point_.data());
    }
    if (!start.kept_at_first.empty()) {
      for (std::size_t j = 0; j < point_.size(); ++j) {
        if (std::ranges::count(start.kept_at_first, transform_.parameter_of(j)) > 0) search_.fix(j);
      }
      at.minimize();
      search_.restart();
    }
    at.minimize();
    search_.anchor(*objective_, point_.data());
    const double height = height_at(point_.data());
    // A smoothed objective says too little of the exact one.
    if (start.wins_ties || !start.pinned.empty() || !structure_.kinks.empty() ||
        found_.needs_check(height, parameters_at(point_)))
      check(start, height);
  }
  set_held(search_, start.pinned, false);
}

std::vector<Start> LocalSearches::scan(std::uint32_t parameter) {
  first_solution_ = nullptr;
  return starts_.scan().scan(parameter, progress().best, *objective_);
}

void LocalSearches::search_on_own_scale() {
  namespace limits = tolerance::starts;
  const Found& chosen = found_.chosen();
  const bool has_residuals = objective_->has_residuals();
  const double fall = has_residuals ? rows_ / 2 * std::exp(-2 * chosen.height / rows_)
                                    : std::abs(found_.first().height / chosen.height);
  if (&chosen == &found_.first() || (!has_residuals && !structure_.model.loss) ||
      !(fall > limits::rescale_fall))
    return;
  const Start start{.parameters = chosen.parameters,
                    .smoothing = tolerance::kink::first_widths[2],
                    .wins_ties = true};
  const Search::State before = search_.state();
  search_.set_state(chosen.end.search);
  if (has_residuals) search_.set_objective_scale(scale_ * std::min(fall, limits::greatest_rescale));
  if (solver_.start_again(*objective_, start.parameters, start.smoothing, point_)) {
    solver_.minimize(*objective_, point_.data());
    check(start, height_at(point_.data()));
  }
  const double own_scale = search_.objective_scale();
  search_.set_state(before);
  search_.set_objective_scale(own_scale);
}

}  // namespace thetahat::solve
