// What has to be learnt from TOML's raw text, because toml++ does not tell it.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "base/errors/location.hpp"

namespace thetahat::experiment {

/// Throws an InputError for keys and values that nest so deep that toml++ could run out of stack.
void check_toml_nesting(const std::shared_ptr<const errors::SourceFile>& file);

/// The offset of the first `=` outside quotes, or npos.
std::size_t find_equals_sign(std::string_view toml);

/// A string or key, with the place in the file of each of its bytes. `decoded.where` starts at its
/// opening quote, if it has one.
errors::Snippet snippet_of(const Name& decoded);

}  // namespace thetahat::experiment
