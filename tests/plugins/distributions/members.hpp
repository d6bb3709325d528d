// The distributions that the battery is run on. A new family needs a line or two here.
#pragma once

#include <thetahat/abi.h>

#include <ostream>
#include <string>
#include <vector>

#include "support/formula.hpp"

namespace thetahat::testing {

/// One member of a family.
struct Member {
  std::string name;
  /// In the model language, with a, b and c for its continuous arguments.
  std::string text;
  std::vector<double> arguments;
  /// Other values of those, at which the support is no smaller.
  std::vector<double> rival;
  /// The whole-number arguments that are written out in `text`.
  std::vector<double> counts;

  const th_distribution& family() const;
  bool is_discrete() const { return (family().flags & TH_DISTRIBUTION_DISCRETE) != 0; }

  /// `text` with numbers in place of a, b and c.
  std::string at(const std::vector<double>& values) const;
  std::string fixed() const { return at(arguments); }

  /// function(distribution, x), in the variables a, b, c and x, so that the host folds none of it.
  Formula formula(const std::string& function) const;
  std::vector<double> point(double x) const;

  /// function(distribution)
  double summary(const std::string& function) const;

  friend std::ostream& operator<<(std::ostream& out, const Member& member) {
    return out << member.fixed();
  }
};

const std::vector<Member>& members();

}  // namespace thetahat::testing
