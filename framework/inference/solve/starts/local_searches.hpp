// The local searches on one data set: each runs from a start, is checked if its end may matter, and
// is then entered among the optima found.
#pragma once
#include "inference/solve/starts/found_optima.hpp"
#include "inference/solve/starts/model_starts.hpp"

namespace thetahat::solve {

class LocalSearches {
 public:
  /// All three must outlive it.
  LocalSearches(Solver& solver, const ModelStructure& structure, ModelStarts& starts);

  /// Checks the first search, which has ended at `point`, and takes the data's measures from it.
  void begin(Objective& objective, std::span<const double> point);

  void search_from(const Start& start);
  /// The starts at the best places of a threshold: see ThresholdScan.
  std::vector<Start> scan(std::uint32_t parameter);
  /// Repeats the chosen search if its loss or sum of squares is far less than the first one's, by
  /// which the objective was scaled. The tolerances are then too loose.
  void search_on_own_scale();

  /// Of the exact objective: see found_optima.hpp.
  double height_of(const std::vector<double>& parameters);
  Progress progress() const;
  FoundOptima& found() { return found_; }

  /// Leaves the solver as that search's check did.
  Solution& solution_of(const Found& found);

 private:
  std::vector<double> parameters_at(std::span<const double> point);
  double height_at(const double* point);
  void check(const Start& start, double end_height);
  Solution& finish(const SearchEnd& end);

  Solver& solver_;
  Search& search_;
  model::Transform& transform_;
  const ModelStructure& structure_;
  ModelStarts& starts_;
  FoundOptima found_;

  Objective* objective_ = nullptr;
  /// The first search's solution, for as long as the solver is as that search left it; else null.
  Solution* first_solution_ = nullptr;
  double scale_ = 1, rows_ = 0;
  std::vector<double> first_, row_errors_, point_;
};

/// Holds the coordinates of these parameters, or lets them go.
void set_held(Search& search, const std::vector<std::uint32_t>& parameters, bool is_held);

}  // namespace thetahat::solve
