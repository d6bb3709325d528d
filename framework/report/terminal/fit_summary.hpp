#pragma once

#include <cstddef>
#include <iosfwd>

#include "report/cell_labels.hpp"
#include "report/fit_reader.hpp"
#include "report/tables/tables.hpp"
#include "report/terminal/message_list.hpp"
#include "report/terminal/method_columns.hpp"
#include "report/terminal/text_table.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::report {

/// The tables and messages of a run with one replication: the estimates, then how each fit went.
class FitSummary {
 public:
  /// The catalogue must outlive this object.
  explicit FitSummary(const store::Catalogue& catalogue);

  /// Every cell of a scenario must be added, in order.
  void add(std::size_t scenario, const store::Cell& cell, const StoredFit& fit);
  void print(std::ostream& out) const;
  void add_to(Page& page) const;

 private:
  struct Line {
    const store::Cell* cell;
    std::size_t aic_group;  ///< 0 for a fit that is not ranked
    double aic;
    std::vector<std::string> before_rank, after_rank;
  };

  const TextTable& estimates() const {
    return catalogue_.report.has_method_columns ? by_method_.table() : estimates_;
  }
  void add_ranked_lines(std::size_t scenario);
  void add_estimates(std::size_t scenario, const store::Cell& cell, const StoredFit& fit);

  const store::Catalogue& catalogue_;
  CellLabels labels_;
  std::vector<Line> lines_;  ///< of the scenario being added
  /// A run without estimands only evaluates a likelihood, to which an AIC would add nothing.
  bool has_estimands_;
  bool fits_worth_showing_ = false;
  bool has_incomparable_aics_ = false;
  TextTable estimates_;
  MethodColumns by_method_;
  TextTable fits_;
  MessageList notes_{"Notes", fits_file, false};
  MessageList failures_{"Failed fits", fits_file, true};
};

}  // namespace thetahat::report
