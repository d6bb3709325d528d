// AVX2 or AVX-512 code for a run of steps.
#pragma once

#include <span>

#include "modelling/graph/jit/registers.hpp"

namespace thetahat::graph {

class Assembler : public Registers {
 public:
  using Function = Instruction::Function;

  /// Under AVX-512, each reduction takes two registers for the length of a loop.
  static constexpr std::size_t most_reductions = 9;

  /// Reserves room for the code of `steps` steps in all.
  Assembler(std::size_t steps, std::size_t lanes);

  Function write(std::span<const Schedule::ScalarStep> steps);
  /// The code for a loop's steps, from `first` to the end of `steps`.
  Function write(std::span<const Schedule::VectorStep> steps, std::size_t first);

 private:
  using Inputs = std::array<Slot, 3>;

  Function begin(bool for_loop, std::size_t reserved);
  void compute_into(Slot out, LastReader last_reader, Operation operation, const Inputs& inputs);
  Mask decide(Operation operation, const Inputs& inputs);
  Register choose(Operation operation, const Inputs& inputs);
  Register calculate(Operation operation, const Inputs& inputs);
  void write_turn(std::span<const Schedule::VectorStep> steps, std::size_t first, std::size_t half,
                  bool is_last);
  void write_marked_turns(std::span<const Schedule::VectorStep> steps, std::size_t first);
  void write_whole_turns(std::span<const Schedule::VectorStep> steps, std::size_t first);
  void start_total(Kind kind, std::size_t reduction);
  void accumulate(const Schedule::VectorStep& step, std::size_t reduction, std::size_t half,
                  bool is_last);
  void fold(const Schedule::VectorStep& step, std::size_t reduction);
};

}  // namespace thetahat::graph
