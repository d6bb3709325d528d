#include "base/text/unicode.hpp"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "base/text/text.hpp"

namespace thetahat::text {
namespace {

/// ICU counts in 32 bits.
icu::StringPiece as_piece(std::string_view text) {
  if (text.size() > INT32_MAX) throw std::length_error("a name or a cell is longer than 2 GB");
  return {text.data(), static_cast<std::int32_t>(text.size())};
}

void require_success(UErrorCode status) {
  if (U_FAILURE(status)) throw std::runtime_error(std::string("ICU: ") + u_errorName(status));
}

std::string normalized(std::string_view text, const icu::Normalizer2* form(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form(status);
  require_success(status);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  normalizer->normalizeUTF8(0, as_piece(text), sink, nullptr, status);
  require_success(status);
  return result;
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  std::uint64_t all_bits = 0;
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    all_bits |= word;
  }
  for (; at < bytes.size(); ++at) all_bits |= static_cast<unsigned char>(bytes[at]);
  return (all_bits & 0x8080'8080'8080'8080) == 0;
}

std::string nfc(std::string_view text) {
  return is_ascii(text) ? std::string(text) : normalized(text, icu::Normalizer2::getNFCInstance);
}

std::string fold_appearance(std::string_view text) {
  return is_ascii(text) ? lower_case(text)
                        : normalized(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

std::string fold_case(std::string_view text) {
  if (is_ascii(text)) return lower_case(text);
  UErrorCode status = U_ZERO_ERROR;
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded);
  icu::CaseMap::utf8Fold(U_FOLD_CASE_DEFAULT, as_piece(text), sink, nullptr, status);
  require_success(status);
  return nfc(folded);
}

std::optional<std::pair<std::size_t, std::size_t>> find_currency_sign(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::int32_t next = 0, size = as_piece(text).size(); next < size;) {
    const std::int32_t start = next;
    UChar32 character = 0;
    U8_NEXT_OR_FFFD(bytes, next, size, character);
    if (u_charType(character) == U_CURRENCY_SYMBOL) return {{start, next - start}};
  }
  return std::nullopt;
}

std::optional<ByteOrderMark> byte_order_mark(std::string_view bytes) {
  constexpr std::size_t longest_mark = 4;
  const icu::StringPiece start = as_piece(bytes.substr(0, longest_mark));
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t length = 0;
  const char* name = ucnv_detectUnicodeSignature(start.data(), start.size(), &length, &status);
  const std::string encoding = name == nullptr ? "" : name;
  // ICU also knows the marks of rare encodings such as UTF-7, whose mark is ordinary text.
  if (encoding != "UTF-8" && !encoding.starts_with("UTF-16") && !encoding.starts_with("UTF-32"))
    return std::nullopt;
  return ByteOrderMark{encoding, static_cast<std::size_t>(length)};
}

}  // namespace thetahat::text
