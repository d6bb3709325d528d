#pragma once

#include <string>
#include <string_view>

#include "input/data/data_file.hpp"

namespace thetahat::data {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

/// The contents of all its members, joined. Throws an InputError if it is damaged, cut short, or
/// holds more than `most_unpacked_bytes`.
std::string gunzip(const DataFile& file, std::string_view packed);

}  // namespace thetahat::data
