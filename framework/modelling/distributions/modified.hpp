#pragma once

#include <array>

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

/// A combinator around one distribution of a single number.
class Modified : public Distribution {
 public:
  explicit Modified(DistributionPointer inner)
      : Distribution(inner->graph()), inner_(std::move(inner)) {}

  const Distribution& inner() const { return *inner_; }

  bool is_discrete() const final { return inner_->is_discrete(); }
  std::size_t category_count() const final { return inner_->category_count(); }
  std::vector<DistributionPointer> parts() const final { return {inner_}; }
  Support support() const override { return inner_->support(); }
  Node off_open_ends(Node draw) const override { return inner_->off_open_ends(draw); }

 protected:
  RowLogLikelihood inner_likelihood(Node x) const {
    return inner_->row_log_likelihood(std::array{x});
  }

 private:
  DistributionPointer inner_;
};

}  // namespace thetahat::distributions
