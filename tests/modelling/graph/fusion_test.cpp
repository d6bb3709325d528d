// A tape is fused once it has run often enough, and must then give the bits that it gave before.
#include "modelling/graph/jit/fusion.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "base/errors/log.hpp"
#include "base/numerics/special.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/sums/sum_of_terms.hpp"

namespace thetahat {
namespace {

/// A tangle of all the operations, with more values alive at once than there are registers.
Nodes tangle(Graph& graph, std::mt19937& generator) {
  Nodes all{graph.column(0), graph.column(1), graph.parameter(0), graph.parameter(1),
            graph.constant(0.5)};
  const auto any = [&] { return all[generator() % all.size()]; };
  while (all.size() < 150) {
    const auto operation =
        static_cast<numerics::Operation>(1 + generator() % (numerics::operation_count - 1));
    if (!can_fuse(operation) && operation != numerics::Operation::exp) continue;
    const Nodes operands{any(), any(), any()};
    all.push_back(apply(operation, NodeSpan(operands).first(operand_count(operation))));
  }
  Nodes results;
  for (std::size_t k = 0; k < 40; ++k) {
    const Node vector = broadcast(any(), per_row);
    const std::array choices{
        all[149 - k], reduce(graph::Kind::sum, vector), reduce(graph::Kind::least, vector),
        reduce(graph::Kind::greatest, vector),
        reduce(graph::Kind::sum, broadcast(weigh(any(), vector * any()), per_row))};
    results.push_back(choices[k % choices.size()]);
  }
  return results;
}

std::vector<std::uint64_t> bits_of(graph::Tape& tape, const Nodes& results, std::size_t rows) {
  tape.run();
  std::vector<std::uint64_t> bits;
  for (std::size_t k = 0; k < results.size(); ++k) {
    for (std::size_t row = 0; row < (results[k]->is_vector() ? rows : 1); ++row) {
      const double value = tape.result(k)[row];
      bits.push_back(std::bit_cast<std::uint64_t>(std::isnan(value) ? not_a_number : value));
    }
  }
  return bits;
}

TEST(Fusion, ChangesNoBit) {
  const errors::WarningRecord record;
  for (unsigned trial = 0; trial < 120; ++trial) {
    const unsigned seed = trial / 2;
    numerics::limit_vector_width(trial % 2 == 0 ? "avx2" : "avx512");
    std::mt19937 generator(seed);
    const std::size_t rows = std::array<std::size_t, 6>{0, 1, 8, 23, 512, 1100}[seed % 6];
    const std::array specials{0.0, -0.0, 1.0, 2.5, infinity, not_a_number};
    std::vector<numerics::Buffer> columns(2, numerics::Buffer(rows + 1));
    for (numerics::Buffer& column : columns) {
      for (double& x : column) x = std::normal_distribution()(generator);
      for (std::size_t k = 0; k < 4 + seed / 6 % 3; ++k)
        column[generator() % column.size()] = specials[k];
    }
    const graph::DataSet data{rows, rows + 1, {columns[0].data(), columns[1].data()}};
    Graph graph;
    graph::Evaluator evaluator(data, 2);
    std::ranges::copy(std::array{0.7, -1.5}, evaluator.parameters().begin());
    const Nodes results = tangle(graph, generator);
    graph::Tape& tape = evaluator.compile(results);
    const std::vector<std::uint64_t> before = bits_of(tape, results, rows);
    for (int run = 0; run < 100; ++run) {
      evaluator.data_changed();
      tape.run();
    }
    ASSERT_EQ(bits_of(tape, results, rows), before) << seed;
  }
  EXPECT_EQ(record.warnings(), std::vector<std::string>()) << "some tape was not fused";
}

TEST(Guards, ASumFollowsItsConditionsAsTheyChange) {
  numerics::Buffer column{1, 2, 3};
  const graph::DataSet data{3, 3, {column.data()}};
  Graph graph;
  graph::Evaluator evaluator(data, 1);
  const Node x = graph.column(0);
  const Node t = graph.parameter(0);
  const Node summand =
      select(less(t, 1), t * x, select(both(less(5, x), less(t, x)), t * t * x, t + x));
  graph::SumOfTerms sum(graph, evaluator, {{summand}}, true);
  const auto value_and_slope = [&](double at) {
    evaluator.parameters()[0] = at;
    evaluator.data_changed();
    double slope = 0;
    const double value = sum.evaluate(&slope, nullptr);
    return std::pair(value, slope);
  };
  EXPECT_EQ(value_and_slope(0.5), std::pair(3.0, 6.0));
  EXPECT_EQ(value_and_slope(2), std::pair(12.0, 3.0));
  column[2] = 10;
  EXPECT_EQ(value_and_slope(2), std::pair(47.0, 42.0));
}

TEST(Guards, ASumFallsBackOnItsWholeFormulaWhereAnOverflowGuardHolds) {
  const numerics::Buffer column{1, 2, 0x1p30};
  const graph::DataSet data{3, 3, {column.data()}};
  Graph graph;
  graph::Evaluator evaluator(data, 1);
  const Node z = graph.parameter(0) * graph.column(0);
  graph::SumOfTerms sum(graph, evaluator, {{select(less(0x1p60, z), 0, z)}}, true);
  for (const auto& [at, slope] : {std::pair{1.0, 3 + 0x1p30}, {0x1p40, 3.0}, {2.0, 3 + 0x1p30}}) {
    evaluator.parameters()[0] = at;
    double found = 0;
    EXPECT_EQ(sum.evaluate(&found, nullptr), at * slope);
    EXPECT_EQ(found, slope);
  }
}

}  // namespace
}  // namespace thetahat
