#include "study/scenario/slots.hpp"

namespace thetahat::scenario {

Slots slots_in(NodeSpan nodes) {
  Slots slots;
  for (const Node node : graph::reachable(nodes)) {
    if (node->kind == graph::Kind::column || node->kind == graph::Kind::drawn)
      slots.insert(node->index);
  }
  return slots;
}

}  // namespace thetahat::scenario
