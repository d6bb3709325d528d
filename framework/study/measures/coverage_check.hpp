#pragma once

#include "study/measures/moments.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::measures {

/// Tests each coverage against the nominal level, with Bonferroni's correction (Dunn 1961) for the
/// number of estimands in the study. If every interval has the nominal coverage, the chance that
/// any `falls_short` is about 1%, and so is the chance that any `exceeds`.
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
