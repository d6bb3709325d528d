// The factorial design of an experiment: its scenarios and methods, arranged for plots.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "report/cell_labels.hpp"
#include "report/plots/chart.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::report {

/// A factor that varies. The data source counts as a factor.
struct VaryingFactor {
  std::string name;
  std::vector<std::string> levels;
  std::vector<double> numbers;        ///< empty unless every level is a finite number
  std::vector<std::size_t> level_in;  ///< for each scenario

  /// Whether the numbers are spaced more evenly on a logarithmic axis.
  bool is_geometric() const;
};

/// The scenarios, grouped so that the scenarios of a facet differ in one factor only.
struct Facets {
  std::vector<std::string> titles;
  std::vector<std::size_t> facet_of;  ///< for each scenario
};

/// An estimand that has plots of its own.
struct Featured {
  std::string name;
  std::string argument;  ///< if set, only that family's parameter of the name is meant

  const std::string& label() const { return argument.empty() ? name : argument; }
  std::optional<std::size_t> place_in(const store::Cell& cell) const;
};

class FactorialDesign {
 public:
  static constexpr std::size_t most_methods = 16;
  static constexpr std::size_t most_panels = 12;

  /// The catalogue must outlive this object.
  explicit FactorialDesign(const store::Catalogue& catalogue);

  const store::Catalogue& catalogue() const { return catalogue_; }
  const CellLabels& labels() const { return labels_; }
  std::size_t scenarios() const { return catalogue_.scenarios.size(); }
  const store::Cell& cell(std::size_t scenario, std::size_t method) const {
    return catalogue_.scenarios[scenario].cells[method];
  }
  /// The names of the methods that are plotted. A method's place decides its colour.
  const std::vector<std::string>& methods() const { return methods_; }

  const std::vector<VaryingFactor>& factors() const { return factors_; }
  /// The factor to put on an axis: numeric before text, then by most levels. Null if none varies.
  const VaryingFactor* main_factor() const;
  Facets facets_along(const VaryingFactor& factor) const;

  /// The estimands to plot. An estimand that more methods have comes earlier, and a long array
  /// gives only its first two elements.
  std::vector<Featured> featured(std::size_t most) const;
  /// How many names of estimands the first scenario has.
  std::size_t count_estimands() const;

  /// "MLE" or "MLE, n = 10".
  std::string title(std::size_t scenario, const std::string& subject) const;

  // For sentences.
  std::string quoted(std::size_t method) const { return "“" + cell(0, method).method + "”"; }
  /// " at n = 10", or nothing.
  std::string at_setting(std::size_t scenario) const;
  /// " by “MLE” at n = 10", less what goes without saying.
  std::string origin(std::size_t scenario, std::size_t method) const;

  /// An entry for each method that is `shown`, in order.
  std::vector<plots::LegendEntry> legend(const std::vector<bool>& shown,
                                         bool of_curves = false) const;

 private:
  const store::Catalogue& catalogue_;
  CellLabels labels_;
  std::vector<std::string> methods_;
  std::vector<VaryingFactor> factors_;
};

/// At most `most` of 0 to count - 1, evenly spread, with the first and the last.
std::vector<std::size_t> spread_over(std::size_t count, std::size_t most);

/// " It shows 6 of the 20 scenarios.", or nothing if all are shown.
std::string shown_of(std::size_t shown, std::size_t count, const std::string& noun);

}  // namespace thetahat::report
