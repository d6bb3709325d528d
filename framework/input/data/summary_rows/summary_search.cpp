// A row's numbers can equal a sum by chance, as small counts often do. So an agreement counts only
// if its chance, times the number of places where it was looked for, is small.
#include "input/data/summary_rows/summary_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace thetahat::data {
namespace {

/// For a block that is the rest of the table, for each of a series of subtotals, and for the blocks
/// of all the marked rows together.
constexpr double most_chance_if_expected = 0.01;
/// For a block that reaches the table's edge, as the first of several groups does.
constexpr double most_chance_at_edge = 0.001;
/// For all other blocks together.
constexpr double most_chance_elsewhere = 0.0001;
/// A row that calls itself a summary may be rounded, so it need agree only to this share.
constexpr double rounding_of_named_summaries = 0.01;

/// How a row's numbers compare with a block's.
struct Agreement {
  std::vector<const SummedColumn*>
      columns;               ///< those that agree, and are sums of two or more terms
  std::size_t agreeing = 0;  ///< those that agree
  std::size_t differing = 0;
  bool has_one_sign = false;  ///< whether the terms of one of `columns` have
};

/// The ways to choose `k` of `n`.
double ways_to_choose(std::size_t n, std::size_t k) {
  double ways = 1;
  for (std::size_t i = 0; i < k; ++i) ways *= static_cast<double>(n - i) / (i + 1);
  return ways;
}

/// Of the rows above each row, so that a block's totals take no pass over it.
struct RunningTotals {
  double sum = 0;
  std::uint32_t numbers = 0, positive = 0, negative = 0;
};

std::vector<RunningTotals> running_totals(std::span<const double> values) {
  std::vector<RunningTotals> totals(1);
  totals.reserve(values.size() + 1);
  for (const double value : values) {
    RunningTotals next = totals.back();
    if (!std::isnan(value)) {
      next = {next.sum + value, next.numbers + 1, next.positive + (value > 0 ? 1U : 0U),
              next.negative + (value < 0 ? 1U : 0U)};
    }
    totals.push_back(next);
  }
  return totals;
}

class SummarySearch {
 public:
  explicit SummarySearch(const RowOutlines& table) : rows_(table.rows) {
    for (const std::vector<double>& values : table.numbers) {
      columns_.emplace_back(values);
      totals_.push_back(running_totals(values));
    }
    for (const RowOutline& row : rows_) {
      if (row.summary != SummaryKind::none) ++rows_with_word_[row.word];
      named_rows_ += row.summary != SummaryKind::none ? 1 : 0;
      unlabelled_rows_ += row.label == 0 ? 1 : 0;
    }
  }

  std::optional<SummaryRow> run() {
    try_marked_rows();
    for (const SummedColumn& column : columns_) {
      column.for_each_summed_block([&](RowBlock block) {
        if (!surprising_.contains(block.row)) try_block(block, SummaryKind::sum, false);
        return fewest_summed_rows;
      });
    }
    drop_repeated_labels();
    // Of rows that are borne out by their word, most must be, unless the word is new to the footer.
    const bool most_hold = 2 * borne_out_.size() > named_rows_;
    for (const auto& [row, summary] : borne_out_) {
      const bool is_footer = row + footer_rows >= rows_.size() && summary.block.first == 0 &&
                             rows_with_word_.at(rows_[row].word) == 1;
      if (most_hold || is_footer) surprising_.insert_or_assign(row, summary);
    }
    if (surprising_.empty()) return std::nullopt;
    return surprising_.begin()->second;
  }

 private:
  /// A row is *marked* if its label names a summary, or if it lacks the label that most rows have.
  bool is_marked(const RowOutline& row) const {
    return row.summary != SummaryKind::none ||
           (row.label == 0 && (fewest_summed_rows + 1) * unlabelled_rows_ <= rows_.size());
  }

  /// With the blocks that reach the next marked row, or the edge, on each side.
  void try_marked_rows() {
    std::vector<std::size_t> marked;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (is_marked(rows_[row])) marked.push_back(row);
    }
    marked_rows_ = marked.size();
    for (std::size_t i = 0; i < marked.size(); ++i) {
      const std::size_t row = marked[i], end = rows_.size();
      const std::vector<RowBlock> blocks{
          {row, 0, row},
          {row, i > 0 ? marked[i - 1] + 1 : 0, row},
          {row, row + 1, i + 1 < marked.size() ? marked[i + 1] : end},
          {row, row + 1, end}};
      const SummaryKind kind = std::max(rows_[row].summary, SummaryKind::sum);
      for (const RowBlock& block : blocks) try_block(block, kind, true);
    }
  }

  void try_block(RowBlock block, SummaryKind kind, bool is_of_marked_row) {
    const RowOutline& row = rows_[block.row];
    const bool is_named = row.summary == kind;
    const bool is_footer = is_named && block.first == 0 && block.row + footer_rows >= rows_.size();
    if (row.is_listed || block.size() < (is_footer ? 2 : fewest_summed_rows)) return;
    const Agreement agreement = compare(block, kind, is_named && is_of_marked_row);
    if (is_named && is_of_marked_row && agreement.agreeing > agreement.differing)
      borne_out_.emplace(block.row, SummaryRow{block, kind});
    if (kind == SummaryKind::mean || block.size() < fewest_summed_rows ||
        agreement.columns.size() < (is_named ? 1 : 2)) {
      return;
    }
    const double ways =
        ways_to_choose(agreement.columns.size() + agreement.differing, agreement.differing);
    if (is_less_likely_than(most_chance(block, agreement) / ways, agreement.columns, block))
      surprising_.emplace(block.row, SummaryRow{block, kind});
    if (agreement.has_one_sign) extend_subtotals(block, agreement, ways);
  }

  /// Groups that follow one another from the table's edge, each with its sums, bear one another
  /// out.
  void extend_subtotals(RowBlock block, const Agreement& agreement, double ways) {
    const bool is_above = block.first < block.row;
    const bool is_first = is_above ? block.first == 0 : block.end == rows_.size();
    const auto before = subtotals_.find({is_above, is_above ? block.first - 1 : block.end});
    if ((!is_first && before == subtotals_.end()) ||
        !is_less_likely_than(most_chance_if_expected / ways, agreement.columns, block)) {
      return;
    }
    subtotals_.emplace(std::pair(is_above, block.row), block);
    if (is_first) return;
    for (const RowBlock& each : {before->second, block})
      surprising_.emplace(each.row, SummaryRow{each, SummaryKind::sum});
  }

  double most_chance(RowBlock block, const Agreement& agreement) const {
    if (block.size() + 1 == rows_.size()) return most_chance_if_expected;
    // A running sum of one sign passes the size of a row once, but one of both signs many times.
    const bool is_at_edge =
        agreement.has_one_sign && (block.first == 0 || block.end == rows_.size());
    return std::max({is_marked(rows_[block.row]) ? most_chance_if_expected / marked_rows_ : 0,
                     is_at_edge ? most_chance_at_edge : 0, most_chance_elsewhere / rows_.size()});
  }

  Agreement compare(RowBlock block, SummaryKind kind, bool may_be_rounded) const {
    Agreement agreement;
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const RunningTotals &from = totals_[k][block.first], &to = totals_[k][block.end];
      const double value = columns_[k].values()[block.row], numbers = to.numbers - from.numbers;
      const std::size_t positive = to.positive - from.positive,
                        negative = to.negative - from.negative;
      const double expected = (to.sum - from.sum) / (kind == SummaryKind::mean ? numbers : 1);
      if (std::isnan(value) || numbers < 2 || (value == 0 && expected == 0)) continue;
      const bool agrees =
          columns_[k].is_sum(value, expected, kind == SummaryKind::mean ? 0 : block.size()) ||
          (may_be_rounded &&
           std::abs(value - expected) < rounding_of_named_summaries * std::abs(expected));
      ++(agrees ? agreement.agreeing : agreement.differing);
      if (!agrees || positive + negative < 2) continue;
      agreement.columns.push_back(&columns_[k]);
      agreement.has_one_sign |= positive == 0 || negative == 0;
    }
    return agreement;
  }

  /// A label that other rows share is a level, unless most of those rows are summaries too.
  void drop_repeated_labels() {
    std::map<std::size_t, std::ptrdiff_t> balance;  // summaries less other rows, by label
    for (const auto& [row, summary] : surprising_) balance[rows_[row].label] += 2;
    for (const RowOutline& row : rows_) {
      if (const auto found = balance.find(row.label); found != balance.end()) --found->second;
    }
    std::erase_if(surprising_, [&](const auto& entry) {
      const std::size_t label = rows_[entry.first].label;
      return label != 0 && balance[label] <= 0;
    });
  }

  const std::vector<RowOutline>& rows_;
  std::vector<SummedColumn> columns_;
  std::vector<std::vector<RunningTotals>> totals_;
  std::map<std::size_t, std::size_t> rows_with_word_;
  std::size_t named_rows_ = 0, unlabelled_rows_ = 0, marked_rows_ = 0;
  /// By row: those that agree beyond chance, and those whose word most of their numbers bear out.
  std::map<std::size_t, SummaryRow> surprising_, borne_out_;
  /// By whether the block is above its row, and that row.
  std::map<std::pair<bool, std::size_t>, RowBlock> subtotals_;
};

}  // namespace

std::optional<SummaryRow> find_summary_row(const RowOutlines& table) {
  return SummarySearch(table).run();
}

}  // namespace thetahat::data
