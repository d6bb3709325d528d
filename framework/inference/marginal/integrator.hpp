// A way of integrating a model's random effects out.
#pragma once
#include <span>
#include <vector>

#include "inference/marginal/effect_system.hpp"
#include "modelling/graph/evaluate/row_copy.hpp"

namespace thetahat::marginal {

/// What an integrator works on. All of it must outlive the integrator.
struct Workspace {
  const model::Model& model;
  const model::MarginalModel& marginal;
  Graph& graph;
  const Levels& levels;
  graph::RowCopy& rows;  ///< those of `levels`, in that order

  void set_parameters(std::span<const double> parameters) const {
    std::ranges::copy(parameters, rows.evaluator().parameters().begin());
  }
};

/// The *standard* variables z, of which the variables are L z for the factor L of their covariance,
/// given the data and the parameters. Each list is laid out as in SystemLayout.
struct Modes {
  const SystemLayout* layout;
  std::vector<double> values, covariances;
  /// For each latent class and each group: the probability of each of its values.
  std::vector<std::vector<double>> class_probabilities;
};

class Integrator {
 public:
  virtual ~Integrator() = default;

  /// Of a new data set; or of the last one, some or all of them. A part's likelihood is never
  /// restricted.
  enum class Rows { of_new_data, part, whole };
  virtual void load(bool has_new_levels, Rows which) = 0;
  /// The log likelihood, or -infinity. Unless it is null, `gradient` gets its derivatives by the
  /// parameters.
  virtual double evaluate(std::span<const double> parameters, double* gradient) = 0;
  /// Sets the variances that have no given start, from the information in a level's rows.
  virtual void improve_start(std::span<double> parameters) = 0;
  virtual Modes modes_at(std::span<const double> parameters) = 0;
};

/// The information about a standard variable that a level should have at the start. That makes the
/// effect's variance about a quarter of that of a row, and visible even in small levels.
double starting_information(const Levels& levels, std::size_t grouping);

/// Sets the parameter for which `variance` is `value`, if it is a parameter or the square of one,
/// and the user gave it no start. Gives whether it did.
bool start_variance_at(double value, Node variance, const model::Model& model,
                       std::span<double> parameters);

}  // namespace thetahat::marginal
