// The bootstrap around a procedure that is no estimator plugin.
#include "inference/procedures/bootstrapped.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace thetahat::procedures {
namespace {

/// The mean of the first column, with the second as weights if there is one.
class MeanProcedure final : public fit::Procedure {
 public:
  MeanProcedure(const fit::Method& method, const fit::Context& context)
      : data_(context.data), fit_{.estimates = {{}}, .method = &method} {}

  const fit::Fit& fit() override {
    double sum = 0;
    fit_.weight = 0;
    for (std::size_t row = 0; row < data_.rows; ++row) {
      const double weight = data_.columns.size() > 1 ? data_.columns[1][row] : 1;
      sum += weight * data_.columns[0][row];
      fit_.weight += weight;
    }
    fit_.estimates[0] = {sum / fit_.weight};
    return fit_;
  }

 private:
  const graph::DataSet& data_;
  fit::Fit fit_;
};

TEST(Bootstrapped, GivesAnyProcedureTheErrorOfItsResamples) {
  constexpr std::size_t rows = 40;
  numerics::Buffer x(rows);
  std::iota(x.begin(), x.end(), 1);
  const graph::DataSet data{rows, rows, {x.data()}};
  Graph graph;
  const fit::Context context{graph, data};
  const fit::Method method{.estimands = {{}}, .interval = experiment::IntervalKind::percentile};
  const fit::ProcedureMaker mean = [&](const fit::Context& on) {
    return std::make_unique<MeanProcedure>(method, on);
  };

  Bootstrapped bootstrapped(mean(context), mean, {.count = 4000, .first_slot = 1}, context);
  const intervals::Estimate estimate = bootstrapped.fit().estimates[0];
  // With endless resamples the variance is that of the values, (n^2 - 1)/12, over n. The band
  // is 4.5 Monte Carlo errors.
  const double se = std::sqrt((rows * rows - 1) / 12.0 / rows);
  EXPECT_EQ(estimate.value, 20.5);
  EXPECT_NEAR(estimate.se, se, 4.5 * se / std::sqrt(2 * 4000));
  EXPECT_NEAR(estimate.upper - estimate.lower, 2 * 1.96 * se, 0.3 * se);
}

}  // namespace
}  // namespace thetahat::procedures
