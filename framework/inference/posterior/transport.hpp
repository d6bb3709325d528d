// A posterior that is a smooth map of standard normals z. Each estimand takes the best of three
// ways: the estimator's exact marginal; quadrature along a line, if it depends on one direction of
// z alone, as any function of one parameter or of one linear predictor does; or quasi-Monte Carlo.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "inference/posterior/estimand_values.hpp"
#include "inference/posterior/findings.hpp"
#include "inference/posterior/normal_points.hpp"
#include "inference/posterior/summaries.hpp"

namespace thetahat::posterior {

class Transport {
 public:
  explicit Transport(EstimandValues& values)
      : values_(values), point_(values.dimension()), normal_(values.dimension()) {}

  /// Sets the estimates. The findings have only remarks.
  Findings summarise(const th_posterior& table, const SummaryRequests& requests,
                     std::span<intervals::Estimate> estimates);

  /// A point of no special place, such as the middle, where two labellings might be one.
  const double* general_point(const th_posterior& table);
  /// The working parameters at some thousands of weighted points.
  WeightedPoints points(const th_posterior& table);
  /// Likewise with equal weights, to stand for a sampler's draws.
  WeightedPoints unweighted_points(const th_posterior& table);

  const WeightedPoints& normals(std::size_t count);

 private:
  using Direction = std::vector<double>;

  WeightedPoints parameters_at(const th_posterior& table, const WeightedPoints& standard);
  const double* transported(const th_posterior& table, const double* normals);
  std::vector<Direction> steepest_directions(const th_posterior& table,
                                             const std::vector<std::size_t>& estimands);
  std::optional<intervals::Estimate> along_line(const th_posterior& table, std::size_t estimand,
                                                const Direction& direction, SummaryRequest request);
  void over_points(const th_posterior& table, std::span<const std::size_t> estimands,
                   const SummaryRequests& requests, std::span<intervals::Estimate> estimates,
                   Findings& findings);

  EstimandValues& values_;
  std::map<std::size_t, WeightedPoints> normals_;  ///< by their count
  WeightedPoints unweighted_normals_;
  std::vector<double> point_, normal_;
};

}  // namespace thetahat::posterior
