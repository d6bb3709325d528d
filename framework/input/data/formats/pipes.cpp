#include "input/data/formats/pipes.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/os/files.hpp"
#include "input/data/table.hpp"

namespace thetahat::data {
namespace {

InputError unreadable_pipe(const DataFile& pipe) {
  return pipe.error(std::string("cannot be read: ") + std::strerror(errno),
                    "check its name and its permissions");
}

/// In pieces, as one growing string would need its memory twice over.
std::vector<std::string> drain(const DataFile& pipe) {
  constexpr std::size_t piece_bytes = 1'000'000;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(pipe.name.c_str(), "rbe"),
                                                               std::fclose);
  if (!stream) throw unreadable_pipe(pipe);
  std::vector<std::string> pieces;
  for (std::size_t total = 0; std::feof(stream.get()) == 0;) {
    std::string& piece = pieces.emplace_back(piece_bytes, '\0');
    piece.resize(std::fread(piece.data(), 1, piece.size(), stream.get()));
    if (std::ferror(stream.get()) != 0) throw unreadable_pipe(pipe);
    total += piece.size();
    if (total > most_unpacked_bytes) throw pipe.too_large("save the data to a file first");
  }
  return pieces;
}

}  // namespace

std::string read_pipe(const DataFile& pipe) {
  // By device and inode, since one pipe may have several names.
  static std::map<os::FileIdentity, std::vector<std::string>> drained;
  const std::optional<os::FileIdentity> identity = os::file_identity(pipe.name);
  if (!identity) throw unreadable_pipe(pipe);
  if (!drained.contains(*identity)) drained.emplace(*identity, drain(pipe));
  const std::vector<std::string>& pieces = drained.at(*identity);
  std::string bytes;
  bytes.reserve(pieces.size() * pieces.front().size() + 1);
  for (const std::string& piece : pieces) bytes += piece;
  return bytes;
}

bool can_be_read_only_once(const std::filesystem::path& file) {
  std::error_code absent;
  if (is_fifo(file, absent)) return true;
  return os::names_a_descriptor(file) && !is_regular_file(file, absent);
}

}  // namespace thetahat::data
