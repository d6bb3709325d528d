// Every number on which the status of a fit depends.
//
// An objective is scaled like a negative log likelihood, so that it rises by 0.5 in one standard
// error. A *decrement* is Newton's g'H^-1 g: the squared distance to the optimum, in standard
// errors. A coordinate's *unit* is its standard error at the start: see Search::units.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace thetahat::solve::tolerance {

// Differences in the objective.

/// The change in an objective of this size that is too small to mean anything.
inline double negligible(double value) { return 1e-9 + 1e-13 * std::abs(value); }
/// The difference between the ends of two searches that is too small to act on.
inline double same_height(double value) { return 1000 * negligible(value); }
/// The rounding error of an objective of this size.
inline double rounding_error(double value) { return 1e-14 * std::abs(value); }
/// Within this of 0, a log likelihood says that the data are certain.
inline constexpr double certain = 1e-6;

// Convergence.

inline constexpr double converged_decrement = 1e-6;
/// Under this decrement, the last Newton step is taken without evaluating its end.
inline constexpr double exact_decrement = 1e-12;
inline constexpr double polished_decrement = 1e-24;
inline constexpr int most_polishing_steps = 4;
/// In units. Where an objective only levels off, the decrement is small but the step is longer.
inline constexpr double converged_step = 1e-2;

// Curvature: eigenvalues of the Hessian, scaled to a diagonal of ones.

inline constexpr double flat_curvature = 1e-11;      ///< under this it is rounding error
inline constexpr double weak_curvature = 1e-4;       ///< under this its direction is looked along
inline constexpr double negative_curvature = -1e-7;  ///< under this the point is a saddle
inline constexpr double least_diagonal = 1e-290;     ///< of the unscaled Hessian, to give a scale

// Directions.

/// The part of a direction's longest move from which a coordinate is named as moving too.
inline constexpr double moving_fraction = 1e-3;
/// Multiples of a direction at which the objective must be level for the direction to be open.
inline constexpr std::array open_lengths{1.0, 0.25, 4.0};
/// One more such multiple, for a point that has not converged.
inline constexpr double far_open_length = 1e6;
/// The other way, an open direction must rise by this many times `same_height`.
inline constexpr double closed_rise = 1000;
/// A log that has moved this far, which is nine decades, has met the end of the doubles.
inline constexpr double longest_log_move = 21;

// The scaled problem.

/// A start farther than this many units from 0 stays the centre, even for a sum of squares.
inline constexpr double farthest_from_zero = 1e6;
/// How near a face of the unit cube a point may be.
inline constexpr double cube_margin = 1e-15;

/// Distances are in a coordinate that is a log or a logit.
namespace bound {
inline constexpr double near = 1, far = 10, farther = 20, farthest = 40;
/// A fall between each of the last three distances that shows an objective without a minimum.
inline constexpr double unbounded_fall = 1;
/// The greatest fall from `far` to `farther` for the objective to have reached its limit.
inline constexpr double settled_fall = 1e-6;
/// A fixed coordinate is tried at this many places, this far apart, from the origin to its bound.
inline constexpr int release_trials = 8;
inline constexpr double release_spacing = 2.5;
/// In multiples of `negligible`: the fall for which the coordinate is released.
inline constexpr double release_fall = 100;
/// A tie shifts all that follows it, so one that was released may close again: this many times.
inline constexpr int tie_releases = 4;
}  // namespace bound

namespace ridge {
inline constexpr int most_rounds = 4;  ///< of following ridges, in one check
inline constexpr std::size_t most_bounds_ahead = 2;
inline constexpr double least_move = 1;  ///< in logs, towards a bound, for a ridge to be followed
/// A standard error to either side should cost 0.5. Between these, the Hessian is believed.
inline constexpr double least_quadratic_rise = 0.2, most_quadratic_rise = 1.5;

inline constexpr int most_steps = 32;
inline constexpr std::size_t fewest_steps = 5;
/// A step adds the first to a log or a logit, or multiplies another distance by the second.
inline constexpr double log_step = 1.5, step_factor = 4;
/// Far along a ridge, terms that cancel can leave this much noise in the objective.
inline constexpr double noise = 1e-5;
inline constexpr double clear_of_noise = 10 * noise, far_clear_of_noise = 100 * noise;

inline constexpr std::array<double, 5> sidesteps{2, 6, 18, 54, 162};  ///< in units
inline constexpr double longest_log_sidestep = 8;
inline constexpr double sidestep_rise = 0.5;  ///< at which the steps to one side end

/// A coordinate runs off if two steps move it by this many units, and by this ratio of the move
/// one step earlier.
inline constexpr double running_move = 0.1, running_ratio = 0.7;
/// A coordinate is pinned if its variance falls to this fraction.
inline constexpr double pinned_variance = 1e-4;

/// A limit is extrapolated from stops this many logs apart, whose falls must shrink by this ratio.
inline constexpr double fine_step = 0.25, fall_ratio = 0.95;
inline constexpr int fewest_fine_steps = 8, most_fine_steps = 100;
inline constexpr std::size_t extrapolated_stops = 7;  ///< the last so many
inline constexpr double fine_fall = 1e-3;  ///< the fall between two stops at which they end
}  // namespace ridge

namespace gauss_newton {
/// The decrement from which full steps are safe, and the rise that such a step may bring.
inline constexpr double safe_decrement = 1e-3;
inline constexpr double exact_decrement = 1e-16;
inline constexpr int most_steps = 100;
/// Half the sum of squares of estimating equations that count as solved.
inline constexpr double solved = 1e-6;
inline constexpr double slight_step = 1e-6;  ///< as a fraction of the coordinate
/// The change in log sqrt(det(J'J)) over a step that shows the Jacobian to be fading.
inline constexpr double fading_volume = 0.1;
/// The derivative in one unit, over the residuals' length, at a stationary point.
inline constexpr double stationary = 1e-3;
/// The relative distance from the start at which the Jacobian's rank is taken again.
inline constexpr double rank_probe = 0.1;
}  // namespace gauss_newton

/// A gap is the distance from a row to an end of the support, over the range of the data.
namespace barrier {
inline constexpr int decades = 10;  ///< by which the barrier's height falls from 1
inline constexpr double closed_gap = 1e-6;
/// A gap that shrinks by this factor in one of the first decades shows an unbounded objective.
inline constexpr double collapse = 1e-4;
inline constexpr int collapse_decades = 4;
/// At this decade's height, the optimum shows any direction that is flat or runs off.
inline constexpr int checked_decade = 2;
}  // namespace barrier

/// The spread of a loss is its mean absolute deviation over the rows.
namespace loss {
/// As fractions of the mean absolute loss: a spread that is rounding error, and the least one used.
inline constexpr double no_spread = 1e-14, least_spread = 1e-4;
/// The search is repeated if the spread has fallen to the first fraction. A repeat's scale falls by
/// no more than the second.
inline constexpr double rescale_fall = 0.05, greatest_fall = 1e-9;
inline constexpr int most_rescalings = 3;
/// The fraction of the first spread that is left by an exact fit, with kinks and without.
inline constexpr double exact_fit_with_kinks = 1e-14, exact_fit = 1e-26;
}  // namespace loss

/// A *width* is that of the smoothing, as a fraction of each kink's scale. The *gap* is the
/// difference between the smoothed objective and the exact one, and its *size* is the first gap,
/// but at most 1.
namespace kink {
/// Wide smoothing shows a model's faults best, but can add some. A fit tries these in turn.
inline constexpr std::array first_widths{0.3, 1e-2, 1e-4};
/// A lone kink's scale is the smoothing that changes the objective by between these.
inline constexpr double least_effect = 0.2, most_effect = 5;
inline constexpr int most_scale_trials = 20;
inline constexpr double least_scale_change = 1e-3, most_scale_change = 1e3;

inline constexpr double shrinkage = 0.1;  ///< of the width, from stage to stage
inline constexpr double last_width = 1e-8, least_width = 1e-40;
inline constexpr double least_size = 1e-12;
/// In sizes: the gap at which the stages end, and one that will do if the next stage fails.
inline constexpr double closed_gap = 1e-9, narrow_gap = 1e-6;
/// The stages end if rounding the coordinates leaves a decrement over these parts of the gap and of
/// the size.
inline constexpr double resolved_gap = 1e-3, resolved_size = 1e-15;
/// If this part of the first gap is still open at this width, a scale is shrinking with the width.
inline constexpr double open_gap = 0.1, open_width = 1e-6;
inline constexpr double zero = 1e-9;  ///< in units: a coordinate this small is tried at exactly 0
/// In units: the moves along which the exact objective must not fall by this many gaps.
inline constexpr std::array descent_probes{1e-3, -1e-3, 1e-5, -1e-5};
inline constexpr double descent_gaps = 10;
inline constexpr double on_kink = 10;  ///< a point this many last widths from a kink is on it
inline constexpr double on_kink_of_bandwidth = 1e-5;  ///< as is a row this part of a bandwidth away
/// The exact Hessian is used if its diagonal has this part of that at this width.
inline constexpr double own_curvature = 0.7, curvature_width = 0.3;
}  // namespace kink

/// Newton's method within a stage of smoothing.
namespace stage {
/// The decrement to reach: the greater of these parts of the gap and of the size.
inline constexpr double decrement_of_gap = 1e-6, decrement_of_size = 1e-16;
inline constexpr int most_steps = 100, most_halvings = 80;
/// The ridge on the Hessian's diagonal: parts of that diagonal, and of width / unit^2.
inline constexpr double ridge_of_diagonal = 1e-14, ridge_of_width = 1e-4;
inline constexpr double ridge_growth = 100;
inline constexpr int most_ridge_growths = 20, convex_ridge_growths = 2;
inline constexpr double armijo = 0.1;  ///< the part of the predicted fall that a step must reach
/// A fall is too small to see if it and its prediction are under these multiples of the rounding
/// error, plus these parts of the gap.
inline constexpr double unseen_errors = 10, unseen_gap = 1e-3;
inline constexpr double predicted_errors = 100, predicted_gap = 1e-2;
}  // namespace stage

/// For a search from several starts. A *height* is on the scale of a negative log likelihood.
namespace starts {
inline constexpr double same_optimum = 1e-5;  ///< heights that are closer are equal
/// By how much a search without an optimum must be lower than an optimum, to replace it; and one
/// that did not converge be lower than one that found why there is no optimum.
inline constexpr double failure_margin = 1e-3, diagnosis_margin = 0.5;
inline constexpr double rival = 2;  ///< an optimum this close to the best is mentioned
/// An optimizer's end is checked if it is this close to the best optimum. The check can lower it.
inline constexpr double worth_checking = rival + 1;
/// Two ends at one height are symmetric copies if no row's log likelihood differs by more.
inline constexpr double same_row = 1e-3;
/// A row whose log likelihood is greater by this than any at the best optimum is on a spike.
inline constexpr double spike = 4;
/// For a sum of squares, this part of the first search's counts as an exact fit.
inline constexpr double exact_squares = 1e-9;
/// The best search is repeated on a new scale if the objective has fallen by the first factor. A
/// sum of squares is multiplied by at most the second.
inline constexpr double rescale_fall = 20, greatest_rescale = 1e8;

inline constexpr std::size_t per_new_optimum = 3;  ///< further starts that each new end earns
inline constexpr std::size_t most = 64;
inline constexpr std::size_t enough_hits = 8;  ///< on the best end, to stop although others turn up
inline constexpr std::size_t for_diagnosis = 3;  ///< to test the failure of a lone search
inline constexpr std::size_t shortlist = 6;      ///< of a batch of starts, by their heights
inline constexpr int most_scans = 4;
inline constexpr std::size_t failed_checks =
    3;  ///< of ends at one height, after which none is made

/// At this many standard errors from an optimum, its profile must rise to within this factor of
/// what the Hessian says.
inline constexpr double probe = 0.01, probe_ratio = 2;
/// An argument without units that is this large is infinite, to about 1e-5 in log likelihood.
inline constexpr double infinite_argument = 1e7;

/// A start is in the quadratic bowl of the best optimum, and needs no search, if it is at most this
/// high for each row, and the point halfway has about a quarter of its height.
inline constexpr double bowl_height = 0.15, bowl_least = 0.21, bowl_most = 0.29;
inline constexpr double bowl_rows = 20;  ///< for each coordinate
}  // namespace starts

namespace quasi_newton {
inline constexpr double decrement = 2e-13;  ///< at which the steps end
inline constexpr double renewing_decrement = 0.1;
inline constexpr std::size_t most_steps = 150;
inline constexpr int most_halvings = 12, most_hessians = 6;
inline constexpr double longest_log_step = 2;
inline constexpr double armijo = 1e-4;  ///< the part of the predicted fall that a step must reach
/// A fall under this is judged by the gradients, as the values may be mostly noise.
inline constexpr double unseen_fall = 1e-7;
}  // namespace quasi_newton

namespace mixture {
/// Slices of the outcome say nothing of coefficients, so a model with covariates gets more starts.
inline constexpr std::uint32_t scattered_starts = 4, scattered_starts_with_covariates = 16;
/// If searches have collapsed and none has found an optimum, this many times as many are tried.
inline constexpr std::uint32_t persistence = 3;
inline constexpr double scatter = 0.5;  ///< in the standard errors that one row would give
/// A search that finds no optimum, and ends where the log density has a peak this much higher than
/// any at the first start, has shrunk a component onto a few rows.
inline constexpr double collapsed_peak = 7;
/// A difference in log likelihood that is too small to prefer one fit to another.
inline constexpr double no_gain = 1e-6;
/// A few rows always lie close together by chance, and a narrow component on them is a spurious
/// optimum. With fewer rows than this for each parameter, it must beat a sound one by 2 log(rows).
inline constexpr double fewest_rows_per_parameter = 3;
/// To compare a coefficient's move with a log's, a unit counts as the first, up to the second.
inline constexpr double logs_per_unit = 1e-3, most_logs = 5;
}  // namespace mixture

}  // namespace thetahat::solve::tolerance
