#include "input/data/summary_rows/block_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

namespace thetahat::data {
namespace {

/// Numbers of both signs can return to a sum again and again, and each visit costs its length.
constexpr std::size_t most_long_blocks = 20;
/// Wide enough for sums that were stored in single precision.
constexpr double relative_precision = 2e-7;
/// The most of a sum that rounding is allowed to explain.
constexpr double most_rounding_share = 0.01;
/// In steps of the last decimal, less a little for the error of binary fractions.
constexpr double least_sum_of_two = 1.5;

double or_zero(double value) { return std::isfinite(value) ? value : 0; }

/// From a sample of the rows.
double resolution_of(std::span<const double> values) {
  constexpr std::size_t sample = 1000;
  constexpr double finest_scale = 1e6, slack = 1e-12;
  double scale = 1;
  for (std::size_t i = 0; i < values.size(); i += 1 + values.size() / sample) {
    const double value = std::abs(or_zero(values[i]));
    while (std::abs(value * scale - std::round(value * scale)) > slack * value * scale) {
      scale *= 10;
      if (scale > finest_scale) return 0;
    }
  }
  return 1 / scale;
}

/// Of the rows that a search has passed.
struct RunningSums {
  double least_sum;
  double values = 0, sizes = 0;
  /// `sizes` as it was before row i, at i modulo its length.
  std::array<double, std::bit_ceil(longest_inner_block + 1)> sizes_before{};

  void add(std::size_t row, double value) {
    sizes_before[row % sizes_before.size()] = sizes;
    values += value;
    sizes += std::abs(value);
  }

  /// Adds the rows from `row` on that are too small to be the sum of all before them, or of the
  /// `fewest` before them. Nearly all are, which makes the search quick. Returns the next row.
  template <int Step>
  [[gnu::noinline]] std::size_t pass_rows(const double* __restrict start, std::size_t row,
                                          std::size_t rows, std::size_t fewest) {
    for (; row < rows; ++row) {
      const double value = or_zero(start[Step * static_cast<std::ptrdiff_t>(row)]);
      const double nearest = sizes - sizes_before[(row - fewest) % sizes_before.size()];
      const double least = std::max(std::min(nearest, std::abs(values)), least_sum);
      if (least < (1 + most_rounding_share) * std::abs(value)) break;
      add(row, value);
    }
    return row;
  }
};

/// One column of a block, beside its row's value.
struct BlockColumn {
  BlockColumn(const SummedColumn& column, RowBlock block)
      : all(column.values()), terms(all.subspan(block.first, block.size())), value(all[block.row]) {
    const double finest = relative_precision * std::abs(value);
    const double step = std::max(column.resolution(), finest);
    constexpr double most_steps = 1e18;
    const auto steps = [&](double x) {
      return std::llround(std::min(std::abs(x) / step, most_steps));
    };
    std::int64_t common = steps(value);
    for (const double term : terms) {
      if (or_zero(term) == 0) continue;
      ++count;
      sum += term;
      magnitude += std::abs(term);
      if (common > 1) common = std::gcd(common, steps(term));
    }
    unit = step * std::max<std::int64_t>(common, 1);
    window = unit + 2 * std::abs(value - sum);
  }

  std::span<const double> all, terms;
  double value;
  double count = 0, sum = 0, magnitude = 0;  ///< of the terms that are not 0
  double unit;    ///< the greatest that they and the value are all multiples of, as 5 is of doses
  double window;  ///< the width of the range of values that are as near the sum
};

double log_beta(double a, double b) { return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b); }

/// That a value which is not 0 falls in the window, if sizes in units beyond the first are
/// geometric with the prior 1/p. After n terms that total A, the next is s with probability B(n +
/// 1, A + s + 1) / B(n, A + 1).
double chance_if_geometric(const BlockColumn& column) {
  constexpr double most_units = 1e12;  // beyond which lgamma's differences have no digits left
  const auto units = [&](double size) { return std::min(size / column.unit, most_units); };
  const double n = column.count, total = std::max(units(column.magnitude) - n, 0.0);
  const double size = std::max(units(std::abs(column.value)) - 1, 0.0);
  return column.window / column.unit *
         std::exp(log_beta(n + 1, total + size + 1) - log_beta(n, total + 1));
}

/// The same chance for a longer tail: the share of other rows that are as large, times the chance
/// that a running sum lands in the window, which is the window over the mean term (the renewal
/// theorem). Beyond the largest of the other rows, the tail is taken to be Pareto.
double chance_by_rank(const BlockColumn& column) {
  constexpr double pareto_index = 3;
  const double size = std::abs(column.value);
  double as_large = -1, nonzero = 0, next_largest = 0;
  for (const double value : column.all) {
    const double other = std::abs(or_zero(value));
    as_large += other >= size ? 1 : 0;
    nonzero += other > 0 ? 1 : 0;
    if (other < size) next_largest = std::max(next_largest, other);
  }
  const double share = std::max(as_large, std::pow(next_largest / size, pareto_index)) / nonzero;
  return share * column.window / (column.magnitude / column.count);
}

/// That `column` falls in its window once `given` has: the window times the peak of a normal
/// density whose spread is that of the residuals from their ratio. A column that is a multiple of
/// another so adds no evidence.
double chance_given(const BlockColumn& column, const BlockColumn& given) {
  const double ratio = column.sum / given.sum;
  double squares = 0;
  for (std::size_t i = 0; i < column.terms.size(); ++i) {
    const double residual = or_zero(column.terms[i]) - ratio * or_zero(given.terms[i]);
    squares += residual * residual;
  }
  return std::fmin(1, column.window / std::sqrt(2 * std::numbers::pi * squares));
}

}  // namespace

SummedColumn::SummedColumn(std::span<const double> values)
    : values_(values), resolution_(resolution_of(values)) {}

/// Each of the rows and the sum may be off by half the last decimal, and the errors add in
/// quadrature. Whole numbers are taken as exact.
bool SummedColumn::is_sum(double value, double sum, std::size_t rows) const {
  const double gap = std::abs(value - sum), size = std::abs(value);
  if (!(gap <= most_rounding_share * size)) return false;
  if (resolution_ == 1) return gap < 0.5;
  return gap <= relative_precision * size + resolution_ / 2 * std::sqrt(rows + 1.0);
}

/// With a `Step` of 1 it goes down the table and the blocks are above; with -1, the reverse.
template <int Step>
void SummedColumn::visit_blocks_on_one_side(const Visitor& visit, std::size_t& fewest) const {
  const std::size_t rows = values_.size();
  const double* const start = Step > 0 ? values_.data() : values_.data() + rows - 1;
  const auto at = [start](std::ptrdiff_t i) { return or_zero(start[Step * i]); };
  const auto report = [&](std::size_t i, std::size_t size) {
    const RowBlock block =
        Step > 0 ? RowBlock{i, i - size, i} : RowBlock{rows - 1 - i, rows - i, rows - i + size};
    fewest = std::clamp(visit(block), fewest_summed_rows, longest_inner_block);
  };
  const auto walk_back = [&](std::size_t i, double value, double reach) {
    double sum = 0;
    for (std::size_t size = 1; size < i && size <= longest_inner_block; ++size) {
      const double term = at(i - size);
      sum += term;
      if (term * value < 0 || std::abs(sum) > reach) return;
      // A block is visited once, and not again for each 0 beyond it.
      const bool is_new = size == fewest_summed_rows || (size > fewest_summed_rows && term != 0);
      if (is_new && is_sum(value, sum, size)) report(i, size);
    }
  };
  RunningSums sums{.least_sum = least_sum_of_two * resolution_};
  std::size_t long_blocks = 0;
  for (std::size_t i = 0; (i = sums.pass_rows<Step>(start, i, rows, fewest)) < rows; ++i) {
    const double value = at(i);
    if (i >= fewest_summed_rows && is_sum(value, sums.values, i) &&
        (i <= longest_inner_block || i + 1 == rows || ++long_blocks <= most_long_blocks)) {
      report(i, i);
    }
    walk_back(i, value, (1 + most_rounding_share) * std::abs(value));
    sums.add(i, value);
  }
}

void SummedColumn::for_each_summed_block(const Visitor& visit) const {
  if (values_.empty()) return;
  std::size_t fewest = fewest_summed_rows;
  visit_blocks_on_one_side<1>(visit, fewest);
  visit_blocks_on_one_side<-1>(visit, fewest);
}

bool is_less_likely_than(double most, std::span<const SummedColumn* const> columns,
                         RowBlock block) {
  std::vector<BlockColumn> parts;
  for (const SummedColumn* column : columns) parts.emplace_back(*column, block);
  // The column with the most units leads, and each other is judged by the one that best predicts
  // it.
  std::ranges::sort(parts, std::greater(),
                    [](const BlockColumn& part) { return std::abs(part.value) / part.window; });
  double of_others = 1;
  for (std::size_t k = 1; k < parts.size(); ++k) {
    double greatest = 0;
    for (std::size_t j = 0; j < k; ++j)
      greatest = std::max(greatest, chance_given(parts[k], parts[j]));
    of_others *= greatest;
  }
  return of_others * chance_if_geometric(parts[0]) < most &&
         of_others * chance_by_rank(parts[0]) < most;
}

}  // namespace thetahat::data
