#include "base/loader/installation.hpp"

#include "base/numerics/hash.hpp"
#include "base/os/program.hpp"

namespace thetahat::loader {

std::filesystem::path installation_root() { return os::program_file().parent_path().parent_path(); }

const std::string& build_hash() {
  static const std::string hash = numerics::hash_file(os::program_image());
  return hash;
}

}  // namespace thetahat::loader
