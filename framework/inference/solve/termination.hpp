// Why a solve ended, and which parameters that concerns. messages.hpp puts it into words.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/errors/status.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::solve {

/// A coordinate at one of its ends: `side` is -1 or 1. With a side of 0 it is *pinned*: fixed where
/// it stands, as it puts an end of the support on an observed value.
struct ActiveBound {
  std::size_t coordinate;
  int side;
};

/// An ActiveBound in terms of its parameter, which still holds when the coordinates change.
struct ParameterBound {
  ParameterBound(ActiveBound bound, const model::Transform& transform);

  std::uint32_t parameter;
  int side;
  double value;  ///< the parameter's: a bound, or an infinity; NaN for a dependent bound
  bool is_of_covariance;
};

enum class Reason : std::uint8_t {
  interior_optimum,
  optimum_on_bounds,

  // The search did not converge.
  infeasible,
  stopped_short,
  stopped_on_plateau,
  stopped_among_kinks,
  residuals_not_finite,
  rank_deficient_here,  ///< the Jacobian lacks full rank at this point, but not everywhere

  // There is no optimum.
  unbounded,  ///< the objective falls without limit towards a bound
  unbounded_at_support,
  unbounded_at_exact_fit,
  infinite_objective,
  running_off,  ///< the objective levels off as coefficients go to infinity
  residuals_fade,
  certain_in_limit,
  no_root,
  component_collapsed,

  // The optimum is not unique.
  flat,
  rank_deficient,
  flat_among_kinks,
  component_not_needed,
};

/// Another optimum that is nearly as good as the best.
struct RivalOptimum {
  std::uint32_t parameter;  ///< the one that differs most
  /// That parameter's value there, and the fall in log likelihood; or NaN, if not to be quoted.
  double value, fall;
};

struct Termination {
  Reason reason = Reason::interior_optimum;
  std::vector<std::uint32_t> parameters;  ///< those at fault
  std::vector<ParameterBound> bounds;     ///< those reached or approached
  /// For an optimum, `bounds` again as coordinates.
  std::vector<ActiveBound> active_bounds;
  /// The argument that the pinned parameters put on the edge of its domain, or empty.
  std::string argument;
  /// For `running_off`: the change of the parameters along which they do, if it is known.
  std::vector<double> direction;
  /// What the unscaled objective still falls by on the way to its bounds, beyond what doubles hold.
  double further_fall = 0;

  bool used_own_start = false;      ///< the user's start led to no optimum
  bool has_thin_component = false;  ///< a narrow component of a mixture rests on very few rows

  bool left_given_start = false;    ///< the user's start led to a worse optimum
  bool has_poorer_optimum = false;  ///< a failure went higher than an optimum that was found
  bool is_local = false;            ///< there was one search, and there may be a better optimum
  /// Parameters that were scanned and then held. They are also in `active_bounds`, as pinned.
  std::vector<std::uint32_t> change_points;
  std::optional<RivalOptimum> rival;
  std::vector<std::vector<double>> other_optima;  ///< points at or near them, for profiles

  Status status() const;
  /// Whether there is nothing to say of it.
  bool is_plain() const {
    return reason == Reason::interior_optimum && !used_own_start && !has_thin_component &&
           !left_given_start && !is_local && change_points.empty() && !rival;
  }
  bool is_optimum() const { return reason <= Reason::optimum_on_bounds; }
};

/// An optimum on these bounds, or an interior one if there are none.
Termination optimum_on(std::vector<ActiveBound> bounds, const model::Transform& transform);

Termination failure_on(Reason reason, std::span<const ActiveBound> bounds,
                       const model::Transform& transform);
/// A failure that concerns the parameters of these coordinates.
Termination failure_in(Reason reason, std::span<const std::size_t> coordinates,
                       const model::Transform& transform);

}  // namespace thetahat::solve
