// The words for code that the grammar does not accept.
#pragma once

#include <cstddef>
#include <optional>

#include "base/errors/input_error.hpp"

namespace thetahat::language {

/// What the grammar needed at the place where it stopped.
enum class Expected {
  value,
  target,
  tilde_or_equals,
  tilde,
  closing_bracket,
  comma_or_closing_bracket,
  closing_quote,
  end_of_number,
  end_of_comparison,
  end_of_statement,
  end_of_expression,
  end_of_target,
};

/// `open_bracket` is the offset of the innermost bracket that is open at `offset`.
InputError syntax_error(const errors::Snippet& code, std::size_t offset, Expected expected,
                        std::optional<std::size_t> open_bracket);

}  // namespace thetahat::language
