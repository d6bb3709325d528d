#include "base/numerics/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <fstream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace thetahat::numerics {
namespace {

std::string digits(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::uint64_t hash64(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string hash_text(std::string_view bytes) {
  return digits(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string hash_file(const std::filesystem::path& file) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       &XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> buffer(1 << 16);
  while (stream.read(buffer.data(), std::ssize(buffer)) || stream.gcount() > 0) {
    XXH3_128bits_update(state.get(), buffer.data(), stream.gcount());
  }
  if (!stream.eof()) throw std::runtime_error("cannot read " + file.string());
  return digits(XXH3_128bits_digest(state.get()));
}

}  // namespace thetahat::numerics
