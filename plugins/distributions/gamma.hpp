// The gamma family, for the families that are built on it. Its formulas are in gamma.cpp.
#pragma once

#include <thetahat/distribution.hpp>

namespace thetahat::distributions {

using namespace sdk;

struct Gamma {
  static constexpr auto name = "gamma";
  static constexpr auto summary = "Positive, skewed values with mean shape/rate.";
  static constexpr std::array arguments{
      positive("shape"),
      concave(conjugate(positive("rate"), TH_FORM_GAMMA), TH_LINK_IDENTITY | TH_LINK_LOG)};
  static constexpr auto outcome_form = TH_FORM_GAMMA;
  static constexpr auto flags = open_below | one_optimum;

  Expr shape, rate;

  static Support support() { return {0, infinity}; }

  Expr log_density(Expr x) const;
  Expr log_cdf(Expr x) const;
  Expr log_survival(Expr x) const;
  Expr quantile(Expr p) const;
  Expr sample() const;

  Expr mean() const { return shape / rate; }
  Expr variance() const { return mean() / rate; }
  Expr entropy() const;
  Expr kl(const Gamma& q) const;

  Estimates start(Expr x) const;
  static Mle mle(Expr x);
};

}  // namespace thetahat::distributions
