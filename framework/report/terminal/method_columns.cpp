#include "report/terminal/method_columns.hpp"

#include <algorithm>

namespace thetahat::report {
namespace {

std::vector<TextTable::Heading> headings_by_method(const store::Catalogue& catalogue,
                                                   const CellLabels& labels,
                                                   const std::string& subject) {
  std::vector<TextTable::Heading> headings = labels.headings({{subject, TextTable::Role::context}});
  headings[labels.names().size()].text = "estimand";
  for (const store::Cell& cell : catalogue.scenarios[0].cells) headings.push_back({cell.method});
  return headings;
}

}  // namespace

MethodColumns::MethodColumns(const store::Catalogue& catalogue, const std::string& subject)
    : catalogue_(catalogue),
      labels_(catalogue),
      table_(headings_by_method(catalogue, labels_, subject)) {}

void MethodColumns::add(const store::Cell& cell, const std::string& estimand,
                        const std::string& figure, const std::string& text) {
  if (text.empty() || rows_.size() > TextTable::most_rows) return;
  const std::vector<store::Cell>& cells = catalogue_.scenarios[0].cells;
  auto row = std::ranges::find_if(
      rows_, [&](const auto& each) { return each[0] == estimand && each[1] == figure; });
  if (row == rows_.end()) {
    const auto last = std::find_if(rows_.rbegin(), rows_.rend(),
                                   [&](const auto& each) { return each[0] == estimand; });
    row = rows_.insert(last == rows_.rend() ? rows_.end() : last.base(), {estimand, figure});
    row->resize(2 + cells.size());
  }
  (*row)[2 + (std::ranges::find(cells, cell.method, &store::Cell::method) - cells.begin())] = text;
}

void MethodColumns::end_cell(std::size_t scenario, const store::Cell& cell) {
  if (cell.method != catalogue_.scenarios[scenario].cells.back().method) return;
  for (const std::vector<std::string>& row : rows_) {
    std::vector<std::string> all = labels_.levels(scenario);
    all.insert(all.end(), row.begin(), row.end());
    table_.add(all);
  }
  rows_.clear();
}

}  // namespace thetahat::report
