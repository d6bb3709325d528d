#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::model {

/// One outright, or one that a column picks.
inline bool is_parameter(Node node) {
  return node->kind == graph::Kind::parameter || node->kind == graph::Kind::gather;
}

inline bool is_sum(Node node) {
  return node->is(numerics::Operation::add) || node->is(numerics::Operation::subtract);
}

}  // namespace thetahat::model
