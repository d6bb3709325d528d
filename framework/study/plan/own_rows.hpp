// Which of the data's rows a method fits: those that its `where` keeps and that have what it reads.
//
// Rows that can be told before the run leave the method's list of rows, so that its levels and
// messages are those of the rest. Others are chosen in each replication, by a condition.
#pragma once

#include <string>
#include <vector>

#include "study/plan/stages/stage_reader.hpp"

namespace thetahat::plan {

class OwnRows {
 public:
  /// Compiles `where`, and narrows the plan's `kept` if it can. Throws an InputError.
  OwnRows(const MethodSetting& setting, MethodPlan& plan);

  /// If the method has lags, tells its scope which rows they read. Throws an InputError.
  void allow_lags(scenario::MethodScope& scope);

  /// `scope` is that of the method, and `nodes` all its code. Takes what it can from
  /// `rows`, with the names of the columns that they lack.
  void leave_out_missing(const fit::Method& method, const scenario::MethodScope& scope,
                         NodeSpan nodes, RowList& rows, std::vector<std::string>& lacking);

  // Each of these is none if it would always hold.
  Node completeness() const { return completeness_; }
  Node condition() const;
  /// With `where` reading the earlier fits to the resample.
  Node condition_in_resample();

  const scenario::MethodScope& scope() const { return scope_; }
  const scenario::NameSet& families() const { return families_; }

 private:
  /// A column that the code puts to is_missing is needed only in the rows where its value is used.
  void spare_tested(const scenario::MethodScope& scope, NodeSpan code, Nodes read,
                    scenario::Slots& needed);
  Node compile_where(Form& form, bool is_resample);
  /// False, and leaves the rows, if the condition differs between replications.
  bool settle(Node condition, RowList& rows) const;
  Node missing_in(std::size_t slot) const;
  void leave_out_early(const scenario::Slots& needed, const scenario::Slots& spared, RowList& rows,
                       std::vector<std::string>& lacking) const;

  const MethodSetting& setting_;
  const scenario::ScenarioData& data_;
  MethodPlan& plan_;
  RowList all_, in_series_;
  scenario::MethodScope scope_;  ///< that of `where`, which sees all the rows
  scenario::Slots needed_by_where_;
  scenario::NameSet families_;
  Node as_written_;  ///< `where`, even if it is settled
  Node where_, completeness_;
};

/// True where none of these slots is missing; or none if none can be.
Node has_all(const scenario::Slots& slots, const scenario::ScenarioData& data, Graph& graph);

}  // namespace thetahat::plan
