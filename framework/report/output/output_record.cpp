#include "report/output/output_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/os/lock_wait.hpp"
#include "base/text/text.hpp"
#include "study/store/store.hpp"

namespace thetahat::report {
namespace {

namespace fs = std::filesystem;

constexpr const char* record_heading =
    "# thetahat wrote these files, and may replace or remove those that are unchanged.\n";

/// A record may come from anyone, and must not lead out of its folder.
bool could_be_ours(const std::string& name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-./") == std::string::npos &&
         name.find("..") == std::string::npos && !name.starts_with('/') &&
         !name.starts_with(store::store_file) && name != store::record_file;
}

}  // namespace

OutputRecord::OutputRecord(const fs::path& folder) : file_(folder / store::record_file) {
  os::LockWait wait("another thetahat to finish writing to " + text::printable(folder.string()));
  while (!file_.try_lock()) wait.pause();
  std::ifstream lines(folder / store::record_file);
  std::string line;
  if (!std::getline(lines, line)) add_unrecorded_files(folder);
  while (std::getline(lines, line)) {
    WrittenFile file;
    const bool is_whole = bool(std::istringstream(line) >> file.hash >> file.digest >> file.name);
    if (file.digest == "-") file.digest.clear();
    if (is_whole && could_be_ours(file.name)) add(file);
  }
}

bool OutputRecord::has(const std::string& name) const {
  return std::ranges::count(files_, name, &WrittenFile::name) > 0;
}

bool OutputRecord::has(const std::string& name, const std::string& hash) const {
  return std::ranges::any_of(
      files_, [&](const WrittenFile& file) { return file.name == name && file.hash == hash; });
}

void OutputRecord::forget(const std::string& name) {
  std::erase_if(files_, [&](const WrittenFile& file) { return file.name == name; });
}

void OutputRecord::save() const {
  std::string text = record_heading;
  for (const auto& [name, hash, digest] : files_) {
    text += fmt::format("{} {} {}\n", hash, digest.empty() ? "-" : digest, name);
  }
  file_.overwrite(text);
}

void OutputRecord::add_unrecorded_files(const fs::path& folder) {
  constexpr auto options = fs::directory_options::skip_permission_denied;
  for (auto entry = fs::recursive_directory_iterator(folder, options); entry != end(entry);
       ++entry) {
    if (entry.depth() > 0) entry.disable_recursion_pending();  // as thetahat writes no deeper
    const std::string name = entry->path().lexically_relative(folder);
    if (entry->is_regular_file() && could_be_ours(name)) add({name, unknown_origin});
  }
}

}  // namespace thetahat::report
