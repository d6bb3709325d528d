#include "modelling/graph/graph.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <stdexcept>

namespace thetahat::graph {
namespace {

std::uint64_t hash_of(const NodeData& node) {
  std::uint64_t hash = std::bit_cast<std::uint64_t>(node.number);
  const auto mix = [&hash](std::uint64_t word) {
    hash = (std::rotl(hash, 29) ^ word) * 0x9E3779B97F4A7C15;
  };
  mix(static_cast<std::uint64_t>(node.kind) << 8 | static_cast<std::uint64_t>(node.operation));
  mix(std::uint64_t{node.extent} << 32 | node.index);
  for (const Node input : node.inputs) mix(input->id);
  for (const std::uint32_t entry : node.table) mix(entry);
  return hash;
}

bool same(const NodeData& a, const NodeData& b) {
  return a.kind == b.kind && a.operation == b.operation && a.extent == b.extent &&
         a.index == b.index && a.inputs == b.inputs && a.table == b.table && a.kernel == b.kernel &&
         std::bit_cast<std::uint64_t>(a.number) == std::bit_cast<std::uint64_t>(b.number);
}

void inherit_extent(NodeData& node) {
  if (is_reduction(node.kind) || node.kind == Kind::across_rows) return;
  for (const Node input : node.inputs) {
    if (!input->is_vector()) continue;
    if (node.is_vector() && node.extent != input->extent) {
      throw std::logic_error("an operation mixes vectors of different lengths");
    }
    node.extent = input->extent;
  }
}

bool gives_truth(const NodeData& node) {
  if (node.kind == Kind::column) return node.is_logical;
  if (node.is(Across::take)) return node.inputs[0]->is_logical;
  if (node.is_constant()) return node.number == 0 || node.number == 1;
  if (node.is(Operation::select)) return node.inputs[1]->is_logical && node.inputs[2]->is_logical;
  return node.kind == Kind::elementwise && gives_logical(node.operation);
}

void classify(NodeData& node) {
  node.has_unknowns = node.is(Across::unknown);
  const bool has_parameters = is_leaf(node.kind) || (node.has_unknowns && node.number != 0);
  node.stage = node.is_constant() ? Stage::constant
               : has_parameters   ? Stage::parameter
                                  : Stage::data;
  node.reads_other_rows = node.kind == Kind::across_rows;
  node.is_logical = gives_truth(node);
  node.reads_rows = node.extent >= all_rows || node.kind == Kind::row_count;
  node.is_random = node.kind == Kind::uniform || node.kind == Kind::normal ||
                   (node.kernel && node.kernel->is_random());
  for (const Node input : node.inputs) {
    node.stage = std::max(node.stage, input->stage);
    node.reads_rows |= input->reads_rows;
    node.is_random |= input->is_random;
    node.reads_other_rows |= input->reads_other_rows;
    node.has_unknowns |= input->has_unknowns;
  }
}

}  // namespace

Node Graph::intern(NodeData data) {
  inherit_extent(data);
  if (2 * nodes_.size() >= table_.size()) grow_table();
  const auto hash = static_cast<std::uint32_t>(hash_of(data) >> 32);
  std::size_t place = hash & (table_.size() - 1);
  for (; table_[place].id != UINT32_MAX; place = (place + 1) & (table_.size() - 1)) {
    const Bucket bucket = table_[place];
    if (bucket.hash == hash && same(nodes_[bucket.id], data)) return Node(&nodes_[bucket.id]);
  }
  data.graph = this;
  data.id = nodes_.size();
  classify(data);
  table_[place] = {hash, data.id};
  return Node(&nodes_.emplace_back(std::move(data)));
}

void Graph::grow_table() {
  std::vector<Bucket> larger(std::max<std::size_t>(2 * table_.size(), 64));
  for (const Bucket bucket : table_) {
    if (bucket.id == UINT32_MAX) continue;
    std::size_t place = bucket.hash & (larger.size() - 1);
    while (larger[place].id != UINT32_MAX) place = (place + 1) & (larger.size() - 1);
    larger[place] = bucket;
  }
  table_ = std::move(larger);
  is_reached_.resize(table_.size());
}

void Graph::copy_up_to(Node last) {
  for (std::uint32_t id = 0; id <= last->id; ++id) {
    NodeData copy = *last->graph->node(id);
    for (Node& input : copy.inputs) input = node(input->id);
    intern(std::move(copy));
  }
}

Node Graph::length(Extent extent) {
  if (extent == per_row) return intern({.kind = Kind::row_count});
  if (extent == all_rows) {
    const Node ones =
        intern({.kind = Kind::elementwise, .extent = extent, .inputs = {constant(1)}});
    return intern({.kind = Kind::sum, .inputs = {ones}});
  }
  return constant(extent == scalar ? 1 : extent);
}

void sort_by_id(Nodes& nodes) {
  if (nodes.empty()) return;
  // Comparing the nodes themselves would miss the cache.
  std::vector<std::uint32_t> ids;
  ids.reserve(nodes.size());
  for (const Node node : nodes) ids.push_back(node->id);
  std::ranges::stable_sort(ids);
  const Graph& graph = *nodes[0]->graph;
  std::ranges::transform(ids, nodes.begin(), [&](std::uint32_t id) { return graph.node(id); });
}

Nodes reachable(NodeSpan roots) {
  Nodes found;
  if (roots.empty()) return found;
  Graph& graph = *roots[0]->graph;
  const auto visit = [&](Node node) {
    if (graph.is_reached_[node->id]) return;
    graph.is_reached_[node->id] = true;
    found.push_back(node);
  };
  std::ranges::for_each(roots, visit);
  std::size_t next = 0;  // `found` grows as it is read
  while (next < found.size()) std::ranges::for_each(found[next++]->inputs, visit);
  for (const Node node : found) graph.is_reached_[node->id] = false;
  sort_by_id(found);
  return found;
}

std::vector<std::uint32_t> parameters_of(NodeSpan roots) {
  std::set<std::uint32_t> found;
  for (const Node node : reachable(roots)) {
    if (node->kind == Kind::parameter) found.insert(node->index);
    if (node->kind == Kind::linear || node->kind == Kind::gather) {
      found.insert(node->table.begin(), node->table.end());
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace thetahat::graph
