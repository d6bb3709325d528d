// A folder that thetahat writes to, and that may hold a user's files too. A file is replaced or
// removed only if thetahat recorded writing it, it is unchanged since, and it is no input.
// docs/results.md gives the rules as users see them.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "report/output/output_record.hpp"

namespace thetahat::report {

/// Names are relative to the folder. One process at a time has a folder, and others wait.
class OutputFolder {
 public:
  /// The folder must exist.
  explicit OutputFolder(std::filesystem::path folder,
                        std::vector<std::filesystem::path> inputs = {});
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  /// Discards what was not committed.
  ~OutputFolder();

  const std::filesystem::path& path() const { return folder_; }

  /// Throws an InputError now if `commit` would refuse a new file of this name. Unless that
  /// `may_differ` from the last one written, an edited copy is not in its way.
  void require_free(const std::string& name, bool may_differ) const;
  /// Whether `commit` would take these bytes under this name.
  bool accepts(const std::string& name, const std::string& bytes) const;

  /// Gives the place at which to write a file, which takes its name at `commit`. An export is
  /// recorded with a digest of the results that it shows.
  std::filesystem::path stage(const std::string& name, const std::string& digest = {});
  void write(const std::string& name, const std::string& bytes);

  /// Throws an InputError, and changes nothing, if a user's file is in the way.
  void commit();

  /// Removes the recorded files that were not committed through this object, if `is_outdated`.
  void remove_others(const std::function<bool(const WrittenFile&)>& is_outdated);

 private:
  /// What stands under a name.
  enum class Occupant { none, ours, of_unknown_origin, edited, users, input };

  Occupant occupant(const std::string& name) const;
  bool is_writable(const std::string& name, Occupant found, const std::string& hash) const;
  [[noreturn]] void refuse(const std::string& name, Occupant found) const;
  std::string shown(const std::string& name) const;
  std::filesystem::path staged(const std::string& name) const;
  void move_aside(const std::string& name) const;

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> inputs_;
  OutputRecord record_;
  std::map<std::string, WrittenFile> staged_, committed_;
};

}  // namespace thetahat::report
