// X b, X'v and X' diag(v) X, for a matrix X that is held as columns.
#include <array>
#include <utility>

#include "base/numerics/highway_targets.hpp"
#include "base/numerics/vector_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/numerics/product_kernels.cpp"
#include <hwy/foreach_target.h>

#include "base/numerics/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace thetahat::numerics::HWY_NAMESPACE {

#define EACH(i, count) _Pragma("GCC unroll 8") for (std::size_t i = 0; (i) < (count); ++(i))

/// Several vectors at a time, which share each coefficient and need not wait for one another.
template <std::size_t Count>
HWY_INLINE void combine_vectors(double constant, const double* coefficients,
                                const double* const* columns, std::size_t column_count, double* out,
                                std::size_t row) {
  std::array<Vector, Count> sums;
  EACH(v, Count) sums[v] = all(constant);
  for (std::size_t j = 0; j < column_count; ++j) {
    EACH(v, Count)
    sums[v] =
        hn::MulAdd(all(coefficients[j]), hn::Load(doubles, columns[j] + row + v * width), sums[v]);
  }
  EACH(v, Count) hn::Store(sums[v], doubles, out + row + v * width);
}

void combine_loop(double constant, const double* coefficients, const double* const* columns,
                  std::size_t column_count, double* out, std::size_t count) {
  std::size_t row = 0;
  for (; row + 7 * width < count; row += 8 * width)
    combine_vectors<8>(constant, coefficients, columns, column_count, out, row);
  for (; row < count; row += width)
    combine_vectors<1>(constant, coefficients, columns, column_count, out, row);
}

/// Products need a register for each sum, so they have half as many lanes as other sums.
constexpr std::size_t product_lanes = lane_count / 2;
constexpr std::size_t passes = product_lanes / width;

/// The sums of weights * left[j] * right[k]. A triangle has the same columns on both sides, and
/// only k <= j. With no `Left` columns, that factor is left out. So is a first column of ones on
/// the right, which changes no bit.
template <std::size_t Left, std::size_t Right, bool IsTriangle, bool HasOnes>
struct BlockSums {
  static constexpr std::size_t height = std::max<std::size_t>(Left, 1);

  template <bool IsLast>
  static HWY_INLINE Vector load(const double* column, std::size_t row, std::size_t count) {
    const Vector values = hn::Load(doubles, column + row);
    return IsLast ? hn::IfThenElseZero(rows_at(row, count), values) : values;
  }

  template <bool IsLast>
  HWY_INLINE void add_rows(const double* weights, const double* const* left,
                           const double* const* right, std::size_t row, std::size_t count) {
    const auto is_ones = [](std::size_t k) { return HasOnes && k == 0; };
    const Vector weight = load<IsLast>(weights, row, count);
    std::array<Vector, Right> factors;
    EACH(k, Right) factors[k] = is_ones(k) ? all(1) : load<IsLast>(right[k], row, count);
    EACH(j, height) {
      Vector weighted = weight;
      if (Left > 0 && !is_ones(j))
        weighted = weight * (IsTriangle ? factors[j % Right] : load<IsLast>(left[j], row, count));
      EACH(k, Right) {
        if (IsTriangle && k > j) continue;
        sums[j][k] =
            is_ones(k) ? sums[j][k] + weighted : hn::MulAdd(weighted, factors[k], sums[j][k]);
      }
    }
  }

  std::array<std::array<Vector, Right>, height> sums;
};

/// Adds them to totals[j * stride + k].
template <std::size_t Left, std::size_t Right, bool IsTriangle, bool HasOnes = false>
void add_block(const double* weights, const double* const* left, const double* const* right,
               double* totals, std::size_t stride, std::size_t count) {
  using Sums = BlockSums<Left, Right, IsTriangle, HasOnes>;
  std::array<std::array<std::array<Vector, passes>, Right>, Sums::height> parts;
  for (std::size_t pass = 0; pass < passes; ++pass) {
    Sums block;
    EACH(j, Sums::height) { EACH(k, Right) block.sums[j][k] = all(0); }
    std::size_t row = pass * width;
    for (; row + width <= count; row += product_lanes)
      block.template add_rows<false>(weights, left, right, row, count);
    if (row < count) block.template add_rows<true>(weights, left, right, row, count);
    EACH(j, Sums::height) { EACH(k, Right) parts[j][k][pass] = block.sums[j][k]; }
  }
  EACH(j, Sums::height) {
    EACH(k, Right) {
      if (!IsTriangle || k <= j) totals[j * stride + k] += fold(parts[j][k]);
    }
  }
}

using Block = void (*)(const double*, const double* const*, const double* const*, double*,
                       std::size_t, std::size_t);
constexpr std::size_t widest = 6;

/// The block for up to `widest` of the columns that are left.
template <bool IsTriangle>
Block block_for(std::size_t columns, bool has_ones) {
  static constexpr auto blocks = []<std::size_t... I>(std::index_sequence<I...>) {
    return std::array<Block, 2 * widest>{add_block < IsTriangle ? I / 2 + 1 : 0, I / 2 + 1,
                                         IsTriangle, I % 2 == 1 > ...};
  }
  (std::make_index_sequence<2 * widest>());
  return blocks[2 * (std::min(widest, columns) - 1) + (has_ones ? 1 : 0)];
}

void dot_loop(const double* values, DesignColumns columns, double* totals, std::size_t count) {
  for (std::size_t k = 0; k < columns.count; k += widest) {
    const Block add = block_for<false>(columns.count - k, k == 0 && columns.starts_with_ones);
    add(values, nullptr, columns.values + k, totals + k, 0, count);
  }
}

void gram_loop(const double* weights, DesignColumns columns, double* totals, std::size_t count) {
  static constexpr std::array<Block, 3> strips{
      add_block<1, widest, false>, add_block<2, widest, false>, add_block<3, widest, false>};
  const std::size_t n = columns.count;
  for (std::size_t k = 0; k < n; k += widest) {
    const auto block = [&](Block add, std::size_t j) {
      add(weights, columns.values + j, columns.values + k, totals + j * n + k, n, count);
    };
    block(block_for<true>(n - k, k == 0 && columns.starts_with_ones), k);
    for (std::size_t j = k + widest; j < n; j += strips.size())
      block(strips[std::min(strips.size(), n - j) - 1], j);
  }
}

#undef EACH

}  // namespace thetahat::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thetahat::numerics {

HWY_EXPORT(combine_loop);
HWY_EXPORT(dot_loop);
HWY_EXPORT(gram_loop);

void combine_columns(double constant, const double* coefficients, const double* const* columns,
                     std::size_t column_count, double* out, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(combine_loop)(constant, coefficients, columns, column_count, out, count);
}

void add_dot_products(const double* values, DesignColumns columns, double* totals,
                      std::size_t count) {
  HWY_DYNAMIC_DISPATCH(dot_loop)(values, columns, totals, count);
}

void add_weighted_products(const double* weights, DesignColumns columns, double* totals,
                           std::size_t count) {
  HWY_DYNAMIC_DISPATCH(gram_loop)(weights, columns, totals, count);
}

}  // namespace thetahat::numerics
#endif
