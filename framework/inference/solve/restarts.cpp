#include "inference/solve/restarts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.hpp"

namespace thetahat::solve {

Retries::Retries(Graph& graph, graph::Evaluator& evaluator, const fit::Method& method,
                 fit::LentModel& lent, Examiner& examiner)
    : graph_(graph),
      evaluator_(evaluator),
      method_(method),
      lent_(lent),
      examiner_(examiner),
      start_(method.model.parameters.size()) {}

Verdict Retries::examine(const th_objective& objective, double* point) {
  Verdict verdict = examiner_.examine(objective, point);
  // Whoever sets an optimizer's options wants to know what that search achieves.
  if (usable(verdict.status) || !lent_.search.has_default_options() || !lent_.set_aside().empty()) {
    return verdict;
  }
  objective_ = &objective;
  point_ = point;
  lent_.coordinates.to_parameters(lent_.search.origin().data(), start_.data());

  if (!method_.model.own_start.empty()) verdict = from_own_start(std::move(verdict));
  if (!is_stuck(verdict) || !begin()) return verdict;
  Verdict staged = in_stages();
  if (usable(staged.status)) return staged;
  if (verdict.status == Status::not_converged) verdict = std::move(staged);
  if (method_.model.walls.empty() || !begin()) return verdict;
  Verdict walled = within_walls();
  return walled.status == Status::not_converged ? verdict : walled;
}

/// Against a wall, a search can seem to have found anything but an optimum.
bool Retries::is_stuck(const Verdict& verdict) const {
  return verdict.status == Status::not_converged ||
         (!usable(verdict.status) && !method_.model.walls.empty());
}

/// False if the data are impossible at `start_`.
bool Retries::begin() {
  lent_.search.restart();
  lent_.coordinates.from_parameters(start_.data(), point_);
  lent_.forget_evaluations();
  if (lent_.search.evaluate(*objective_, point_) == infinity) return false;
  lent_.search.anchor(*objective_, point_);
  return true;
}

/// A poor start can lead to a plateau, which looks like separation or a flat direction.
Verdict Retries::from_own_start(Verdict first) {
  const double reached = lent_.search.evaluate(*objective_, point_);
  if (own_start_ == nullptr) own_start_ = &evaluator_.compile(method_.model.own_start);
  own_start_->run();
  const std::vector<double> users = start_;
  for (std::size_t i = 0; i < start_.size(); ++i) start_[i] = own_start_->number(i);
  if (!begin()) {
    start_ = users;
    return first;
  }
  lent_.search.minimize(*objective_, point_);
  Verdict verdict = examiner_.examine(*objective_, point_);
  const double value = lent_.search.evaluate(*objective_, point_);
  if (first.status != Status::not_converged && !(value < reached - 1000 * negligible(value))) {
    return first;
  }
  if (usable(verdict.status)) {
    verdict.message += verdict.message.empty() ? "" : "; ";
    verdict.message += "the given start led to no optimum, so one from the data was used";
  }
  return verdict;
}

template <class Predicate>
void Retries::minimize_holding(Predicate is_held) {
  const std::size_t n = lent_.coordinates.dimension();
  for (std::size_t j = 0; j < n; ++j) lent_.search.hold(j, is_held(j));
  lent_.search.minimize(*objective_, point_);
  for (std::size_t j = 0; j < n; ++j) lent_.search.hold(j, false);
}

/// Slopes start at 0, so a family's shape starts out describing the covariates' effect, and can
/// lead a search astray. Here the coefficients go first, then scales, and shapes last.
Verdict Retries::in_stages() {
  const model::Transform& coordinates = lent_.coordinates;
  const auto is_argument = [&](std::size_t j) {
    return method_.model.parameters[coordinates.parameter_of(j)].is_argument;
  };
  minimize_holding(is_argument);
  minimize_holding([&](std::size_t j) { return is_argument(j) && !coordinates.is_transformed(j); });
  lent_.search.minimize(*objective_, point_);
  return examiner_.examine(*objective_, point_);
}

Verdict Retries::within_walls() {
  if (!walls_) {
    walls_ = std::make_unique<Walls>(graph_, evaluator_, lent_.coordinates, lent_.search,
                                     method_.model.walls, method_.weights);
  }
  const auto [is_unbounded, pinned] = walls_->approach(*objective_, point_);
  std::vector<std::string> names;
  names.reserve(pinned.size());
  for (const std::size_t j : pinned) names.push_back(examiner_.name_of(j));
  if (is_unbounded) {
    return {
        Status::no_maximum,
        fmt::format("the likelihood grows without limit as the end of the support, set by {}, "
                    "closes on an observed value; bound or fix a shape, or add a prior and use map",
                    text::list_of(names))};
  }
  for (const std::size_t j : pinned) lent_.search.hold(j, true);
  lent_.search.minimize(*objective_, point_);
  Verdict verdict = examiner_.examine(*objective_, point_);
  if (!usable(verdict.status) || pinned.empty()) return verdict;
  for (const std::size_t j : pinned) verdict.edges.push_back({j, 0});
  return {Status::boundary, examiner_.describe_edges(verdict.edges), verdict.edges};
}

}  // namespace thetahat::solve
