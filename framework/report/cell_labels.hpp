#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/terminal/text_table.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::report {

/// How a summary names a method in a scenario. A lone data source goes without saying.
class CellLabels {
 public:
  /// The catalogue must outlive this object.
  explicit CellLabels(const store::Catalogue& catalogue);

  /// Headings for the data source, the factors and the method, followed by `others`.
  std::vector<TextTable::Heading> headings(const std::vector<TextTable::Heading>& others) const;
  /// The cells that go under `headings`.
  std::vector<std::string> row(std::size_t scenario, const store::Cell& cell,
                               const std::vector<std::string>& others) const;

  /// As in "MLE at n = 10, shape = 2". The text is printable.
  std::string phrase(std::size_t scenario, const store::Cell& cell) const;
  /// As in "n = 10, shape = 2", of the factors that vary. Empty if there is one scenario.
  std::string setting(std::size_t scenario) const;

  /// The data source, if there are several, and the factors.
  const std::vector<std::string>& names() const { return names_; }
  /// The scenario's level for each of `names`.
  std::vector<std::string> levels(std::size_t scenario) const;

 private:
  const store::Catalogue& catalogue_;
  bool several_sources_;
  std::vector<std::string> names_;
  std::vector<bool> varies_;
};

}  // namespace thetahat::report
