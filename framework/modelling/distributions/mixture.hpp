#pragma once

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

/// An outcome comes from component k with probability shares()[k].
class Mixture final : public Distribution {
 public:
  /// `weights` has a share for each component or, with two components, just the share of the first.
  Mixture(Nodes weights, std::vector<DistributionPointer> components);

  const Nodes& weights() const { return weights_; }
  Nodes shares() const;

  std::string name() const override;
  bool is_discrete() const override { return components_[0]->is_discrete(); }
  std::size_t length() const override { return components_[0]->length(); }
  std::size_t category_count() const override { return components_[0]->category_count(); }
  std::vector<DistributionPointer> parts() const override { return components_; }
  /// The weights, then the components' arguments.
  std::vector<Argument> arguments() const override;
  DistributionPointer with_operands(Graph& other, NodeSpan operands) const override;

  Support support() const override;
  Node log_density(Node x) const override { return joint_log_density({&x, 1}); }
  Node log_cdf(Node x) const override;
  Node log_survival(Node x) const override;
  Node log_between(Node lower, Node upper) const override;
  Node joint_log_density(NodeSpan x) const override;
  Node outcome_sum() const override;

  Nodes sample(Draws& draws) const override;
  Nodes mean() const override;
  Nodes variance() const override;

  RowLogLikelihood row_log_likelihood(NodeSpan x) const override;
  /// Each attempt divides the rows among the components in another way, and asks each component for
  /// its own start.
  Nodes start(NodeSpan x, const graph::Rows& rows, std::size_t attempt) const override;
  std::size_t start_count() const override;

 private:
  /// The log of the weighted sum of exp(term(component)).
  template <class Term>
  Node log_average(Term term) const;
  Node log_weighted_sum(Nodes logs) const;

  Nodes weights_;
  std::vector<DistributionPointer> components_;
};

}  // namespace thetahat::distributions
