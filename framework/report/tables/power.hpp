// What a study leads with if it is about tests: their size and power.
#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "report/figures/grid_plots.hpp"
#include "report/page/page.hpp"
#include "study/measures/performance.hpp"

namespace thetahat::report {

/// It stays empty under [solve], which has a report of its own.
class PowerReport {
 public:
  /// The design must outlive this object.
  explicit PowerReport(const FactorialDesign& design);

  void add(std::size_t scenario, std::size_t method, const measures::Performance& performance);
  /// It puts its sentence before any others of the page's answer.
  void finish(std::ostream& terminal, Page& page) const;

 private:
  std::string on_size() const;

  const FactorialDesign& design_;
  TextTable table_;
  std::vector<PlottedQuantity> curves_;  ///< by estimand
  std::size_t sizes_ = 0, too_great_ = 0;
  double greatest_size_ = 0, greatest_power_ = -1;
  std::string at_greatest_size_, at_greatest_power_;
};

}  // namespace thetahat::report
