#include "inference/solve/starts/global_search.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/starts/found_optima.hpp"
#include "inference/solve/starts/model_starts.hpp"

namespace thetahat::solve {
namespace {

/// Whether a failure says that the data are at fault, which a poor start can also make it seem.
bool blames_data(const Termination& termination) {
  return termination.status() == Status::not_identified ||
         termination.reason == Reason::running_off || termination.reason == Reason::residuals_fade;
}

void set_held(Search& search, const std::vector<std::uint32_t>& parameters, bool is_held) {
  for (std::size_t j = 0; j < search.transform().dimension() && !parameters.empty(); ++j) {
    if (std::ranges::count(parameters, search.transform().parameter_of(j)) > 0)
      search.set_held(j, is_held);
  }
}

}  // namespace

/// The searches on one data set.
class GlobalSearch::Searches {
 public:
  Searches(Solver& solver, const ModelStructure& structure)
      : solver_(solver),
        search_(solver.search()),
        transform_(search_.transform()),
        structure_(structure),
        starts_(structure, solver),
        found_([this](std::span<const double> at) { return starts_.row_values(at); }),
        point_(transform_.dimension()) {}

  /// Checks the first search, and takes the measures of the data from it.
  void begin(Objective& objective, std::span<const double> point) {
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
    starts_.load(first_);
    found_.clear();
    flat_parameters_.clear();
    point_.assign(point.begin(), point.end());
    check({}, height_here());
    is_as_first_left_it_ = true;
  }

  /// `count` includes the first search, and is 0 for as many as the optima call for.
  void search(std::size_t count) {
    scan();
    std::size_t scanned = found_.improvements();
    std::size_t left = count == 0 ? 0 : count - 1;
    if (Start own{starts_.own_start()}; !own.parameters.empty() && count != 1) {
      search_from(own);
      left -= count == 0 ? 0 : 1;
    }
    count == 0 ? search_until_agreed() : search_exactly(left);
    for (int round = 0; round < tolerance::starts::most_scans && scanned != found_.improvements();
         ++round) {
      scanned = found_.improvements();
      scan();
    }
    if (&found_.chosen() != &found_.first()) search_on_own_scale();
    if (count != 1 && structure_.model.own_start.empty()) follow_conventions();
  }

  /// Whether a few more searches go lower than the first.
  bool can_do_better() {
    search_exactly(tolerance::starts::for_diagnosis);
    return found_.chosen().height < found_.first().height - tolerance::starts::diagnosis_margin;
  }

  Solution& first_solution() { return solution_of(found_.first()); }

  Solution& conclude(bool quotes_values) {
    const Found& chosen = found_.chosen();
    Solution& solution = solution_of(chosen);
    Termination& termination = solution.termination;
    if (!flat_parameters_.empty()) termination = {Reason::flat, flat_parameters_};
    if (!termination.is_optimum()) return solution;
    for (std::size_t j = 0; j < point_.size(); ++j) {
      if (!search_.is_held(j) || std::ranges::count(solver_.coordinates_set_aside(), j) > 0)
        continue;
      termination.active_bounds.push_back({j, 0});
      termination.change_points.push_back(transform_.parameter_of(j));
    }
    const Found& first = found_.first();
    if (!structure_.model.own_start.empty() && termination.change_points.empty() &&
        &chosen != &first) {
      termination.used_own_start = !first.is_optimum();
      termination.left_given_start =
          first.is_optimum() && first.height > chosen.height + tolerance::starts::failure_margin;
    }
    if (const Found* rival = chosen.is_optimum() ? found_.rival() : nullptr)
      termination.rival = described(*rival, chosen, quotes_values);
    return solution;
  }

 private:
  Iterate iterate() { return {search_, *objective_, point_}; }

  std::vector<double> parameters_at(std::span<const double> point) {
    std::vector<double> parameters(transform_.parameters().size());
    transform_.to_parameters(point.data(), parameters.data());
    return parameters;
  }

  /// The scale of a sum of squares is taken to be unknown, as it is in least squares.
  double height_at(const double* point) {
    const double value =
        search_.evaluate(*objective_, point) * (scale_ / search_.objective_scale());
    return objective_->has_residuals()
               ? rows_ / 2 * std::log(value + tolerance::starts::exact_squares * rows_)
               : value;
  }
  double height_here() { return height_at(point_.data()); }
  double height_of(const std::vector<double>& parameters) {
    transform_.from_parameters(parameters.data(), point_.data());
    return height_here();
  }

  Progress progress() const {
    const Found* const best = found_.best_optimum();
    return {first_, best != nullptr ? best->parameters : first_, row_errors_, rows_};
  }

  void check(const Start& start, double end_height) {
    Found found{.end_height = end_height,
                .is_beside_best = start.is_beside_best,
                .wins_ties = start.wins_ties};
    solver_.save(point_, found.end);
    solution_ = &solver_.finish(*objective_, point_);
    found.reason = solution_->termination.reason;
    found.parameters = parameters_at(solution_->point);
    if (!found.is_optimum()) solver_.stop_smoothing();
    found.height = found.is_optimum() && !objective_->has_residuals()
                       ? solution_->value * scale_
                       : height_at(solution_->point.data());
    found_.add(std::move(found));
  }

  Solution& solution_of(const Found& found) {
    if (is_as_first_left_it_ && structure_.kinks.empty() && !found.end.transform) {
      parameters_at(solution_->point);  // The transform's derivatives are at its last point.
      return *solution_;
    }
    solver_.resume(found.end);
    Solution& solution = solver_.finish(*objective_, found.end.point);
    if (objective_->has_residuals()) search_.set_objective_scale(scale_);
    return solution;
  }

  void search_from(const Start& start) {
    is_as_first_left_it_ = false;
    set_held(search_, start.pinned, true);
    if (solver_.start_again(*objective_, start.parameters, start.smoothing, point_)) {
      if (!start.kept_at_first.empty()) {
        for (std::size_t j = 0; j < point_.size(); ++j) {
          if (std::ranges::count(start.kept_at_first, transform_.parameter_of(j)) > 0)
            search_.fix(j);
        }
        iterate().minimize();
        search_.restart();
      }
      iterate().minimize();
      search_.anchor(*objective_, point_.data());
      const double height = height_here();
      // A smoothed objective says too little of the exact one.
      if (start.wins_ties || !structure_.kinks.empty() ||
          found_.needs_check(height, parameters_at(point_)))
        check(start, height);
    }
    set_held(search_, start.pinned, false);
  }

  void scan() {
    for (const std::uint32_t i : starts_.scan().parameters()) {
      is_as_first_left_it_ = false;
      const std::vector<Start> starts = starts_.scan().scan(i, progress().best, *objective_);
      std::erase(flat_parameters_, i);
      if (starts.empty() && std::ranges::binary_search(structure_.model.change_points, i))
        flat_parameters_.push_back(i);
      for (const Start& start : starts) search_from(start);
    }
  }

  void search_exactly(std::size_t count) {
    const auto& sources = starts_.sources();
    for (std::size_t k = 0; k < count; ++k) {
      if (sources.empty()) take_round(starts_.any_source(), k, false);
      if (!sources.empty()) take_round(*sources[k % sources.size()], k / sources.size(), false);
    }
  }

  /// Each source has its fewest rounds. Each new end earns a few more, and each better optimum as
  /// many again as the fewest.
  void search_until_agreed() {
    namespace limits = tolerance::starts;
    const auto& sources = starts_.sources();
    std::vector<std::size_t> rounds(sources.size());
    std::size_t fewest = 0;
    for (const auto& source : sources) fewest += source->fewest_rounds(rows_);
    const std::size_t ends_before = found_.different_ends();
    std::size_t taken = 0, quiet = 0;
    const auto take = [&](std::size_t k) {
      const std::size_t improvements = found_.improvements();
      take_round(*sources[k], rounds[k]++, true);
      ++taken;
      quiet = improvements == found_.improvements() ? quiet + 1 : 0;
    };
    for (std::size_t k = 0; k < sources.size(); ++k) {
      while (rounds[k] < sources[k]->fewest_rounds(rows_)) take(k);
    }
    const auto is_settled = [&] {
      const std::size_t earned = limits::per_new_optimum * (found_.different_ends() - ends_before);
      return quiet >= fewest && (taken >= fewest + earned || found_.hits() >= limits::enough_hits);
    };
    while (taken < limits::most && !is_settled()) take(taken % sources.size());
  }

  /// Searches from the lowest of a round's candidates. But every other round looks for another
  /// optimum, and so prefers a candidate that a ridge parts from the best.
  void take_round(StartSource& source, std::size_t round, bool may_skip) {
    const Progress known = progress();
    shortlist_.clear();
    solver_.stop_smoothing();
    const std::size_t count = source.begin_round(round, known);
    for (std::size_t k = 0; k < count; ++k) {
      if (source.propose(k, known, candidate_)) shortlist(height_of(candidate_.parameters));
      candidate_.kept_at_first.clear();
    }
    if (shortlist_.empty()) return;
    const Found* const best = found_.best_optimum();
    auto chosen = shortlist_.begin();
    if (best != nullptr && chosen->first > best->height) {
      if (may_skip && is_in_bowl(*chosen, *best)) return found_.add_hit();
      const auto is_apart = [&](const Candidate& each) {
        return halfway(each, *best) > each.first;
      };
      if (round % 2 == 1 && count > 1) chosen = std::ranges::find_if(shortlist_, is_apart);
    }
    search_from((chosen == shortlist_.end() ? shortlist_.front() : *chosen).second);
  }

  using Candidate = std::pair<double, Start>;  ///< with its height

  void shortlist(double height) {
    const auto place = std::ranges::upper_bound(shortlist_, height, {}, &Candidate::first);
    if (!std::isfinite(height) ||
        std::cmp_equal(place - shortlist_.begin(), tolerance::starts::shortlist))
      return;
    shortlist_.emplace(place, height, candidate_);
    if (shortlist_.size() > tolerance::starts::shortlist) shortlist_.pop_back();
  }

  double halfway(const Candidate& candidate, const Found& best) {
    std::vector<double> middle = best.parameters;
    for (std::size_t i = 0; i < middle.size(); ++i)
      middle[i] = (middle[i] + candidate.second.parameters[i]) / 2;
    return height_of(middle);
  }

  bool is_in_bowl(const Candidate& candidate, const Found& best) {
    namespace limits = tolerance::starts;
    const double rise = candidate.first - best.height;
    if (best.reason != Reason::interior_optimum || rise > limits::bowl_height * rows_ ||
        rows_ < limits::bowl_rows * static_cast<double>(point_.size()))
      return false;
    const double part = (halfway(candidate, best) - best.height) / rise;
    return part >= limits::bowl_least && part <= limits::bowl_most;
  }

  /// A loss and a sum of squares were scaled at the first search's end, where they may have been
  /// far greater. The tolerances are then too loose.
  void search_on_own_scale() {
    namespace limits = tolerance::starts;
    const Found& chosen = found_.chosen();
    const bool has_residuals = objective_->has_residuals();
    const double fall = has_residuals ? rows_ / 2 * std::exp(-2 * chosen.height / rows_)
                                      : std::abs(found_.first().height / chosen.height);
    if ((!has_residuals && !structure_.model.loss) || !(fall > limits::rescale_fall)) return;
    const Start start{.parameters = chosen.parameters,
                      .smoothing = tolerance::kink::first_widths[2],
                      .wins_ties = true};
    const Search::State before = search_.state();
    search_.set_state(chosen.end.search);
    if (has_residuals)
      search_.set_objective_scale(scale_ * std::min(fall, limits::greatest_rescale));
    if (solver_.start_again(*objective_, start.parameters, start.smoothing, point_)) {
      solver_.minimize(*objective_, point_.data());
      check(start, height_here());
    }
    search_.set_state(before);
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
      const double ceiling = chosen.height + tolerance::starts::bowl_height * rows_;
      search_.set_objective_scale(chosen.end.search.objective_scale);
      if (curve->follow(convention, start.parameters) && height_of(start.parameters) < ceiling)
        search_from(start);
    }
  }

  /// By the parameter that differs most, of those that mean what the user's do.
  RivalOptimum described(const Found& rival, const Found& best, bool quotes_values) const {
    RivalOptimum description{0, not_a_number, not_a_number};
    double longest = -1;
    for (std::uint32_t i = 0; i < first_.size(); ++i) {
      const Node parameter = structure_.graph.parameter(i);
      const double a = rival.parameters[i], b = best.parameters[i];
      const double distance = transform_.bounds(i).is_whole_line()
                                  ? std::abs(a - b) / row_errors_[i]
                                  : std::abs(a - b) / (std::abs(a) + std::abs(b));
      if (!(distance > longest) ||
          structure_.model.centring.to_working({&parameter, 1})[0] != parameter)
        continue;
      longest = distance;
      description.parameter = i;
    }
    if (!quotes_values) return description;
    const std::uint32_t i = description.parameter;
    return {i, rival.parameters[i], std::max(rival.height - best.height, 0.0)};
  }

  Solver& solver_;
  Search& search_;
  model::Transform& transform_;
  const ModelStructure& structure_;
  ModelStarts starts_;
  FoundOptima found_;

  Objective* objective_ = nullptr;
  Solution* solution_ = nullptr;     ///< of the last check
  bool is_as_first_left_it_ = true;  ///< of the solver
  double scale_ = 1, rows_ = 0;
  std::vector<double> first_, row_errors_, point_;
  std::vector<std::uint32_t> flat_parameters_;  ///< change points that the objective ignores
  Start candidate_;
  std::vector<Candidate> shortlist_;
};

GlobalSearch::GlobalSearch(Solver& solver, const ModelStructure& structure, Options options)
    : solver_(solver), structure_(structure), options_(options) {
  if (!options.is_wanted) return;
  const Search& search = solver.search();
  const bool is_mixture = !structure.model.mixtures.starts.empty();
  // An optimizer that searches a cube is a global search itself.
  const bool is_searched_already = is_mixture || search.searches_cube();
  if (is_searched_already) options_.has_one_optimum = true;
  is_local_ = options.starts == 0 && !options_.has_one_optimum && !search.has_default_options();
  if (is_mixture || is_local_ || (options.starts == 0 && options_.has_one_optimum))
    options_.starts = 1;
}

GlobalSearch::~GlobalSearch() = default;

void GlobalSearch::begin() {
  if (options_.is_wanted) set_held(solver_.search(), structure_.model.change_points, true);
}

const Solution& GlobalSearch::finish(Objective& objective, std::span<const double> point) {
  const bool is_alone = options_.starts == 1 && structure_.model.change_points.empty();
  if (!options_.is_wanted || (is_alone && options_.has_one_optimum))
    return solver_.finish(objective, point);
  if (!searches_) searches_ = std::make_unique<Searches>(solver_, structure_);
  searches_->begin(objective, point);
  if (!is_alone) {
    searches_->search(options_.starts);
    return searches_->conclude(options_.quotes_values);
  }
  const bool is_misled =
      blames_data(searches_->first_solution().termination) && searches_->can_do_better();
  Solution& solution = searches_->first_solution();
  if (is_misled) solution.termination = {Reason::stopped_on_plateau};
  solution.termination.is_local = is_local_ && solution.termination.is_optimum();
  return solution;
}

}  // namespace thetahat::solve
