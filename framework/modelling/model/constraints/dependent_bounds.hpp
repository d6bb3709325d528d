// Bounds that are functions of other parameters, as those of an ordered array are. Such a
// parameter's coordinate is the usual log or logit between its bounds at the current values of the
// others. So the parameters are found one after another, and the Jacobian is triangular.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "modelling/compiler/parameters.hpp"

namespace thetahat::graph {
class Tape;
}

namespace thetahat::model {

class DependentBounds {
 public:
  /// A parameter that has such a bound.
  struct Entry {
    std::uint32_t parameter;
    std::size_t coordinate;
    std::vector<std::uint32_t> reads;  ///< the parameters in its bounds
    /// The lower bound, its gradient and its Hessian by those; then the same of the upper.
    graph::Tape* tape;
    std::optional<double> inside;  ///< the coordinate for a value on or beyond a bound

    // At the last point.
    std::vector<double>
        ends;  ///< as the tape's; a constant bound that is tighter has replaced its own
    std::vector<double> slopes;  ///< of the parameter by those read, at a fixed coordinate
    double upper_share = 0;      ///< the derivative of the parameter by its upper bound
    double share_slope = 0;      ///< and that of `upper_share` by the coordinate

    const double* lower() const { return ends.data(); }
    const double* upper() const { return ends.data() + ends.size() / 2; }
  };

  DependentBounds() = default;
  /// `parameter_of` gives the parameter of each single coordinate, in rising order.
  DependentBounds(std::span<const compiler::Parameter> parameters,
                  const std::vector<std::uint32_t>& parameter_of);

  bool empty() const { return entries_.empty(); }
  /// Each comes after those that it reads.
  std::vector<Entry>& entries() { return entries_; }
  const std::vector<Entry>& entries() const { return entries_; }

  /// The entry's bounds at these parameters, within the `constant` ones; NaN if they cross.
  graph::Bounds load(Entry& entry, const double* parameters, graph::Bounds constant);
  /// After `load`, sets the derivatives for this value of the coordinate.
  static void place(Entry& entry, double coordinate);

  /// Adds to a gradient by the parameters what each does through the bounds of others.
  void pass_back(double* gradient) const;
  /// Adds to a change of the parameters what each follows from the change of its bounds.
  void pass_on(double* change, std::size_t stride) const;

  /// Gives a parameter's derivatives by all the coordinates.
  using JacobianRow = std::function<std::vector<double>(std::uint32_t parameter)>;
  /// Adds the bounds' part of the transform's second derivatives. `gradient` has been passed back.
  void add_curvature(const double* gradient, const JacobianRow& row_of, double* point_hessian,
                     std::size_t dimension) const;
  /// Adds the derivatives, by `size` parameters, of the sum of the logs of the finite widths.
  void add_log_widths(double* gradient, double* hessian, std::size_t size) const;

 private:
  struct Machine;

  std::shared_ptr<Machine> machine_;
  std::vector<Entry> entries_;
};

}  // namespace thetahat::model
