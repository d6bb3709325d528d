#include "input/data/summary_rows/summary_screen.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <future>
#include <queue>

#include "base/os/tasks.hpp"
#include "input/data/summary_rows/summary_search.hpp"

namespace thetahat::data {
namespace {

constexpr std::size_t rows_at_each_end = 200;
/// Counts match short sums all the time. The longest blocks are the least likely to be chance.
constexpr std::size_t most_blocks_a_column = 200;

/// Not if its row only repeats the one number among zeros. Nor if it is a long part of the table
/// with both signs, as their running sum comes back to any value in time.
bool is_worth_reading(const Column& column, RowBlock block) {
  std::size_t positive = 0, negative = 0;
  for (const double term : std::span(column.values).subspan(block.first, block.size())) {
    positive += term > 0 ? 1 : 0;
    negative += term < 0 ? 1 : 0;
    const bool is_long_part =
        block.size() > longest_inner_block && block.size() + footer_rows < column.values.size();
    if (is_long_part && positive > 0 && negative > 0) return false;
  }
  return positive + negative > 1;
}

std::vector<RowBlock> longest_summed_blocks(const Column& column) {
  const auto is_longer = [](const RowBlock& a, const RowBlock& b) { return a.size() > b.size(); };
  std::priority_queue<RowBlock, std::vector<RowBlock>, decltype(is_longer)> shortest_first;
  SummedColumn(column.values).for_each_summed_block([&](RowBlock block) {
    if (is_worth_reading(column, block)) shortest_first.push(block);
    if (shortest_first.size() > most_blocks_a_column) shortest_first.pop();
    return shortest_first.size() < most_blocks_a_column ? 0 : shortest_first.top().size() + 1;
  });
  std::vector<RowBlock> blocks;
  for (; !shortest_first.empty(); shortest_first.pop()) blocks.push_back(shortest_first.top());
  return blocks;
}

/// Those of all the columns of numbers, with a thread for each core. They have all ended before any
/// worker is forked.
std::vector<RowBlock> summed_blocks_in(const Table& table) {
  const std::size_t threads = std::clamp<std::size_t>(
      table.columns.size(), 1, std::max<std::size_t>(os::task_processes(), 1));
  const auto from = [&](std::size_t first) {
    std::vector<RowBlock> blocks;
    for (std::size_t k = first; k < table.columns.size(); k += threads) {
      if (!table.columns[k].is_text)
        std::ranges::copy(longest_summed_blocks(table.columns[k]), std::back_inserter(blocks));
    }
    return blocks;
  };
  std::vector<std::future<std::vector<RowBlock>>> others;
  for (std::size_t first = 1; first < threads; ++first)
    others.push_back(std::async(std::launch::async, from, first));
  std::vector<RowBlock> all = from(0);
  for (auto& other : others) std::ranges::copy(other.get(), std::back_inserter(all));
  return all;
}

/// Whether a row near the edge names a summary, in words that the excerpt has only once.
bool names_summary_at(const RowOutlines& excerpt, std::size_t first) {
  const auto edge =
      std::span(excerpt.rows).subspan(first, std::min(footer_rows, excerpt.rows.size()));
  return std::ranges::any_of(edge, [&](const RowOutline& row) {
    return row.summary != SummaryKind::none && !row.is_listed &&
           std::ranges::count(excerpt.rows, row.word, &RowOutline::word) == 1;
  });
}

}  // namespace

bool may_have_summary_rows(const TableText& table, const FileFormat& format,
                           std::span<const std::size_t> in_use, const Table& read,
                           std::span<const LineStart> landmarks) {
  const std::string& text = table.file->text;
  const auto start_of = [&](std::size_t row) {
    LineStart line =
        *std::prev(std::ranges::upper_bound(landmarks, read.lines[row], {}, &LineStart::number));
    for (; line.number < read.lines[row]; ++line.number)
      line.offset = text.find('\n', line.offset) + 1;
    return line;
  };
  const auto excerpt = [&](std::size_t first, std::size_t end) {
    return outline_rows(table, format, in_use,
                        {start_of(first), end < read.rows ? start_of(end).offset : text.size()});
  };

  // A file that is large for its width has shorter excerpts.
  constexpr std::size_t least_rows = footer_rows + fewest_summed_rows, excerpts_in_table = 50;
  const std::size_t rows =
      std::min(read.rows, std::clamp(read.rows / excerpts_in_table, least_rows, rows_at_each_end));
  const RowOutlines head = excerpt(0, rows), tail = excerpt(read.rows - rows, read.rows);
  if (names_summary_at(head, 0) || names_summary_at(tail, rows - std::min(rows, footer_rows)) ||
      find_summary_row(head) || find_summary_row(tail)) {
    return true;
  }
  return std::ranges::any_of(summed_blocks_in(read), [&](const RowBlock& block) {
    const std::size_t first = std::min(block.row, block.first),
                      end = std::max(block.row + 1, block.end);
    const RowOutlines alone = excerpt(first, end);
    if (!find_summary_row(alone)) return false;
    // Alone, a block is a whole table, of which little evidence is asked. Of thousands of short
    // ones some pass by chance, and a series of short subtotals shows at the table's ends.
    const bool is_named = alone.rows[block.row - first].summary != SummaryKind::none;
    return is_named || 2 * (end - first) > rows ||
           find_summary_row(
               excerpt(first - std::min(first, rows), std::min(end + rows, read.rows)));
  });
}

}  // namespace thetahat::data
