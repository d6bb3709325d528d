#include "modelling/graph/evaluate/steps.hpp"

#include <algorithm>

#include "base/numerics/buffer.hpp"
#include "modelling/graph/jit/fusion.hpp"

namespace thetahat::graph {
namespace {

/// The commonest operations are written out, as a call would cost more than they do.
inline void run_scalar(const Schedule::ScalarStep& step) {
  if (step.instruction != nullptr) return step.instruction->run(0, 1);
  const double a = *step.a;
  const double b = *step.b;
  switch (step.operation) {
    case Operation::negate: *step.out = -a; break;
    case Operation::add: *step.out = a + b; break;
    case Operation::subtract: *step.out = a - b; break;
    case Operation::multiply: *step.out = a * b; break;
    case Operation::divide: *step.out = a / b; break;
    case Operation::absorb: *step.out = a == 0 || b == 0 ? 0 : a * b; break;
    case Operation::copy:
    case Operation::logical_not:
    case Operation::exp:
    case Operation::expm1:
    case Operation::log:
    case Operation::log1p:
    case Operation::log1pmx:
    case Operation::log10:
    case Operation::sqrt:
    case Operation::abs:
    case Operation::sin:
    case Operation::cos:
    case Operation::tan:
    case Operation::atan:
    case Operation::tanh:
    case Operation::floor:
    case Operation::ceil:
    case Operation::round:
    case Operation::lgamma:
    case Operation::digamma:
    case Operation::trigamma:
    case Operation::tetragamma:
    case Operation::power:
    case Operation::min:
    case Operation::max:
    case Operation::equal:
    case Operation::less:
    case Operation::less_equal:
    case Operation::logical_and:
    case Operation::logical_or:
    case Operation::weigh:
    case Operation::select: *step.out = compute(step.operation, a, b, *step.c);
  }
}

void run_vector(std::size_t first, std::size_t count, const Schedule::VectorStep& step) {
  step.kernel(step.a.at(first), step.b.at(first), step.c.at(first), step.out.at(first), count);
}

Instruction::Function function_of(const Schedule::ScalarStep& /*step*/) {
  return [](std::size_t /*first*/, std::size_t /*count*/, void* own) {
    run_scalar(*static_cast<const Schedule::ScalarStep*>(own));
  };
}

Instruction::Function function_of(const Schedule::VectorStep& /*step*/) {
  return [](std::size_t first, std::size_t count, void* own) {
    run_vector(first, count, *static_cast<const Schedule::VectorStep*>(own));
  };
}

void run_loop(const Schedule::Loop& loop, std::size_t first, std::size_t end) {
  do {  // Once even for no rows, which resets the reductions.
    const std::size_t count = std::min(numerics::tile_rows, end - first);
    for (const Schedule::VectorStep& step : loop.steps) {
      step.instruction != nullptr ? step.instruction->run(first, count)
                                  : run_vector(first, count, step);
    }
    first += numerics::tile_rows;
  } while (first < end);
}

}  // namespace

void Schedule::list_calls() {
  const auto add = [this](auto& step, std::size_t count) {
    calls_.push_back(step.instruction != nullptr
                         ? Call{step.instruction->function(), step.instruction, count}
                         : Call{function_of(step), &step, count});
  };
  for (Pass& pass : passes) {
    for (ScalarStep& step : pass.scalars) add(step, 1);
    for (Loop& loop : pass.loops) {
      if (loop.extent != per_row && loop.extent > numerics::tile_rows) return calls_.clear();
      for (VectorStep& step : loop.steps) add(step, loop.extent == per_row ? 0 : loop.extent);
    }
  }
}

void Schedule::run_passes(const DataSet& data, std::size_t first_row) {
  if (rows_until_fused_ > 0) {
    rows_until_fused_ -= static_cast<std::int64_t>(numerics::tile_rows);
    for (const Pass& pass : passes)
      rows_until_fused_ -= static_cast<std::int64_t>(pass.loops.size() * data.rows / 4);
    if (rows_until_fused_ <= 0) {
      fuse(*this);
      list_calls();
    }
  }
  for (const Pass& pass : passes) {
    for (const ScalarStep& step : pass.scalars) run_scalar(step);
    for (const Loop& loop : pass.loops)
      run_loop(loop, first_row, first_row + data.length(loop.extent));
  }
}

}  // namespace thetahat::graph
