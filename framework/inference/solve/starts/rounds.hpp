// How many starts are searched from, and which. In each *round* a source proposes candidates, the
// objective ranks them, and one is searched from. Rounds go on while new optima turn up, and stop
// early if the first few agree, in the manner of Boender and Rinnooy Kan (1987).
#pragma once
#include <utility>

#include "inference/solve/starts/local_searches.hpp"

namespace thetahat::solve {

class Rounds {
 public:
  /// Both must outlive it.
  Rounds(ModelStarts& starts, LocalSearches& searches) : starts_(starts), searches_(searches) {}

  void take_exactly(std::size_t count);
  void take_until_agreed();

 private:
  using Candidate = std::pair<double, Start>;  ///< with its height

  void take(StartSource& source, std::size_t round, bool may_skip);
  void fill_shortlist(StartSource& source, std::size_t round);
  double height_halfway(const Candidate& candidate, const Found& best);
  bool is_in_bowl(const Candidate& candidate, const Found& best);

  ModelStarts& starts_;
  LocalSearches& searches_;
  std::vector<Candidate> shortlist_;
  Start candidate_;
};

}  // namespace thetahat::solve
