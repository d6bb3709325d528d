// The method of moments (Pearson 1894): the parameters at which the model's mean, variance,
// skewness and so on equal the sample's. As many moments are matched as there are parameters: the
// lowest moments that depend on the parameters.
//
// The equations are free of units. With G their Jacobian and V the covariance of the sample's side,
// the estimates have the covariance G^-1 V G^-T.
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <thetahat/estimator.hpp>
#include <thetahat/linear_algebra.hpp>
#include <vector>

#include "sample_moments.hpp"
#include "special_models.hpp"

namespace thetahat {
namespace {

sdk::Statement identically_distributed(const sdk::Model& model) {
  if (model.statement_count() != 1) refuse("it fits one outcome, as x ~ gamma");
  const sdk::Statement statement = model.statement(0);
  if (!statement.outcome() || !statement.moment(1)) {
    refuse("it needs a single outcome with a finite mean, and this model is " + statement.family());
  }
  for (std::size_t i = 0; i < statement.argument_count(); ++i) {
    if (statement.argument(i).is_by_row()) {
      refuse(
          "it needs one distribution for all rows, and here an argument changes from row to row");
    }
  }
  return statement;
}

struct Moment {
  std::size_t order;
  sdk::Quantity of_model;
};

/// The candidate moments: two more than are needed, as a symmetric family's odd moments never
/// change.
std::vector<Moment> moments_with_parameters(const sdk::Statement& statement,
                                            std::size_t dimension) {
  if (dimension + 2 > SampleMoments::highest_order) refuse("it fits at most six parameters");
  std::vector<Moment> moments;
  for (std::uint32_t order = 1; order <= dimension + 2; ++order) {
    const sdk::Quantity moment = statement.moment(order);
    if (!moment) break;
    bool has_parameters = false;
    for (std::size_t j = 0; j < dimension; ++j) has_parameters |= moment.depends_on(j);
    if (has_parameters) moments.push_back({order, moment});
  }
  if (moments.size() < dimension) {
    refuse("this " + statement.family() + " has fewer finite moments than parameters");
  }
  return moments;
}

class Moments {
 public:
  static constexpr auto name = "moments";
  static constexpr auto summary = "The method of moments, for one distribution of all the rows";
  static constexpr auto flags =
      TH_ESTIMATOR_LIKELIHOOD | TH_ESTIMATOR_STATEMENTS | TH_ESTIMATOR_EQUATIONS;
  static constexpr auto optimizer = "levenberg_marquardt";

  explicit Moments(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        n_(model_.dimension()),
        statement_(identically_distributed(model_)),
        candidates_(moments_with_parameters(statement_, n_)),
        objective_(sdk::objective_of(*this, n_)),
        moved_(n_),
        gradient_(n_),
        gaps_(n_),
        jacobian_(n_ * n_),
        inverse_(n_ * n_) {}

  void fit(sdk::FitResult result) {
    double* const point = result.point();
    model_.start(point);
    choose_moments(point);
    objective_.residual_count = matched_.size();
    const std::size_t highest = matched_.empty() ? 1 : matched_.back().order;

    outcome_.resize(model_.rows());
    statement_.outcome().evaluate(point, outcome_.data());
    sample_.take(outcome_, model_.weights(), model_.are_weights_counts(), highest);
    if (sample_.sd == 0 && highest > 2) {
      throw std::runtime_error("the data are constant, so they have no skewness or kurtosis");
    }
    // No search could bring the mean closer than its rounding error.
    root_count_ = std::sqrt(sample_.count);
    const double size = std::abs(sample_.mean);
    const double resolution = 2e-12 * size * std::max(root_count_, std::sqrt(model_.rows()));
    unit_ = sample_.sd > 0 ? std::max(sample_.sd, resolution) : size > 0 ? size : 1;

    result.set_optimum(objective_);
    model_.minimize(objective_, point);
  }

  /// Each row of a root of V is a change in the sample's side, and G^-1 carries it to the
  /// estimates.
  void conclude(th_conclusion& conclusion) {
    invert_jacobian(conclusion);
    const std::size_t count = matched_.size();
    const auto scale = [&](std::size_t k) {
      return matched_[k].order == 1 ? sample_.sd / unit_ : 1;
    };
    std::vector<double>& changes = jacobian_;
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t l = 0; l < count; ++l) {
        changes[k * count + l] =
            scale(k) * scale(l) * sample_.covariance(matched_[k].order, matched_[l].order);
      }
    }
    sdk::take_root(changes.data(), count);
    for (std::size_t k = 0; k < n_; ++k) {
      for (std::size_t j = 0; j < n_; ++j) {
        conclusion.covariance_root[k * n_ + j] =
            k < count ? sdk::dot(&changes[k * count], &inverse_[j * count], count) : 0;
      }
    }
  }

  /// Each residual is the model's statistic less the sample's, in about its standard errors.
  double residuals(const double* point, double* values, double* jacobian) {
    const std::size_t count = matched_.size();
    double* const gradient = jacobian != nullptr ? gradient_.data() : nullptr;
    for (std::size_t k = 0; k < count; ++k) {
      const auto [gap, derivative] =
          compare(matched_[k].order, matched_[k].of_model.at(point, gradient));
      if (!std::isfinite(gap)) return infinity;
      values[k] = root_count_ * gap;
      for (std::size_t j = 0; j < n_ && jacobian != nullptr; ++j) {
        jacobian[j * count + k] = root_count_ * derivative * gradient[j];
      }
    }
    return sdk::dot(values, values, count) / 2;
  }

  /// G'G is the exact Hessian at a solution.
  double evaluate(const double* point, double* gradient, double* hessian) {
    const std::size_t count = matched_.size();
    const double value =
        residuals(point, gaps_.data(), gradient != nullptr ? jacobian_.data() : nullptr);
    for (std::size_t i = 0; i < n_ && gradient != nullptr; ++i) {
      const double* const column = jacobian_.data() + i * count;
      gradient[i] = sdk::dot(column, gaps_.data(), count);
      for (std::size_t j = 0; j < n_ && hessian != nullptr; ++j) {
        hessian[i * n_ + j] = sdk::dot(column, jacobian_.data() + j * count, count);
      }
    }
    return value;
  }

 private:
  struct Comparison {
    double gap;
    double derivative;  ///< by the model's moment
  };

  /// The root B arrives with B'B = (G'G)^-1, so G^-1 = B'(B G'). On a bound G may be anything.
  void invert_jacobian(const th_conclusion& conclusion) {
    const std::size_t count = matched_.size();
    residuals(conclusion.point, gaps_.data(), jacobian_.data());
    std::ranges::fill(inverse_, 0.0);
    for (std::size_t i = 0; i < n_; ++i) {
      const double* const row = conclusion.covariance_root + i * n_;
      for (std::size_t k = 0; k < count; ++k) {
        double product = 0;
        for (std::size_t j = 0; j < n_; ++j)
          product += row[j] == 0 ? 0 : row[j] * jacobian_[j * count + k];
        for (std::size_t j = 0; j < n_; ++j) inverse_[j * count + k] += row[j] * product;
      }
    }
  }

  Comparison compare(std::size_t order, double moment) const {
    if (order == 1) return {(moment - sample_.mean) / unit_, 1 / unit_};
    if (order > 2) return {moment - sample_.standardised[order], 1};
    if (sample_.sd == 0) return {moment / unit_ / unit_, 1 / unit_ / unit_};
    return {std::log(std::sqrt(moment) / sample_.sd), 0.5 / moment};
  }

  /// Chooses the moments to match, and moves the start to where those moments exist.
  void choose_moments(double* point) {
    matched_.clear();
    for (auto next = candidates_.begin(); next != candidates_.end() && matched_.size() < n_;
         ++next) {
      // Near where it diverges, an odd moment is the difference of two huge integrals.
      const bool has_guide =
          next->order > 2 && next->order % 2 == 1 && next + 1 != candidates_.end();
      const bool exists = (has_guide && reach_finite(next[1].of_model, point)) ||
                          reach_finite(next->of_model, point);
      if (!exists || changes(*next, point)) matched_.push_back(*next);
    }
  }

  /// Moves one coordinate, by as little as will do, until the moment is finite.
  bool reach_finite(sdk::Quantity moment, double* point) const {
    if (std::isfinite(moment.at(point))) return true;
    for (int doubling = 0; doubling < 7; ++doubling) {
      for (std::size_t j = 0; j < n_; ++j) {
        const double was = point[j];
        for (const double side : {1.0, -1.0}) {
          point[j] = was + std::ldexp(side / 4, doubling);
          if (std::isfinite(moment.at(point))) return true;
        }
        point[j] = was;
      }
    }
    return false;
  }

  /// Whether an irregular move of all the coordinates changes the moment by more than its error.
  bool changes(const Moment& moment, const double* point) {
    const double here = moment.of_model.at(point);
    for (std::size_t j = 0; j < n_; ++j) {
      moved_[j] =
          point[j] + (1 + std::abs(point[j])) / (10 + std::sqrt(7.0 * static_cast<double>(j)));
    }
    const double error = moment.order > 2 ? 1e-7 : 1e-12 * std::abs(here);
    return !(std::abs(moment.of_model.at(moved_.data()) - here) <= error);
  }

  sdk::Model model_;
  std::size_t n_;
  sdk::Statement statement_;
  std::vector<Moment> candidates_;
  th_objective objective_;

  // Of the data set in hand.
  std::vector<Moment> matched_;
  SampleMoments sample_;
  double unit_ = 1, root_count_ = 1;
  std::vector<double> outcome_, moved_, gradient_, gaps_, jacobian_, inverse_;
};

THETAHAT_ESTIMATOR(Moments)

}  // namespace
}  // namespace thetahat
