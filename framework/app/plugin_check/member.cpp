#include "app/plugin_check/member.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/plugin_check/check.hpp"
#include "modelling/distributions/family.hpp"

namespace thetahat::plugin_check {
namespace {

using ByVariantAndPlace = std::array<std::array<double, 3>, Member::variants>;

// The last variant rises with the place, for families whose arguments must be in order.
constexpr ByVariantAndPlace reals{{{-1.3, 0.4, 0.2}, {-2.6, 1.2, -0.3}, {-0.9, 0.15, 0.6}}};
constexpr ByVariantAndPlace positives{{{2.5, 1.4, 3.1}, {5.5, 0.8, 1.7}, {0.9, 2.2, 3.6}}};

bool is_vector(const th_distribution& family) {
  return (family.flags & TH_DISTRIBUTION_VECTOR) != 0;
}

Numbers elements_of(const th_distribution& family, std::size_t place, std::size_t variant) {
  const auto from = [&](const ByVariantAndPlace& table, std::size_t count) {
    Numbers values;
    for (std::size_t k = 0; k < count; ++k) values.push_back(table.at(variant).at((place + k) % 3));
    return values;
  };
  const std::size_t length = is_vector(family) ? 2 : 3;
  const double probability = 0.3 + 0.17 * static_cast<double>(variant);
  switch (distributions::domain_of(*family.arguments[place])) {
    case distributions::Domain::real: return from(reals, 1);
    case distributions::Domain::real_vector: {
      Numbers values = from(reals, length);
      if ((family.flags & TH_DISTRIBUTION_ORDINAL) != 0) std::ranges::sort(values);
      return values;
    }
    case distributions::Domain::positive_vector: return from(positives, length);
    case distributions::Domain::probability: return {probability};
    case distributions::Domain::count: return {12};
    case distributions::Domain::simplex:
      return length == 2 ? Numbers{probability, 1 - probability}
                         : Numbers{probability, 0.25, 0.75 - probability};
    case distributions::Domain::covariance:
      return length == 2 ? Numbers{2, probability, 1.5}
                         : Numbers{2, probability, 1.5, -0.2, 0.1, 1};
    default: return from(positives, 1);
  }
}

Numbers all_elements(const th_distribution& family, std::size_t variant) {
  Numbers all;
  for (std::size_t place = 0; place < family.argument_count; ++place) {
    for (const double element : elements_of(family, place, variant)) all.push_back(element);
  }
  return all;
}

}  // namespace

Member::Member(const th_distribution& family, std::size_t variant)
    : family_(family),
      arguments_(all_elements(family, variant)),
      rival_(all_elements(family, (variant + 1) % variants)),
      columns_(arguments_.size() + (is_vector(family) ? 2 : 1), numerics::Buffer(most_rows)),
      data_{.capacity = most_rows, .stream = {variant + 1, 0}},
      evaluator_(data_, columns_.size()) {
  for (const numerics::Buffer& column : columns_) data_.columns.push_back(column.data());
  std::vector<Nodes> arguments(family.argument_count);
  std::vector<std::string> words;
  std::uint32_t next = 0;
  for (std::size_t place = 0; place < arguments.size(); ++place) {
    const Numbers elements = elements_of(family, place, variant);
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
