// The vector kernels against `compute` and against sums in long double, at every vector width.
#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <numbers>
#include <random>

#include "base/numerics/at_each_width.hpp"
#include "base/numerics/buffer.hpp"
#include "base/numerics/hash.hpp"
#include "base/numerics/ranking.hpp"
#include "base/numerics/special.hpp"

namespace thetahat::testing {

using namespace numerics;

namespace {

using Limits = std::numeric_limits<double>;

/// Edges of domains, and of the ranges within which exp and log change their method.
std::vector<double> special_values() {
  std::vector<double> values{not_a_number};
  for (const double x : {0.0,           Limits::denorm_min(),
                         1e-310,        Limits::min(),
                         1e-200,        1e-17,
                         1e-8,          0.25,
                         0.4,           0.5,
                         1 - 0x1p-53,   1.0,
                         1.5,           2.0,
                         2.5,           37.0,
                         700.0,         709.7,
                         709.9,         720.0,
                         745.0,         750.0,
                         0x1p52 + 1,    1e200,
                         Limits::max(), infinity}) {
    values.insert(values.end(), {x, -x});
  }
  return values;
}

/// Of either sign, and with magnitudes from e^-8 to e^6.
Buffer random_values(std::size_t count, unsigned seed) {
  std::mt19937_64 generator(seed);
  std::uniform_real_distribution<double> exponent(-8, 6);
  Buffer values(count);
  for (double& x : values) x = std::exp(exponent(generator)) * (generator() % 2 == 0 ? 1 : -1);
  return values;
}

/// Every pair of special values, then ordinary ones.
struct Operands {
  Operands() {
    const std::vector<double> special = special_values();
    for (std::size_t i = 0; i < special.size() * special.size(); ++i) {
      a[i] = special[i % special.size()];
      b[i] = special[i / special.size()];
    }
  }

  static constexpr std::size_t count = 5003;
  Buffer a = random_values(count, 1), b = random_values(count, 2), c = random_values(count, 3);
};

/// In units of the last place. Highway's functions claim at most 4; log1pmx then subtracts.
double allowed_error(Operation operation) {
  using enum Operation;
  if (operation == log1pmx) return 32;
  return operation == exp || operation == expm1 || operation == log || operation == log1p ? 4 : 0;
}

bool agrees(double value, double wanted, double last_places) {
  if (!std::isfinite(wanted)) return std::isnan(wanted) ? std::isnan(value) : value == wanted;
  const double unit = std::max(std::abs(wanted) * Limits::epsilon(), Limits::denorm_min());
  return std::abs(value - wanted) <= last_places * unit;
}

/// Operand i is its element `pick` on every row if bit i of `shared` is set.
Buffer check_kernel(Operation operation, unsigned shared, const Operands& in, std::size_t pick) {
  const auto start = [&](const Buffer& x, unsigned bit) { return &x[shared & bit ? pick : 0]; };
  const auto at = [&](const Buffer& x, unsigned bit, std::size_t i) {
    return x[shared & bit ? pick : i];
  };
  Buffer out(Operands::count);
  elementwise_kernel(operation, shared)(start(in.a, 1), start(in.b, 2), start(in.c, 4), out.data(),
                                        out.size());
  int complaints = 0;
  for (std::size_t i = 0; i < out.size() && complaints < 8; ++i) {
    const double a = at(in.a, 1, i), b = at(in.b, 2, i);
    const double wanted = compute(operation, a, b, at(in.c, 4, i));
    if (agrees(out[i], wanted, allowed_error(operation))) continue;
    ++complaints;
    ADD_FAILURE() << "operation " << facts_of(operation).name << " of " << a << " and " << b
                  << " gives " << out[i] << ", not " << wanted;
  }
  return out;
}

TEST(ElementwiseKernels, AgreeWithScalarArithmetic) {
  const Operands operands;
  for (std::size_t k = 0; k < operation_count; ++k) {
    const auto operation = static_cast<Operation>(k);
    for (unsigned shared = 0; shared + 1 < 1U << operand_count(operation); ++shared) {
      at_each_width([&] { return check_kernel(operation, shared, operands, 4000 + k); });
    }
  }
}

TEST(ElementwiseKernels, MayWriteOverAnOperand) {
  Buffer x{1, 2, 3};
  elementwise_kernel(Operation::multiply, 0)(x.data(), x.data(), nullptr, x.data(), x.size());
  EXPECT_EQ(x, Buffer({1, 4, 9}));
}

/// With NaN in its padding, which must reach no result.
Buffer poisoned(std::size_t count, unsigned seed) {
  Buffer values = random_values(count + lane_count, seed);
  std::fill(values.begin() + count, values.end(), not_a_number);
  return values;
}

constexpr std::array<std::size_t, 8> counts{0, 1, 7, 15, 16, 17, 100, tile_rows};

template <class Term>
void expect_sum(double value, std::size_t count, Term term) {
  long double sum = 0, size = 0;
  for (std::size_t i = 0; i < count; ++i) {
    sum += term(i);
    size += std::abs(term(i));
  }
  EXPECT_NEAR(value, sum, 1e-15 * size) << count << " terms";
}

TEST(Sums, OfProductsAndWeightsMatchLongDouble) {
  for (const std::size_t n : counts) {
    const Buffer a = poisoned(n, 1), b = poisoned(n, 2), w = poisoned(n, 3);
    at_each_width([&] {
      Buffer sums;
      for (const bool two : {false, true}) {
        for (const bool weighted : {false, true}) {
          sums.push_back(sum_kernel(two, weighted)(a.data(), b.data(), w.data(), n));
          expect_sum(sums.back(), n, [&](std::size_t i) {
            return a[i] * (two ? b[i] : 1) * (weighted ? w[i] : 1);
          });
        }
      }
      return sums;
    });
  }
}

TEST(Sums, AWeightOfZeroHidesAnyValue) {
  const Buffer values{2, not_a_number, infinity, 3}, weights{1, 0, 0, 2};
  EXPECT_EQ(sum_kernel(false, true)(values.data(), nullptr, weights.data(), 4), 8);
}

TEST(Sums, AnExactSumKeepsWhatRoundingWouldLose) {
  Buffer values = poisoned(100, 1);
  std::fill_n(values.begin(), 100, 1);
  values[3] = 1e20;
  values[98] = -1e20;
  at_each_width([&] {
    ExactSum total;
    add_exactly(total, values.data(), 100);
    add_exactly(total, values.data(), 100);
    EXPECT_EQ(total.high + total.low, 196);
    return Buffer{total.high, total.low};
  });
}

TEST(Sums, ExtremesAreFoundAndNanIsNotPassedOver) {
  for (const std::size_t n : {1, 15, 16, 17, 100}) {
    const Buffer x = poisoned(n, 4);
    at_each_width([&] {
      Buffer ends{extreme(x.data(), n, false), extreme(x.data(), n, true)};
      EXPECT_EQ(ends[0], *std::min_element(x.begin(), x.begin() + n));
      EXPECT_EQ(ends[1], *std::max_element(x.begin(), x.begin() + n));
      EXPECT_TRUE(std::isnan(extreme(x.data(), n + 1, true)));
      return ends;
    });
  }
}

TEST(Sums, MatrixProductsMatchLongDouble) {
  constexpr std::size_t n = 101;
  const Buffer values = poisoned(n, 9), coefficients = random_values(7, 8);
  std::deque<Buffer> matrix;
  std::vector<const double*> columns;
  for (unsigned k = 1; k <= 7; ++k) {
    columns.push_back(matrix.emplace_back(poisoned(n, k)).data());
    at_each_width([&] {
      Buffer out(n), totals(k);
      combine_columns(0.5, coefficients.data(), columns.data(), k, out.data(), n);
      for (std::size_t i = 0; i < n; ++i) {
        expect_sum(out[i], k + 1,
                   [&](std::size_t j) { return j == k ? 0.5 : coefficients[j] * columns[j][i]; });
      }
      add_dot_products(values.data(), {columns.data(), k}, totals.data(), n);
      for (std::size_t j = 0; j < k; ++j) {
        expect_sum(totals[j], n, [&](std::size_t i) { return values[i] * columns[j][i]; });
        out.push_back(totals[j]);
      }
      return out;
    });
  }
}

TEST(Sums, WeightedProductsOfAnyWidthMatchLongDouble) {
  constexpr std::size_t n = 101;
  const Buffer weights = poisoned(n, 20);
  std::deque<Buffer> matrix;
  std::vector<const double*> columns;
  for (unsigned width = 1; width <= 16; ++width) {
    columns.push_back(matrix.emplace_back(poisoned(n, width)).data());
    at_each_width([&] {
      Buffer totals(std::size_t{width} * width);
      add_weighted_products(weights.data(), {columns.data(), width}, totals.data(), n);
      for (std::size_t j = 0; j < width; ++j) {
        for (std::size_t k = 0; k <= j; ++k) {
          expect_sum(totals[j * width + k], n,
                     [&](std::size_t i) { return weights[i] * columns[j][i] * columns[k][i]; });
        }
      }
      return totals;
    });
  }
}

TEST(Sums, KnowingThatAColumnIsOnesChangesNoBit) {
  constexpr std::size_t n = 101;
  const Buffer weights = poisoned(n, 20), ones(n, 1.0);
  std::deque<Buffer> matrix;
  std::vector<const double*> columns{ones.data()};
  for (unsigned width = 1; width <= 9; ++width) {
    const auto products = [&](bool knows) {
      Buffer totals(std::size_t{width} * (width + 1));
      add_dot_products(weights.data(), {columns.data(), width, knows}, totals.data(), n);
      add_weighted_products(weights.data(), {columns.data(), width, knows}, &totals[width], n);
      return totals;
    };
    at_each_width([&] {
      EXPECT_EQ(products(true), products(false));
      return products(true);
    });
    columns.push_back(matrix.emplace_back(poisoned(n, width)).data());
  }
}

TEST(Ranking, AgreesWithSorting) {
  std::mt19937 generator(5);
  for (const unsigned distinct : {1U, 3U, 1000U}) {
    for (const std::size_t n : {1, 9, 200}) {
      std::vector<double> values(n);
      for (double& value : values) value = static_cast<double>(generator() % distinct);
      std::vector<double> sorted = values;
      std::ranges::sort(sorted);
      for (std::size_t place = 0; place < n; ++place) {
        std::vector<double> copy = values;
        ASSERT_EQ(ranked_value(copy, place), sorted[place]);
      }
    }
  }
}

TEST(Sums, OfLog1pKeepTheirDigitsWhateverTheSizesAndSigns) {
  constexpr std::size_t n = 501;
  for (const double scale : {1e-200, 1e-9, 1.0, 1e200, -1e-3}) {
    Buffer values = poisoned(n, 4);
    for (double& x : values) x = scale * std::abs(x);
    at_each_width([&] {
      const double sum = log1p_sum_kernel()(values.data(), nullptr, nullptr, n);
      expect_sum(sum, n, [&](std::size_t i) { return std::log1p(values[i]); });
      return Buffer(1, sum);
    });
  }
}

// Abramowitz and Stegun, chapter 6, and R's qnorm.
TEST(SpecialFunctions, HaveTheirKnownValues) {
  using std::numbers::pi;
  EXPECT_DOUBLE_EQ(log_gamma(0.5), std::log(pi) / 2);
  EXPECT_DOUBLE_EQ(digamma(1), -std::numbers::egamma);
  EXPECT_DOUBLE_EQ(trigamma(1), pi * pi / 6);
  EXPECT_DOUBLE_EQ(tetragamma(1), -2 * 1.2020569031595943);
  EXPECT_DOUBLE_EQ(log1pmx(1e-9), -0.5e-18 + 1e-27 / 3);
  EXPECT_DOUBLE_EQ(normal_quantile(0.975), 1.959963984540054);
}

// Random streams are keyed by it, so it must never change. The values are xxHash's own for no
// bytes.
TEST(Hashes, AreXxh3) {
  EXPECT_EQ(hash64(""), 0x2D06800538D394C2U);
  EXPECT_EQ(hash_text(""), "99aa06d3014798d86001c324468d497f");
}

}  // namespace
}  // namespace thetahat::testing
