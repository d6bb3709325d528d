#include "base/os/library_format.hpp"

#include <elf.h>

#include <cstring>
#include <fstream>

#include "base/os/program.hpp"

namespace thetahat::os {
namespace {

template <class Record>
bool read_at(std::istream& stream, std::uint64_t offset, Record& record) {
  stream.seekg(static_cast<std::streamoff>(offset));
  return stream.read(reinterpret_cast<char*>(&record), sizeof record).good();
}

/// Whether a file with this header could be loaded into the running program.
bool is_for_this_processor(const Elf64_Ehdr& header) {
  std::ifstream program(program_image(), std::ios::binary);
  Elf64_Ehdr own{};
  if (!read_at(program, 0, own)) return true;  // The dynamic loader will still refuse a misfit.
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

}  // namespace

LibraryDefect find_library_defect(std::istream& file, std::uint64_t file_size) {
  Elf64_Ehdr header{};
  const bool has_header = read_at(file, 0, header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return LibraryDefect::not_a_library;
  if (has_header && !is_for_this_processor(header)) return LibraryDefect::other_processor;
  if (!has_header || !is_complete(file, header, file_size)) return LibraryDefect::truncated;
  return LibraryDefect::none;
}

}  // namespace thetahat::os
