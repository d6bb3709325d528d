// One graph holds all the arithmetic of a model or a simulator. Equal nodes are one node, so
// whatever two expressions share is computed once.
#pragma once

#include <thetahat/abi.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <span>

#include <vector>

#include "base/numerics/operation.hpp"

namespace thetahat::graph {

using numerics::Operation;

/// What a node's value changes with, and so how often it is computed.
enum class Stage : std::uint8_t { constant, data, parameter };

/// How many numbers a node holds: one, one for each row, or a fixed count.
using Extent = std::uint32_t;
inline constexpr Extent scalar = 0;
inline constexpr Extent per_row = UINT32_MAX;
/// A method fits only some of the data's rows, and its lags read the others too.
inline constexpr Extent all_rows = UINT32_MAX - 1;

enum class Kind : std::uint8_t {
  constant,   ///< `number`
  drawn,      ///< the data set's drawn value `index`
  column,     ///< the data set's column `index`
  row_count,  ///< the data set's number of rows
  counter,    ///< 0, 1, 2, ...
  uniform,    ///< a uniform draw at the site `index`
  normal,     ///< a standard normal draw at the site `index`
  parameter,  ///< parameter `index`
  linear,     ///< the sum over j of parameter table[j] times inputs[j], which is free of parameters
  gather,     ///< parameter table[inputs[0]]
  lookup,     ///< inputs[1 + inputs[0]], or NaN if there is no such input
  elementwise,
  call,     ///< `kernel` of the inputs; a random one draws at the site `index`
  partial,  ///< a derivative of the call inputs[0], by its inputs table[0] and perhaps table[1]

  // Reductions of inputs[0] to one number.
  sum,
  mean,  ///< correctly rounded but for rare ties, so that equal values are their own mean
  least,
  greatest,
  ranked,  ///< the value at place inputs[1] from 0 once sorted; inputs[2], if any, are weights

  across_rows,  ///< the operation `Across(index)`, which gives each row a value from other rows

  // Aliases, whose value is inputs[1]. An alias keeps what derivatives and simplification need to
  // know.
  refined,        ///< with the derivatives of inputs[0]
  inv_logit,      ///< of inputs[0]
  log_inv_logit,  ///< of inputs[0]
  log1mexp,       ///< log(1 - exp(inputs[0]))
  log_tail,       ///< inputs[0], a log probability whose complement has the log inputs[2]
};

/// A *row number* counts from 1, and 0 stands for no row. A *group* is likewise a number from 1
/// that its rows share, and 0 in a row that is in none.
enum class Across : std::uint8_t {
  origin,    ///< the number of each fitted row among all rows
  place,     ///< the number of each of all rows among the fitted ones
  take,      ///< inputs[0] in the row numbered inputs[1], or 0 for no row
  group,     ///< the groups inputs[0], divided by the values of inputs[1]
  previous,  ///< the number of the row before in the group inputs[0], unless inputs[1] holds there

  // Of inputs[0], within the groups inputs[1].
  sum,
  greatest,
  ranked,       ///< as Kind::ranked, with the place inputs[2] and the weights inputs[3]
  rank,         ///< from 1, with the weights inputs[2]; ties share their mean rank
  running_sum,  ///< up to and with the row

  // See recursion.hpp.
  linear_recursion,
  recursion,
  unknown,  ///< stands for a column that is not defined yet; `number` is 1 if it has parameters
};

enum class Category : std::uint8_t {
  source,     ///< has no inputs, and reads no parameter
  leaf,       ///< reads parameters directly; derivatives are taken by leaves
  function,   ///< computes each row from the same row of its inputs
  reduction,  ///< makes one number of a vector
  across_rows,
  alias,  ///< computes nothing
};

constexpr Category category_of(Kind kind) {
  switch (kind) {
    case Kind::constant:
    case Kind::drawn:
    case Kind::column:
    case Kind::row_count:
    case Kind::counter:
    case Kind::uniform:
    case Kind::normal: return Category::source;
    case Kind::parameter:
    case Kind::linear:
    case Kind::gather: return Category::leaf;
    case Kind::lookup:
    case Kind::elementwise:
    case Kind::call:
    case Kind::partial: return Category::function;
    case Kind::sum:
    case Kind::mean:
    case Kind::least:
    case Kind::greatest:
    case Kind::ranked: return Category::reduction;
    case Kind::across_rows: return Category::across_rows;
    case Kind::refined:
    case Kind::inv_logit:
    case Kind::log_inv_logit:
    case Kind::log_tail:
    case Kind::log1mexp: return Category::alias;
  }
  return Category::source;
}

constexpr bool is_leaf(Kind kind) { return category_of(kind) == Category::leaf; }
constexpr bool is_reduction(Kind kind) { return category_of(kind) == Category::reduction; }
constexpr bool is_alias(Kind kind) { return category_of(kind) == Category::alias; }

/// Numerical code outside the graph, which gives first and second derivatives when asked.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void evaluate(const th_batch& batch) const = 0;
  virtual bool is_random() const { return false; }
};

class Graph;
struct NodeData;

/// A handle on a node, valid as long as its graph. Handles on the same node are equal.
class Node {
 public:
  Node() = default;
  explicit Node(const NodeData* data) : data_(data) {}

  const NodeData* operator->() const { return data_; }
  const NodeData& operator*() const { return *data_; }
  explicit operator bool() const { return data_ != nullptr; }
  bool operator==(const Node&) const = default;

 private:
  const NodeData* data_ = nullptr;
};

using Nodes = std::vector<Node>;
using NodeSpan = std::span<const Node>;

struct NodeData {
  Kind kind = Kind::constant;
  Operation operation = Operation::copy;
  Extent extent = scalar;  ///< set by the caller only where the inputs do not give it
  std::uint32_t index = 0;
  double number = 0;
  Nodes inputs;
  std::vector<std::uint32_t> table;
  std::shared_ptr<const Kernel> kernel;

  // Filled in by the graph.
  Graph* graph = nullptr;
  std::uint32_t id = 0;  ///< greater than the ids of the inputs
  Stage stage = Stage::constant;
  bool is_logical = false;  ///< 0 or 1 by construction
  bool reads_rows = false;  ///< depends on a column, or on the number of rows
  bool is_random = false;
  bool reads_other_rows = false;  ///< depends on a node of Kind::across_rows
  bool has_unknowns = false;      ///< depends on Across::unknown, and so cannot be evaluated

  bool is(Operation which) const { return kind == Kind::elementwise && operation == which; }
  bool is(Across which) const {
    return kind == Kind::across_rows && index == static_cast<std::uint32_t>(which);
  }
  bool is_constant() const { return kind == Kind::constant; }
  bool is_constant(double value) const { return is_constant() && number == value; }
  bool is_vector() const { return extent != scalar; }
  bool has_parameters() const { return stage == Stage::parameter; }
};

struct ById {
  bool operator()(Node a, Node b) const { return a->id < b->id; }
};

class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  /// The node equal to `data`, new if need be (hash-consing). For simplification, see algebra.hpp.
  Node intern(NodeData data);

  Node constant(double number) { return intern({.number = number}); }
  Node drawn(std::uint32_t index) { return intern({.kind = Kind::drawn, .index = index}); }
  Node column(std::uint32_t index, bool is_logical = false) {
    return intern(
        {.kind = Kind::column, .extent = per_row, .index = index, .is_logical = is_logical});
  }
  Node parameter(std::uint32_t index) { return intern({.kind = Kind::parameter, .index = index}); }
  Node counter(Extent extent) { return intern({.kind = Kind::counter, .extent = extent}); }
  /// How many numbers a node of this extent holds.
  Node length(Extent extent);
  /// For an empty graph: takes another's nodes up to and with `last`, which keep their ids.
  void copy_up_to(Node last);

  Node node(std::uint32_t id) const { return Node(&nodes_.at(id)); }
  std::size_t size() const { return nodes_.size(); }

 private:
  friend Nodes reachable(NodeSpan roots);

  struct Bucket {
    std::uint32_t hash = 0;
    std::uint32_t id = UINT32_MAX;  ///< of none, if the bucket is empty
  };
  void grow_table();

  std::deque<NodeData> nodes_;
  std::vector<Bucket> table_;     ///< open addressing with linear probing, and at most half full
  std::vector<bool> is_reached_;  ///< all false, except within `reachable`
};

/// Inputs then come before what is computed from them.
void sort_by_id(Nodes& nodes);

/// `roots` and all the nodes that they depend on, inputs first. Not recursive, as graphs can be
/// deep.
Nodes reachable(NodeSpan roots);

/// The parameters that `roots` depend on, in order.
std::vector<std::uint32_t> parameters_of(NodeSpan roots);

}  // namespace thetahat::graph

namespace thetahat {
// Every layer uses these names, so they need no qualifier.
using graph::Graph;
using graph::Node;
using graph::Nodes;
using graph::NodeSpan;
using graph::per_row;
using graph::scalar;
}  // namespace thetahat
