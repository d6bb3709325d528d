// Correlation matrices, as the language writes them: covariance(s, R) and R ~ lkj(eta).
#pragma once

#include <optional>

#include "modelling/compiler/compiler.hpp"

namespace thetahat::compiler {

/// `covariance(s, R)`, whose element [i,j] is s[i] s[j] R[i,j]. `axis` is its side, if the use
/// shows that.
Value compile_scaled_correlations(Compiler& compiler, const language::Expression& call,
                                  std::optional<Axis> axis);

/// A square matrix, or an array of them. A parameter that is passed straight becomes a correlation
/// matrix. Gives each matrix's elements below the diagonal.
std::vector<Nodes> compile_correlations(Compiler& compiler, const language::Expression& given);

bool calls_lkj(const Compiler& compiler, const language::Expression& expression);
distributions::DistributionPointer compile_lkj(Compiler& compiler, const language::Expression& call,
                                               std::size_t side);

/// The whole matrix, row after row.
Nodes correlation_matrix(const Nodes& below_diagonal);

}  // namespace thetahat::compiler
