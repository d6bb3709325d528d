// A model's log likelihood with its random effects integrated out, as a function of the
// coordinates. Estimators, optimizers and profiles see it as they see any other.
#pragma once
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "inference/marginal/fitted_effects.hpp"
#include "inference/solve/search.hpp"
#include "modelling/model/log_density.hpp"
#include "modelling/model/model.hpp"
#include "modelling/model/row_gradients.hpp"

namespace thetahat::marginal {

class MarginalLikelihood final : public model::PointDensity {
 public:
  /// `model` must have a marginal one, and `evaluator` all the rows. All four must outlive it.
  MarginalLikelihood(const model::Model& model, Graph& graph, graph::Evaluator& evaluator,
                     model::Transform& transform);
  ~MarginalLikelihood() override;

  /// For a new data set. Gives what makes the model impossible for it, if anything does.
  std::optional<std::string> load();
  /// Changes the start of a typical level into one for the marginal likelihood.
  void improve_start(std::span<double> parameters);

  double evaluate(const double* point, double* gradient, double* hessian) override;

  /// While this is allowed, the Hessian may be one that serves only to steer a search. Gives
  /// whether there is such a one.
  bool allow_rough_hessian(bool is_allowed);

  /// After a search. True if quadrature has needed more points at these parameters. The likelihood
  /// has then changed a little, and the next search starts from them.
  bool add_points(std::span<const double> parameters);
  /// What the user should know of the approximation, or nothing.
  std::string remark() const;

  // For a restricted likelihood: see RestrictedErrors.
  void choose_degrees_of_freedom(std::uint32_t kind) { degrees_of_freedom_kind_ = kind; }
  /// Mends the covariance of an optimum. `hessian` is the likelihood's at `point`, and must be the
  /// last one that was evaluated. False if there is no covariance.
  bool restrict_covariance(std::span<const double> point, std::vector<double> hessian,
                           const solve::Search& search, std::vector<double>& covariance);
  double degrees_of_freedom(const model::SparseVector& gradient, double variance) const;
  std::optional<std::pair<double, double>> scaled_f(
      std::span<const model::SparseVector> gradients) const;

  /// For each cluster, which must hold whole levels: the gradient of its log likelihood.
  std::vector<std::vector<double>> cluster_scores(std::span<const double> parameters, Node cluster);
  FittedEffects effects(std::span<const double> parameters);

 private:
  struct Parts;

  bool evaluate_values(const double* point, std::vector<double>& values);
  void fill_hessian(const double* point, double* hessian);
  bool has_rough_hessian() const;
  void fill_rough_hessian(double* hessian);

  const model::Model& model_;
  Graph& graph_;
  graph::Evaluator& evaluator_;
  model::Transform& transform_;
  std::unique_ptr<Parts> parts_;  ///< made for the first data set
  std::uint32_t degrees_of_freedom_kind_ = TH_DF_SATTERTHWAITE;

  double value_ = 0;
  bool may_be_rough_ = false;
  std::vector<double> parameters_, by_parameter_, values_, coefficient_covariance_, next_start_;
};

}  // namespace thetahat::marginal
