// The elementwise operations that both the model language and plugins' formulas know by name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "modelling/graph/graph.hpp"

namespace thetahat::distributions {

struct NamedOperation {
  std::string_view name;
  std::size_t operands;
  Node (*build)(NodeSpan operands);
  bool is_function = false;  ///< the model language writes name(...)
};

/// Null if no operation has that name.
const NamedOperation* find_operation(std::string_view name);

std::vector<std::string> elementwise_function_names();

}  // namespace thetahat::distributions
