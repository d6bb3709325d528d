#include "end_to_end/properties/comparison.hpp"

#include <fmt/core.h>

#include <cmath>

namespace thetahat::testing {
namespace {

/// How far apart two searches for one optimum or one end of a profile may stop, as a share of the
/// number's size plus its standard error.
constexpr double search_tolerance = 1e-5;
/// What rounding leaves of a number that is 0 by algebra, such as the objective of `moments`. The
/// data are of the order of 1.
constexpr double rounded_zero = 1e-14;

// Five standard deviations of the difference between two bootstraps of B = 300 normal estimates.
/// As a share of the standard error: 5 sqrt(1/B).
constexpr double resampled_se_tolerance = 0.29;
/// In standard errors, for the quantile at p = 0.1: 5 sqrt(2 p (1 - p)/B)/phi(z_p). BCa's bias
/// correction, which counts twice, adds 8 (pi/2)/B to the variance.
constexpr double resampled_end_tolerance = 1.24;
/// Twice a share near a half: 5 sqrt(2/B).
constexpr double resampled_p_tolerance = 0.41;

const std::set<std::string> columns_not_compared{"scenario", "part", "message", "iterations",
                                                 "evaluations"};

double finite_or_zero(double value) { return std::isfinite(value) ? std::abs(value) : 0; }

/// The standard error or deviation that the line's numbers are judged against.
double spread_of(const ResultLine& line, const Results& all) {
  const Record& cells = line.cells;
  if (line.table == "covariance") {
    const auto variance = [&](const std::string& name) {
      return all.at(fmt::format("covariance {0} {1} {1}", cells.at("method"), name))
          .cells.number("covariance");
    };
    return finite_or_zero(std::sqrt(variance(cells.at("first")) * variance(cells.at("second"))));
  }
  if (line.table == "predictions") return finite_or_zero(cells.number("sd"));
  return line.table == "estimates" ? finite_or_zero(cells.number("se")) : 0;
}

double tolerance_of(const ResultLine& line, const std::string& column, const Results& all,
                    bool is_resampled_anew) {
  if (column == "p_value") return is_resampled_anew ? resampled_p_tolerance : search_tolerance;
  const double spread = spread_of(line, all);
  const double of_search =
      rounded_zero + search_tolerance * (finite_or_zero(line.cells.number(column)) + spread);
  if (!is_resampled_anew) return of_search;
  if (column == "covariance") return 2 * resampled_se_tolerance * spread;
  if (line.table != "estimates" || column == "estimate") return of_search;
  return of_search + (column == "se" ? resampled_se_tolerance : resampled_end_tolerance) * spread;
}

/// A resample's median is one of a few values, so the normal theory above does not hold for it.
bool is_median(const ResultLine& line) {
  return line.table == "estimates" && line.cells.at("estimand").starts_with("median");
}

}  // namespace

Strings Comparison::differences(const Results& wanted, const Results& found) const {
  Strings sentences;
  for (const auto& [label, line] : found) {
    if (!wanted.contains(label)) sentences.push_back(label + " is extra");
  }
  for (const auto& [label, line] : wanted) {
    const std::string& method = line.cells.at("method");
    if (left_out.contains(method)) continue;
    if (!found.contains(label)) {
      sentences.push_back(label + " is missing");
      continue;
    }
    const Record& other = found.at(label).cells;
    for (const auto& [column, cell] : line.cells) {
      if (cell == other.at(column) || columns_not_compared.contains(column) ||
          left_out.contains(column))
        continue;
      const bool is_resampled_anew = resampled_anew.contains(method);
      if (is_resampled_anew && column != "estimate" && is_median(line)) continue;
      const double tolerance = tolerance_of(line, column, wanted, is_resampled_anew);
      if (std::abs(other.number(column) - line.cells.number(column)) <= tolerance) continue;
      sentences.push_back(
          fmt::format("{}: {} is '{}', not '{}'", label, column, other.at(column), cell));
    }
  }
  return sentences;
}

}  // namespace thetahat::testing
