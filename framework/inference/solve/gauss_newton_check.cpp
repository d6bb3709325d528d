#include "inference/solve/gauss_newton_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"

namespace thetahat::solve {
namespace {

/// Squares of distances from the optimum, in standard errors.
constexpr double within_reach = 1e-3;
constexpr double squares_converged = 1e-6;
constexpr double squares_exact = 1e-16;

}  // namespace

SquaresExaminer::SquaresExaminer(Search& search, const model::Transform& coordinates,
                                 const Examiner& namer, bool needs_root)
    : search_(search),
      coordinates_(coordinates),
      namer_(namer),
      needs_root_(needs_root),
      local_(coordinates.dimension()) {}

Verdict SquaresExaminer::examine(const th_objective& objective, double* point) {
  objective_ = &objective;
  point_ = {point, coordinates_.dimension()};
  search_.anchor(objective, point);
  polish();
  Edges edges(search_, coordinates_, objective, point);
  bool settled = is_settled();
  if (!settled && local_.value < infinity) {
    while (edges.hold_those_no_worse() || edges.release_those_better_inside()) {
      search_.minimize(objective, point);
    }
    polish();
    settled = is_settled();
  }
  if (needs_root_ && is_finite_ && local_.value > squares_converged &&
      (settled || is_stationary())) {
    return no_root(edges.held());
  }
  if (!settled) return judge_failure();
  set_covariance();
  if (edges.held().empty()) return {};
  return {Status::boundary, namer_.describe_edges(edges.held()), edges.held()};
}

bool SquaresExaminer::take_covariance(const double* point) {
  take(point);
  if (!is_finite_ || qr_.rank() < free_.size()) return false;
  set_covariance();
  return true;
}

void SquaresExaminer::take(const double* point) {
  const std::size_t count = objective_->residual_count;
  free_.clear();
  for (std::size_t j = 0; j < point_.size(); ++j) {
    if (!search_.is_held(j)) free_.push_back(j);
  }
  residuals_.resize(count);
  double* const jacobian = qr_.matrix(count, free_.size());
  local_.value = search_.residuals(*objective_, point, residuals_.data(), jacobian);
  std::ranges::fill(local_.gradient, 0.0);
  std::ranges::fill(local_.step, 0.0);
  for (std::size_t k = 0; k < free_.size(); ++k) {
    local_.gradient[free_[k]] = sdk::Qr::dot(jacobian + k * count, residuals_.data(), count);
  }
  local_.decrement = infinity;
  is_finite_ = std::isfinite(local_.value) && qr_.factor();
  if (!is_finite_) return;

  qr_.rotate(residuals_.data());
  local_.decrement = sdk::Qr::dot(residuals_.data(), residuals_.data(), qr_.rank());
  scratch_.resize(free_.size());
  qr_.solve(residuals_.data(), scratch_.data());
  for (std::size_t k = 0; k < free_.size(); ++k) local_.step[free_[k]] = -scratch_[k];
}

/// Gauss-Newton steps, for as long as each is shorter than the last. An optimizer cannot come this
/// close, as it compares values, and those lose half of the digits.
void SquaresExaminer::polish() {
  take(point_.data());
  for (int round = 0;
       round < 100 && local_.decrement <= within_reach && local_.decrement > squares_exact;
       ++round) {
    const double value = local_.value;
    const double decrement = local_.decrement;
    moved_.assign(point_.begin(), point_.end());
    for (const std::size_t j : free_) moved_[j] += local_.step[j];
    take(moved_.data());
    if (!(local_.decrement < decrement && local_.value < value + within_reach)) {
      return take(point_.data());
    }
    std::ranges::copy(moved_, point_.begin());
  }
}

bool SquaresExaminer::is_settled() {
  return local_.decrement <= squares_converged && qr_.rank() == free_.size() && !is_running_off();
}

/// Where the residuals only fade away, the step is short in standard errors but not in effect: the
/// Jacobian at its end is another.
bool SquaresExaminer::is_running_off() {
  const auto is_slight = [&](std::size_t j) {
    return std::abs(local_.step[j]) <= 1e-6 * std::abs(point_[j]);
  };
  if (std::ranges::all_of(free_, is_slight)) return false;
  moved_.assign(point_.begin(), point_.end());
  for (const std::size_t j : free_) moved_[j] += local_.step[j];
  const double log_volume = qr_.log_volume();
  take(moved_.data());
  const bool is_another =
      !is_finite_ || qr_.rank() < free_.size() || std::abs(qr_.log_volume() - log_volume) > 0.1;
  take(point_.data());
  return is_another;
}

/// Whether the objective is level, in the units that the coordinates had at the start.
bool SquaresExaminer::is_stationary() const {
  return std::ranges::all_of(free_, [&](std::size_t j) {
    return std::abs(local_.gradient[j]) * search_.unit()[j] <= 1e-3 * std::sqrt(2 * local_.value);
  });
}

void SquaresExaminer::set_covariance() {
  const std::size_t n = point_.size();
  const std::size_t m = free_.size();
  scratch_.resize(m * m);
  qr_.inverse_root(scratch_.data());
  root_.assign(n * n, 0.0);
  for (std::size_t k = 0; k < m; ++k) {
    for (std::size_t l = 0; l < m; ++l) root_[free_[k] * n + free_[l]] = scratch_[k * m + l];
  }
  // A longer step is one that `polish` found to be no help.
  if (local_.decrement <= squares_exact) return;
  std::ranges::fill(local_.step, 0.0);
  local_.decrement = 0;
}

Verdict SquaresExaminer::judge_failure() {
  if (!is_finite_) {
    return {Status::not_converged,
            "the model or its slope is not finite where the search ended; give the parameters a "
            "start, or bounds"};
  }
  if (local_.decrement <= squares_converged) {
    if (qr_.rank() < free_.size()) return judge_dependence();
    return {Status::no_maximum,
            fmt::format("the fit keeps improving, without end, as the search moves {}; simplify "
                        "the model, or bound the parameters",
                        names_of_moving())};
  }
  return {Status::not_converged,
          "the optimizer stopped short of an optimum, or on a plateau; give the parameters a "
          "start, raise its max_iterations, or try another"};
}

/// A dependence that is in the model holds everywhere. Any other is only where the search went.
Verdict SquaresExaminer::judge_dependence() {
  std::vector<std::string> names;
  for (const std::size_t k : qr_.entangled()) names.push_back(namer_.name_of(free_[k]));
  const std::string fault =
      names.size() == 1 ? fmt::format("the data say nothing about {}", names[0])
                        : fmt::format("the data cannot tell {} apart", text::list_of(names));
  moved_.assign(point_.begin(), point_.end());
  for (const std::size_t j : free_) {
    const double start = search_.origin()[j];
    moved_[j] = start + (start != 0 ? start : search_.unit()[j]) * 0.1 *
                            std::sin(static_cast<double>(j + 1));
  }
  take(moved_.data());
  if (is_finite_ && qr_.rank() == free_.size()) {
    return {Status::not_converged,
            fmt::format("where the search ended, {}; give the parameters another start, or "
                        "simplify the model",
                        fault)};
  }
  return {Status::not_identified,
          fault + (names.size() == 1 ? "; drop or fix it" : "; drop or fix one of them")};
}

Verdict SquaresExaminer::no_root(const std::vector<Edge>& edges) const {
  const std::string nearest =
      edges.empty() ? "" : ", and come closest where " + namer_.name_edges(edges);
  return {Status::no_maximum,
          fmt::format("the estimating equations have no solution for these data{}; try another "
                      "family or estimator",
                      nearest)};
}

std::string SquaresExaminer::names_of_moving() const {
  std::vector<std::string> names;
  for (const std::size_t j : free_) {
    if (std::abs(local_.step[j]) > 1e-6 * std::abs(point_[j])) names.push_back(namer_.name_of(j));
  }
  return text::list_of(names);
}

}  // namespace thetahat::solve
