// Looks for the best optimum of a model that may have several, by local searches from several
// starts and by scans of its thresholds.
#pragma once
#include <memory>

#include "inference/solve/solver.hpp"

namespace thetahat::solve {

class GlobalSearch {
 public:
  struct Options {
    bool is_wanted = true;
    std::size_t starts = 0;  ///< 0 if it is to choose
    bool has_one_optimum = false;
    bool quotes_values = false;  ///< see RivalOptimum
  };

  /// The solver and the structure must outlive it.
  GlobalSearch(Solver& solver, const ModelStructure& structure, Options options);
  ~GlobalSearch();

  /// After Solver::begin. It keeps the change points out of the first search.
  void begin();
  /// As Solver::finish, for the point at which the first search ended. It leaves the solver as
  /// the search that led to the solution would have.
  const Solution& finish(Objective& objective, std::span<const double> point);

 private:
  class Course;

  const Solution& finish_also_from_inside(Objective& objective, std::span<const double> point);

  Solver& solver_;
  const ModelStructure& structure_;
  Options options_;
  bool needs_one_search_ = true, is_local_ = false, checks_boundary_ = false;
  SearchEnd first_end_;
  /// Made at the first fit that needs it, so that its tapes share the likelihood's work on the
  /// data.
  std::unique_ptr<Course> course_;
};

}  // namespace thetahat::solve
