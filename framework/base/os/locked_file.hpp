#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace thetahat::os {

/// A file that is open for writing, with a lock on its first byte to keep other writers out. The
/// lock holds across machines if the file system has locks. The system lets go when the process and
/// its workers end, however they end, so no lock is ever stale.
class LockedFile {
 public:
  /// Creates the file if it is missing. Throws an InputError if it may not be written.
  explicit LockedFile(std::filesystem::path file);
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  /// Closing any descriptor of a file drops SQLite's own locks on it, so close a database first.
  ~LockedFile();

  /// Whether some process has the file's lock. Asking drops this process's SQLite locks on the
  /// file.
  static bool is_locked(const std::filesystem::path& file);

  /// Returns false if another writer has the lock.
  bool try_lock() const;

  /// Writes `bytes` over the start of the file, and only then cuts off the rest.
  void overwrite(std::string_view bytes) const;

 private:
  std::filesystem::path file_;
  int descriptor_;
};

}  // namespace thetahat::os
