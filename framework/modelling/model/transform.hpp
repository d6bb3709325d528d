// Unconstrained coordinates for parameters with bounds: logs, logits, log ratios in a simplex, and
// the factors of covariances and correlations.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "modelling/compiler/parameters.hpp"
#include "modelling/model/constraints/correlation_transform.hpp"
#include "modelling/model/constraints/covariance_transform.hpp"
#include "modelling/model/constraints/dependent_bounds.hpp"

namespace thetahat::model {

/// An infinite coordinate puts its parameter exactly on a bound, where its derivatives are 0.
class Transform {
 public:
  /// `parameters` must outlive it. Their bounds hold until others are set.
  explicit Transform(std::span<const compiler::Parameter> parameters,
                     const std::vector<compiler::Simplex>& simplexes = {},
                     const std::vector<compiler::Covariance>& covariances = {});

  /// A counter that rises whenever the coordinates may have taken another meaning.
  std::uint64_t version() const { return version_; }

  std::span<const compiler::Parameter> parameters() const { return parameters_; }

  std::size_t dimension() const { return parameter_of_.size(); }
  /// The parameter that a coordinate moves most directly.
  std::uint32_t parameter_of(std::size_t coordinate) const { return parameter_of_[coordinate]; }
  const compiler::Parameter& parameter_at(std::size_t coordinate) const {
    return parameters_[parameter_of_[coordinate]];
  }
  bool is_of_simplex(std::size_t coordinate) const { return coordinate >= first_of_simplexes_; }
  bool is_of_covariance(std::size_t coordinate) const {
    return coordinate >= single_count_ && coordinate < first_of_simplexes_;
  }
  /// Whether the coordinate is a log or a logit, and so has a natural unit.
  bool is_transformed(std::size_t coordinate) const {
    return is_of_simplex(coordinate) || !bounds_[parameter_of_[coordinate]].is_whole_line() ||
           parameter_at(coordinate).has_dependent_bound();
  }
  /// For each coordinate, whether it may move any of these parameters.
  std::vector<std::uint8_t> coordinates_behind(const std::vector<std::uint32_t>& parameters) const;

  /// Those that read no other parameter.
  graph::Bounds bounds(std::size_t parameter) const { return bounds_[parameter]; }
  void set_bounds(std::size_t parameter, graph::Bounds bounds) {
    bounds_[parameter] = current_bounds_[parameter] = bounds;
    ++version_;
  }
  /// With the dependent ones, at the last point.
  graph::Bounds current_bounds(std::size_t parameter) const { return current_bounds_[parameter]; }
  /// The others that the coordinate's parameter moves with at the last point, through its bounds.
  std::vector<std::uint32_t> parameters_followed(std::size_t coordinate) const;

  /// Also fixes the point at which the derivatives and the covariance below are carried over.
  void to_parameters(const double* point, double* parameters);
  /// Measures each simplex against its largest element. A value on or beyond a bound moves inside.
  void from_parameters(const double* parameters, double* point);
  /// The coordinates that the last `from_parameters` moved inside a dependent bound, each with the
  /// side of that bound: -1 or 1.
  const std::vector<std::pair<std::size_t, int>>& moved_inside() const { return moved_inside_; }
  /// A dependent bound has no size that says how far inside to move. From now on such a value takes
  /// its coordinate from `point`; or, if that is null, a rough one.
  void move_inside_as(const double* point);
  /// From now on each simplex is measured against its first element, whatever its size.
  void keep_references() { keeps_references_ = true; }
  /// Measures each simplex of a point against its largest element, if that has outgrown the
  /// reference.
  void rebase(double* point);

  /// A coordinate of a covariance that is `nearly_singular`, if there is one.
  std::optional<std::size_t> singular_coordinate(const double* point) const;

  /// From derivatives by the parameters to those by the coordinates. `hessian` may be null.
  void pull_back(const double* gradient, const double* hessian, double* point_gradient,
                 double* point_hessian);
  /// The log of the volume that the parameters take for a unit of the coordinates. Its derivatives
  /// are added to those that are not null.
  double add_log_jacobian(const double* point, double* gradient, double* hessian);
  /// From a covariance of the coordinates to one of the parameters.
  void push_forward(const double* point_covariance, double* covariance);
  /// From a small change of the coordinates to that of the parameters.
  void push_change(const double* point_change, double* change) const {
    times_jacobian(point_change, 1, change, 1);
  }

 private:
  struct Simplex {
    compiler::Simplex members;  ///< the first is the reference, and has no coordinate
    std::size_t first_coordinate;
  };

  double single_to_parameter(std::size_t coordinate, double u, graph::Bounds bounds);
  void dependent_to_parameter(DependentBounds::Entry& entry, double u, double* parameters);
  void dependents_from_parameters(const double* parameters, double* point);
  void add_derivatives_of_widths(double* gradient, double* hessian);
  bool is_diagonal() const { return single_count_ == bounds_.size() && dependents_.empty(); }
  void simplex_to_parameters(const Simplex& simplex, const double* point, double* parameters);
  void simplex_from_parameters(Simplex& simplex, const double* parameters, double* point);
  /// J'v and Jv, where J holds the derivatives of the parameters by the coordinates.
  void times_transpose(const double* in, std::size_t in_stride, double* out,
                       std::size_t out_stride) const;
  void times_jacobian(const double* in, std::size_t in_stride, double* out,
                      std::size_t out_stride) const;

  std::span<const compiler::Parameter> parameters_;
  std::uint64_t version_ = 1;
  std::vector<graph::Bounds> bounds_, current_bounds_;
  std::vector<std::uint32_t> parameter_of_;
  // Single parameters come first, then covariances and correlations, then simplexes.
  std::size_t single_count_ = 0;
  std::size_t first_of_simplexes_ = 0;
  bool keeps_references_ = false;
  std::vector<CovarianceTransform> covariances_;
  std::vector<CorrelationTransform> correlations_;
  std::vector<Simplex> simplexes_;
  DependentBounds dependents_;  ///< they are among the single parameters
  std::vector<std::pair<std::size_t, int>> moved_inside_;
  mutable std::vector<double> passed_back_;  ///< the last gradient through `dependents_`
  std::vector<double> derivatives_,
      second_derivatives_;  ///< of single parameters, by their coordinates
  std::vector<double> values_, scratch_;
};

}  // namespace thetahat::model
