#include "modelling/graph/evaluate/evaluator.hpp"

#include <algorithm>

#include "modelling/graph/evaluate/scheduler.hpp"

namespace thetahat::graph {

namespace {

Nodes with_inputs_of(NodeSpan readers, Nodes nodes) {
  for (const Node node : readers) {
    for (const Node input : node->inputs) nodes.push_back(value_of(input));
  }
  return nodes;
}

/// If `readers` read so many cheap vectors of the data that these would fill the memory, as a large
/// factor's indicators do, gives all that make them. They are then computed at each evaluation.
Nodes too_many_to_keep(NodeSpan readers, NodeSpan of_data, NodeSpan wanted, std::size_t rows) {
  constexpr std::size_t fewest_vectors = 64, fewest_numbers = 1 << 22;
  if (of_data.size() < fewest_vectors || of_data.size() * rows < fewest_numbers) return {};
  NodeMap<bool> is_cheap;
  for (const Node node : of_data)
    is_cheap.set(node, node->kind == Kind::elementwise && node->extent == per_row &&
                           can_fuse(node->operation));
  for (const Node node : wanted) is_cheap.set(node, false);
  Nodes cheap = to_compute(with_inputs_of(readers, {}), [&](Node node) {
    return !is_cheap.contains(node) || !is_cheap.at(node);
  });
  if (cheap.size() < fewest_vectors || cheap.size() * rows < fewest_numbers) cheap.clear();
  return cheap;
}

}  // namespace

void Tape::load_data() {
  for (Tape* prerequisite : prerequisites_) {
    if (prerequisite->loaded_version_ != evaluator_.version()) prerequisite->load_data();
  }
  if (!per_data_set_.passes.empty()) per_data_set_.run(evaluator_.data());
  loaded_version_ = evaluator_.version();
}

Evaluator::Evaluator(const DataSet& data, std::size_t parameter_count)
    : data_(data), row_count_(static_cast<double>(data.rows)), parameters_(parameter_count) {}

Tape& Evaluator::compile(NodeSpan results) {
  Tape& tape = tapes_.emplace_back(*this);
  Scheduler::Slots slots;
  const auto is_ready = [&](Node node) {
    if (slots.contains(node)) return true;
    const Kept* const kept = kept_.find(node);
    if (kept != nullptr && std::ranges::count(tape.prerequisites_, kept->owner) == 0)
      tape.prerequisites_.push_back(kept->owner);
    const Slot slot = kept != nullptr ? kept->slot : source_slot(node);
    if (slot.base != nullptr) slots.set(node, slot);
    return slot.base != nullptr;
  };

  Nodes wanted;
  for (const Node result : results) wanted.push_back(value_of(result));
  Nodes of_data, of_parameters;
  for (const Node node : to_compute(wanted, is_ready)) {
    (node->has_parameters() ? of_parameters : of_data).push_back(node);
  }
  const Nodes repeated = too_many_to_keep(of_parameters, of_data, wanted, data_.capacity);
  const auto is_repeated = [&](Node node) {
    return std::ranges::binary_search(repeated, node, ById());
  };
  of_parameters.insert(of_parameters.end(), repeated.begin(), repeated.end());
  if (!repeated.empty()) sort_by_id(of_parameters);
  Nodes outliving = with_inputs_of(of_parameters, wanted);
  std::erase_if(outliving, is_repeated);

  tape.per_data_set_ = Scheduler(*this, slots).arrange(of_data, outliving);
  for (const Node node : of_data) {
    const Slot* const slot = slots.find(node);
    if (slot != nullptr && (!slot->is_vector || slot->row_mask != 0) && !kept_.contains(node))
      kept_.set(node, {*slot, &tape});
  }
  tape.per_evaluation_ = Scheduler(*this, slots).arrange(of_parameters, wanted);
  for (const Node node : wanted) tape.results_.push_back(slots.at(node).base);
  return tape;
}

/// The read-only slot of a node that no step computes, or an empty slot for any other node.
Slot Evaluator::source_slot(Node node) {
  switch (node->kind) {
    case Kind::constant: return {&numbers_.emplace_back(node->number)};
    case Kind::row_count: return {&row_count_};
    case Kind::parameter: return {&parameters_.at(node->index)};
    case Kind::drawn: return {const_cast<double*>(data_.drawn.at(node->index))};
    case Kind::column:
      return {const_cast<double*>(data_.with_extent(node->extent).columns.at(node->index)),
              SIZE_MAX, true};
    case Kind::counter:
    case Kind::uniform:
    case Kind::normal:
    case Kind::linear:
    case Kind::gather:
    case Kind::lookup:
    case Kind::elementwise:
    case Kind::call:
    case Kind::partial:
    case Kind::sum:
    case Kind::mean:
    case Kind::least:
    case Kind::greatest:
    case Kind::ranked:
    case Kind::across_rows:
    case Kind::refined:
    case Kind::inv_logit:
    case Kind::log_inv_logit:
    case Kind::log_tail:
    case Kind::log1mexp: break;
  }
  return {};
}

Slot Evaluator::new_slot(Extent extent) {
  if (extent == scalar) return {&numbers_.emplace_back()};
  const std::size_t length =
      extent >= all_rows ? std::max<std::size_t>(data_.with_extent(extent).capacity, 1) : extent;
  return {vectors_.emplace_back(length).data(), SIZE_MAX, true};
}

double* Evaluator::tile(std::size_t index) {
  if (index == tiles_.size()) tiles_.emplace_back(numerics::tile_rows);
  return tiles_[index].data();
}

}  // namespace thetahat::graph
