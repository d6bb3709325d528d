// What a node's construction says about its value, whatever the data: exp(a) is never negative.
#pragma once

#include <unordered_map>
#include <vector>

#include "base/numerics/special.hpp"
#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

struct Bounds {
  double lower = -infinity;
  double upper = infinity;

  bool within(Bounds other) const { return lower >= other.lower && upper <= other.upper; }
  bool is_whole_line() const { return lower == -infinity && upper == infinity; }
};

class Ranges {
 public:
  explicit Ranges(std::vector<Bounds> of_parameters) : of_parameters_(std::move(of_parameters)) {}

  /// Bounds that hold wherever the node is not NaN, by interval arithmetic. The bounds need not be
  /// tight.
  Bounds of(Node node);

  /// Gives a node bounds that its construction does not show. Call it before `of` meets the node.
  void assume(Node node, Bounds bounds) { known_[node->id] = bounds; }

 private:
  /// Those past the model's parameters stand for other numbers, and have no bounds.
  Bounds of_parameter(std::size_t i) const {
    return i < of_parameters_.size() ? of_parameters_[i] : Bounds();
  }

  Bounds from_inputs(Node node) const;
  Bounds of_operation(Node node) const;

  std::vector<Bounds> of_parameters_;
  std::unordered_map<std::uint32_t, Bounds> known_;
};

}  // namespace thetahat::graph
