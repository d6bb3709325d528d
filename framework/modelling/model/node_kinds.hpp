#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::model {

/// Whether `node` is a parameter outright, or a parameter that a column picks.
inline bool is_parameter(Node node) {
  return node->kind == graph::Kind::parameter || node->kind == graph::Kind::gather;
}

inline bool is_sum(Node node) {
  return node->is(numerics::Operation::add) || node->is(numerics::Operation::subtract);
}

}  // namespace thetahat::model
