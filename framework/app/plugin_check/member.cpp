#include "app/plugin_check/member.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <cmath>

#include "app/plugin_check/check.hpp"
#include "modelling/distributions/family.hpp"

namespace thetahat::plugin_check {
namespace {

Numbers all_elements(const Arguments& arguments) {
  Numbers all;
  for (const Numbers& elements : arguments) all.insert(all.end(), elements.begin(), elements.end());
  return all;
}

}  // namespace

Member::Member(const th_distribution& family, const std::vector<Arguments>& all,
               std::size_t variant)
    : family_(family),
      arguments_(all_elements(all[variant])),
      rival_(all_elements(all[(variant + 1) % all.size()])),
      columns_(arguments_.size() + (has_vector_outcome(family) ? 2 : 1),
               numerics::Buffer(most_rows)),
      data_{.capacity = most_rows, .stream = {variant + 1, 0}},
      evaluator_(data_, columns_.size()) {
  for (const numerics::Buffer& column : columns_) data_.columns.push_back(column.data());
  if (rival_.size() != arguments_.size()) rival_ = arguments_;
  std::vector<Nodes> arguments(family.argument_count);
  std::vector<std::string> words;
  std::uint32_t next = 0;
  for (std::size_t place = 0; place < arguments.size(); ++place) {
    const Numbers& elements = all[variant][place];
    const bool is_count =
        distributions::domain_of(*family.arguments[place]) == distributions::Domain::count;
    for (const double element : elements) {
      arguments[place].push_back(is_count ? graph_.constant(element) : graph_.parameter(next));
      ++next;
    }
    words.push_back(describe_numbers(elements));
  }
  while (next < columns_.size()) outcome_.push_back(graph_.parameter(next++));
  distribution_ = distributions::make_family(graph_, family, std::move(arguments));
  label_ = fmt::format("{}({})", family.name, fmt::join(words, ", "));
}

bool Member::defines(std::string_view formula_id) const {
  return std::ranges::any_of(std::span(family_.formulas, family_.formula_count),
                             [&](const th_formula* formula) { return formula->id == formula_id; });
}

Numbers Member::point(const Numbers& outcome) const {
  Numbers all = arguments_;
  all.insert(all.end(), outcome.begin(), outcome.end());
  return all;
}

void Member::set(const Numbers& point) {
  std::ranges::copy(point, evaluator_.parameters().begin());
}

double Member::at(graph::Tape& tape, const Numbers& point) {
  set(point);
  tape.run();
  return tape.number(0);
}

Numbers Member::values(const Nodes& nodes) {
  graph::Tape& tape = evaluator_.compile(nodes);
  set(arguments_);
  tape.run();
  Numbers all(nodes.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = tape.number(i);
  return all;
}

void Member::set_rows(const std::vector<Numbers>& points) {
  for (std::size_t row = 0; row < points.size(); ++row) {
    for (std::size_t k = 0; k < columns_.size(); ++k) columns_[k][row] = points[row][k];
  }
  set_row_count(points.size());
}

void Member::set_row_count(std::size_t rows) {
  data_.rows = rows;
  evaluator_.data_changed();
}

Nodes Member::outcome_columns() {
  Nodes columns;
  for (std::size_t k = arguments_.size(); k < columns_.size(); ++k) columns.push_back(column(k));
  return columns;
}

void require_close(double found, double expected, double tolerance, const std::string& what,
                   std::string_view source) {
  const bool are_both_nan = std::isnan(found) && std::isnan(expected);
  const double gap = std::abs(found - expected);
  if (found == expected || are_both_nan || (std::isfinite(gap) && gap <= tolerance)) return;
  throw CheckFailure(
      fmt::format("{} is {:.9g}, but {} gives {:.9g}", what, found, source, expected));
}

std::string describe_numbers(const Numbers& numbers) {
  const std::string list = fmt::format("{:.6g}", fmt::join(numbers, ", "));
  return numbers.size() == 1 ? list : "[" + list + "]";
}

}  // namespace thetahat::plugin_check
