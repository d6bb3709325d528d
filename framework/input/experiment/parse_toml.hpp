#pragma once

#include <memory>
#include <string>

#include "base/errors/location.hpp"
#include "input/experiment/setting.hpp"

namespace thetahat::experiment {

// Both throw an InputError.

/// A source for `bytes`, which must be UTF-8.
std::shared_ptr<const errors::SourceFile> toml_source(std::string name, std::string bytes);

/// The document's top table.
Setting parse_toml(const std::shared_ptr<const errors::SourceFile>& file);

}  // namespace thetahat::experiment
