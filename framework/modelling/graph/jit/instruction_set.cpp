// The lanes of the last rows are marked in k7, or under AVX2 in the memory that r11 points to.
#if defined(__x86_64__)
#include "modelling/graph/jit/instruction_set.hpp"

namespace thetahat::graph {
namespace {

constexpr std::array<double, 4> ones_in_lanes{1, 1, 1, 1};
/// The four words that end k places after the middle mark 4 - k lanes.
constexpr std::array<std::int64_t, 8> sliding_marks{-1, -1, -1, -1, 0, 0, 0, 0};

}  // namespace

InstructionSet::Register InstructionSet::vector(std::size_t index) const {
  const auto number = static_cast<int>(index);
  if (!is_loop) return Register(number);
  return {is_avx512() ? Xbyak::Operand::ZMM : Xbyak::Operand::YMM, number};
}

InstructionSet::Register InstructionSet::lanes_of(Mask mask, const Register& like) {
  return {like.getKind(), static_cast<int>(15 - mask.place)};
}

Xbyak::Address InstructionSet::constant(const Constant& value) {
  mov(rax, reinterpret_cast<std::uintptr_t>(value.data()));
  return is_avx512() ? ptr_b[rax] : ptr[rax];
}

void InstructionSet::compare(Mask out, const Register& a, const Register& b,
                             Comparison comparison) {
  is_avx512() ? vcmppd(opmask(out), a, b, comparison) : vcmppd(lanes_of(out, a), a, b, comparison);
}

void InstructionSet::mask_and(Mask out, Mask a, Mask b) {
  is_avx512() ? kandb(opmask(out), opmask(a), opmask(b))
              : vandpd(lanes_of(out), lanes_of(a), lanes_of(b));
}

void InstructionSet::mask_or(Mask out, Mask a, Mask b) {
  is_avx512() ? korb(opmask(out), opmask(a), opmask(b))
              : vorpd(lanes_of(out), lanes_of(a), lanes_of(b));
}

/// A word of all ones is a NaN, and so is not equal to 0.
void InstructionSet::mask_not(Mask out, Mask a) {
  is_avx512() ? knotb(opmask(out), opmask(a)) : compare(out, lanes_of(a), vector(0), is_equal);
}

void InstructionSet::to_number(const Register& out, Mask marked) {
  is_avx512() ? vorpd(out | opmask(marked) | T_z, vector(0), constant(ones_in_lanes))
              : vandpd(out, lanes_of(marked), constant(ones_in_lanes));
}

void InstructionSet::blend(const Register& out, Mask marked, const Register& a, const Register& b) {
  is_avx512() ? vblendmpd(out | opmask(marked), a, b) : vblendvpd(out, a, b, lanes_of(marked, a));
}

void InstructionSet::multiply_marked(const Register& out, Mask marked, const Register& a,
                                     const Register& b) {
  if (is_avx512()) return vmulpd(out | opmask(marked) | T_z, a, b);
  vmulpd(out, a, b);
  vandpd(out, out, lanes_of(marked));
}

void InstructionSet::round(const Register& out, const Register& a, Rounding rounding) {
  is_avx512() ? vrndscalepd(out, a, rounding) : vroundpd(out, a, rounding);
}

void InstructionSet::mark_last_rows() {
  if (is_avx512()) {
    mov(eax, 0xFF);
    bzhi(eax, eax, esi);
    kmovb(k7, eax);
    return;
  }
  mov(r11, reinterpret_cast<std::uintptr_t>(&sliding_marks[4]));
  lea(rax, ptr[rsi * 8]);
  sub(r11, rax);
}

void InstructionSet::join(Kind kind, const Register& total, const Register& term,
                          bool is_for_last_rows) {
  const auto extreme = [&](const Register& out) {
    kind == Kind::least ? vminpd(out, total, term) : vmaxpd(out, total, term);
  };
  if (is_avx512()) {
    const Xbyak::Opmask rows = is_for_last_rows ? k7 : k0;
    if (kind == Kind::sum) return vaddpd(total | rows, total, term);
    vcmppd(k1 | rows, total, total, has_no_nan);
    return extreme(total | k1);
  }
  const Register scratch(total.getKind(), 1), marks = lanes_of(scratch_mask, total);
  if (kind == Kind::sum) {
    // A sum starts at +0 and so is never -0: adding 0 leaves its bits.
    if (is_for_last_rows) vandpd(scratch, term, ptr[r11]);
    return vaddpd(total, total, is_for_last_rows ? scratch : term);
  }
  extreme(scratch);
  compare(scratch_mask, total, total, has_no_nan);
  if (is_for_last_rows) vandpd(marks, marks, ptr[r11]);
  blend(total, scratch_mask, total, scratch);
}

}  // namespace thetahat::graph
#endif
