#include "inference/solve/mixture/multistart.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/mixture/mixture_verdicts.hpp"

namespace thetahat::solve {
namespace {

/// Slices of the outcome say nothing of slopes, so a model with covariates gets more of these.
constexpr std::uint32_t scattered_starts = 4;
constexpr std::uint32_t scattered_starts_with_covariates = 16;

/// A search that finds no optimum, and ends where the density has a peak this much higher (as a
/// log) than any at the first start, has shrunk a component onto a few rows.
constexpr double collapsed_peak = 7;

/// A difference in log likelihood that is too small to prefer one fit to another.
constexpr double no_gain = 1e-6;

/// Some few rows always lie close together by chance, and a narrow component on them is a local
/// optimum that says nothing of the data. So
/// one with fewer rows than this for each parameter must beat a sound optimum by 2 log(rows).
constexpr double fewest_rows_per_parameter = 3;

}  // namespace

Multistart::Multistart(graph::Evaluator& evaluator, const model::Model& model, fit::LentModel& lent,
                       Examiner& examiner)
    : evaluator_(evaluator),
      model_(model),
      lent_(lent),
      examiner_(examiner),
      swapped_(model.parameters.size()),
      current_{swapped_, swapped_} {}

/// Not before the first fit, so that these tapes can share the likelihood's work on the data.
void Multistart::compile() {
  const model::Mixtures& mixtures = model_.mixtures;
  Nodes starts, orders, costs;
  for (const model::ComponentMerger& merger : mixtures.mergers) costs.push_back(merger.cost);
  for (const Nodes& start : mixtures.starts)
    starts.insert(starts.end(), start.begin(), start.end());
  for (const model::LabelSwitch& each : mixtures.swaps) {
    orders.push_back(each.is_out_of_order);
    swaps_.push_back(&evaluator_.compile(each.parameters));
  }
  starts_ = &evaluator_.compile(starts);
  orders_ = &evaluator_.compile(orders);
  costs_ = &evaluator_.compile(costs);
  outline_ = &evaluator_.compile(Nodes{mixtures.peak, mixtures.thinnest});
}

Verdict Multistart::examine(const th_objective& objective, double* point, double total_weight) {
  if (starts_ == nullptr) compile();
  objective_ = &objective;
  point_ = point;
  rows_ = total_weight * lent_.search.gain();
  starts_->run();
  collapse_.reset();

  // The estimator has made the first search.
  lent_.search.anchor(objective, point);
  first_units_ = lent_.search.unit();
  lent_.coordinates.to_parameters(lent_.search.origin().data(), current_.start.data());
  first_peak_ = outline_at(current_.start).peak;
  best_ = current_;
  best_.status = Status::not_converged;
  best_.is_thin = true;
  best_.value = infinity;
  best_.end = best_.start;
  consider();

  for (std::size_t attempt = 1; attempt < model_.mixtures.starts.size(); ++attempt) {
    load_start(attempt);
    search();
  }
  search_from_scattered_starts();
  search_from_other_labels();
  if (usable(best_.status) || !collapse_) return conclude(best_);
  return component_collapsed(*collapse_, lent_.coordinates, model_.parameters);
}

/// If searches have collapsed and none has found an optimum, it tries harder before it says so.
void Multistart::search_from_scattered_starts() {
  const std::uint32_t usual =
      model_.mixtures.has_covariates ? scattered_starts_with_covariates : scattered_starts;
  for (std::uint32_t attempt = 0; attempt < 3 * usual; ++attempt) {
    const bool is_wanted = attempt < usual || (collapse_ && !usable(best_.status));
    if (!is_wanted || !load_scattered_start(attempt)) return;
    search();
  }
}

/// The starts give components that look alike one order only. A prior may tell them apart.
void Multistart::search_from_other_labels() {
  for (std::size_t round = 0; round < swaps_.size() && usable(best_.status); ++round) {
    const double before = best_.value;
    for (std::size_t which = 0; which < swaps_.size(); ++which) {
      if (is_symmetry(which, best_.end)) continue;
      current_.start = swapped_;
      search();
    }
    if (best_.value == before) return;
  }
}

void Multistart::load_start(std::size_t attempt) {
  Values& start = current_.start;
  for (std::size_t i = 0; i < start.size(); ++i) {
    start[i] = starts_->number(attempt * start.size() + i);
  }
}

/// Moves each coordinate of the first start by about the standard error that one row would give
/// it. False if the user has fixed every start.
bool Multistart::load_scattered_start(std::uint32_t attempt) {
  model::Transform& coordinates = lent_.coordinates;
  load_start(0);
  coordinates.from_parameters(current_.start.data(), point_);
  const double root_rows = std::sqrt(rows_);
  bool has_moved = false;
  for (std::uint32_t j = 0; j < coordinates.dimension(); ++j) {
    if (model_.parameters[coordinates.parameter_of(j)].start) continue;
    const double reach = 0.5 * first_units_[j] * root_rows;
    // Opposite moves come in pairs, so that the sign of a covariate makes less difference.
    const double move = numerics::normal_quantile(numerics::uniform_at({}, 0, j, attempt / 2));
    point_[j] += (attempt % 2 == 0 ? move : -move) *
                 (coordinates.is_transformed(j) ? std::min(reach, 1.0) : reach);
    has_moved = true;
  }
  coordinates.to_parameters(point_, current_.start.data());
  return has_moved;
}

bool Multistart::begin() {
  lent_.search.restart();
  lent_.coordinates.from_parameters(current_.start.data(), point_);
  lent_.forget_evaluations();
  if (lent_.search.evaluate(*objective_, point_) == infinity) return false;
  lent_.search.anchor(*objective_, point_);
  return true;
}

void Multistart::search() {
  if (!begin()) return;
  lent_.search.minimize(*objective_, point_);
  consider();
}

/// Judges the search that has ended at `point_`, unless it cannot be the best.
void Multistart::consider() {
  lent_.coordinates.to_parameters(point_, current_.end.data());
  current_.value = lent_.search.evaluate(*objective_, point_);
  current_.status = Status::ok;
  const auto [peak, is_thin] = outline_at(current_.end);
  current_.is_thin = is_thin;
  if (usable(best_.status) && !is_best(current_)) return;

  const Edge farthest = farthest_travelled();
  const Verdict verdict = examiner_.examine(*objective_, point_);
  current_.status = verdict.status;
  if (verdict.is_unbounded || (!usable(verdict.status) && peak > first_peak_ + collapsed_peak)) {
    if (!collapse_) collapse_ = farthest;
    return;
  }
  current_.value = lent_.search.evaluate(*objective_, point_);
  if (free_merger() != nullptr) current_.status = Status::not_identified;
  if (is_best(current_)) best_ = current_;
}

/// Of two runs that are equally good, the one that can be used is better, and else the earlier
/// stands. One that stopped short counts too, as an optimum below it would not be the fit, unless
/// it is thin and so may be on its way to a collapse.
bool Multistart::is_best(const Run& run) const {
  const auto is_stray = [](const Run& each) {
    return each.status == Status::not_converged && each.is_thin;
  };
  if (is_stray(run) != is_stray(best_)) return is_stray(best_);
  const double margin = no_gain + 1000 * negligible(run.value);
  if (!usable(best_.status))
    return run.value < best_.value + (usable(run.status) ? margin : -margin);
  const auto handicap = [&](const Run& each) {
    return each.is_thin && usable(run.status) ? 2 * std::log(rows_) : 0;
  };
  return run.value + handicap(run) < best_.value + handicap(best_) - margin;
}

/// One that costs nothing at `point_`, if there is one. The examiner cannot be relied on to see
/// that: near such a point the Hessian is only nearly singular.
const model::ComponentMerger* Multistart::free_merger() {
  lent_.coordinates.to_parameters(point_, evaluator_.parameters().data());
  costs_->run();
  const std::vector<model::ComponentMerger>& mergers = model_.mixtures.mergers;
  for (std::size_t k = 0; k < mergers.size(); ++k) {
    if (costs_->number(k) * lent_.search.gain() < no_gain) return &mergers[k];
  }
  return nullptr;
}

Multistart::Outline Multistart::outline_at(const Values& values) {
  std::ranges::copy(values, evaluator_.parameters().begin());
  outline_->run();
  return {outline_->number(0),
          outline_->number(1) * lent_.search.gain() < fewest_rows_per_parameter};
}

/// A scale or a shape if there is one, since a log can be compared with another.
Edge Multistart::farthest_travelled() const {
  const model::Transform& coordinates = lent_.coordinates;
  Edge farthest{0, -1};
  double longest = -1;
  for (std::size_t j = 0; j < coordinates.dimension(); ++j) {
    if (coordinates.is_share(j)) continue;
    const double way = point_[j] - lent_.search.origin()[j];
    const double length = coordinates.is_transformed(j)
                              ? std::abs(way)
                              : std::min(1e-3 * std::abs(way) / lent_.search.unit()[j], 5.0);
    if (length <= longest) continue;
    longest = length;
    farthest = {j, way < 0 ? -1 : 1};
  }
  return farthest;
}

double Multistart::objective_at(const Values& values) {
  lent_.coordinates.from_parameters(values.data(), point_);
  lent_.forget_evaluations();
  return lent_.search.evaluate(*objective_, point_);
}

void Multistart::swap(std::size_t which, const Values& from, Values& to) {
  std::ranges::copy(from, evaluator_.parameters().begin());
  swaps_[which]->run();
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = swaps_[which]->number(i);
}

/// Whether the swap leaves the objective as it is. It puts the swapped values in `swapped_`.
bool Multistart::is_symmetry(std::size_t which, const Values& values) {
  swap(which, values, swapped_);
  const double before = objective_at(values);
  return std::abs(objective_at(swapped_) - before) <= 1000 * negligible(before);
}

void Multistart::put_in_order(Run& run) {
  for (std::size_t which = 0; which < swaps_.size(); ++which) {
    std::ranges::copy(run.end, evaluator_.parameters().begin());
    orders_->run();
    if (orders_->number(which) == 0 || !is_symmetry(which, run.end)) continue;
    run.end = swapped_;
    swap(which, run.start, run.start);
  }
}

/// Leaves the search and the examiner as they would be after this run alone.
Verdict Multistart::conclude(Run& run) {
  put_in_order(run);
  current_.start = run.start;
  begin();
  objective_at(run.end);
  lent_.search.minimize(*objective_, point_);
  Verdict verdict = examiner_.examine(*objective_, point_);
  const model::ComponentMerger* merger = free_merger();
  if (merger != nullptr) return component_not_needed(*merger, model_.parameters);
  if (usable(verdict.status) && run.is_thin) {
    verdict.message += verdict.message.empty() ? "" : "; ";
    verdict.message += "a narrow component of the mixture rests on very few rows";
  }
  return verdict;
}

}  // namespace thetahat::solve
