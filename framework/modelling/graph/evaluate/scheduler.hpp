// Orders nodes into passes over the rows, and gives each a place in memory.
//
// A reduction ends a pass, and the nodes that need its result come in the next. A vector that lives
// within one loop borrows a tile, so that the loop stays in the first-level cache; any other vector
// is held whole.
#pragma once

#include <functional>

#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::graph {

/// The node that holds an alias's value.
Node value_of(Node node);

/// The nodes that must be computed for `wanted`, inputs first. The inputs of a ready node are left
/// out.
Nodes to_compute(NodeSpan wanted, const std::function<bool(Node)>& is_ready);

class Scheduler {
 public:
  using Slots = NodeMap<Slot>;

  /// `slots` holds the slots of the nodes computed already, and gains those of the new nodes.
  Scheduler(Evaluator& evaluator, Slots& slots) : evaluator_(evaluator), slots_(slots) {}

  /// Schedules `nodes`. The values of the nodes in `outliving` can still be read after the schedule
  /// has run.
  Schedule arrange(NodeSpan nodes, NodeSpan outliving);

 private:
  struct Job {
    Node node;
    Nodes inputs;
    Nodes partials;
    bool two_factors = false;
    bool weighted = false;
    bool of_log1p = false;
    bool fused = false;  ///< a sum computes this node in passing
    bool whole = false;  ///< held for all rows, not in a tile
    int uses = 0;
    int pass = 0;
    /// The order within the pass. Fusable steps have even phases, so that they come together.
    int phase = 0;
    std::size_t tile = 0;
    std::size_t step = SIZE_MAX;  ///< the job's place in its loop

    bool is_fusable() const;
  };

  Job* job_of(Node node) const { return jobs_.find(node); }
  void fuse_into_sum(Job& sum);
  void place_in_pass(Job& job);
  void allocate(Job& job);
  Schedule::Loop& loop_of(const Job& job);
  void release_inputs(const Job& job);
  void emit(Job& job);
  void append(Job& job, Instruction* instruction, const std::vector<Slot>& inputs);

  Evaluator& evaluator_;
  Slots& slots_;
  NodeMap<Job> jobs_;
  std::vector<std::size_t> free_tiles_;
  std::size_t tile_count_ = 0;
  Schedule schedule_;
};

}  // namespace thetahat::graph
