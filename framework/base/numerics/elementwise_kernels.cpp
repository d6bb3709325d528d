#include <array>
#include <string_view>
#include <utility>

#include "base/numerics/highway_targets.hpp"
#include "base/numerics/vector_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/numerics/elementwise_kernels.cpp"
#include <hwy/foreach_target.h>

#include "base/numerics/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace thetahat::numerics::HWY_NAMESPACE {

HWY_INLINE Vector truth(hn::Mask<Doubles> condition) {
  return hn::IfThenElseZero(condition, all(1));
}

template <Operation Which>
HWY_INLINE Vector compute_lanes(Vector a, Vector b, Vector c) {
  using enum Operation;
  switch (Which) {
    case copy: return a;
    case negate: return hn::Neg(a);
    case logical_not: return truth(is_zero(a));
    case exp: return vector_exp(a);
    case expm1: return vector_expm1(a);
    case log: return vector_log(a);
    case log1p: return vector_log1p(a);
    case log1pmx: return vector_log1pmx(a);
    case sqrt: return hn::Sqrt(a);
    case abs: return hn::Abs(a);
    case floor: return hn::Floor(a);
    case ceil: return hn::Ceil(a);
    case round: return hn::Round(a);
    case add: return hn::Add(a, b);
    case subtract: return hn::Sub(a, b);
    case multiply: return hn::Mul(a, b);
    case divide: return hn::Div(a, b);
    case min: return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(a)), a, b);
    case max: return hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(a)), a, b);
    case equal: return truth(hn::Eq(a, b));
    case less: return truth(hn::Lt(a, b));
    case less_equal: return truth(hn::Le(a, b));
    case logical_and: return hn::IfThenZeroElse(hn::Or(is_zero(a), is_zero(b)), all(1));
    case logical_or: return hn::IfThenZeroElse(hn::And(is_zero(a), is_zero(b)), all(1));
    case weigh: return hn::IfThenZeroElse(is_zero(a), hn::Mul(a, b));
    case absorb: return hn::IfThenZeroElse(hn::Or(is_zero(a), is_zero(b)), hn::Mul(a, b));
    case select: return hn::IfThenElse(is_zero(a), c, b);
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
    case power: break;  // Not vectorised: see scalar_loop.
  }
  return a;
}

template <Operation Which, unsigned Shared>
void vector_loop(const double* a, const double* b, const double* c, double* out,
                 std::size_t count) {
  constexpr std::size_t operands = operand_count(Which);
  Vector x = all((Shared & 1U) != 0 ? *a : 0);
  Vector y = all((Shared & 2U) != 0 ? *b : 0);
  Vector z = all((Shared & 4U) != 0 ? *c : 0);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < count; i += width) {
    if constexpr ((Shared & 1U) == 0) x = hn::Load(doubles, a + i);
    if constexpr ((Shared & 2U) == 0 && operands > 1) y = hn::Load(doubles, b + i);
    if constexpr ((Shared & 4U) == 0 && operands > 2) z = hn::Load(doubles, c + i);
    hn::Store(compute_lanes<Which>(x, y, z), doubles, out + i);
  }
}

/// For the operations that are rare in a model's inner loop.
template <Operation Which, unsigned Shared>
void scalar_loop(const double* a, const double* b, const double* /*c*/, double* out,
                 std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const double second = operand_count(Which) > 1 ? b[(Shared & 2U) != 0 ? 0 : i] : 0;
    out[i] = compute(Which, a[(Shared & 1U) != 0 ? 0 : i], second);
  }
}

constexpr std::size_t sharing_patterns = 8;

template <std::size_t Entry>
constexpr ElementwiseKernel table_entry() {
  constexpr auto operation = static_cast<Operation>(Entry / sharing_patterns);
  constexpr unsigned shared = Entry % sharing_patterns;
  constexpr unsigned all_shared = (1U << operand_count(operation)) - 1;
  if constexpr (shared > all_shared || (shared == all_shared && operation != Operation::copy)) {
    return nullptr;
  } else if constexpr (is_vectorised(operation)) {
    return &vector_loop<operation, shared>;
  } else {
    return &scalar_loop<operation, shared>;
  }
}

template <std::size_t... Entries>
constexpr auto make_table(std::index_sequence<Entries...> /*entries*/) {
  return std::array<ElementwiseKernel, sizeof...(Entries)>{table_entry<Entries>()...};
}

ElementwiseKernel find_elementwise(Operation operation, unsigned shared) {
  static constexpr auto table =
      make_table(std::make_index_sequence<operation_count * sharing_patterns>());
  return table.at(static_cast<std::size_t>(operation) * sharing_patterns + shared);
}

std::size_t count_x86_lanes() {
  return HWY_TARGET == HWY_AVX3 ? 8 : HWY_TARGET == HWY_AVX2 ? 4 : 0;
}

const char* name_arithmetic() {
  return HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 ? "AVX2 or AVX-512"
                                                          : hwy::TargetName(HWY_TARGET);
}

}  // namespace thetahat::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thetahat::numerics {

HWY_EXPORT(find_elementwise);
HWY_EXPORT(count_x86_lanes);
HWY_EXPORT(name_arithmetic);

ElementwiseKernel elementwise_kernel(Operation operation, unsigned shared) {
  return HWY_DYNAMIC_DISPATCH(find_elementwise)(operation, shared);
}

std::size_t x86_lanes() { return HWY_DYNAMIC_DISPATCH(count_x86_lanes)(); }

const char* vector_arithmetic() { return HWY_DYNAMIC_DISPATCH(name_arithmetic)(); }

bool limit_vector_width(const char* name) {
  const std::string_view cap = name;
  if (cap != "avx512" && cap != "avx2" && cap != "none") return false;
  constexpr std::int64_t all_vectors = HWY_AVX3 | HWY_AVX2 | HWY_NEON;
  hwy::DisableTargets(cap == "avx512" ? 0 : cap == "avx2" ? HWY_AVX3 : all_vectors);
  return true;
}

}  // namespace thetahat::numerics
#endif
