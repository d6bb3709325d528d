// The system's format for shared libraries, which on Linux is ELF. See elf(5).
#pragma once

#include <cstdint>
#include <iosfwd>

namespace thetahat::os {

enum class LibraryDefect { none, not_a_library, other_processor, truncated };

/// Reads the headers of a file that is about to be loaded. The dynamic loader maps segments without
/// looking at the file's length, so a truncated library would raise SIGBUS; and it reports a
/// library for another processor as a missing file.
LibraryDefect find_library_defect(std::istream& file, std::uint64_t file_size);

}  // namespace thetahat::os
