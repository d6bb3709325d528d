// Runs ReadStat on bytes in memory, and tells when they stop short, which it often does not.
#pragma once

#include <string_view>

#include "input/data/data_file.hpp"

struct readstat_parser_s;

namespace thetahat::data {

/// The parser's handlers get `context`. Returns what is wrong with the file, or nothing.
std::string run_readstat(readstat_parser_s* parser, FileKind kind, std::string_view bytes,
                         void* context);

}  // namespace thetahat::data
