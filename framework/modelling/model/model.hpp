// A model ready to fit: its likelihood and prior as sums, and all that a search needs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "modelling/graph/sums/sum_of_terms.hpp"
#include "modelling/model/linear_predictors.hpp"
#include "modelling/model/mixtures.hpp"
#include "modelling/model/prior_outline.hpp"
#include "modelling/model/statements.hpp"

namespace thetahat::model {

/// What each row must satisfy, or the fit is `invalid_data`.
struct DataCheck {
  Node holds;
  Node shown;             ///< the value to quote, or none
  std::string subject;    ///< "x"
  std::string complaint;  ///< "is outside the support of gamma"
};

/// An end of the support that is an expression of the parameters, and so no bound on one of them.
/// Or an argument that is such an expression, and that nothing else keeps in its domain.
struct SupportConstraint {
  Node end;
  /// From each row to the end, as a fraction of the range of the data; or from the argument to the
  /// edge of its domain, as a fraction of its usual size.
  Node gap;
  std::string argument;  ///< such as "p of binomial"; empty for an end of the support
};

/// A family's own formulas for the maximum of its likelihood.
struct ClosedForm {
  bool empty() const { return results.empty(); }

  /// The log likelihood, the total weight, the estimates, and their covariance for one row.
  Nodes results;
  /// If the covariance is one vector, the place there of each entry.
  std::vector<std::uint32_t> places;
};

struct MarginalModel;

/// The model's parameters are the working parameters: see Centring.
struct Model {
  std::vector<compiler::Parameter> parameters;
  std::vector<compiler::Simplex> simplexes;
  std::vector<compiler::Covariance> covariances;
  Centring centring;

  std::vector<Observation> observations;  ///< what the likelihood is made of
  std::vector<Observation> prior_terms;   ///< the prior's statements, in the user's parameters
  std::vector<graph::Summation> likelihood, prior;
  /// If set, the log likelihood is minus the sum of `loss`, and the log prior is minus `penalty`
  /// times the rows' total weight.
  Node loss, penalty;
  std::map<std::string, Node> expression_options;  ///< the estimator's, by name
  std::vector<DataCheck> checks;

  // For each parameter, as nodes of the data. A support can make the bounds tighter than the
  // parameter's own.
  Nodes start, lower, upper;
  Nodes own_start;  ///< from the data alone, if the user has given any start; else nothing
  std::vector<SupportConstraint> support_constraints, domain_constraints;

  /// Whether the likelihood times the prior can be shown to have no local maximum but the highest.
  bool has_one_optimum = false;
  /// The parameters that the likelihood reads only in comparisons with a column, as k in t > k.
  std::vector<std::uint32_t> change_points;

  /// For random effects or a restricted likelihood; else null. It is then the log likelihood, and
  /// the fields above describe a typical level.
  std::shared_ptr<const MarginalModel> marginal;

  Mixtures mixtures;
  /// `least_unexplained` of each covariance that is written out, and so has no transform.
  Nodes unexplained_fractions;

  ClosedForm closed_form;

  PriorOutline prior_outline;  ///< only for a posterior

  /// Whether the likelihood is left out: it is then 1, and sets no bound.
  bool is_prior_only = false;

  /// Whether sums are rearranged: see Totals.
  bool is_fast = true;
};

/// Whether it has random effects that are integrated out.
bool has_effects(const Model& model);

struct ModelOptions {
  /// Without fast paths, no closed form, linear predictor, centring or rearranged sum is used.
  bool fast_paths = true;
  bool centres = true;
  bool is_for_posterior = false;
  bool is_prior_only = false;
  bool restricts_likelihood = false;
  std::size_t quadrature_points = 0;  ///< see MarginalModel
  /// In a resample of whole groups: the rows' own weights, and how often each row's group was
  /// drawn.
  Node own_weights, copies;
};

Model build_model(const ModelStatements& statements, const graph::Rows& rows, ModelOptions options);

}  // namespace thetahat::model
