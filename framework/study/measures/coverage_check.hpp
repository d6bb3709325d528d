#pragma once

#include "study/measures/moments.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::measures {

/// Tells the coverages that are wrong from those that are unlucky. If all of a study's intervals
/// are right, the chance that any falls short here is about 1%, however many there are; and so is
/// the chance that any exceeds.
class CoverageCheck {
 public:
  explicit CoverageCheck(const store::Catalogue& catalogue);

  bool falls_short(const Figure& coverage) const { return deviation(coverage) < -limit_; }
  bool exceeds(const Figure& coverage) const { return deviation(coverage) > limit_; }

 private:
  double deviation(const Figure& coverage) const;

  double level_;
  double limit_;
};

}  // namespace thetahat::measures
