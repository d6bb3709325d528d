// A model's effects in new rows. A level that the fit saw has its own effects, and any other a
// function of standard normals, over which the prediction is averaged.
#pragma once
#include <map>

#include "modelling/model/statements.hpp"

namespace thetahat::model {

class EffectsInNewRows {
 public:
  /// The k-th effect has the standard normal parameter(first_normal + k). If it was integrated out,
  /// its estimate is in the column first_slot + k, which is NaN for a new level.
  EffectsInNewRows(const ModelStatements& statements, std::size_t first_normal,
                   std::size_t first_slot);

  std::size_t count() const { return count_; }
  /// With each effect as that of the row's level, whether old or new.
  Node in_any_level(Node node) const { return replaced(node, false); }
  Node in_new_level(Node node) const { return replaced(node, true); }

 private:
  Node replaced(Node node, bool is_new) const;

  struct Effect {
    Node is_seen, of_new_level, of_new_levels_only;
    Node estimate;  ///< none under a sampler
  };
  const Effect* effect_in(Node node) const;

  std::size_t count_ = 0;
  std::vector<Effect> effects_;
  std::map<Node, std::size_t, graph::ById> places_;  ///< by an effect's column or parameters
};

/// The quantile of a family of one number at the probability Phi(score).
Node at_normal_score(const distributions::Distribution& family, Node score,
                     const loader::Registry& registry);

}  // namespace thetahat::model
