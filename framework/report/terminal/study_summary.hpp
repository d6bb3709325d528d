#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "report/cell_labels.hpp"
#include "report/tables/tables.hpp"
#include "report/terminal/message_list.hpp"
#include "report/terminal/method_columns.hpp"
#include "report/terminal/text_table.hpp"
#include "study/measures/coverage_check.hpp"
#include "study/measures/performance.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::report {

/// The tables and messages of a study: the main measures, then the failures.
class StudySummary {
 public:
  /// The catalogue must outlive this object.
  explicit StudySummary(const store::Catalogue& catalogue);

  void add(std::size_t scenario, const store::Cell& cell, const measures::Performance& performance);
  void print(std::ostream& out) const;
  void add_to(Page& page) const;

  /// Printable sentences for the log.
  std::vector<std::string> warnings() const;

 private:
  const TextTable& table() const {
    return catalogue_.report.has_method_columns ? by_method_.table() : table_;
  }
  void add_estimand(std::size_t scenario, const store::Cell& cell, std::size_t place,
                    const measures::Performance& performance);
  void add_failures(std::size_t scenario, const store::Cell& cell,
                    const measures::Performance& performance);

  void add_undefined(std::size_t scenario, const store::Cell& cell,
                     const measures::Performance& performance);

  const store::Catalogue& catalogue_;
  CellLabels labels_;
  measures::CoverageCheck coverage_check_;
  std::vector<std::string> measures_;  ///< those of the table
  TextTable table_;
  MethodColumns by_method_;
  TextTable risks_;
  MessageList failures_{"Failed fits, which the figures leave out", failures_file, true};
  std::map<std::string, std::string> undefined_;  ///< a warning by each estimand that lacks values
  std::uint64_t further_undefined_ = 0;
  std::vector<std::string> doubtful_variances_;
  std::uint64_t further_doubtful_variances_ = 0;
};

}  // namespace thetahat::report
