// What must hold of every row of the operation table. A new operation is tested without a change
// here.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "base/numerics/special.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"
#include "modelling/graph/evaluate/scheduler.hpp"
#include "modelling/graph/jit/fusion.hpp"
#include "modelling/graph/ranges.hpp"

namespace thetahat::graph {
namespace {

using Operands = std::array<double, 3>;

std::vector<Operands> all_triples_of(std::initializer_list<double> values) {
  std::vector<Operands> triples;
  for (const double a : values) {
    for (const double b : values) {
      for (const double c : values) triples.push_back({a, b, c});
    }
  }
  return triples;
}

std::vector<Operands> awkward_triples() {
  return all_triples_of({0.0, -0.0, 1, -1.5, 2.5, 0.3, infinity, -infinity, not_a_number});
}

/// All NaNs count as one.
std::uint64_t canonical_bits(double x) {
  return std::bit_cast<std::uint64_t>(std::isnan(x) ? not_a_number : x);
}

class EveryOperation : public ::testing::TestWithParam<Operation> {
 protected:
  EveryOperation() : trace_(__FILE__, __LINE__, std::string(facts_of(GetParam()).name)) {}

  static double value_at(const Operands& x) { return compute(GetParam(), x[0], x[1], x[2]); }

  /// The operation on the first of `operands`, not simplified.
  Node node_on(Nodes operands) {
    operands.resize(operand_count(GetParam()));
    return graph_.intern({.kind = Kind::elementwise, .operation = GetParam(), .inputs = operands});
  }

  Node on_parameters() {
    return node_on({graph_.parameter(0), graph_.parameter(1), graph_.parameter(2)});
  }

  Node derivative_of(Node node, std::uint32_t parameter) {
    for (const auto& [leaf, value] : differentiator_.by_parameter(node)) {
      if (leaf->index == parameter) return value;
    }
    return graph_.constant(0);
  }

  double evaluate(Node node, const Operands& at) {
    std::ranges::copy(at, evaluator_.parameters().begin());
    Tape& tape = evaluator_.compile({&node, 1});
    tape.run();
    return tape.number(0);
  }

  /// The five-point difference has an error of order step^4, here under 1e-9.
  void expect_derivative(Node node, std::uint32_t parameter, const Operands& at) {
    constexpr double step = 1e-4;
    const auto f = [&](double steps) {
      Operands moved = at;
      moved[parameter] += steps * step;
      return evaluate(node, moved);
    };
    const double wanted = (8 * (f(1) - f(-1)) - (f(2) - f(-2))) / (12 * step);
    EXPECT_NEAR(evaluate(derivative_of(node, parameter), at), wanted, 1e-8 * (1 + std::abs(wanted)))
        << "by operand " << parameter << " at " << at[0] << ", " << at[1];
  }

  ::testing::ScopedTrace trace_;
  Graph graph_;
  DataSet data_;
  Evaluator evaluator_{data_, 3};
  Differentiator differentiator_;
};

TEST_P(EveryOperation, HasTheStatedOperandsResultAndSymmetry) {
  std::size_t operands_read = 0;
  bool is_logical = true;
  for (const Operands& x : awkward_triples()) {
    const double value = value_at(x);
    is_logical = is_logical && (value == 0 || value == 1);
    for (std::size_t k = operands_read; k < x.size(); ++k) {
      Operands other = x;
      other[k] = 0.7;
      if (canonical_bits(value_at(other)) != canonical_bits(value)) operands_read = k + 1;
    }
    if (!commutes(GetParam())) continue;
    EXPECT_EQ(canonical_bits(value_at({x[1], x[0]})), canonical_bits(value));
  }
  EXPECT_EQ(operands_read, operand_count(GetParam()));
  EXPECT_EQ(is_logical, gives_logical(GetParam()));
}

TEST_P(EveryOperation, HasTheDerivativesThatDifferencesGive) {
  const Node node = on_parameters();
  for (const Operands& at : {Operands{0.7, 1.3, 2.1}, {2.2, -0.4, 0.9}, {-0.3, 0.6, -1.2}}) {
    if (std::isnan(value_at(at))) continue;
    for (std::uint32_t i = 0; i < 3; ++i) {
      expect_derivative(node, i, at);
      if (GetParam() == Operation::trigamma) continue;
      for (std::uint32_t j = 0; j < 3; ++j) expect_derivative(derivative_of(node, i), j, at);
    }
  }
}

TEST_P(EveryOperation, StaysWithinItsRange) {
  const std::array<Bounds, 4> choices{{{-2, 3}, {0, 1}, {0.5, 3}, {-2, -0.5}}};
  for (const Bounds a : choices) {
    for (const Bounds b : choices) {
      const Bounds range = Ranges({a, b, a}).of(on_parameters());
      for (const Operands& t : all_triples_of({0, 0.4, 1})) {
        const double value =
            value_at({std::lerp(a.lower, a.upper, t[0]), std::lerp(b.lower, b.upper, t[1]),
                      std::lerp(a.lower, a.upper, t[2])});
        EXPECT_FALSE(value < range.lower || value > range.upper) << value;
      }
    }
  }
}

/// Bit k of `vectors` makes operand k a column. The other operands are single numbers.
TEST_P(EveryOperation, GivesTheSameBitsFusedAndUnfused) {
  const std::vector<Operands> triples = awkward_triples();
  data_.capacity = data_.rows = triples.size();
  std::vector<numerics::Buffer> columns(3, numerics::Buffer(triples.size()));
  for (std::size_t i = 0; i < 3 * triples.size(); ++i)
    columns[i % 3][i / 3] = triples[i / 3][i % 3];

  for (unsigned trial = 0; trial < 2U << operand_count(GetParam()); ++trial) {
    const unsigned vectors = trial / 2;
    numerics::limit_vector_width(trial % 2 == 0 ? "avx2" : "avx512");
    Operands numbers{};
    Scheduler::Slots slots;
    Nodes twins;  // A single step would not be fused.
    for (const std::uint32_t first : {0, 3}) {
      Nodes operands;
      for (std::uint32_t k = 0; k < 3; ++k) {
        const bool is_column = (vectors >> k & 1U) != 0;
        operands.push_back(is_column ? graph_.column(first + k) : graph_.parameter(first + k));
        slots.set(operands[k],
                  is_column ? Slot{columns[k].data(), SIZE_MAX, true} : Slot{&numbers[k]});
      }
      twins.push_back(node_on(operands));
    }
    Schedule schedule = Scheduler(evaluator_, slots).arrange(twins, twins);
    const std::span out(slots.at(twins[1]).base, vectors != 0 ? data_.rows : 1);
    const auto results = [&] {
      std::vector<std::uint64_t> bits;
      for (std::size_t i = 0; i < triples.size(); i += vectors != 0 ? 91 : 1) {
        numbers = triples[i];
        std::ranges::fill(out, 123.0);
        Schedule copy;  // A schedule that ran many times would fuse itself.
        copy.passes = schedule.passes;
        copy.run(DataSet{.rows = data_.rows});
        std::ranges::transform(out, std::back_inserter(bits), canonical_bits);
      }
      return bits;
    };
    const auto unfused = results();
    fuse(schedule);
    EXPECT_EQ(!schedule.instructions.empty(), can_fuse(GetParam()) && numerics::x86_lanes() > 0);
    EXPECT_EQ(results(), unfused) << "with the columns " << vectors;
  }
}

std::vector<Operation> all_operations() {
  std::vector<Operation> all;
  all.reserve(numerics::operation_table.size());
  for (const auto& facts : numerics::operation_table) all.push_back(facts.operation);
  return all;
}

INSTANTIATE_TEST_SUITE_P(Table, EveryOperation, ::testing::ValuesIn(all_operations()));

}  // namespace
}  // namespace thetahat::graph
