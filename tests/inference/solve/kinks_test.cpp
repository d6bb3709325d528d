// Functions with kinks, whose minima are known from their subgradients.
#include <gmock/gmock.h>

#include "modelling/graph/algebra.hpp"
#include "support/known_function.hpp"

namespace thetahat::solve {
namespace {

using Kind = CovarianceSource::Kind;

/// Minus a log likelihood whose kinks are smoothed.
class Smoothed final : public Objective {
 public:
  Smoothed(testing::KnownFunction& function, const Kinks& kinks, Node minimised)
      : function_(function.graph, function.evaluator, function.transform,
                  {{kinks.smoothed(minimised), {}, scalar}}, false) {}

  double evaluate(const double* point, double* gradient, Hessian* hessian) override {
    return function_.evaluate(point, gradient, dense_or_null(hessian));
  }

 private:
  model::LogDensity function_;
};

Solution solve_with_kinks(const std::string& code) {
  testing::KnownFunction function(code, {{"a"}, {"b"}});
  const model::Model model{.parameters = function.parameters,
                           .likelihood = {{-function.node(code), {}, scalar}}};
  Kinks kinks(function.evaluator, kinks_of(model), {function.graph, {}});
  model::LogDensity no_prior(function.graph, function.evaluator, function.transform, {}, false);
  const ModelStructure structure{function.graph, function.evaluator, model, {}, kinks, no_prior};
  Smoothed objective(function, kinks, function.node(code));
  return solve(objective, std::vector{1.0, 1.0},
               {function.transform, testing::bundled_optimizer("newton"), &structure});
}

TEST(Kinks, SoftThresholdingGivesAnExactZeroAndNoErrors) {
  const Solution solution = solve_with_kinks("(a - 0.5)^2/2 + (b - 3)^2/2 + abs(a) + abs(b)");
  ASSERT_EQ(solution.termination.reason, Reason::interior_optimum);
  EXPECT_EQ(solution.parameters[0], 0);
  EXPECT_NEAR(solution.parameters[1], 2, 1e-9);
  EXPECT_EQ(solution.covariance_source.kind, Kind::none_on_kink);
  EXPECT_THAT(solution.covariance_source.parameters, ::testing::ElementsAre(0));
}

TEST(Kinks, AnOptimumClearOfThemKeepsItsCurvature) {
  const Solution solution = solve_with_kinks("2*(a - 3)^2 + (b + 4)^2/2 + abs(a) + abs(b)");
  EXPECT_NEAR(solution.parameters[0], 2.75, 1e-9);
  EXPECT_NEAR(solution.parameters[1], -3, 1e-9);
  EXPECT_EQ(solution.covariance_source.kind, Kind::curvature);
  EXPECT_NEAR(solution.covariance.matrix[0], 0.25, 1e-12);
}

TEST(Kinks, AnOptimumOnAnObliqueKinkIsExact) {
  const Solution solution = solve_with_kinks("(a - 1)^2/2 + (b - 2)^2/2 + 3*abs(a - b)");
  EXPECT_NEAR(solution.parameters[0], 1.5, 1e-9);
  EXPECT_NEAR(solution.parameters[1], 1.5, 1e-9);
}

}  // namespace
}  // namespace thetahat::solve
