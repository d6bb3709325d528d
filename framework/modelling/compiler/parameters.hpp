// The names to estimate. Their shapes and domains are found from the way that the code uses them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/errors/location.hpp"
#include "modelling/compiler/value.hpp"

namespace thetahat::compiler {

/// One number to estimate: node `parameter(i)` for the i-th.
struct Parameter {
  std::string name;  ///< "b[age]"
  graph::Bounds bounds;
  std::optional<double> start;
  Location where;
  /// It is passed straight to a family, so its infinities are edges and no failure.
  bool is_argument = false;
  /// What the family says of an estimate at these values.
  std::map<double, std::string> edge_meanings;
};

/// Parameters that are shares of one whole.
using Simplex = std::vector<std::uint32_t>;

/// Parameters that are the triangle of one covariance matrix.
using Covariance = std::vector<std::uint32_t>;

/// The lists of parameters that `elements` are outright: one list of bare parameters, or one for
/// each level that picks them. None if they are anything else.
std::vector<std::vector<std::uint32_t>> parameter_lists_in(const Nodes& elements);

/// Thrown when a use shows that a parameter has another shape than was assumed. The shape is
/// remembered, and the code must be compiled again after `Parameters::restart`.
struct Reshaped : std::exception {};

class Parameters {
 public:
  struct Group {
    Name name;
    Value value;
  };

  explicit Parameters(Graph& graph) : graph_(graph) {}

  /// Forgets all but the shapes.
  void restart();
  /// From now on code can only read the parameters: it declares, shapes and restricts none.
  void freeze() { frozen_ = true; }
  bool is_frozen() const { return frozen_; }

  /// Declares the name unless it is declared already.
  const Value& declare(const Name& name);
  const Value* find(const std::string& name) const;

  /// The parameter's axis number `place` must be `wanted`.
  void require_axis(const Name& name, std::size_t place, const Axis& wanted);
  /// Its axis `axis` must reach `size`, if only places in brackets have given it a shape so far.
  void require_room(const Name& name, std::size_t axis, std::size_t size);

  /// Its last two axes are a symmetric matrix, so mirror elements are one parameter.
  void require_symmetry(const Name& name);

  /// Narrows each parameter that `node` is outright: itself, or one picked by a column.
  void restrict(Node node, graph::Bounds bounds, const Location& where);
  /// Gives an argument's domain to the parameters that are passed straight to it.
  void restrict(const distributions::Argument& argument, const Location& where);
  void set_start(Node parameter, double start) { elements_[parameter->index].start = start; }

  const std::vector<Group>& groups() const { return groups_; }
  const std::vector<Parameter>& elements() const { return elements_; }
  const std::vector<Simplex>& simplexes() const { return simplexes_; }
  /// Those that have no other bounds than being positive definite.
  std::vector<Covariance> covariances() const;
  std::vector<graph::Bounds> bounds() const;

 private:
  struct KnownShape {
    Shape axes;
    std::vector<bool> is_firm;  ///< for each axis: false if only places in brackets sized it
    bool is_symmetric = false;
  };

  [[noreturn]] static void reshape(const Name& name, const Shape& axes);
  void note_argument(const distributions::Argument& argument, std::size_t element);
  void add_simplex(const Simplex& simplex, const Location& where);
  void add_covariance(const Covariance& covariance);

  Graph& graph_;
  std::map<std::string, KnownShape> shapes_;
  std::vector<Group> groups_;
  std::vector<Parameter> elements_;
  std::vector<Simplex> simplexes_;
  std::vector<Covariance> covariances_;
  bool frozen_ = false;
};

}  // namespace thetahat::compiler
