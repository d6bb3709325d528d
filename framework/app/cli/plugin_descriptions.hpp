// What the components say of themselves, for the terminal or as a page of the manual.
#pragma once

#include <string>

#include "base/loader/registry.hpp"

namespace thetahat::cli {

std::string list_components(const loader::Registry& registry);
/// Every component of that name. Throws an InputError if there is none.
std::string show_component(const loader::Registry& registry, const std::string& name);
/// All of them in full, as Markdown: docs/reference.md.
std::string reference_page(const loader::Registry& registry);

}  // namespace thetahat::cli
