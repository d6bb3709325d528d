// In a loop, rdi is the tile's first row, rsi the rows left, and k7 marks the lanes that hold rows.
// A reduction has one register for lanes 0 to 7 and one for 8 to 15. k1 is scratch.
#if defined(__x86_64__)
#include "modelling/graph/jit/assembler.hpp"

#include <bit>
#include <stdexcept>

#include "base/numerics/special.hpp"

namespace thetahat::graph {
namespace {

constexpr std::size_t most_bytes_a_step = 800;

constexpr double sign_bit = -0.0;
constexpr double other_bits = std::bit_cast<double>(~std::uint64_t{0} >> 1);
constexpr std::array<double, 2> infinities{-infinity, infinity};

}  // namespace

Assembler::Assembler(std::size_t steps) : Registers(most_bytes_a_step * steps) {}

Assembler::Function Assembler::begin(bool is_loop, std::size_t reserved) {
  align(16);
  const auto function = getCurr<Function>();
  start(is_loop, reserved);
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
    vcmppd(out, a, b, operation == equal ? is_equal : operation == less ? is_less : is_at_most);
    return out;
  }
  const Mask a = nonzero(inputs[0]), b = operation == logical_not ? a : nonzero(inputs[1]);
  const Mask out = vacant_mask();
  if (operation == logical_not) {
    knotb(out, a);
  } else if (operation == logical_and) {
    kandb(out, a, b);
  } else if (operation == logical_or) {
    korb(out, a, b);
  } else {
    throw std::logic_error("this logical operation has no machine code");
  }
  return out;
}

Assembler::Register Assembler::choose(Operation operation, const Inputs& inputs) {
  Mask taken = nonzero(inputs[0]);
  if (operation == Operation::absorb) {
    kandb(k1, taken, nonzero(inputs[1]));
    taken = k1;
  }
  const bool selects = operation == Operation::select;
  const Register a = read(inputs[selects ? 2 : 0]), b = read(inputs[1]), out = vacant_vector();
  selects ? vblendmpd(out | taken, a, b) : vmulpd(out | taken | T_z, a, b);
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
    case round: vrndscalepd(out, a, 8); break;
    case floor: vrndscalepd(out, a, 9); break;
    case ceil: vrndscalepd(out, a, 10); break;
    case add: vaddpd(out, a, b); break;
    case subtract: vsubpd(out, a, b); break;
    case multiply: vmulpd(out, a, b); break;
    case divide: vdivpd(out, a, b); break;
    case min:
    case max:  // The instructions give b for a tie, or if either is NaN.
      operation == min ? vminpd(out, a, b) : vmaxpd(out, a, b);
      vcmppd(k1, a, a, has_nan);
      vmovapd(out | k1, a);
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

/// Joins `term` to `total` in the marked `lanes`; k0 marks all. An extreme that is NaN stays NaN.
void Assembler::join(Kind kind, const Register& total, const Register& term, const Mask& lanes) {
  if (kind == Kind::sum) return vaddpd(total | lanes, total, term);
  vcmppd(k1 | lanes, total, total, has_no_nan);
  kind == Kind::least ? vminpd(total | k1, total, term) : vmaxpd(total | k1, total, term);
}

void Assembler::accumulate(const Schedule::VectorStep& step, const Register& total) {
  const Mask counted = step.weighted ? nonzero(step.c) : k0;
  const Register scratch = vector(1);
  Register term = read(step.a);
  if (step.two_factors) {
    vmulpd(scratch, term, read(step.b));
    term = scratch;
  }
  if (step.weighted) {
    vmulpd(scratch | counted | T_z, read(step.c), term);
    term = scratch;
  }
  join(step.kind, total, term, k7);
}

void Assembler::fold(const Schedule::VectorStep& step, int total) {
  join(step.kind, Xbyak::Zmm(total), Xbyak::Zmm(total + 1), k0);
  vextractf64x4(ymm1, Xbyak::Zmm(total), 1);
  join(step.kind, Xbyak::Ymm(total), ymm1, k0);
  vextractf64x2(xmm1, Xbyak::Ymm(total), 1);
  const Register low(total);
  join(step.kind, low, xmm1, k0);
  vunpckhpd(xmm1, low, low);
  join(step.kind, low, xmm1, k0);
  if (step.kind != Kind::sum) vaddpd(low, low, xmm0);  // Adding 0 turns -0 into 0.

  Xbyak::Label is_first_tile;
  test(rdi, rdi);
  jz(is_first_tile);
  vmovddup(xmm1, address_of(step.out));
  join(step.kind, low, xmm1, k0);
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

/// Eight rows, which go to one half of each reduction's lanes.
void Assembler::write_turn(std::span<const Schedule::VectorStep> steps, std::size_t first,
                           std::size_t half, const Xbyak::Label& done) {
  Xbyak::Label body;
  cmp(rsi, 8);
  jge(body);
  test(rsi, rsi);
  jle(done, T_NEAR);
  mov(eax, 0xFF);
  bzhi(eax, eax, esi);
  kmovb(k7, eax);
  L(body);
  start_turn();
  std::size_t reductions = 0;
  for (now = first; now < steps.size(); ++now) {
    const Schedule::VectorStep& step = steps[now];
    if (is_reduction(step.kind)) {
      accumulate(step, vector(first_reserved + 2 * reductions++ + half));
      continue;
    }
    const bool stays_here = step.last_reader < steps.size();
    compute_into(step.out, stays_here ? LastReader(step.last_reader) : std::nullopt, step.operation,
                 {step.a, step.b, step.c});
  }
  add(r8, 64);
  add(r9, 64);
  sub(rsi, 8);
}

Assembler::Function Assembler::write(std::span<const Schedule::VectorStep> steps,
                                     std::size_t first) {
  std::vector<const Schedule::VectorStep*> reductions;
  for (const Schedule::VectorStep& step : steps.subspan(first)) {
    if (is_reduction(step.kind)) reductions.push_back(&step);
  }
  const Function function = begin(true, 2 * reductions.size());
  for (std::size_t i = 0; i < 2 * reductions.size(); ++i) {
    const Kind kind = reductions[i / 2]->kind;
    if (kind == Kind::sum) vmovapd(vector(first_reserved + i), zmm0);
    if (kind != Kind::sum)
      vorpd(vector(first_reserved + i), zmm0, constant(infinities[kind == Kind::least ? 1 : 0]));
  }
  for (const Schedule::VectorStep& step : steps.subspan(first)) {
    if (is_reduction(step.kind)) continue;
    for (const Slot slot : {step.a, step.b, step.c}) pin(slot);
  }

  Xbyak::Label turn, done;
  xor_(r8d, r8d);
  lea(r9, ptr[rdi * 8]);
  kxnorb(k7, k7, k7);
  L(turn);
  for (const std::size_t half : {0, 1}) write_turn(steps, first, half, done);
  jmp(turn, T_NEAR);

  L(done);
  for (std::size_t i = 0; i < reductions.size(); ++i)
    fold(*reductions[i], static_cast<int>(first_reserved + 2 * i));
  vzeroupper();
  ret();
  return function;
}

}  // namespace thetahat::graph
#endif
