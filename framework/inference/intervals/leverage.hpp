// The bias-reduced linearisation of Bell and McCaffrey (2002): CR2, or HC2 for single rows, with
// Satterthwaite's degrees of freedom.
//
// A unit's residuals are multiplied by (I - H)^(-1/2), for its block H = X W X' of the hat matrix.
// For each eigenvalue h of H, with the unit eigenvector u, let e = X'u. Everything follows from
// these few vectors e, which are no longer than the score, however many rows the unit has:
//
//   the score s gains the sum of e (e'W s) (1 / sqrt(1 - h) - 1) / h.
//
// Where h is 1 the unit's residual is 0 whatever the data, and that direction is left out
// (Pustejovsky and Tipton 2018).
#pragma once

#include <span>
#include <vector>

#include "modelling/model/row_gradients.hpp"

namespace thetahat::intervals {

class Leverages {
 public:
  /// For a new fit. `inverse_information` is W, with a row for each of `size` parameters.
  void begin(std::vector<double> inverse_information, std::size_t size);

  /// Takes the next unit, and corrects its score. `rows` are its working rows X, or any others with
  /// the same X'X; their columns are the parameters `places`.
  void add(std::span<const std::uint32_t> places, std::vector<double> rows, double count,
           model::SparseVector& score);

  // These are of an estimate that moves by a's for a score s.

  /// What the correction of a unit's score adds to a's.
  double correction(std::size_t unit, const std::vector<double>& a) const;

  struct Split {
    double seen = 0;    ///< the model's variance of a's that the residuals can estimate
    double unseen = 0;  ///< and that in the directions which are left out
  };
  Split split(const std::vector<double>& a) const;

  /// Exact, unless that would cost too much; then a lower bound, which is close for many units.
  double degrees_of_freedom(const std::vector<double>& a) const;
  /// Of the Wishart that is like the estimated covariance of several such estimates.
  double joint_degrees_of_freedom(std::vector<std::vector<double>> several) const;

 private:
  struct Unit {
    std::size_t first_place, place_count;
    std::size_t first_direction, direction_count;
    double count;
  };
  struct Direction {
    std::size_t first_entry;  ///< of e
    double remainder;         ///< 1 - h, or 0 if it is left out
    double multiple;          ///< of e in the score's correction
  };

  std::span<const std::uint32_t> places_of(const Unit& unit) const {
    return std::span(places_).subspan(unit.first_place, unit.place_count);
  }
  std::span<const Direction> directions_of(const Unit& unit) const {
    return std::span(directions_).subspan(unit.first_direction, unit.direction_count);
  }
  double along(const Unit& unit, const Direction& direction, const std::vector<double>& a) const;
  /// T W
  std::vector<double> times_inverse(const std::vector<double>& products) const;
  double trace_of_product(const std::vector<double>& first,
                          const std::vector<double>& second) const;
  /// For each direction that is not left out, e'a; and 0 for the others.
  std::vector<double> parts_of(const std::vector<double>& a) const;
  double variance_of_entry(const std::vector<double>& first,
                           const std::vector<double>& second) const;

  std::size_t size_ = 0;
  std::vector<double> inverse_information_;
  std::vector<Unit> units_;
  std::vector<Direction> directions_;
  std::vector<std::uint32_t> places_;
  std::vector<double> entries_;
  double squared_places_ = 0;  ///< summed over the units
};

}  // namespace thetahat::intervals
