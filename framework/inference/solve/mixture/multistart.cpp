#include "inference/solve/mixture/multistart.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/optimality_check.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {
namespace {

using Values = MixtureComponents::Values;

/// One search. Its points are kept as the parameters' values, since coordinates can be rebased.
struct Run {
  Values start, end;
  double value = infinity;  ///< the objective at its end
  Status status = Status::not_converged;
  bool is_thin = true;  ///< a narrow component rests on very few rows
};

/// The searches on one data set, and the best of them so far.
class Runs {
 public:
  /// Counts the search that has ended at the point as the first.
  Runs(MixtureComponents& components, const Iterate& at, QuadraticModel& local, double total_weight)
      : components_(components),
        at_(at),
        local_(local),
        rows_(total_weight * at.search.objective_scale()) {
    at.search.anchor(at.objective, at.point.data());
    first_units_ = at.search.units();
    best_.start = best_.end = parameters_at(at.search.origin().data());
    first_peak_ = components.outline_at(best_.start).peak;
    consider(Values(best_.start));
  }

  void search_from(const Values& start) {
    if (!at_.search.restart_at(at_.objective, start.data(), at_.point.data())) return;
    at_.minimize();
    consider(start);
  }

  void search_around(const Values& start, std::uint32_t usual_count) {
    for (std::uint32_t k = 0; k < tolerance::mixture::persistence * usual_count; ++k) {
      if (k >= usual_count && !has_only_collapsed()) return;
      const std::optional<Values> other = scattered(start, k);
      if (!other) return;
      search_from(*other);
    }
  }

  /// The starts give components that look alike one order only. A prior may tell them apart.
  void search_from_other_labels() {
    const std::size_t count = components_.switch_count();
    for (std::size_t round = 0; round < count && usable(best_.status); ++round) {
      const double before = best_.value;
      for (std::size_t which = 0; which < count; ++which) {
        const Values switched = components_.switched(which, best_.end);
        if (!are_equally_good(best_.end, switched)) search_from(switched);
      }
      if (best_.value == before) return;
    }
  }

  /// Leaves the search and the model as they would be after the best run alone.
  Termination conclude() {
    if (collapse_ && !usable(best_.status))
      return failure_on(Reason::component_collapsed, {&*collapse_, 1}, at_.transform());
    put_in_order(best_);
    at_.search.restart_at(at_.objective, best_.start.data(), at_.point.data());
    move_to(best_.end);
    at_.minimize();
    Termination termination = check_optimality(at_, local_);
    if (const model::ComponentMerger* merger = free_merger())
      return {Reason::component_not_needed, merger->parameters};
    termination.has_thin_component = termination.is_optimum() && best_.is_thin;
    return termination;
  }

 private:
  bool has_only_collapsed() const { return collapse_ && !usable(best_.status); }

  Values parameters_at(const double* point) const {
    Values values(at_.transform().parameters().size());
    at_.transform().to_parameters(point, values.data());
    return values;
  }

  /// Gives the objective there.
  double move_to(const Values& values) {
    at_.transform().from_parameters(values.data(), at_.point.data());
    return at_.value();
  }

  /// Moves each coordinate by about the standard error that one row would give it. None if the user
  /// has given every parameter a start.
  std::optional<Values> scattered(const Values& start, std::uint32_t attempt) {
    model::Transform& transform = at_.transform();
    transform.from_parameters(start.data(), at_.point.data());
    bool has_moved = false;
    for (std::uint32_t j = 0; j < transform.dimension(); ++j) {
      if (transform.parameter_at(j).start) continue;
      const double reach = tolerance::mixture::scatter * first_units_[j] * std::sqrt(rows_);
      // Opposite moves come in pairs, so that the sign of a covariate makes less difference.
      const double move = numerics::normal_quantile(numerics::uniform_at({}, 0, j, attempt / 2));
      at_.point[j] += (attempt % 2 == 0 ? move : -move) *
                      (transform.is_transformed(j) ? std::min(reach, 1.0) : reach);
      has_moved = true;
    }
    return has_moved ? std::optional(parameters_at(at_.point.data())) : std::nullopt;
  }

  /// Checks the search that has just ended, unless it cannot be the best.
  void consider(const Values& start) {
    Run run{start, parameters_at(at_.point.data()), at_.value(), Status::ok};
    const auto [peak, fewest_rows] = components_.outline_at(run.end);
    run.is_thin =
        fewest_rows * at_.search.objective_scale() < tolerance::mixture::fewest_rows_per_parameter;
    if (usable(best_.status) && !is_best(run)) return;

    const ActiveBound farthest = farthest_travelled();
    const Termination termination = check_optimality(at_, local_);
    run.status = termination.status();
    if (termination.reason == Reason::unbounded ||
        (!termination.is_optimum() && peak > first_peak_ + tolerance::mixture::collapsed_peak)) {
      if (!collapse_) collapse_ = farthest;
      return;
    }
    run.value = at_.value();
    if (free_merger() != nullptr) run.status = Status::not_identified;
    if (is_best(run)) best_ = run;
  }

  /// Of two runs that are equally good, a usable one is better, and else the earlier stands. A run
  /// that stopped short counts too, as an optimum below it would not be the fit; but not if it is
  /// thin, and so may be on its way to a collapse.
  bool is_best(const Run& run) const {
    const auto is_stray = [](const Run& each) {
      return each.status == Status::not_converged && each.is_thin;
    };
    if (is_stray(run) != is_stray(best_)) return is_stray(best_);
    const double margin = tolerance::mixture::no_gain + tolerance::same_height(run.value);
    if (!usable(best_.status))
      return run.value < best_.value + (usable(run.status) ? margin : -margin);
    const auto handicap = [&](const Run& each) {
      return each.is_thin && usable(run.status) ? 2 * std::log(rows_) : 0;
    };
    return run.value + handicap(run) < best_.value + handicap(best_) - margin;
  }

  /// A merger that costs nothing at the point, or null. The check of optimality cannot be relied on
  /// to see one: near such a point the Hessian is only nearly singular.
  const model::ComponentMerger* free_merger() {
    return components_.merger_under(tolerance::mixture::no_gain / at_.search.objective_scale(),
                                    parameters_at(at_.point.data()));
  }

  /// Of a scale or a shape if there is one, since one log can be compared with another.
  ActiveBound farthest_travelled() const {
    namespace limits = tolerance::mixture;
    const model::Transform& transform = at_.transform();
    ActiveBound farthest{0, -1};
    double longest = -1;
    for (std::size_t j = 0; j < transform.dimension(); ++j) {
      if (transform.is_of_simplex(j)) continue;
      const double move = at_.point[j] - at_.search.origin()[j];
      const double logs =
          transform.is_transformed(j)
              ? std::abs(move)
              : std::min(limits::logs_per_unit * std::abs(move) / at_.search.units()[j],
                         limits::most_logs);
      if (logs <= longest) continue;
      longest = logs;
      farthest = {j, move < 0 ? -1 : 1};
    }
    return farthest;
  }

  bool are_equally_good(const Values& first, const Values& second) {
    const double value = move_to(first);
    return std::abs(move_to(second) - value) <= tolerance::same_height(value);
  }

  void put_in_order(Run& run) {
    for (std::size_t which = 0; which < components_.switch_count(); ++which) {
      if (!components_.is_out_of_order(which, run.end)) continue;
      const Values switched = components_.switched(which, run.end);
      if (!are_equally_good(run.end, switched)) continue;
      run.end = switched;
      run.start = components_.switched(which, run.start);
    }
  }

  MixtureComponents& components_;
  Iterate at_;
  QuadraticModel& local_;
  double rows_;
  std::vector<double> first_units_;
  double first_peak_ = 0;
  std::optional<ActiveBound> collapse_;  ///< where the first search that collapsed was going
  Run best_;
};

}  // namespace

Termination Multistart::search_on(const Iterate& at, QuadraticModel& local, double total_weight,
                                  std::size_t start_count) {
  namespace limits = tolerance::mixture;
  MixtureComponents& components = components_ ? *components_ : components_.emplace(structure_);
  std::vector<Values> starts = components.starts();
  if (start_count > 0 && start_count < starts.size()) starts.resize(start_count);
  Runs runs(components, at, local, total_weight);
  for (const Values& start : std::span(starts).subspan(1)) runs.search_from(start);
  const std::uint32_t usual = structure_.model.mixtures.has_covariates
                                  ? limits::scattered_starts_with_covariates
                                  : limits::scattered_starts;
  runs.search_around(starts[0], start_count > 0 ? start_count - starts.size() : usual);
  runs.search_from_other_labels();
  return runs.conclude();
}

}  // namespace thetahat::solve
