// AVX-512 code for a run of steps.
#pragma once

#include <span>

#include "modelling/graph/jit/registers.hpp"

namespace thetahat::graph {

class Assembler : public Registers {
 public:
  using Function = Instruction::Function;

  /// Each reduction takes two registers for the length of a loop.
  static constexpr std::size_t most_reductions = 9;

  /// Reserves room for the code of `steps` steps in all.
  explicit Assembler(std::size_t steps);

  Function write(std::span<const Schedule::ScalarStep> steps);
  /// The code for a loop's steps, from `first` to the end of `steps`.
  Function write(std::span<const Schedule::VectorStep> steps, std::size_t first);

 private:
  using Inputs = std::array<Slot, 3>;

  Function begin(bool is_loop, std::size_t reserved);
  void compute_into(Slot out, LastReader last_reader, Operation operation, const Inputs& inputs);
  Mask decide(Operation operation, const Inputs& inputs);
  Register choose(Operation operation, const Inputs& inputs);
  Register calculate(Operation operation, const Inputs& inputs);
  void write_turn(std::span<const Schedule::VectorStep> steps, std::size_t first, std::size_t half,
                  const Xbyak::Label& done);
  void join(Kind kind, const Register& total, const Register& term, const Mask& lanes);
  void accumulate(const Schedule::VectorStep& step, const Register& total);
  void fold(const Schedule::VectorStep& step, int total);
};

}  // namespace thetahat::graph
