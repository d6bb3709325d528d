// A value for some of a graph's nodes. Nodes are numbered in a row, so it needs no hashing.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// Values stay where they are as others are added.
template <class Value>
class NodeMap {
 public:
  /// Null if the node has no value.
  Value* find(Node node) const {
    const std::size_t page = node->id / page_size;
    if (page >= pages_.size() || !pages_[page]) return nullptr;
    std::optional<Value>& entry = (*pages_[page])[node->id % page_size];
    return entry ? &*entry : nullptr;
  }
  bool contains(Node node) const { return find(node) != nullptr; }
  Value& at(Node node) const {
    return (*pages_.at(node->id / page_size))[node->id % page_size].value();
  }

  Value& set(Node node, Value value) {
    const std::size_t page = node->id / page_size;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Page>();
    return (*pages_[page])[node->id % page_size].emplace(std::move(value));
  }

 private:
  static constexpr std::size_t page_size = 128;
  using Page = std::array<std::optional<Value>, page_size>;

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace thetahat::graph
