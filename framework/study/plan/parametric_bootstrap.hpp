// What the parametric bootstrap draws anew, what it holds fixed, and what it cannot know.
//
// It draws each outcome after those that its distribution reads. It holds fixed the covariates,
// which are the other columns that the distributions read, and the totals, such as
// `successes + failures`, which a distribution makes from its own outcome and other columns. Where
// a distribution reads the lag of an outcome, it reads the lag of what is drawn.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "study/plan/replacements.hpp"

namespace thetahat::plan {

class ParametricBootstrap {
 public:
  /// The new outcomes are read from the slots from `first_slot` on. Throws an InputError at `where`
  /// if the likelihood is no recipe for drawing data, with `advice` if that is given.
  ParametricBootstrap(std::vector<model::Observation> likelihood, std::size_t first_slot,
                      Location where, std::string advice = {});

  /// The draws for those slots, at the user's parameters.
  const Nodes& draws() const { return draws_; }
  /// What turns a node of the data into that of a resample.
  const Replacements& replacements() const { return replacements_; }
  /// Makes the likelihood and the prior those of a resample.
  void redirect(model::ModelStatements& statements) const;

  /// Whether `node` reads a column that is neither redrawn nor a covariate.
  bool reads_unmodelled_column(Node node) const;
  /// Whether `node` reads a column that would have to change with an outcome, but is not redrawn.
  bool reads_stale_column(Node node) const;
  /// Whether `node` reads columns, but no parameter and nothing that is redrawn.
  bool is_held_fixed(Node node) const;

 private:
  using NodeSet = std::set<Node, graph::ById>;

  /// The outcomes, totals and columns that `roots` read, other than through an outcome or a total.
  NodeSet data_read_by(NodeSpan roots) const;

  void find_outcomes();
  void find_totals(const model::Observation& observation);
  void find_invertible_columns();
  void find_covariates();
  void sort_by_dependence();
  void draw(std::size_t first_slot);
  void add_lagged_outcomes(std::size_t first_slot);
  void draw_row_by_row(const Replacements& lagged);
  Nodes sample_of(const distributions::Distribution& written, NodeSpan operands,
                  distributions::Draws& sites) const;
  [[noreturn]] void refuse(const std::string& reason) const;

  std::vector<model::Observation> likelihood_;
  Location where_;
  std::string advice_;
  /// The outcome that each redrawn node follows: an outcome itself, or a column behind one.
  Replacements outcome_of_;
  NodeSet totals_, covariates_, stale_;
  Nodes draws_;
  Replacements replacements_;
};

}  // namespace thetahat::plan
