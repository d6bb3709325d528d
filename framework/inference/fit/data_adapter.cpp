#include "inference/fit/data_adapter.hpp"

#include <algorithm>

#include "base/numerics/hash.hpp"

namespace thetahat::fit {

DataAdapter::DataAdapter(graph::Evaluator& evaluator, const LentRows& rows,
                         const PluginInputs& inputs, double level)
    : data_(evaluator.data()), rows_(rows), inputs_(inputs) {
  for (const PluginInputs::Column& column : inputs.columns) columns_.push_back(describe(column));
  for (const PluginInputs::Value& value : inputs.values) {
    std::vector<const th_column*>& elements = elements_.emplace_back();
    for (const PluginInputs::Column& element : value.elements)
      elements.push_back(describe(element));
    values_.push_back(&all_values_.emplace_back(
        th_value{sizeof(th_value), value.is_array, value.name.c_str(),
                 static_cast<std::uint32_t>(elements.size()), elements.data()}));
  }
  table_ = {.size = sizeof(th_data),
            .column_count = static_cast<std::uint32_t>(columns_.size()),
            .columns = columns_.data(),
            .target = inputs.target ? describe(*inputs.target) : nullptr,
            .values = values_.data(),
            .value_count = static_cast<std::uint32_t>(values_.size()),
            .level = level,
            .folder = inputs.folder.c_str(),
            .context = this};
  table_.seed = [](void* context) { return static_cast<DataAdapter*>(context)->seed(); };
  table_.uniform = [](void* context, std::uint32_t stream, std::uint32_t index) {
    return numerics::uniform_at({static_cast<DataAdapter*>(context)->seed(), stream}, 0, index, 0);
  };
  table_.depend_on_file = [](void* context, const char* path) {
    static_cast<DataAdapter*>(context)->inputs_.files_loaded->emplace(path);
  };

  if (nodes_.empty()) return;
  tape_ = &evaluator.compile(nodes_);
  for (std::size_t i = 0; i < nodes_.size(); ++i) all_columns_[i].values = tape_->result(i);
  if (rows.are_written_out()) make_room(data_.capacity);
}

std::uint64_t DataAdapter::seed() {
  const auto [key, replication] = data_.stream;
  if (!seeded_ || seeded_->key != key || seeded_->replication != replication) {
    seeded_ = data_.stream;
    seed_ = numerics::hash64("method " + std::to_string(key) + " " + std::to_string(replication));
  }
  return seed_;
}

void DataAdapter::make_room(std::size_t rows) {
  room_ = std::max<std::size_t>(rows, 1);
  written_out_.resize(nodes_.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!nodes_[i]->is_vector()) continue;
    written_out_[i].resize(room_);
    all_columns_[i].values = written_out_[i].data();
  }
}

bool DataAdapter::write_out() {
  const bool must_move = rows_.size() > room_;
  if (must_move) make_room(std::max(rows_.size(), room_ + room_ / 2));
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i]->is_vector()) rows_.copy(tape_->result(i), written_out_[i].data());
  }
  return must_move;
}

const th_column* DataAdapter::describe(const PluginInputs::Column& column) {
  std::vector<const char*>& levels = levels_.emplace_back();
  for (const std::string& level : column.levels) levels.push_back(level.c_str());
  nodes_.push_back(column.values);
  const bool is_ordered = !levels.empty() && (inputs_.ordered.contains(column.name) ||
                                              !std::ranges::is_sorted(column.levels));
  return &all_columns_.emplace_back(
      th_column{sizeof(th_column), static_cast<std::uint32_t>(levels.size()), column.name.c_str(),
                levels.data(), nullptr, is_ordered ? 1U : 0U});
}

}  // namespace thetahat::fit
