// The operations that AVX2 and AVX-512 spell differently.
#pragma once

#include <xbyak/xbyak.h>

#include <array>
#include <optional>

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// Vector register 0 is zero and 1 is scratch. A *mask* marks some lanes: it is one of AVX-512's
/// mask registers, or under AVX2 one of the last vector registers, with all ones in those lanes.
class InstructionSet : public Xbyak::CodeGenerator {
 protected:
  using Register = Xbyak::Xmm;
  struct Mask {
    std::size_t place;
  };
  static constexpr Mask scratch_mask{0};

  /// A number in each of AVX2's lanes. AVX-512 reads the first.
  using Constant = std::array<double, 4>;

  /// The predicates of vcmppd.
  enum Comparison : std::uint8_t {
    is_equal = 0,
    has_nan = 3,
    differs = 4,
    has_no_nan = 7,
    is_less = 17,
    is_at_most = 18
  };
  /// The modes of vroundpd, with no exception for an inexact result.
  enum Rounding : std::uint8_t { to_nearest = 8, downward = 9, upward = 10 };

  /// `lanes` is 4 for AVX2 and 8 for AVX-512.
  InstructionSet(std::size_t bytes, std::size_t lanes)
      : CodeGenerator(bytes, Xbyak::DontSetProtectRWE), lanes_(lanes) {}

  std::size_t lanes() const { return lanes_; }
  bool is_avx512() const { return lanes_ == 8; }
  std::size_t vector_count() const { return is_avx512() ? 32 : 12; }
  /// With the scratch mask.
  std::size_t mask_count() const { return is_avx512() ? 6 : 4; }

  /// Outside a loop, registers are as narrow as they can be.
  Register vector(std::size_t index) const;
  Xbyak::Address constant(const Constant& value);

  void compare(Mask out, const Register& a, const Register& b, Comparison comparison);
  void mask_and(Mask out, Mask a, Mask b);
  void mask_or(Mask out, Mask a, Mask b);
  void mask_not(Mask out, Mask a);
  /// 1 in the marked lanes, and 0 in the others.
  void to_number(const Register& out, Mask marked);
  /// `b` in the marked lanes, and `a` in the others.
  void blend(const Register& out, Mask marked, const Register& a, const Register& b);
  /// a b in the marked lanes, and 0 in the others.
  void multiply_marked(const Register& out, Mask marked, const Register& a, const Register& b);
  void round(const Register& out, const Register& a, Rounding rounding);

  /// Marks the first rsi lanes, which are fewer than all, as those that hold rows.
  void mark_last_rows();
  /// Joins `term` to the `total` of a reduction, in all lanes or in those of the last rows. An
  /// extreme that is NaN stays NaN. Spoils the scratch register and mask.
  void join(Kind kind, const Register& total, const Register& term, bool is_for_last_rows);

  bool is_loop = false;

 private:
  static Xbyak::Opmask opmask(Mask mask) { return Xbyak::Opmask(static_cast<int>(1 + mask.place)); }
  /// AVX2's register for a mask, as wide as `like`.
  static Register lanes_of(Mask mask, const Register& like);
  Register lanes_of(Mask mask) const { return lanes_of(mask, vector(0)); }

  std::size_t lanes_;
};

}  // namespace thetahat::graph
