// The instructions that a graph is compiled to.
#pragma once

#include <memory>
#include <vector>

#include "base/numerics/buffer.hpp"
#include "base/numerics/vector_kernels.hpp"
#include "modelling/graph/evaluate/data_set.hpp"
#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// Where a node's value lies: one number, a tile that is used again and again, or all the rows.
struct Slot {
  double* base = nullptr;
  std::size_t row_mask = 0;  ///< all ones if the slot holds all the rows
  bool is_vector = false;

  double* at(std::size_t first_row) const { return base + (first_row & row_mask); }
};

/// A step that is not elementwise. A single number is computed as one row.
class Instruction {
 public:
  using Function = void (*)(std::size_t first_row, std::size_t count, void* context);

  virtual ~Instruction() = default;
  virtual void run(std::size_t first_row, std::size_t count) = 0;
  /// A plain function that does what `run` does, given the instruction as its context.
  virtual Function function() const = 0;
};

/// The base of each kind of instruction.
template <class Own>
class InstructionOf : public Instruction {
 public:
  Function function() const override {
    return [](std::size_t first_row, std::size_t count, void* self) {
      static_cast<Own*>(static_cast<Instruction*>(self))->Own::run(first_row, count);
    };
  }
};

/// An instruction that calls body(first_row, count).
template <class Body>
std::unique_ptr<Instruction> instruction(Body body) {
  struct Wrapped final : InstructionOf<Wrapped> {
    explicit Wrapped(Body given) : body(std::move(given)) {}
    void run(std::size_t first_row, std::size_t count) override { body(first_row, count); }
    Body body;
  };
  return std::make_unique<Wrapped>(std::move(body));
}

/// `number` as an index below `size`, or `size` if the number is no such index.
inline std::size_t place_of(double number, std::size_t size) {
  if (!(number >= 0 && number < static_cast<double>(size))) return size;
  const auto place = static_cast<std::int64_t>(number);
  return static_cast<double>(place) == number ? place : size;
}

struct InstructionContext {
  const DataSet& data;
  const double* parameters;
  Node node;
  std::vector<Slot> inputs;
  Slot out;
  /// For a call: the derivatives that are wanted, each with its slot.
  std::vector<std::pair<Node, Slot>> partials;
  /// The form of a sum. The inputs are then those of a, b and w in SumKernel that the form has.
  bool two_factors = false;
  bool weighted = false;
  bool of_log1p = false;  ///< the terms are log1p(a)
};

std::unique_ptr<Instruction> make_instruction(const InstructionContext& context);

/// Steps in an order in which they can run: in each pass, single numbers and then loops over tiles.
class Schedule {
 public:
  struct ScalarStep {
    Operation operation;
    const double *a, *b, *c;
    double* out;
    Instruction* instruction;  ///< in place of the operation
  };
  struct VectorStep {
    numerics::ElementwiseKernel kernel;
    Slot a, b, c, out;
    Instruction* instruction;  ///< in place of the kernel

    // What `fuse` needs to know. The factors and weight of a sum are its a, b and c.
    bool is_fusable = false;
    Kind kind = Kind::elementwise;
    Operation operation = Operation::copy;
    bool two_factors = false, weighted = false;
    std::size_t last_reader = SIZE_MAX;  ///< the last step of the loop to read a tile's `out`
  };
  struct Loop {
    Extent extent;
    std::vector<VectorStep> steps;
  };
  struct Pass {
    std::vector<ScalarStep> scalars;
    std::vector<Loop> loops;
  };

  /// Runs the steps, and fuses them once the schedule has done enough work to repay the fusing. For
  /// `first_row`, see Tape::sum_from.
  void run(const DataSet& data, std::size_t first_row = 0) {
    const std::size_t rows = data.rows;
    if (calls_.empty() || rows > numerics::tile_rows) return run_passes(data, first_row);
    for (const Call& call : calls_)
      call.function(first_row, call.count == 0 ? rows : call.count, call.context);
  }

  std::vector<Pass> passes;
  std::vector<std::unique_ptr<Instruction>> instructions;

 private:
  struct Call {
    Instruction::Function function;
    void* context;
    std::size_t count;  ///< or 0 for the data's rows
  };

  void run_passes(const DataSet& data, std::size_t first_row);
  void list_calls();

  std::vector<Call> calls_;  ///< after fusing: all the steps, for rows that fit in one tile
  std::int64_t rows_until_fused_ = 1 << 15;
};

}  // namespace thetahat::graph
