// A procedure with the tests of its method's `test` as its last estimates.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inference/procedures/stages.hpp"

namespace thetahat::procedures {

/// A likelihood ratio test (Wilks 1938); or else Wald's, of the fit's next restrictions.
struct Test {
  std::string name;
  std::optional<std::size_t> against;
  std::string against_name;
};

class Tested final : public fit::Procedure {
 public:
  /// `inner` has `estimands` estimates. `earlier` may be null if no test is against another method.
  Tested(std::unique_ptr<fit::Procedure> inner, std::vector<Test> tests, std::size_t estimands,
         Stages* earlier)
      : inner_(std::move(inner)),
        tests_(std::move(tests)),
        estimands_(estimands),
        earlier_(earlier) {}

  const fit::Fit& fit() override;

 private:
  intervals::Estimate likelihood_ratio(const Test& test, const fit::Fit& smaller);
  intervals::Estimate wald(const Test& test, const intervals::Restrictions& restrictions);

  std::unique_ptr<fit::Procedure> inner_;
  std::vector<Test> tests_;
  std::size_t estimands_;
  Stages* earlier_;
  fit::Fit fit_;
};

}  // namespace thetahat::procedures
