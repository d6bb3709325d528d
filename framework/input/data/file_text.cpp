#include "input/data/file_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/errors/input_error.hpp"
#include "base/numerics/buffer.hpp"
#include "base/os/encodings.hpp"
#include "base/text/unicode.hpp"
#include "input/data/cell.hpp"

namespace thetahat::data {
namespace {

namespace fs = std::filesystem;

/// A path that works on Windows often does not work here.
std::string advise_on_absent(const fs::path& file, const Location& named_at) {
  // In double quotes, the backslash of data\new.csv has become a line end.
  if (file.string().find_first_of("\\\b\f\n\r\t") != std::string::npos) {
    return "write / between folders, not a backslash";
  }
  std::error_code unlisted;
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unlisted)) {
    const std::string name = entry.path().filename().string();
    if (entry.path().filename() != file.filename() &&
        fold(name) == fold(file.filename().string())) {
      return fmt::format("did you mean '{}'?", name);
    }
  }
  return named_at.file ? "a path is relative to the experiment file's folder" : "check its name";
}

DecodedText convert(const os::Utf8Converter& converter, std::string bytes) {
  DecodedText decoded;
  decoded.complete = os::convert_to_utf8(converter, std::move(bytes), decoded.text);
  if (!decoded.complete) decoded.text += "\uFFFD";
  constexpr std::string_view mark = "\uFEFF";
  if (decoded.text.starts_with(mark)) decoded.text.erase(0, mark.size());
  return decoded;
}

}  // namespace

std::string read_bytes(const fs::path& file, std::string_view role, const Location& named_at,
                       std::size_t most) {
  const auto refusal = [&](const std::string& why, const std::string& advice) {
    return InputError(named_at, fmt::format("the {} '{}' {}", role, file.string(), why), advice);
  };
  const auto unreadable = [&](const std::error_code& why) {
    return refusal("cannot be read: " + why.message(), "check its name and its permissions");
  };
  std::error_code error;
  const fs::file_type type = fs::status(file, error).type();
  if (type == fs::file_type::not_found) {
    throw refusal("does not exist", advise_on_absent(file, named_at));
  }
  if (error) throw unreadable(error);
  if (type == fs::file_type::directory) throw refusal("is a folder", "name a file inside it");
  if (type != fs::file_type::regular) {
    throw refusal("is not a regular file", "save its contents to a file first");
  }
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw unreadable(error);

  const std::size_t wanted = std::min<std::uintmax_t>(size, most);
  std::string bytes;
  bytes.reserve(wanted + 1);  // so that a missing last line end can be added without a copy
  numerics::prefer_large_pages(bytes.data(), wanted);
  bytes.resize(wanted);
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    throw unreadable({errno, std::generic_category()});
  }
  return bytes;
}

TextDecoder::TextDecoder(const std::string& encoding, const Location& named_at)
    : is_utf8_(encoding == "UTF-8"), converter_(os::open_utf8_converter(encoding)) {
  if (converter_) return;
  throw InputError(
      named_at, fmt::format("'{}' is not a known encoding", encoding),
      R"(set data.encoding to a name from 'iconv --list', such as "UTF-16" or "windows-1252")");
}

DecodedText TextDecoder::operator()(std::string bytes) const {
  // ASCII is UTF-8 already, and most large files are ASCII: this spares them a slow copy.
  if (is_utf8_ && text::is_ascii(bytes)) return {std::move(bytes)};
  return convert(converter_, std::move(bytes));
}

DecodedText decode_utf8(std::string bytes) { return TextDecoder("UTF-8", {})(std::move(bytes)); }

}  // namespace thetahat::data
