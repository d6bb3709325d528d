// Random effects in any argument of any family. One grouping is integrated by quadrature, and its
// latent classes are summed over. Several take Laplace's approximation, whose gradient allows for
// how the modes move (Kristensen and others 2016).
#pragma once
#include <map>
#include <string>

#include "inference/marginal/quadrature.hpp"

namespace thetahat::marginal {

class GeneralMixed final : public Integrator {
 public:
  /// Quadrature takes one grouping with at most this many continuous effects.
  static constexpr std::size_t most_quadrature_variables = 3;
  static bool has_quadrature(const model::MarginalModel& model) {
    return model.groupings.size() == 1 && model.variables.size() <= most_quadrature_variables;
  }

  explicit GeneralMixed(const Workspace& space);

  void load(bool has_new_levels, Rows which) override;
  double evaluate(std::span<const double> parameters, double* gradient) override;
  void improve_start(std::span<double> parameters) override;
  Modes modes_at(std::span<const double> parameters) override;

  /// Unless the model fixes their number, adds points until more would hardly move the log
  /// likelihood at these parameters. False if there were enough.
  bool add_points(std::span<const double> parameters);
  /// What the user should know of the approximation, or nothing.
  std::string remark() const;
  void set_rough(bool is_rough) { density_.set_rough(is_rough); }

 private:
  bool is_exact() const { return density_.is_quadratic(); }
  void set_classes(std::size_t combination);
  double by_groups(double* gradient);
  double by_laplace(double* gradient);

  Workspace space_;
  JointDensity density_;
  std::vector<Quadrature> quadratures_;          ///< for each combination of the classes
  std::vector<std::vector<double>> posteriors_;  ///< its probability in each group
  std::map<std::size_t, HermiteRule> rules_;
  std::size_t points_ = 1;
  bool is_unsettled_ = false;  ///< the most points that are allowed were too few
  std::vector<double> modes_, by_mode_, direction_;
};

}  // namespace thetahat::marginal
