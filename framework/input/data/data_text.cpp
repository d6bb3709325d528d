#include "input/data/data_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "base/text/unicode.hpp"
#include "input/data/file_text.hpp"

namespace thetahat::data {
namespace {

void unify_line_ends(std::string& text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t at = kept; at < text.size();) {
    if (text[++at] != '\n') text[kept++] = '\n';
    const std::size_t next_return = std::min(text.find('\r', at), text.size());
    std::memmove(&text[kept], &text[at], next_return - at);
    kept += next_return - at;
    at = next_return;
  }
  text.resize(kept);
  if (!text.ends_with('\n')) text += '\n';
}

std::string advise_on_encoding(std::string_view text, bool has_mark) {
  if (has_mark) return "the file is damaged or cut short: get it again";
  const bool looks_wide = text.substr(0, 4).find('\0') != std::string_view::npos;
  return fmt::format("set data.encoding to the encoding that it was saved in, such as \"{}\"",
                     looks_wide ? "UTF-16" : "windows-1252");
}

/// "UTF-16" and "utf16le" agree with the mark of UTF-16LE.
void warn_of_overruled(const FileFormat& format, const text::ByteOrderMark& mark) {
  const auto key = std::ranges::find(format.keys, "encoding", &Name::text);
  const auto letters = [](const std::string& name) {
    std::string lower = text::lower_case(name);
    std::erase(lower, '-');
    return lower;
  };
  if (key == format.keys.end() ||
      letters(mark.encoding).starts_with(letters(format.encoding.value_or("")))) {
    return;
  }
  errors::log_warning(annotate(
      key->where,
      fmt::format("the file is read as {}, whose byte order mark it starts with", mark.encoding),
      "remove this key"));
}

}  // namespace

std::shared_ptr<const errors::SourceFile> delimited_text(const DataFile& file, std::string bytes,
                                                         const FileFormat& format) {
  std::string encoding = format.encoding.value_or("UTF-8");
  TextDecoder decoder(encoding, file.named_at);
  const std::optional<text::ByteOrderMark> mark = text::byte_order_mark(bytes);
  if (mark) {
    warn_of_overruled(format, *mark);
    encoding = mark->encoding;
    decoder = TextDecoder(encoding, file.named_at);
    bytes.erase(0, mark->length);
  }
  DecodedText decoded = decoder(std::move(bytes));
  unify_line_ends(decoded.text);
  auto source = std::make_shared<const errors::SourceFile>(
      errors::SourceFile{file.name, std::move(decoded.text)});

  // No text has a zero byte, but UTF-16 read as something else has many.
  std::size_t bad_byte = source->text.find('\0');
  if (bad_byte == std::string::npos && !decoded.complete) bad_byte = source->text.rfind("\uFFFD");
  if (bad_byte == std::string::npos) return source;
  throw InputError({source, bad_byte, 1}, fmt::format("this is not {} text", encoding),
                   advise_on_encoding(source->text, mark.has_value()));
}

}  // namespace thetahat::data
