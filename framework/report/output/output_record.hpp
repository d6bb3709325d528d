// The record of the files that thetahat has written to a folder: a line for each, with its hash,
// its digest or a dash, and its name.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/os/locked_file.hpp"

namespace thetahat::report {

struct WrittenFile {
  std::string name;
  std::string hash;
  std::string digest;  ///< of the results that an export shows; empty for other files
};

/// In place of the hash of a file that was there before the folder had a record.
inline constexpr const char* unknown_origin = "unknown";

class OutputRecord {
 public:
  /// Waits until no other process has the record.
  explicit OutputRecord(const std::filesystem::path& folder);

  /// A name comes twice while its file is being replaced.
  std::vector<WrittenFile> files() const { return files_; }
  bool has(const std::string& name) const;
  bool has(const std::string& name, const std::string& hash) const;

  void add(const WrittenFile& file) { files_.push_back(file); }
  void forget(const std::string& name);
  void save() const;

 private:
  void add_unrecorded_files(const std::filesystem::path& folder);

  os::LockedFile file_;
  std::vector<WrittenFile> files_;
};

}  // namespace thetahat::report
