#include "modelling/graph/batch/batch_evaluator.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/evaluate/scheduler.hpp"

namespace thetahat::graph {
namespace {

bool is_plain_function(Node node) {
  return category_of(node->kind) == Category::function &&
         !(node->kernel && node->kernel->is_random());
}

/// Whether each data set computes it alone, as it is loaded.
bool is_loaded(Node node) {
  return !node->has_parameters() && !node->is_constant() &&
         (node->is_vector() || !is_plain_function(node));
}

}  // namespace

/// Some nodes, copied as they are into a graph of their own, and compiled there.
class BatchTape::Copy {
 public:
  explicit Copy(std::size_t capacity) : data{.capacity = capacity} {}

  Node new_column(const double* values) {
    data.columns.push_back(values);
    return graph.column(data.columns.size() - 1);
  }

  /// `stand_in` gives the node of this graph that replaces one, or none if that is to be copied.
  Nodes copy(NodeSpan roots, const std::function<Node(Node)>& stand_in) {
    NodeMap<Node> copies;
    const auto is_replaced = [&](Node node) {
      if (copies.contains(node)) return true;
      const Node other = stand_in(node);
      if (other) copies.set(node, other);
      return static_cast<bool>(other);
    };
    for (const Node node : to_compute(roots, is_replaced)) {
      NodeData own = *node;
      for (Node& input : own.inputs) input = copies.at(value_of(input));
      for (std::size_t j = 0; is_leaf(node->kind) && j < own.table.size(); ++j) {
        const Node parameter = node->graph->parameter(own.table[j]);
        is_replaced(parameter);
        own.table[j] = copies.at(parameter)->index;
      }
      copies.set(node, graph.intern(std::move(own)));
    }
    Nodes results;
    for (const Node root : roots) results.push_back(copies.at(value_of(root)));
    return results;
  }

  void compile(NodeSpan results, std::size_t parameter_count) {
    evaluator = std::make_unique<Evaluator>(data, parameter_count);
    tape = &evaluator->compile(results);
  }

  void run(std::size_t rows) {
    data.rows = rows;
    evaluator->data_changed();
    tape->run();
  }

  Graph graph;
  DataSet data;
  std::unique_ptr<Evaluator> evaluator;
  Tape* tape = nullptr;
};

BatchTape::BatchTape(BatchEvaluator& batch, NodeSpan results) : batch_(batch) {
  Nodes sums = to_compute(results, is_loaded);
  std::erase_if(sums, [](Node node) { return node->kind != Kind::sum; });
  Columns known;
  if (!sums.empty()) {
    const Nodes read = compile_sums(sums);
    before_ = compile_numbers(read, known);
    for (std::size_t j = 0; j < read.size(); ++j) known.set(read[j], before_->tape->result(j));
    for (const Node sum : sums) known.set(sum, sums_.emplace_back(batch.capacity_).data());
  }
  after_ = compile_numbers(results, known);
  for (std::size_t i = 0; i < results.size(); ++i) results_.push_back(after_->tape->result(i));
}

BatchTape::~BatchTape() = default;

/// Gives the single numbers that the loops read, which are their parameters.
Nodes BatchTape::compile_sums(NodeSpan sums) {
  loops_ = std::make_unique<Copy>(batch_.capacity_ * batch_.stride_);
  Nodes read;
  const Nodes copies = loops_->copy(sums, [&](Node node) {
    if (node->is_vector())
      return node->has_parameters() ? Node() : loops_->new_column(batch_.keep(node));
    if (node->is_constant() || (node->kind == Kind::sum && node->has_parameters())) return Node();
    read.push_back(node);
    return loops_->graph.parameter(read.size() - 1);
  });
  loops_->compile(copies, read.size());
  return read;
}

std::unique_ptr<BatchTape::Copy> BatchTape::compile_numbers(NodeSpan numbers,
                                                            const Columns& known) {
  auto own = std::make_unique<Copy>(batch_.capacity_);
  Nodes copies = own->copy(numbers, [&](Node node) {
    if (known.contains(node)) return own->new_column(known.at(node));
    if (node->kind == Kind::parameter) return own->new_column(batch_.parameter(node->index));
    return is_loaded(node) ? own->new_column(batch_.keep(node)) : Node();
  });
  for (Node& copy : copies) copy = broadcast(copy, per_row);
  own->compile(copies, 0);
  return own;
}

void BatchTape::run(std::size_t count, const double* is_wanted) {
  if (loops_) {
    before_->run(count);
    const std::span<double> parameters = loops_->evaluator->parameters();
    const Tape& read = *before_->tape;
    Tape& loops = *loops_->tape;
    for (std::size_t place = 0; place < count; ++place) {
      if (is_wanted != nullptr && is_wanted[place] == 0) continue;
      for (std::size_t j = 0; j < parameters.size(); ++j) parameters[j] = read.result(j)[place];
      loops_->data.rows = batch_.row_counts_[place];
      loops.sum_from(place * batch_.stride_);
      for (std::size_t k = 0; k < sums_.size(); ++k) sums_[k][place] = loops.number(k);
    }
  }
  after_->run(count);
}

BatchEvaluator::BatchEvaluator(const DataSet& data, std::size_t capacity)
    : capacity_(capacity),
      stride_((data.capacity / numerics::lane_count + 1) * numerics::lane_count),
      evaluator_(data, 0),
      row_counts_(capacity) {}

bool BatchEvaluator::can_compile(NodeSpan results) {
  if (std::ranges::any_of(results, [](Node result) { return result->is_vector(); })) return false;
  NodeMap<bool> follows_sum;
  for (const Node node : to_compute(results, is_loaded)) {
    const bool is_known =
        is_plain_function(node) || node->is_constant() || node->kind == Kind::sum ||
        (is_leaf(node->kind) && node->is_vector() != (node->kind == Kind::parameter));
    if (!is_known) return false;
    if (node->kind == Kind::sum) follows_sum.set(node, true);
    for (const Node input : node->inputs) {
      if (input->is_vector() && input->extent != per_row) return false;
      if (!follows_sum.contains(value_of(input))) continue;
      if (node->is_vector()) return false;
      follows_sum.set(node, true);
    }
  }
  return true;
}

double* BatchEvaluator::parameter(std::size_t index) {
  while (parameters_.size() <= index) parameters_.emplace_back(capacity_);
  return parameters_[index].data();
}

const double* BatchEvaluator::keep(Node node) {
  if (kept_.contains(node)) return kept_.at(node).data();
  kept_nodes_.push_back(node);
  return kept_.set(node, numerics::Buffer(capacity_ * (node->is_vector() ? stride_ : 1))).data();
}

void BatchEvaluator::load(std::size_t place) {
  if (loader_ == nullptr) {
    loader_ = &evaluator_.compile(kept_nodes_);
    for (std::size_t k = 0; k < kept_nodes_.size(); ++k) {
      (kept_nodes_[k]->is_vector() ? vectors_ : numbers_)
          .push_back({loader_->result(k), kept_.at(kept_nodes_[k]).data()});
    }
  }
  evaluator_.data_changed();
  loader_->run();
  const std::size_t rows = row_counts_[place] = evaluator_.data().rows;
  for (const auto& [from, to] : numbers_) to[place] = *from;
  for (const auto& [from, to] : vectors_) std::copy_n(from, rows, to + place * stride_);
}

}  // namespace thetahat::graph
