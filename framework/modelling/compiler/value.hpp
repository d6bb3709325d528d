// What an expression of the model language stands for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/errors/location.hpp"
#include "modelling/distributions/distribution.hpp"
#include "modelling/graph/graph.hpp"

namespace thetahat::compiler {

/// The values that a column or a piece of text can take, in order.
struct Levels {
  std::vector<std::string> labels;
  std::vector<double> numbers;     ///< for a column of numbers
  bool are_coefficients = false;   ///< whether the labels are those of the terms of a `linear`
  std::vector<std::string> terms;  ///< for those, the term of each: `region` for `region=north`
};
using LevelsPointer = std::shared_ptr<const Levels>;

LevelsPointer text_levels(std::vector<std::string> labels);
LevelsPointer coefficient_labels(std::vector<std::string> labels);
LevelsPointer number_levels(std::vector<double> numbers);
/// 0 to count - 1.
LevelsPointer counting_levels(std::size_t count);
LevelsPointer without_first(Levels levels);

/// The place of each of `x`'s values among `levels`, which are numbers; NaN for any other value.
Node place_among(const Levels& levels, Node x);
/// True where `x` is one of those numbers.
Node is_among(const Levels& levels, Node x);

/// A dimension of an array. Elements are named by level if the axis has levels, else by place.
struct Axis {
  std::size_t size = 0;
  LevelsPointer levels;
  std::string column;  ///< the subscript that gave the axis its levels, as it was written

  static Axis of(const LevelsPointer& levels, const std::string& column = {}) {
    return {levels->labels.size(), levels, column};
  }
  bool has_coefficients() const { return levels && levels->are_coefficients; }
  std::string label(std::size_t place) const;
};
using Shape = std::vector<Axis>;

std::size_t size_of(const Shape& shape);
/// "a single value", "an array of 3", "a 2 by 3 array".
std::string describe(const Shape& shape);
/// "p[low]" or "q[high,low]" for each element; the name itself for a single value.
std::vector<std::string> element_names(const std::string& name, const Shape& shape);

/// Numbers, text or distributions: one, or an array with the last axis running fastest. Any element
/// may differ from row to row.
struct Value {
  Shape shape;
  Nodes nodes;
  LevelsPointer text;  ///< if set, each node is a place among these labels
  std::vector<distributions::DistributionPointer> distributions;
  Nodes by;  ///< for `u[g]`, defined for each level of g: the columns that it must be indexed by
  /// Of numbers that are a factor, as `data.levels` lists them. Arithmetic gives plain numbers.
  LevelsPointer listed;

  static Value of(Node node) { return {.nodes = {node}}; }

  bool is_single() const { return shape.empty(); }
  bool is_distribution() const { return !distributions.empty(); }
  bool is_constant() const;
  /// `per_row` if any element differs from row to row.
  graph::Extent extent() const;

  /// The node to combine with element `i` of another array: node `i`, or the only node of a single
  /// value.
  Node node(std::size_t i) const { return nodes[is_single() ? 0 : i]; }
  const distributions::DistributionPointer& distribution(std::size_t i) const {
    return distributions[is_single() ? 0 : i];
  }
};

/// The shape of an element-by-element result. Throws an InputError if the two do not fit.
Shape common_shape(const Shape& a, const Shape& b, const Location& where);

/// How many outcomes of `distribution` an array of `numbers` holds: its shape, without the last
/// axis if an outcome is a vector. Throws an InputError if that axis does not fit.
Shape shape_of_outcomes(const Shape& numbers, const distributions::Distribution& distribution,
                        const Location& where);

/// `value`, which is text, as places among `levels`; -1 for text that is not among the levels.
Value recoded(const Value& value, const LevelsPointer& levels);

/// A constant as a user would write it, numbers in full: `0.5`, `[1, 2]`, `low`.
std::string format_constant(const Value& value);

/// A copy of a constant value in another graph.
Value copy_constant(const Value& value, Graph& graph);

}  // namespace thetahat::compiler
