#include "modelling/graph/evaluate/row_selection.hpp"

#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {

RowSelection::RowSelection(const DataSet& source, const RowChoice& choice)
    : source_(source),
      kept_(*choice.kept),
      flags_(choice.flag_slot ? source.columns[*choice.flag_slot] : nullptr),
      has_all_rows_(kept_.is_all() && flags_ == nullptr && !choice.condition),
      data_(source) {
  if (!kept_.is_all()) data_.rows = data_.capacity = kept_.size();
  if (has_all_rows_) return;
  if (choice.condition)
    condition_ =
        &evaluator_.emplace(source, 0).compile(Nodes{broadcast(choice.condition, per_row)});
  chosen_.resize(data_.capacity + 1);
  data_.source = &source;
  data_.origins = chosen_.data();
  for (const std::size_t slot : choice.columns) {
    copies_.push_back({source.columns[slot], numerics::Buffer(data_.capacity + 1)});
    data_.columns[slot] = copies_.back().to.data();
  }
}

void RowSelection::load() {
  data_.stream = source_.stream;
  const std::size_t candidates = data_.rows = kept_.is_all() ? source_.rows : kept_.size();
  if (has_all_rows_) return;
  if (evaluator_) {
    evaluator_->data_changed();
    condition_->run();
  }
  const double* const holds = condition_ != nullptr ? condition_->result(0) : nullptr;
  data_.rows = 0;
  for (std::size_t i = 0; i < candidates; ++i) {
    const std::size_t row = chosen_[data_.rows] = kept_[i];
    data_.rows +=
        (flags_ == nullptr || flags_[row] != 0) && (holds == nullptr || holds[row] != 0) ? 1 : 0;
  }
  for (auto& [from, to] : copies_) {
    for (std::size_t i = 0; i < data_.rows; ++i) to[i] = from[chosen_[i]];
  }
}

}  // namespace thetahat::graph
