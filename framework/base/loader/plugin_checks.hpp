#pragma once

#include <thetahat/abi.h>

#include <filesystem>
#include <string_view>

namespace thetahat::loader {

/// For a component, an argument or an option.
bool is_valid_name(std::string_view name);
inline constexpr const char* advice_on_names =
    "use letters, digits and _, with no digit first; 'and', 'or' and 'not' are taken";

/// Throws an InputError that names `file` unless the table and all that it points to keep to the
/// ABI. The rest of the host then reads descriptors without further checks.
void check_plugin(const th_plugin* plugin, const std::filesystem::path& file);

}  // namespace thetahat::loader
