#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace thetahat::numerics {

/// XXH3, which gives the same value on every machine and in every version of the library.
std::uint64_t hash64(std::string_view bytes);

/// Its 128 bits as 32 hexadecimal digits.
std::string hash_text(std::string_view bytes);
std::string hash_file(const std::filesystem::path& file);

}  // namespace thetahat::numerics
