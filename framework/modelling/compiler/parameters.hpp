// The names to estimate. A parameter's shape and domain are found from the way that the code uses
// it.
#pragma once

#include <map>
#include <optional>
#include <set>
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
  /// Whether the parameter is passed straight to a family. An infinite estimate is then on a bound,
  /// and no failure.
  bool is_argument = false;
  /// Whether it is a parameter of random effects' distribution, whose covariance may be singular.
  bool is_of_effects = false;
  /// What the family says of an estimate on a bound, by the bound's value.
  std::map<double, std::string> bound_meanings;

  /// Bounds that are functions of other parameters, or none. They hold as well as `bounds`.
  Node dependent_lower, dependent_upper;
  bool is_in_a_bound = false;   ///< such a function reads it
  bool is_correlation = false;  ///< it is below the diagonal of a correlation matrix

  bool has_dependent_bound() const { return dependent_lower || dependent_upper; }
  /// Whether it is on either side of a dependent bound.
  bool is_linked() const { return is_in_a_bound || has_dependent_bound(); }
  /// The parameters that its dependent bounds read.
  std::vector<std::uint32_t> bounding_parameters() const;
};

/// Parameters that are shares of one whole.
using Simplex = std::vector<std::uint32_t>;

/// Parameters that are the triangle of one covariance matrix. For a correlation matrix, whose
/// members have `is_correlation`, the triangle lacks the diagonal.
using Covariance = std::vector<std::uint32_t>;

/// The lists of parameters that `elements` are outright: one list of bare parameters, or a list for
/// each level of a column that picks parameters. Empty if the elements are anything else.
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
  /// After `freeze`, code can read the parameters but cannot declare, shape or restrict any.
  void freeze() { frozen_ = true; }
  bool is_frozen() const { return frozen_; }

  /// Declares the name unless it is declared already.
  const Value& declare(const Name& name);
  const Value* find(const std::string& name) const;

  /// The parameter's axis number `place` must be `wanted`.
  void require_axis(const Name& name, std::size_t place, const Axis& wanted);
  /// The parameter's axis number `axis` must reach `size`, if only places in brackets have sized
  /// that axis so far.
  void require_room(const Name& name, std::size_t axis, std::size_t size);

  /// The parameter's axis number `place`, if a use has settled its size; else null.
  const Axis* firm_axis(const std::string& name, std::size_t place) const;

  /// A `linear` will give the parameter's axis number `place` its labels.
  void expect_coefficients(const std::string& name, std::size_t place) {
    coefficient_axes_.emplace(name, place);
  }
  bool expects_coefficients(const std::string& name, std::size_t place) const {
    return coefficient_axes_.contains({name, place});
  }

  /// Code may pick an element before a later use gives the labels. This notes such a pick, and is
  /// false if labels can no longer be waited for.
  bool await_labels() { return awaits_labels_ = may_await_labels_; }
  /// Ends a round. If labels are still awaited they will never come, and this throws Reshaped for a
  /// round that waits for none.
  void require_labels();

  /// The parameter's last two axes are a symmetric matrix, so mirror elements are one parameter.
  void require_symmetry(const Name& name);
  /// As `require_symmetry`, and the diagonal is the constant 1.
  void require_unit_diagonal(const Name& name);

  /// Narrows the bounds of `node` if it is a parameter, or of each parameter that it picks by a
  /// column.
  void restrict(Node node, graph::Bounds bounds, const Location& where);
  /// Gives an argument's domain to the parameters that are passed straight to it.
  void restrict(const distributions::Argument& argument, const Location& where);
  /// Bounds the parameter `element` by `end`, a function of other parameters. It does nothing and
  /// gives false if `end` depends on `element`, directly or through other bounds.
  bool restrict_by(Node element, Node end, bool is_lower);
  /// Where one parameter bounds another, gives each the constant bounds that follow.
  void pass_on_bounds();
  /// Makes correlations of the parameters that are passed straight as the elements below a
  /// diagonal.
  void restrict_to_correlations(const Nodes& elements, const Location& where);
  void set_start(Node parameter, double start) { elements_[parameter->index].start = start; }

  const std::vector<Group>& groups() const { return groups_; }
  const std::vector<Parameter>& elements() const { return elements_; }
  const std::vector<Simplex>& simplexes() const { return simplexes_; }
  /// The covariance and correlation matrices whose only constraint is to be positive definite.
  std::vector<Covariance> covariances() const;
  std::vector<graph::Bounds> bounds() const;

 private:
  struct KnownShape {
    Shape axes;
    std::vector<bool> is_firm;  ///< for each axis: false if only places in brackets sized it
    bool is_symmetric = false;
    bool has_unit_diagonal = false;  ///< if it is symmetric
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
  std::set<std::pair<std::string, std::size_t>> coefficient_axes_;
  bool may_await_labels_ = true, awaits_labels_ = false;
  bool frozen_ = false;
};

}  // namespace thetahat::compiler
