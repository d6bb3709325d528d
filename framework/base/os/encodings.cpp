#include "base/os/encodings.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

namespace thetahat::os {

Utf8Converter open_utf8_converter(const std::string& encoding) {
  // To iconv, no name means the locale's encoding, and a slash starts options that skip bad bytes.
  if (encoding.empty() || encoding.find('/') != std::string::npos) return nullptr;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return nullptr;
  return {converter, iconv_close};
}

bool convert_to_utf8(const Utf8Converter& converter, std::string bytes, std::string& utf8) {
  utf8.reserve(utf8.size() + bytes.size());
  bool is_valid = true;
  std::array<char, 1 << 12> buffer;
  const auto convert_some = [&](char** in, std::size_t* in_left) {
    char* out = buffer.data();
    std::size_t out_left = buffer.size();
    const bool stopped =
        iconv(converter.get(), in, in_left, &out, &out_left) == static_cast<std::size_t>(-1);
    if (stopped && errno != E2BIG) is_valid = false;
    utf8.append(buffer.data(), out);
  };
  char* in = bytes.data();
  for (std::size_t in_left = bytes.size(); in_left > 0 && is_valid;) convert_some(&in, &in_left);
  // Encodings such as windows-1258 hold back a letter in case an accent follows, until flushed.
  convert_some(nullptr, nullptr);
  return is_valid;
}

}  // namespace thetahat::os
