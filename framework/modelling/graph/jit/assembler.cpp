// In a loop, rdi is the tile's first row and rsi the rows left. A reduction has 16 lanes, and row i
// goes to lane i mod 16. Under AVX-512 they are two registers. AVX2 has too few, so there they lie
// on the stack, and r10 is the address of this turn's four in the first reduction.
#if defined(__x86_64__)
#include "modelling/graph/jit/assembler.hpp"

#include <bit>
#include <stdexcept>

#include "base/numerics/special.hpp"

namespace thetahat::graph {
namespace {

constexpr std::size_t most_bytes_a_step = 1200;

constexpr std::size_t bytes_a_total = 16 * sizeof(double);

constexpr std::array<double, 4> in_each_lane(double value) { return {value, value, value, value}; }
constexpr auto sign_bit = in_each_lane(-0.0);
constexpr auto other_bits = in_each_lane(std::bit_cast<double>(~std::uint64_t{0} >> 1));
constexpr std::array infinities{in_each_lane(-infinity), in_each_lane(infinity)};

}  // namespace

Assembler::Assembler(std::size_t steps, std::size_t lanes)
    : Registers(most_bytes_a_step * steps, lanes) {}

Assembler::Function Assembler::begin(bool for_loop, std::size_t reserved) {
  align(16);
  const auto function = getCurr<Function>();
  start(for_loop, reserved);
  return function;
}

void Assembler::compute_into(Slot out, LastReader last_reader, Operation operation,
                             const Inputs& inputs) {
  using enum Operation;
  const bool is_masked = operation == weigh || operation == absorb;
  if (is_masked && is_truth(inputs[0]) && is_truth(inputs[1])) operation = logical_and;
  if (gives_logical(operation)) return hold(out, last_reader, decide(operation, inputs));
  hold(out, last_reader,
       is_masked || operation == select ? choose(operation, inputs) : calculate(operation, inputs));
}

Assembler::Mask Assembler::decide(Operation operation, const Inputs& inputs) {
  using enum Operation;
  if (operation == equal || operation == less || operation == less_equal) {
    const Register a = read(inputs[0]), b = read(inputs[1]);
    const Mask out = vacant_mask();
    compare(out, a, b, operation == equal ? is_equal : operation == less ? is_less : is_at_most);
    return out;
  }
  const Mask a = nonzero(inputs[0]), b = operation == logical_not ? a : nonzero(inputs[1]);
  const Mask out = vacant_mask();
  if (operation == logical_not) {
    mask_not(out, a);
  } else if (operation == logical_and) {
    mask_and(out, a, b);
  } else if (operation == logical_or) {
    mask_or(out, a, b);
  } else {
    throw std::logic_error("this logical operation has no machine code");
  }
  return out;
}

Assembler::Register Assembler::choose(Operation operation, const Inputs& inputs) {
  Mask taken = nonzero(inputs[0]);
  if (operation == Operation::absorb) {
    mask_and(scratch_mask, taken, nonzero(inputs[1]));
    taken = scratch_mask;
  }
  const bool selects = operation == Operation::select;
  const Register a = read(inputs[selects ? 2 : 0]), b = read(inputs[1]), out = vacant_vector();
  selects ? blend(out, taken, a, b) : multiply_marked(out, taken, a, b);
  return out;
}

Assembler::Register Assembler::calculate(Operation operation, const Inputs& inputs) {
  using enum Operation;
  const Register a = read(inputs[0]), b = operand_count(operation) > 1 ? read(inputs[1]) : a;
  const Register out = vacant_vector();
  switch (operation) {
    case copy: vmovapd(out, a); break;
    case negate: vxorpd(out, a, constant(sign_bit)); break;
    case abs: vandpd(out, a, constant(other_bits)); break;
    case sqrt: vsqrtpd(out, a); break;
    case round: Registers::round(out, a, to_nearest); break;
    case floor: Registers::round(out, a, downward); break;
    case ceil: Registers::round(out, a, upward); break;
    case add: vaddpd(out, a, b); break;
    case subtract: vsubpd(out, a, b); break;
    case multiply: vmulpd(out, a, b); break;
    case divide: vdivpd(out, a, b); break;
    case min:
    case max:  // The instructions give b for a tie, or if either is NaN.
      operation == min ? vminpd(out, a, b) : vmaxpd(out, a, b);
      compare(scratch_mask, a, a, has_nan);
      blend(out, scratch_mask, out, a);
      break;
    // Written by `decide` and `choose`.
    case logical_not:
    case equal:
    case less:
    case less_equal:
    case logical_and:
    case logical_or:
    case weigh:
    case absorb:
    case select:
    // Not fused, by operation_table.
    case exp:
    case expm1:
    case log:
    case log1p:
    case log1pmx:
    case log10:
    case sin:
    case cos:
    case tan:
    case atan:
    case tanh:
    case lgamma:
    case digamma:
    case trigamma:
    case tetragamma:
    case power: throw std::logic_error("this operation has no machine code here");
  }
  return out;
}

void Assembler::start_total(Kind kind, std::size_t reduction) {
  for (std::size_t part = 0; part < 16 / lanes(); ++part) {
    const Register total = vector(first_reserved + (is_avx512() ? 2 * reduction + part : 0));
    if (is_avx512() || part == 0) {
      kind == Kind::sum
          ? vmovapd(total, vector(0))
          : vorpd(total, vector(0), constant(infinities[kind == Kind::least ? 1 : 0]));
    }
    if (!is_avx512()) vmovapd(ptr[rsp + reduction * bytes_a_total + 32 * part], total);
  }
}

void Assembler::accumulate(const Schedule::VectorStep& step, std::size_t reduction,
                           std::size_t half, bool is_last) {
  const Mask counted = step.weighted ? nonzero(step.c) : scratch_mask;
  const Register scratch = vector(1);
  Register term = read(step.a);
  if (step.two_factors) {
    vmulpd(scratch, term, read(step.b));
    term = scratch;
  }
  if (step.weighted) {
    multiply_marked(scratch, counted, read(step.c), term);
    term = scratch;
  }
  if (is_avx512())
    return join(step.kind, vector(first_reserved + 2 * reduction + half), term, is_last);
  const Register total = vector(first_reserved);
  vmovapd(total, ptr[r10 + reduction * bytes_a_total]);
  join(step.kind, total, term, is_last);
  vmovapd(ptr[r10 + reduction * bytes_a_total], total);
}

/// Joins the upper half of the lanes to the lower, until one is left.
void Assembler::fold(const Schedule::VectorStep& step, std::size_t reduction) {
  const auto total = static_cast<int>(first_reserved + (is_avx512() ? 2 * reduction : 0));
  const auto join_all = [&](const Register& into, const Register& term) {
    join(step.kind, into, term, false);
  };
  if (is_avx512()) {
    join_all(Xbyak::Zmm(total), Xbyak::Zmm(total + 1));
    vextractf64x4(ymm1, Xbyak::Zmm(total), 1);
    join_all(Xbyak::Ymm(total), ymm1);
    vextractf64x2(xmm1, Xbyak::Ymm(total), 1);
  } else {
    for (int part = 0; part < 4; ++part)
      vmovapd(Xbyak::Ymm(total + part),
              ptr[rsp + reduction * bytes_a_total + std::size_t{32} * part]);
    join_all(Xbyak::Ymm(total), Xbyak::Ymm(total + 2));
    join_all(Xbyak::Ymm(total + 1), Xbyak::Ymm(total + 3));
    join_all(Xbyak::Ymm(total), Xbyak::Ymm(total + 1));
    vextractf128(xmm1, Xbyak::Ymm(total), 1);
  }
  const Register low(total);
  join_all(low, xmm1);
  vunpckhpd(xmm1, low, low);
  join_all(low, xmm1);
  if (step.kind != Kind::sum) vaddpd(low, low, xmm0);  // Adding 0 turns -0 into 0.

  Xbyak::Label is_first_tile;
  test(rdi, rdi);
  jz(is_first_tile);
  vmovddup(xmm1, address_of(step.out));
  join_all(low, xmm1);
  L(is_first_tile);
  store(step.out, low);
}

Assembler::Function Assembler::write(std::span<const Schedule::ScalarStep> steps) {
  const Function function = begin(false, 0);
  const auto slot = [](const double* number) { return Slot{const_cast<double*>(number)}; };
  for (now = 0; now < steps.size(); ++now) {
    const Schedule::ScalarStep& step = steps[now];
    compute_into({step.out}, std::nullopt, step.operation,
                 {slot(step.a), slot(step.b), slot(step.c)});
  }
  ret();
  return function;
}

/// One register of rows. Under AVX-512 they go to one `half` of each reduction's lanes.
void Assembler::write_turn(std::span<const Schedule::VectorStep> steps, std::size_t first,
                           std::size_t half, bool is_last) {
  if (!is_avx512()) {
    mov(r10, r8);
    and_(r10, bytes_a_total - 1);
    add(r10, rsp);
  }
  start_turn();
  std::size_t reductions = 0;
  for (now = first; now < steps.size(); ++now) {
    const Schedule::VectorStep& step = steps[now];
    if (is_reduction(step.kind)) {
      accumulate(step, reductions++, half, is_last);
      continue;
    }
    const bool stays_here = step.last_reader < steps.size();
    compute_into(step.out, stays_here ? LastReader(step.last_reader) : std::nullopt, step.operation,
                 {step.a, step.b, step.c});
  }
  add(r8, lanes() * sizeof(double));
  add(r9, lanes() * sizeof(double));
  sub(rsi, lanes());
}

/// Marking the lanes that hold rows costs AVX-512 nothing, so each turn can be the last.
void Assembler::write_marked_turns(std::span<const Schedule::VectorStep> steps, std::size_t first) {
  Xbyak::Label turn, done;
  kxnorb(k7, k7, k7);
  L(turn);
  for (const std::size_t half : {0, 1}) {
    Xbyak::Label body;
    cmp(rsi, lanes());
    jge(body);
    test(rsi, rsi);
    jle(done, T_NEAR);
    mark_last_rows();
    L(body);
    write_turn(steps, first, half, true);
  }
  jmp(turn, T_NEAR);
  L(done);
}

/// Whole turns, and then one for any rows that are left.
void Assembler::write_whole_turns(std::span<const Schedule::VectorStep> steps, std::size_t first) {
  Xbyak::Label turn, rest, done;
  cmp(rsi, lanes());
  jl(rest, T_NEAR);
  L(turn);
  write_turn(steps, first, 0, false);
  cmp(rsi, lanes());
  jge(turn, T_NEAR);
  L(rest);
  test(rsi, rsi);
  jle(done, T_NEAR);
  mark_last_rows();
  write_turn(steps, first, 0, true);
  L(done);
}

Assembler::Function Assembler::write(std::span<const Schedule::VectorStep> steps,
                                     std::size_t first) {
  std::vector<const Schedule::VectorStep*> reductions;
  for (const Schedule::VectorStep& step : steps.subspan(first)) {
    if (is_reduction(step.kind)) reductions.push_back(&step);
  }
  const bool uses_stack = !is_avx512() && !reductions.empty();
  const Function function = begin(true, uses_stack ? 1 : 2 * reductions.size());
  if (uses_stack) {
    mov(rcx, rsp);
    sub(rsp, bytes_a_total * reductions.size());
    and_(rsp, ~std::uint32_t{63});
  }
  for (std::size_t i = 0; i < reductions.size(); ++i) start_total(reductions[i]->kind, i);
  for (const Schedule::VectorStep& step : steps.subspan(first)) {
    if (is_reduction(step.kind)) continue;
    for (const Slot slot : {step.a, step.b, step.c}) pin(slot);
  }

  xor_(r8d, r8d);
  lea(r9, ptr[rdi * 8]);
  is_avx512() ? write_marked_turns(steps, first) : write_whole_turns(steps, first);
  for (std::size_t i = 0; i < reductions.size(); ++i) fold(*reductions[i], i);
  if (uses_stack) mov(rsp, rcx);
  vzeroupper();
  ret();
  return function;
}

}  // namespace thetahat::graph
#endif
