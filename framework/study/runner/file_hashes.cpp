#include "study/runner/file_hashes.hpp"

#include <stdexcept>
#include <system_error>

#include "base/numerics/hash.hpp"
#include "base/os/files.hpp"

namespace thetahat::runner {
namespace {

namespace fs = std::filesystem;

bool is_script(const fs::path& file) {
  return file.extension() == ".R" || file.extension() == ".r" || file.extension() == ".py";
}

std::string_view unmarked(std::string_view hash) {
  return hash.substr(hash.starts_with(store::written_in_run) ? 1 : 0);
}

/// With "..", a path may leave the folder and still move with it.
std::string relative_if_within(const std::string& path, const fs::path& folder) {
  const std::string start = folder / "";
  return path.starts_with(start) ? path.substr(start.size()) : path;
}

bool is_in_temporary_folder(const std::string& path) {
  std::error_code absent;
  const fs::path folder = fs::temp_directory_path(absent);
  return !absent && relative_if_within(path, folder) != path;
}

}  // namespace

FileHashes::FileHashes(const fs::path& folder)
    : folder_(fs::weakly_canonical(absolute(folder / "."))) {}

store::LoadedFiles FileHashes::record(const std::set<std::string>& paths) {
  store::LoadedFiles files;
  for (const std::string& given : paths) {
    const std::string path = relative_if_within(given, folder_);
    const std::string& hash = hash_of(path);
    // A temporary file that the program has just made is not one of its inputs.
    if (hash.empty() || (hash.starts_with(store::written_in_run) && is_in_temporary_folder(path)))
      continue;
    files[path] =
        hash.starts_with(store::written_in_run) && is_script(path) ? "edited while in use" : hash;
  }
  return files;
}

store::LoadedFiles FileHashes::changed(store::LoadedFiles files) {
  std::erase_if(files, [&](const auto& file) {
    return unmarked(file.second) == unmarked(hash_of(file.first));
  });
  return files;
}

const std::string& FileHashes::hash_of(const std::string& path) {
  const auto [entry, is_new] = known_.try_emplace(path);
  std::string& hash = entry->second;
  try {
    if (!is_new || os::is_pseudo_file(path) || !fs::is_regular_file(folder_ / path)) return hash;
    hash = numerics::hash_file(folder_ / path);
    // A time in the future comes from another machine's clock, and says nothing.
    const fs::file_time_type written = fs::last_write_time(folder_ / path);
    if (written > start_ && written <= fs::file_time_type::clock::now())
      hash.insert(0, 1, store::written_in_run);
  } catch (const std::runtime_error&) {
    hash.clear();
  }
  return hash;
}

}  // namespace thetahat::runner
