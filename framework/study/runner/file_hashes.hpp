// The hashes of the files that estimators load, to record with their results or to check against
// such a record. Each file is read once.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "study/store/loaded_files.hpp"

namespace thetahat::runner {

class FileHashes {
 public:
  /// `folder` is the experiment's. Make this object before the files are loaded.
  explicit FileHashes(const std::filesystem::path& folder);

  /// The hashes of these files. A file that has been written to since this object was made is
  /// marked `written_in_run`; but such a script has been edited, and gets a hash that nothing
  /// matches, as either version may have been loaded.
  store::LoadedFiles record(const std::set<std::string>& paths);

  /// The entries whose files are gone, or have other contents now.
  store::LoadedFiles changed(store::LoadedFiles files);

 private:
  /// The hash is empty if the path leads to no regular file.
  const std::string& hash_of(const std::string& path);

  std::filesystem::path folder_;  ///< canonical, as a program sees its working directory
  std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
  store::LoadedFiles known_;
};

}  // namespace thetahat::runner
