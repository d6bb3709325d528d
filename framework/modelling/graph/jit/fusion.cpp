#include "modelling/graph/jit/fusion.hpp"

#if defined(__x86_64__)
#include <algorithm>
#include <string>

#include "base/errors/log.hpp"
#include "modelling/graph/jit/assembler.hpp"

namespace thetahat::graph {
namespace {

class Fused final : public Instruction {
 public:
  Fused(std::shared_ptr<const Assembler> owner, Instruction::Function code)
      : owner_(std::move(owner)), function_(code) {}

  void run(std::size_t first_row, std::size_t count) override { function_(first_row, count, this); }
  Function function() const override { return function_; }

 private:
  std::shared_ptr<const Assembler> owner_;
  Instruction::Function function_;
};

/// The steps of a schedule, with its runs as code that is not yet allowed to run.
class Fuser {
 public:
  explicit Fuser(std::size_t steps)
      : assembler_(std::make_shared<Assembler>(steps, numerics::x86_lanes())) {}

  std::vector<Schedule::ScalarStep> fused(std::span<const Schedule::ScalarStep> steps) {
    const auto is_fusable = [](const Schedule::ScalarStep& step) {
      return step.instruction == nullptr && can_fuse(step.operation);
    };
    std::vector<Schedule::ScalarStep> result;
    while (!steps.empty()) {
      const std::size_t length = std::ranges::find_if_not(steps, is_fusable) - steps.begin();
      result.push_back(steps[0]);
      if (length > 1) result.back().instruction = keep(assembler_->write(steps.first(length)));
      steps = steps.subspan(std::max<std::size_t>(length, 1));
    }
    return result;
  }

  std::vector<Schedule::VectorStep> fused(std::span<const Schedule::VectorStep> steps) {
    std::vector<Schedule::VectorStep> result;
    for (std::size_t first = 0, end = 0; first < steps.size(); first = std::max(end, first + 1)) {
      std::size_t reductions = 0;
      for (end = first; end < steps.size() && steps[end].is_fusable; ++end) {
        if (is_reduction(steps[end].kind) && ++reductions > Assembler::most_reductions) break;
      }
      result.push_back(steps[first]);
      if (end > first) result.back().instruction = keep(assembler_->write(steps.first(end), first));
    }
    return result;
  }

  void finish() { assembler_->setProtectModeRE(); }

  std::vector<std::unique_ptr<Instruction>> instructions;

 private:
  Instruction* keep(Instruction::Function code) {
    return instructions.emplace_back(std::make_unique<Fused>(assembler_, code)).get();
  }

  std::shared_ptr<Assembler> assembler_;
};

}  // namespace

void fuse(Schedule& schedule) {
  std::size_t steps = 0;
  for (const Schedule::Pass& pass : schedule.passes) {
    steps += pass.scalars.size();
    for (const Schedule::Loop& loop : pass.loops) steps += loop.steps.size();
  }
  if (steps < 2 || numerics::x86_lanes() == 0) return;
  try {
    Fuser fuser(steps);
    std::vector<Schedule::Pass> passes = schedule.passes;
    for (Schedule::Pass& pass : passes) {
      pass.scalars = fuser.fused(pass.scalars);
      for (Schedule::Loop& loop : pass.loops) loop.steps = fuser.fused(loop.steps);
    }
    fuser.finish();
    std::ranges::move(fuser.instructions, std::back_inserter(schedule.instructions));
    schedule.passes = std::move(passes);
  } catch (const Xbyak::Error& error) {
    // Some systems forbid running new code. The steps then stay as they are.
    errors::log_warning(std::string("formulas could not be made into machine code (") +
                        error.what() + "); the results are the same, but take longer");
  }
}

}  // namespace thetahat::graph
#else
void thetahat::graph::fuse(Schedule& /*schedule*/) {}
#endif
