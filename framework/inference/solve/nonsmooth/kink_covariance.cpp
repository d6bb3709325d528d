#include "inference/solve/nonsmooth/kink_covariance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text/text.hpp"

namespace thetahat::solve {

CornerExaminer::CornerExaminer(graph::Evaluator& evaluator, const fit::Method& method,
                               fit::LentModel& lent, const Examiner& namer)
    : evaluator_(evaluator),
      method_(method),
      lent_(lent),
      path_(lent.rounding, lent.search, lent.coordinates, namer),
      local_(lent.coordinates.dimension()) {}

Verdict CornerExaminer::examine(const th_objective& objective, double* point,
                                std::vector<Edge> edges) {
  Verdict verdict = path_.follow(objective, point, std::move(edges));
  if (!usable(verdict.status)) return verdict;
  const std::string remark = find_covariance(objective, point);
  if (!has_errors_) std::ranges::fill(local_.covariance, not_a_number);
  std::ranges::fill(local_.step, 0.0);
  local_.decrement = 0;
  // A bootstrap will give errors of its own.
  if (remark.empty() || method_.resampling) return verdict;
  verdict.message += (verdict.message.empty() ? "" : "; ") + remark;
  return verdict;
}

/// Gives what the user should know of the errors, or nothing.
std::string CornerExaminer::find_covariance(const th_objective& objective, const double* point) {
  local_.take(lent_.search, objective, point);
  has_errors_ = false;
  const std::vector<std::size_t> reached = lent_.rounding.reached(point, 10 * path_.last_share());
  if (!reached.empty()) return describe(reached);

  has_errors_ = objective.residuals != nullptr || has_own_curvature(objective, point);
  if (has_errors_) return {};
  if (method_.se == experiment::ErrorKind::sandwich) return no_sandwich_at_corners;
  has_errors_ = lent_.corners.has_any_by_row() && invert_score_products(point);
  return has_errors_
             ? "the likelihood has corners, so the errors are from the outer product of the scores"
             : "the optimum has no curvature, so there are no Wald errors; try a bootstrap";
}

std::string CornerExaminer::describe(const std::vector<std::size_t>& reached) const {
  std::set<std::uint32_t> parameters;
  for (const std::size_t corner : reached) {
    for (const std::uint32_t i : lent_.corners.parameters_at(corner)) parameters.insert(i);
  }
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const std::uint32_t i : parameters) names.push_back(method_.model.parameters[i].name);
  return fmt::format("the optimum is on a corner in {}, so there are no Wald errors",
                     text::list_of(names));
}

/// Whether the exact Hessian has most of the curvature that there is with the rows' corners spread
/// out. It has where the corners' bends cancel, as at the joint of a broken line.
bool CornerExaminer::has_own_curvature(const th_objective& objective, const double* point) {
  if (!(local_.independence > flat_curvature)) return false;
  Corners& corners = lent_.corners;
  for (std::size_t k = 0; k < corners.size(); ++k) {
    if (corners.is_by_row(k)) corners.set(k, 0.3 * corners.mean_distance(k));
  }
  lent_.forget_evaluations();
  const std::size_t n = local_.gradient.size();
  std::vector<double> gradient(n), hessian(n * n);
  lent_.search.evaluate(objective, point, gradient.data(), hessian.data());
  lent_.rounding.set(0);
  for (std::size_t j = 0; j < n; ++j) {
    if (!(local_.hessian[j * n + j] > 0.7 * hessian[j * n + j])) return false;
  }
  return true;
}

/// The information is the sum of s s' over the rows, less the log prior's Hessian. A row that is on
/// its corner counts half on each side.
bool CornerExaminer::invert_score_products(const double* point) {
  if (!scores_) {
    scores_ = std::make_unique<intervals::Sandwich>(
        evaluator_, lent_.corners.rounded(method_.model.likelihood), method_.weights, Node());
  }
  const std::size_t n = local_.gradient.size();
  std::vector<double> gradient(n), information(n * n), of_rows(n * n);
  lent_.prior.evaluate(point, gradient.data(), information.data());
  for (double& entry : information) entry = -entry;

  const std::vector<double> no_slope(evaluator_.parameters().size());
  for (const double side : {-1.0, 1.0}) {
    lent_.rounding.lean(side * 10 * path_.last_share());
    lent_.coordinates.to_parameters(point, evaluator_.parameters().data());
    lent_.coordinates.pull_back(no_slope.data(), scores_->meat().data(), gradient.data(),
                                of_rows.data());
    for (std::size_t i = 0; i < n * n; ++i) information[i] += of_rows[i] / 2;
  }
  lent_.rounding.set(0);

  for (std::size_t i = 0; i < n * n; ++i) {
    const bool is_held = lent_.search.is_held(i / n) || lent_.search.is_held(i % n);
    information[i] = is_held ? i / n == i % n : information[i] * lent_.search.gain();
  }
  return numerics::invert_positive_definite(information.data(), n, local_.covariance.data(),
                                            of_rows.data()) > flat_curvature;
}

}  // namespace thetahat::solve
