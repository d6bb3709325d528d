// Paired differences between two methods that saw the same data.
#pragma once

#include <string>
#include <vector>

#include "study/measures/moments.hpp"
#include "study/store/block.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::measures {

struct Comparison {
  std::string estimand, measure;
  Figure difference;  ///< the mean of method - baseline
};

/// Compares each measure that is a mean over replications and that both methods have, on the
/// replications in which both fits are usable. Failure rates are compared on every replication.
class ComparisonTally {
 public:
  ComparisonTally(const store::Cell& method, const store::Cell& baseline);
  ComparisonTally(ComparisonTally&& other) noexcept;
  ~ComparisonTally();

  /// Adds the replications that the two chunks share.
  void add(const store::Block& method, const store::Block& baseline);

  std::vector<Comparison> comparisons() const;

 private:
  struct Pairing;

  void pair_estimands(const store::Cell& method, const store::Cell& baseline);
  void pair_scores(const store::Cell& method, const store::Cell& baseline);

  std::vector<Pairing> pairings_;
  Moments failures_;
  std::vector<std::size_t> paired_;
  std::vector<double> values_;
};

}  // namespace thetahat::measures
