// Conversion from the encodings that the C library knows, by iconv(3).
#pragma once

#include <memory>
#include <string>

namespace thetahat::os {

/// Copies share one converter.
using Utf8Converter = std::shared_ptr<void>;

/// Null if `iconv --list` has no encoding of that name.
Utf8Converter open_utf8_converter(const std::string& encoding);

/// Appends the text of `bytes` to `utf8`. At the first invalid or incomplete character it stops,
/// and returns false.
bool convert_to_utf8(const Utf8Converter& converter, std::string bytes, std::string& utf8);

}  // namespace thetahat::os
