// Which level of each grouping each row is in, and an order of the rows that suits elimination.
//
// The *primary* grouping is the one with the most effects, and its levels are the *groups*. A
// *component* is a set of groups that levels of the other groupings connect. Nested levels make
// many small components, and crossed ones a single large one.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/effects/marginal_model.hpp"

namespace thetahat::marginal {

class Levels {
 public:
  /// The effects of a component, but for its groups', make a dense matrix of at most this order.
  static constexpr std::size_t most_dense_effects = 5000;

  /// Both must outlive it. `whole` has all the rows.
  Levels(const model::MarginalModel& model, Graph& graph, graph::Evaluator& whole);

  /// Takes the rows that have weight. A group that a resample has drawn twice is two groups. False
  /// if all is as it was for the last data set.
  bool load();
  /// Takes only these rows of that data set.
  void arrange(std::span<const std::uint32_t> rows);
  /// What makes the model impossible for these rows, if anything does.
  std::optional<std::string> fault() const;

  /// Places in the whole data: component after component, and group after group. The rows below
  /// count among these.
  std::span<const std::uint32_t> rows() const { return rows_; }
  std::size_t count(std::size_t grouping) const { return first_rows_[grouping].size(); }
  const std::uint32_t* codes(std::size_t grouping) const { return codes_[grouping].data(); }
  std::uint32_t first_row(std::size_t grouping, std::size_t level) const {
    return first_rows_[grouping][level];
  }
  /// A level's value in one of its grouping's columns.
  double key(std::size_t grouping, std::size_t column, std::size_t level) const {
    return keys_[grouping][column][rows_[first_row(grouping, level)]];
  }

  std::size_t primary() const { return primary_; }
  std::size_t group_count() const { return group_starts_.size() - 1; }
  /// The first row of each group, and then the number of rows. Without a grouping, all are one
  /// group.
  const std::vector<std::uint32_t>& group_starts() const { return group_starts_; }
  /// Likewise, the first group of each component.
  const std::vector<std::uint32_t>& component_starts() const { return component_starts_; }
  std::size_t dense_effects() const { return dense_effects_; }

  /// Whether a column of the whole data is the same within each level of a grouping.
  bool is_constant_within(std::size_t grouping, const double* column) const;

 private:
  bool is_as_before();
  void order(const std::vector<std::uint32_t>& rows, const std::vector<std::uint32_t>& copies);
  std::size_t code(std::size_t grouping, const std::vector<std::uint32_t>& rows,
                   const std::vector<std::uint32_t>& copies);
  std::vector<std::uint32_t> find_components(const std::vector<std::size_t>& counts);

  const model::MarginalModel& model_;
  graph::Evaluator& whole_;
  graph::Tape* tape_;  ///< how often each row counts, each grouping's columns, and their level data
  std::vector<std::vector<const double*>> keys_, level_data_;
  std::vector<double> last_keys_;

  std::vector<std::uint32_t> rows_, group_starts_, component_starts_;
  std::vector<std::vector<std::uint32_t>> codes_, first_rows_;
  std::size_t primary_ = 0, dense_effects_ = 0;
};

}  // namespace thetahat::marginal
