// The th_data through which an estimator plugin reads columns and values by name.
#pragma once

#include <thetahat/abi.h>

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "inference/fit/lent_rows.hpp"

namespace thetahat::fit {

/// What the plugin is to see, as nodes of the data.
struct PluginInputs {
  struct Column {
    std::string name;
    Node values;
    std::vector<std::string> levels;  ///< if there are any, the values are places among them
  };
  struct Value {
    std::string name;
    bool is_array = false;
    std::vector<Column> elements;
  };

  std::vector<Column> columns;
  std::optional<Column> target;
  std::vector<Value> values;
  /// The columns whose levels have an order, even if it is the sorted one.
  std::set<std::string> ordered;
  std::string folder;
  /// What the estimator says that it depends on. The method's resamples and folds share the set.
  std::shared_ptr<std::set<std::string>> files_loaded = std::make_shared<std::set<std::string>>();
};

class DataAdapter {
 public:
  /// `rows` and `inputs` must outlive this.
  DataAdapter(graph::Evaluator& evaluator, const LentRows& rows, const PluginInputs& inputs,
              double level);
  DataAdapter(const DataAdapter&) = delete;
  DataAdapter& operator=(const DataAdapter&) = delete;

  const th_data& table() const { return table_; }

  /// For a new data set. Gives whether the columns' values have moved, as they must when there are
  /// more rows to write out than they have room for.
  bool load() {
    if (tape_ == nullptr) return false;
    tape_->run();
    return rows_.are_written_out() && write_out();
  }

 private:
  const th_column* describe(const PluginInputs::Column& column);
  std::uint64_t seed();
  void make_room(std::size_t rows);
  bool write_out();

  const graph::DataSet& data_;
  const LentRows& rows_;
  const PluginInputs& inputs_;
  graph::Tape* tape_ = nullptr;
  std::optional<numerics::RandomStream> seeded_;  ///< the stream that `seed_` is of
  std::uint64_t seed_ = 0;
  Nodes nodes_;
  std::size_t room_ = 0;                          ///< for rows that are written out
  std::vector<std::vector<double>> written_out_;  ///< by node; empty for a single number
  std::deque<th_column> all_columns_;
  std::deque<th_value> all_values_;
  std::deque<std::vector<const char*>> levels_;
  std::deque<std::vector<const th_column*>> elements_;
  std::vector<const th_column*> columns_;
  std::vector<const th_value*> values_;
  th_data table_{};
};

}  // namespace thetahat::fit
