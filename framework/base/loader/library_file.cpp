#include "base/loader/library_file.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <boost/dll/shared_library.hpp>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <system_error>

#include "base/text/text.hpp"

namespace thetahat::loader {
namespace {

namespace fs = std::filesystem;

template <class Record>
bool read_at(std::istream& stream, std::uint64_t offset, Record& record) {
  stream.seekg(static_cast<std::streamoff>(offset));
  return stream.read(reinterpret_cast<char*>(&record), sizeof record).good();
}

/// Whether a file with this header could be loaded into the running program.
bool is_for_this_machine(const Elf64_Ehdr& header) {
  std::ifstream program("/proc/self/exe", std::ios::binary);
  Elf64_Ehdr own{};
  if (!read_at(program, 0, own)) return true;  // The dynamic loader will still refuse a stranger.
  return header.e_ident[EI_CLASS] == own.e_ident[EI_CLASS] && header.e_machine == own.e_machine;
}

/// Whether the file holds all that its headers promise.
bool is_complete(std::istream& stream, const Elf64_Ehdr& header, std::uint64_t file_size) {
  const auto holds = [&](std::uint64_t offset, std::uint64_t length) {
    return offset <= file_size && length <= file_size - offset;
  };
  for (std::uint64_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    if (!read_at(stream, header.e_phoff + i * sizeof segment, segment)) return false;
    if (!holds(segment.p_offset, segment.p_filesz)) return false;
  }
  return holds(header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize);
}

/// The dynamic loader maps segments without looking at the file's length, so a truncated library
/// would raise SIGBUS. It also calls another machine's library a missing file.
void check_headers(const fs::path& file) {
  std::error_code failure;
  if (!fs::is_regular_file(file, failure)) {
    throw unusable_plugin(file, failure ? text::lower_case(failure.message()) : "it is not a file");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw unusable_plugin(file, "it cannot be read", "check its permissions");

  Elf64_Ehdr header{};
  const bool has_header = read_at(stream, 0, header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    throw unusable_plugin(file, "it is not a Linux shared library");
  }
  if (has_header && !is_for_this_machine(header)) {
    throw unusable_plugin(file, "it was built for another kind of processor", "build it here");
  }
  if (!has_header || !is_complete(stream, header, fs::file_size(file))) {
    throw unusable_plugin(file, "the file is truncated", "copy or build it again");
  }
}

/// Boost.DLL's error code is always "Bad file descriptor": dlerror's words are inside the text.
std::string loader_message(const std::string& text) {
  const std::string_view label = "(dlerror: ";
  const std::size_t start = text.find(label);
  if (start == std::string::npos) return text;
  const std::size_t first = start + label.size();
  return text.substr(first, text.rfind(')') - first);
}

boost::dll::shared_library open_for_good(const fs::path& file) {
  namespace mode = boost::dll::load_mode;
  try {
    return boost::dll::shared_library(
        file, mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE));
  } catch (const std::system_error& error) {
    throw unusable_plugin(file, loader_message(error.what()));
  }
}

}  // namespace

InputError unusable_plugin(const fs::path& file, const std::string& why,
                           const std::string& advice) {
  return InputError(fmt::format("cannot use the plugin {}: {}", file.string(), why), advice);
}

const th_plugin* load_library(const fs::path& file) {
  check_headers(file);
  const boost::dll::shared_library library = open_for_good(file);
  if (!library.has("thetahat_plugin")) {
    throw unusable_plugin(file, "it does not export thetahat_plugin()",
                          "in C++, one of its source files must say THETAHAT_PLUGIN");
  }
  return library.get<const th_plugin*()>("thetahat_plugin")();
}

}  // namespace thetahat::loader
