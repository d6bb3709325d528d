// Whether a node is convex or concave in the parameters, by the composition rules of disciplined
// convex programming (Grant, Boyd and Ye 2006). What those cannot show is neither.
#pragma once
#include <unordered_map>

#include "modelling/graph/ranges.hpp"

namespace thetahat::model {

struct Curvature {
  bool is_convex = false, is_concave = false;
  bool is_log_convex = false;      ///< as is a sum of exponentials
  bool is_sum_of_squares = false;  ///< of affine functions, so that its root is convex

  bool is_affine() const { return is_convex && is_concave; }
};

class Curvatures {
 public:
  explicit Curvatures(std::vector<graph::Bounds> of_parameters)
      : ranges_(std::move(of_parameters)) {}

  Curvature of(Node node);
  graph::Bounds range_of(Node node) { return ranges_.of(node); }

 private:
  Curvature known(Node node) const { return known_.at(node->id); }
  Curvature from_inputs(Node node);
  Curvature of_operation(Node node);
  Curvature of_product(Node a, Node b);
  Curvature of_power(Node base, Node exponent);
  Curvature of_choice(Node node) const;

  graph::Ranges ranges_;
  std::unordered_map<std::uint32_t, Curvature> known_;
};

}  // namespace thetahat::model
