#include "inference/solve/starts/global_search.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/starts/rounds.hpp"
#include "inference/solve/starts/shape_starts.hpp"

namespace thetahat::solve {
namespace {

/// Whether a failure says that the data are at fault, which a poor start can also make it seem.
bool blames_data(Reason reason) {
  return Termination{reason}.status() == Status::not_identified || reason == Reason::running_off ||
         reason == Reason::residuals_fade;
}

}  // namespace

/// The order of the searches on one data set, and what is said of them.
class GlobalSearch::Course {
 public:
  Course(Solver& solver, const ModelStructure& structure, bool quotes_values)
      : solver_(solver),
        structure_(structure),
        model_(structure.model),
        quotes_values_(quotes_values),
        starts_(structure, solver),
        searches_(solver, structure, starts_),
        found_(searches_.found()),
        rounds_(starts_, searches_) {}

  void begin(Objective& objective, std::span<const double> point) {
    searches_.begin(objective, point);
    ignored_change_points_.clear();
  }

  /// `count` includes the first search, and is 0 for as many as the optima call for.
  Solution& search_on(std::size_t count) {
    scan();
    std::size_t scanned_after = found_.improvements();
    const Start own{starts_.own_start()};
    const bool takes_own = !own.parameters.empty() && count != 1;
    if (takes_own) searches_.search_from(own);
    count == 0 ? rounds_.take_until_agreed() : rounds_.take_exactly(count - (takes_own ? 2 : 1));
    for (int k = 0; k < tolerance::starts::most_scans && scanned_after != found_.improvements();
         ++k) {
      scanned_after = found_.improvements();
      scan();
    }
    if (count != 1) search_on_edge();
    searches_.search_on_own_scale();
    if (count != 1 && model_.own_start.empty()) follow_conventions();
    return conclusion();
  }

  /// The first search stands, but a few more test a failure that would blame the data.
  Solution& confirm_first() {
    if (!blames_data(found_.first().reason)) return searches_.solution_of(found_.first());
    rounds_.take_exactly(tolerance::starts::for_diagnosis);
    const Found& chosen = found_.chosen();
    const bool was_misled =
        chosen.is_optimum() ||
        chosen.height < found_.first().height - tolerance::starts::diagnosis_margin;
    Solution& solution = searches_.solution_of(found_.first());
    if (was_misled) solution.termination = {Reason::stopped_on_plateau};
    return solution;
  }

 private:
  void scan() {
    for (const std::uint32_t i : starts_.scan().parameters()) {
      const std::vector<Start> starts = searches_.scan(i);
      std::erase(ignored_change_points_, i);
      if (starts.empty() && std::ranges::binary_search(model_.change_points, i))
        ignored_change_points_.push_back(i);
      for (const Start& start : starts) searches_.search_from(start);
    }
  }

  /// A search towards an infinite edge can run on until the Hessian has no digits left. Pinned
  /// short of that, the parameter is as good as infinite.
  void search_on_edge() {
    const Found& chosen = found_.chosen();
    for (std::uint32_t i = 0; i < model_.parameters.size() && !chosen.is_optimum(); ++i) {
      if (!has_infinite_edge(model_.parameters[i]) ||
          !(std::abs(chosen.parameters[i]) > tolerance::starts::infinite_argument))
        continue;
      Start start{.parameters = chosen.parameters, .pinned = {i}, .origin = chosen.parameters};
      start.origin[i] = std::copysign(1, start.parameters[i]);
      start.parameters[i] =
          std::copysign(tolerance::starts::infinite_argument, start.parameters[i]);
      return searches_.search_from(start);
    }
  }

  /// Among symmetric copies the fit is the usual one, so that a study can compare its fits.
  void follow_conventions() {
    using enum CurveStarts::Convention;
    CurveStarts* const curve = starts_.curve_starts();
    for (const auto convention :
         {positive_scales, rising_terms, positive_amplitudes, small_phases}) {
      const Found& chosen = found_.chosen();
      if (curve == nullptr || !chosen.is_optimum()) return;
      Start start{.parameters = chosen.parameters,
                  .smoothing = tolerance::kink::first_widths[2],
                  .wins_ties = true};
      const double ceiling =
          chosen.height + tolerance::starts::bowl_height * searches_.progress().rows;
      if (curve->follow(convention, start.parameters) &&
          searches_.height_of(start.parameters) < ceiling)
        searches_.search_from(start);
    }
  }

  Solution& conclusion() {
    const Found& chosen = found_.chosen();
    const Found& first = found_.first();
    Solution& solution = searches_.solution_of(chosen);
    Termination& termination = solution.termination;
    if (!ignored_change_points_.empty()) termination = {Reason::flat, ignored_change_points_};
    if (!termination.is_optimum()) {
      termination.has_poorer_optimum = !chosen.is_optimum() && chosen.reason != Reason::unbounded &&
                                       found_.best_optimum() != nullptr;
      return solution;
    }
    add_held(solution);
    if (!model_.own_start.empty() && model_.change_points.empty() && &chosen != &first) {
      termination.used_own_start = !first.is_optimum();
      termination.left_given_start =
          first.is_optimum() && first.height > chosen.height + tolerance::starts::failure_margin;
    }
    if (const Found* rival = chosen.is_optimum() ? found_.rival() : nullptr)
      termination.rival = described(*rival, chosen);
    if (!chosen.is_optimum()) return solution;
    for (const Found* other : found_.others()) {
      if (!other->end.transform) termination.other_optima.push_back(other->end.point);
    }
    return solution;
  }

  /// A parameter that the search has held is a change point, or is on an infinite edge. There the
  /// curve rests on an observed value.
  void add_held(Solution& solution) {
    const Search& search = solver_.search();
    std::vector<ActiveBound> edges = solution.termination.active_bounds;
    std::vector<std::size_t> change_points;
    for (std::size_t j = 0; j < solution.point.size(); ++j) {
      if (!search.is_held(j) || std::ranges::count(solver_.coordinates_set_aside(), j) > 0)
        continue;
      if (!has_infinite_edge(search.transform().parameter_at(j))) {
        change_points.push_back(j);
        continue;
      }
      edges.push_back({j, solution.point[j] < 0 ? -1 : 1});
      for (std::size_t k = 0; k < solution.point.size(); ++k) {
        if (starts_.is_linear(search.transform().parameter_of(k))) edges.push_back({k, 0});
      }
      solution.termination = optimum_on(edges, search.transform());
    }
    for (const std::size_t j : change_points) {
      solution.termination.active_bounds.push_back({j, 0});
      solution.termination.change_points.push_back(search.transform().parameter_of(j));
    }
  }

  /// By the parameter that differs most, of those that mean what the user's do.
  RivalOptimum described(const Found& rival, const Found& best) const {
    std::uint32_t farthest = 0;
    double longest = -1;
    for (std::uint32_t i = 0; i < model_.parameters.size(); ++i) {
      const Node parameter = structure_.graph.parameter(i);
      const double a = rival.parameters[i];
      const double b = best.parameters[i];
      const double distance = std::abs(a - b) / (model_.parameters[i].bounds.is_whole_line()
                                                     ? searches_.progress().row_errors[i]
                                                     : std::abs(a) + std::abs(b));
      if (!(distance > longest) || model_.centring.to_working({&parameter, 1})[0] != parameter)
        continue;
      longest = distance;
      farthest = i;
    }
    if (!quotes_values_ || rival.reason != Reason::interior_optimum)
      return {farthest, not_a_number, not_a_number};
    return {farthest, rival.parameters[farthest], std::max(rival.height - best.height, 0.0)};
  }

  Solver& solver_;
  const ModelStructure& structure_;
  const model::Model& model_;
  bool quotes_values_;
  ModelStarts starts_;
  LocalSearches searches_;
  const FoundOptima& found_;
  Rounds rounds_;
  std::vector<std::uint32_t> ignored_change_points_;  ///< the objective is the same at all places
};

GlobalSearch::GlobalSearch(Solver& solver, const ModelStructure& structure, Options options)
    : solver_(solver), structure_(structure), options_(options) {
  if (!options.is_wanted) return;
  const Search& search = solver.search();
  const bool is_mixture = !structure.model.mixtures.starts.empty();
  // A mixture has a multistart of its own, and an optimizer that searches a cube is global itself.
  needs_one_search_ = options.has_one_optimum || is_mixture || search.searches_cube();
  checks_boundary_ =
      structure.model.marginal && options.starts == 0 && search.has_default_options();
  is_local_ = options.starts == 0 && !needs_one_search_ && !search.has_default_options();
  if (is_mixture || is_local_ || (options.starts == 0 && needs_one_search_)) options_.starts = 1;
}

GlobalSearch::~GlobalSearch() = default;

void GlobalSearch::begin() {
  if (options_.is_wanted) set_held(solver_.search(), structure_.model.change_points, true);
}

/// A search can end with one variance at 0 where a covariance that is singular in another direction
/// is better. Halfway back to the start, none is singular.
const Solution& GlobalSearch::finish_also_from_inside(Objective& objective,
                                                      std::span<const double> point) {
  solver_.save(point, first_end_);
  const Solution& first = solver_.finish(objective, point);
  if (first.termination.status() != Status::boundary) return first;
  const double to_beat = first.value - tolerance::starts::same_optimum;
  std::vector<double> inside(first.parameters.size()), moved(point.size());
  Search& search = solver_.search();
  search.transform().to_parameters(first_end_.search.origin.data(), inside.data());
  for (std::size_t i = 0; i < inside.size(); ++i) inside[i] = (inside[i] + first.parameters[i]) / 2;
  if (solver_.start_again(objective, inside, 0, moved)) {
    solver_.minimize(objective, moved.data());
    if (objective.evaluate(moved.data(), nullptr, nullptr) < to_beat) {
      const Solution& second = solver_.finish(objective, moved);
      if (second.termination.is_optimum()) return second;
    }
  }
  solver_.resume(first_end_);
  return solver_.finish(objective, first_end_.point);
}

const Solution& GlobalSearch::finish(Objective& objective, std::span<const double> point) {
  const bool is_alone = options_.starts == 1 && structure_.model.change_points.empty();
  if (!options_.is_wanted) return solver_.finish(objective, point);
  if (is_alone && needs_one_search_)
    return checks_boundary_ ? finish_also_from_inside(objective, point)
                            : solver_.finish(objective, point);
  if (!course_) course_ = std::make_unique<Course>(solver_, structure_, options_.quotes_values);
  course_->begin(objective, point);
  Solution& solution = is_alone ? course_->confirm_first() : course_->search_on(options_.starts);
  solution.termination.is_local = is_local_ && solution.termination.is_optimum();
  return solution;
}

}  // namespace thetahat::solve
