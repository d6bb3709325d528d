#include "study/store/loaded_files.hpp"

#include <limits>
#include <sstream>

#include "base/numerics/hash.hpp"

namespace thetahat::store {

std::string encode_file_list(const LoadedFiles& files) {
  std::string bytes;
  for (const auto& [path, hash] : files) bytes.append(path).append(1, '\0').append(hash) += '\0';
  return bytes;
}

LoadedFiles decode_file_list(std::string_view bytes) {
  LoadedFiles files;
  std::istringstream fields{std::string(bytes)};
  for (std::string path; std::getline(fields, path, '\0');) std::getline(fields, files[path], '\0');
  return files;
}

std::uint64_t file_list_id(std::string_view bytes) {
  return numerics::hash64(bytes) >> (64 - std::numeric_limits<double>::digits) | 1;
}

}  // namespace thetahat::store
