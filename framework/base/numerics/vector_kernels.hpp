// Loops over rows in the widest vectors that the processor has.
//
// Every array is part of a Buffer and starts on a whole group. Kernels read and write its padding,
// which never reaches a result. The bits are the same under AVX2 and AVX-512.
#pragma once

#include <cstddef>

#include "base/numerics/operation.hpp"

namespace thetahat::numerics {

/// `out` may be one of the operands. Operands that the operation lacks are not read.
using ElementwiseKernel = void (*)(const double* a, const double* b, const double* c, double* out,
                                   std::size_t count);

/// Bit i of `shared` says that operand i is one number for all rows.
ElementwiseKernel elementwise_kernel(Operation operation, unsigned shared);

/// The sum of weigh(w, a * b), bit for bit what the elementwise kernels and a plain sum would give.
using SumKernel = double (*)(const double* a, const double* b, const double* w, std::size_t count);

/// Without a second factor or weights, `b` or `w` is not read.
SumKernel sum_kernel(bool two_factors, bool weighted);

/// The sum of log1p(a).
SumKernel log1p_sum_kernel();

/// A sum to twice the precision: high + low.
struct ExactSum {
  double high = 0;
  double low = 0;
};

void add_exactly(ExactSum& total, const double* values, std::size_t count);

/// The least of `values`, or the greatest; NaN if any is.
double extreme(const double* values, std::size_t count, bool greatest);

/// out = constant + the sum over j of coefficients[j] * columns[j].
void combine_columns(double constant, const double* coefficients, const double* const* columns,
                     std::size_t column_count, double* out, std::size_t count);

struct DesignColumns {
  const double* const* values;
  std::size_t count;
  bool starts_with_ones = false;  ///< the first column is known to be all 1, which saves work
};

/// Adds to each totals[j] the sum of values * columns[j].
void add_dot_products(const double* values, DesignColumns columns, double* totals,
                      std::size_t count);

/// Adds to totals[j * columns.count + k], for k <= j, the sum of weights * columns[j] * columns[k].
void add_weighted_products(const double* weights, DesignColumns columns, double* totals,
                           std::size_t count);

/// 8 where the kernels use AVX-512, 4 where they use AVX2, and otherwise 0.
std::size_t x86_lanes();

/// Names the vector instructions in use, alike for those that give the same bits.
const char* vector_arithmetic();

/// Caps the vector width at "avx512", "avx2" or "none", and says whether that is one of them.
/// On ARM only "none" has an effect. Kernels fetched earlier keep their width.
bool limit_vector_width(const char* name);

}  // namespace thetahat::numerics
