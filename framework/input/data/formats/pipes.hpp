// Data that come through a pipe: a FIFO, /dev/stdin, or a shell's <(...).
#pragma once

#include <filesystem>
#include <string>

#include "input/data/data_file.hpp"

namespace thetahat::data {

/// All that the pipe gives. It can be read only once, so its bytes are kept for any other source
/// that names it. Throws an InputError, as for more than `most_unpacked_bytes`.
std::string read_pipe(const DataFile& pipe);

/// Whether another process would not find the same data under this name. That holds for a pipe,
/// and for a name such as /dev/stdin or /dev/fd/63 that now leads to no regular file.
bool can_be_read_only_once(const std::filesystem::path& file);

}  // namespace thetahat::data
