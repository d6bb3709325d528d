// Functions whose optima, curvatures and failures are known by algebra.
#include <gmock/gmock.h>

#include "inference/solve/messages.hpp"
#include "support/known_function.hpp"

namespace thetahat::solve {
namespace {

using testing::bundled_optimizer;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::KnownFunction;
using ::testing::Not;
using ::testing::Pointwise;
using Numbers = std::vector<double>;

constexpr graph::Bounds positive{0, infinity};
constexpr auto rosenbrock = "100*(y - x^2)^2 + (1 - x)^2";

TEST(Solver, FindsRosenbrocksMinimumAndInvertsItsHessian) {
  for (const char* optimizer : {"newton", "lbfgs"}) {
    const Solution solution = KnownFunction(rosenbrock, {{"x"}, {"y"}})
                                  .solve_from({-1.2, 1}, bundled_optimizer(optimizer));
    ASSERT_EQ(solution.termination.reason, Reason::interior_optimum) << optimizer;
    EXPECT_THAT(solution.parameters, Pointwise(DoubleNear(1e-8), Numbers{1, 1}));
    EXPECT_NEAR(solution.value, 0, 1e-15);
    // The Hessian is [802, -400; -400, 200].
    EXPECT_THAT(solution.covariance.matrix, Pointwise(DoubleNear(1e-3), Numbers{0.5, 1, 1, 2.005}));
  }
}

TEST(Solver, GivesTheCovarianceOfTheParametersAndNotOfTheirLogs) {
  // Ten exponential lifetimes that sum to 4.
  const Solution solution = KnownFunction("4*r - 10*log(r)", {{"r", positive}}).solve_from({50});
  EXPECT_NEAR(solution.parameters[0], 2.5, 1e-10);
  EXPECT_NEAR(solution.covariance.matrix[0], 2.5 * 2.5 / 10, 1e-5);
}

TEST(Solver, FixesAParameterOnItsBoundAndSolvesForTheOthers) {
  KnownFunction function("(a + 1)^2/2 + 2*(b - a - 3)^2", {{"a", positive}, {"b"}});
  const Solution solution = function.solve_from({1, 0});
  ASSERT_EQ(solution.termination.reason, Reason::optimum_on_bounds);
  ASSERT_EQ(solution.termination.active_bounds.size(), 1);
  EXPECT_EQ(solution.termination.active_bounds[0].coordinate, 0);
  EXPECT_EQ(solution.termination.active_bounds[0].side, -1);
  EXPECT_THAT(solution.parameters, Pointwise(DoubleNear(1e-9), Numbers{0, 3}));
  EXPECT_NEAR(solution.covariance.matrix[3], 0.25, 1e-12);
}

TEST(Solver, NamesTheCoefficientThatRunsOff) {
  KnownFunction function("log1p(exp(-b)) + (a - 1)^2", {{"a"}, {"b"}});
  const Termination termination = function.solve_from({0, 0}).termination;
  EXPECT_EQ(termination.reason, Reason::running_off);
  EXPECT_EQ(termination.status(), Status::no_maximum);
  EXPECT_THAT(termination.parameters, ElementsAre(1));

  EXPECT_THAT(describe(termination, function.parameters, Criterion::likelihood),
              HasSubstr("the likelihood keeps rising as b runs off"));
  const std::string of_loss = describe(termination, function.parameters, Criterion::loss);
  EXPECT_THAT(of_loss, HasSubstr("the loss keeps falling as b runs off"));
  EXPECT_THAT(of_loss, Not(HasSubstr("prior")));
}

TEST(Solver, FindsAnObjectiveThatFallsWithoutLimit) {
  const Termination termination =
      KnownFunction("log(s) + (m - 2)^2", {{"m"}, {"s", positive}}).solve_from({0, 1}).termination;
  ASSERT_EQ(termination.reason, Reason::unbounded);
  EXPECT_EQ(termination.bounds.at(0).parameter, 1);
  EXPECT_EQ(termination.bounds.at(0).value, 0);
}

TEST(Solver, NamesTheParametersOfAStraightOrCurvedRidge) {
  for (const char* code : {"(a + b - 2)^2 + c^2", "(a*b - 2)^2 + c^2"}) {
    const Termination termination =
        KnownFunction(code, {{"a"}, {"b"}, {"c"}}).solve_from({1, 3, 1}).termination;
    EXPECT_EQ(termination.reason, Reason::flat) << code;
    EXPECT_THAT(termination.parameters, ElementsAre(0, 1)) << code;
  }
}

TEST(Solver, DoesNotTakeAnOptimizersWordForIt) {
  const OptimizerChoice hasty = bundled_optimizer("newton", {{{"max_iterations"}, 2}});
  EXPECT_EQ(
      KnownFunction(rosenbrock, {{"x"}, {"y"}}).solve_from({-1.2, 1}, hasty).termination.reason,
      Reason::stopped_short);
}

TEST(Solver, DoesNotTakeASaddleForAnOptimum) {
  const OptimizerChoice none;
  EXPECT_FALSE(KnownFunction("x^2 - y^2 + y^4", {{"x"}, {"y"}})
                   .solve_from({0, 0}, none)
                   .termination.is_optimum());
}

/// The residuals of a + b x at (0, 1), (1, 2) and (2, 4).
class ThreePoints final : public Objective {
 public:
  double evaluate(const double* point, double* gradient, Hessian* hessian) override {
    double r[3];
    const double value = residuals(point, r, nullptr);
    if (gradient != nullptr)
      std::ranges::copy(Numbers{r[0] + r[1] + r[2], r[1] + 2 * r[2]}, gradient);
    if (hessian != nullptr) std::ranges::copy(Numbers{3, 3, 3, 5}, hessian->dense());
    return value;
  }

  bool has_residuals() const override { return true; }
  std::size_t residual_count() const override { return 3; }
  double residuals(const double* point, double* values, double* jacobian) override {
    double squares = 0;
    for (int x = 0; x < 3; ++x) {
      values[x] = point[0] + point[1] * x - (1 << x);
      squares += values[x] * values[x];
    }
    if (jacobian != nullptr) std::ranges::copy(Numbers{1, 1, 1, 0, 1, 2}, jacobian);
    return squares / 2;
  }
};

TEST(Solver, SolvesLeastSquaresWithARootOfTheCovariance) {
  const std::vector<compiler::Parameter> parameters{{"a"}, {"b"}};
  model::Transform transform(parameters);
  ThreePoints objective;
  const Options options{transform, bundled_optimizer("levenberg_marquardt")};
  const Solution solution = solve(objective, Numbers{0, 0}, options);
  EXPECT_THAT(solution.parameters, Pointwise(DoubleNear(1e-12), Numbers{5.0 / 6, 1.5}));
  EXPECT_THAT(solution.covariance.matrix,
              Pointwise(DoubleNear(1e-12), Numbers{5.0 / 6, -0.5, -0.5, 0.5}));
  EXPECT_EQ(solution.covariance.root.size(), 4);

  Options as_equations = options;
  as_equations.needs_root = true;
  EXPECT_EQ(solve(objective, Numbers{0, 0}, as_equations).termination.reason, Reason::no_root);
}

}  // namespace
}  // namespace thetahat::solve
