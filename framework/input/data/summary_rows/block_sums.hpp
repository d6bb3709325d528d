// Rows whose numbers are the sums of the rows next to them, and how often chance would do that.
// A *block* is a run of rows that starts just below a row, or ends just above it.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace thetahat::data {

inline constexpr std::size_t fewest_summed_rows = 4;
/// The most rows in a block that does not reach the table's edge.
inline constexpr std::size_t longest_inner_block = 1000;

/// The rows from `first` to before `end`, next to `row`.
struct RowBlock {
  std::size_t row, first, end;

  std::size_t size() const { return end - first; }
};

/// A column of numbers, in which NaN and infinities count as 0. The values must outlast it.
class SummedColumn {
 public:
  explicit SummedColumn(std::span<const double> values);

  /// Takes a block, and returns the fewest rows that a later one must have to be of interest.
  using Visitor = std::function<std::size_t(RowBlock)>;

  /// Visits each block of at least four rows that its row is the sum of. Blocks that reach the
  /// table's edge may have any length and signs; the others have one sign.
  void for_each_summed_block(const Visitor& visit) const;

  /// Whether `value` is `sum`, of so many rows, but for the rounding of the digits shown.
  bool is_sum(double value, double sum, std::size_t rows) const;

  std::span<const double> values() const { return values_; }
  /// The place of the last decimal that the column shows: 1, 0.1 and so on, or 0 if it is far out.
  double resolution() const { return resolution_; }

 private:
  template <int Step>
  void visit_blocks_on_one_side(const Visitor& visit, std::size_t& fewest) const;

  std::span<const double> values_;
  double resolution_;
};

/// Whether there is less than a `most` chance that an observation would be as near the sums of a
/// block as its row is, in all of these columns. The row must not be 0 in any of them.
bool is_less_likely_than(double most, std::span<const SummedColumn* const> columns, RowBlock block);

}  // namespace thetahat::data
