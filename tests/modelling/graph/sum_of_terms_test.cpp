// Sums over rows and their derivatives, against plain C++ and central differences.
#include "modelling/graph/sums/sum_of_terms.hpp"

#include <gtest/gtest.h>

#include "modelling/graph/random_expression.hpp"
#include "modelling/graph/rows.hpp"

namespace thetahat::testing {

using namespace graph;

namespace {

struct Derivatives {
  double value = 0;
  Numbers gradient = Numbers(parameter_count);
  Numbers hessian = Numbers(parameter_count * parameter_count);
};

/// A graph on random rows, a fifth of which have no weight.
class Bench {
 public:
  explicit Bench(std::size_t count)
      : columns_(4, numerics::Buffer(count)), data_{.capacity = count} {
    for (const numerics::Buffer& column : columns_) data_.columns.push_back(column.data());
    draw_rows(count);
  }

  void draw_rows(std::size_t count) {
    std::uniform_real_distribution<double> real(-1, 1);
    rows.clear();
    for (std::size_t i = 0; i < count; ++i) {
      const Row& row = rows.emplace_back(
          Row{real(generator_), real(generator_), generator_() % 3 * 1.0, generator_() % 5 * 0.5});
      std::tie(columns_[0][i], columns_[1][i]) = std::pair(row.x, row.z);
      std::tie(columns_[2][i], columns_[3][i]) = std::pair(row.group, row.weight);
    }
    data_.rows = count;
    evaluator.data_changed();
  }

  SumOfTerms sum_of(Node summand, bool is_weighted, bool rearrange) {
    return {graph, evaluator, {{summand, is_weighted ? graph.column(3) : Node()}}, rearrange};
  }

  Derivatives evaluate(SumOfTerms& sum, const Numbers& at) {
    std::ranges::copy(at, evaluator.parameters().begin());
    Derivatives found;
    found.value = sum.evaluate(found.gradient.data(), found.hessian.data());
    return found;
  }

  double plain_sum(const Twin& summand, bool is_weighted, const Numbers& at) const {
    double sum = 0;
    for (const Row& row : rows) sum += (is_weighted ? row.weight : 1) * summand.plain(row, at);
    return sum;
  }

 private:
  std::mt19937 generator_{1};
  std::vector<numerics::Buffer> columns_;
  DataSet data_;

 public:
  Graph graph;
  Evaluator evaluator{data_, parameter_count};
  std::vector<Row> rows;
};

const Numbers point{0.3, -0.7, 0.45, 0.9, -0.2};

void expect_close(double value, double wanted, double share) {
  EXPECT_NEAR(value, wanted, share * (1 + std::abs(wanted)));
}

void expect_same(const Derivatives& found, const Derivatives& wanted) {
  expect_close(found.value, wanted.value, 1e-11);
  for (std::size_t i = 0; i < found.gradient.size(); ++i) {
    expect_close(found.gradient[i], wanted.gradient[i], 1e-11);
  }
  for (std::size_t i = 0; i < found.hessian.size(); ++i) {
    expect_close(found.hessian[i], wanted.hessian[i], 1e-11);
  }
}

/// The gradient against differences of the value, and the Hessian against those of the gradient.
void expect_differences_to_agree(Bench& bench, SumOfTerms& sum) {
  constexpr double step = 1e-5;
  const Derivatives exact = bench.evaluate(sum, point);
  for (std::size_t i = 0; i < parameter_count; ++i) {
    Numbers up = point, down = point;
    up[i] += step;
    down[i] -= step;
    const Derivatives above = bench.evaluate(sum, up), below = bench.evaluate(sum, down);
    expect_close(exact.gradient[i], (above.value - below.value) / (2 * step), 1e-6);
    for (std::size_t j = 0; j < parameter_count; ++j) {
      expect_close(exact.hessian[i * parameter_count + j],
                   (above.gradient[j] - below.gradient[j]) / (2 * step), 1e-6);
    }
  }
}

TEST(RandomExpressions, HaveThePlainValueAndTheDerivativesOfDifferences) {
  for (unsigned seed = 0; seed < 600 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Bench bench(21);
    const Twin summand = ExpressionMaker(bench.graph, seed).make(static_cast<int>(1 + seed % 5));
    const bool is_weighted = seed % 2 == 0;
    SumOfTerms sum = bench.sum_of(summand.node, is_weighted, true);
    expect_close(bench.evaluate(sum, point).value, bench.plain_sum(summand, is_weighted, point),
                 1e-12);
    expect_differences_to_agree(bench, sum);
  }
}

TEST(RandomExpressions, SumAlikeRearrangedOrNotAsTheRowsChange) {
  for (unsigned seed = 1000; seed < 1300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Bench bench(2 * numerics::tile_rows + 7);
    const Twin summand = ExpressionMaker(bench.graph, seed).make(static_cast<int>(1 + seed % 5));
    const bool is_weighted = seed % 2 == 0;
    SumOfTerms rearranged = bench.sum_of(summand.node, is_weighted, true);
    SumOfTerms as_written = bench.sum_of(summand.node, is_weighted, false);
    for (const std::size_t count : {bench.rows.size(), numerics::tile_rows, std::size_t{3}}) {
      bench.draw_rows(count);
      const Derivatives wanted = bench.evaluate(as_written, point);
      expect_same(bench.evaluate(rearranged, point), wanted);
      expect_close(rearranged.evaluate(nullptr, nullptr), wanted.value, 1e-11);
      expect_close(wanted.value, bench.plain_sum(summand, is_weighted, point), 1e-11);
    }
  }
}

TEST(Masks, ABranchThatIsNotTakenSpoilsNoDerivative) {
  for (const bool rearrange : {true, false}) {
    Bench bench(40);
    const Node a = bench.graph.parameter(0), b = bench.graph.parameter(1);
    const Node x = bench.graph.column(0);
    // At the point b is negative, and no x is over 2.
    const Node summand = select(less(a, x), (x - a) * sqrt(x - a) * (x - a), a * a) +
                         select(less(2, x), log(b) * x, b * x) + select(less(0, b), sqrt(b), a * b);
    SumOfTerms sum = bench.sum_of(summand, false, rearrange);
    expect_differences_to_agree(bench, sum);
  }
}

TEST(Masks, ARowWithoutWeightMayBeImpossible) {
  for (const bool rearrange : {true, false}) {
    Bench bench(40);
    const Node rate = bench.graph.parameter(0) * bench.graph.column(3);
    SumOfTerms sum = bench.sum_of(log(rate), true, rearrange);
    double total_weight = 0;
    for (const Row& row : bench.rows) total_weight += row.weight;
    const Derivatives found = bench.evaluate(sum, point);
    EXPECT_TRUE(std::isfinite(found.value));
    expect_close(found.gradient[0], total_weight / point[0], 1e-14);
    expect_close(found.hessian[0], -total_weight / (point[0] * point[0]), 1e-14);
  }
}

TEST(Aggregates, OfParametersAreDifferentiatedThrough) {
  Bench bench(40);
  const Node u = exp(bench.graph.parameter(0) * bench.graph.column(0)) + bench.graph.parameter(1);
  const Rows rows(bench.graph, bench.graph.column(3));
  SumOfTerms sum = bench.sum_of(u * u / rows.mean(u) + rows.sum(u * u), true, true);
  expect_differences_to_agree(bench, sum);
}

TEST(Rearranging, DoesNotExpandASquareThatWouldCancel) {
  Bench bench(100);
  const Node deviation = (bench.graph.column(2) + 1e9) - bench.graph.parameter(0);
  SumOfTerms sum = bench.sum_of(deviation * deviation, false, true);
  double squares = 0;
  for (const Row& row : bench.rows) squares += (row.group - 1) * (row.group - 1);
  EXPECT_EQ(bench.evaluate(sum, {1e9 + 1, 0, 0, 0, 0}).value, squares);
}

}  // namespace
}  // namespace thetahat::testing
