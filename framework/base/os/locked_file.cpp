#include "base/os/locked_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"

namespace thetahat::os {
namespace {

/// SQLite never locks a file's first byte, so this lock cannot clash with SQLite's.
struct flock lock_on_first_byte() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_len = 1;
  return lock;
}

}  // namespace

LockedFile::LockedFile(std::filesystem::path file)
    : file_(std::move(file)), descriptor_(open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ >= 0) return;
  const std::error_code cause(errno, std::generic_category());
  const std::string what = "cannot write " + text::printable(file_.string());
  if (cause.value() == ENOSPC || cause.value() == EDQUOT) throw std::system_error(cause, what);
  throw InputError(what + ": " + cause.message(), "use a folder that you may write to");
}

LockedFile::~LockedFile() { close(descriptor_); }

bool LockedFile::is_locked(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  struct flock lock = lock_on_first_byte();
  const bool is_held = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(descriptor);
  return is_held;
}

/// Some cluster file systems have no locks at all, and SQLite then says so.
bool LockedFile::try_lock() const {
  struct flock lock = lock_on_first_byte();
  return fcntl(descriptor_, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

void LockedFile::overwrite(std::string_view bytes) const {
  const auto require = [&](bool is_done) {
    if (is_done) return;
    throw std::system_error(errno, std::generic_category(), "cannot write " + file_.string());
  };
  for (off_t done = 0; done < std::ssize(bytes);) {
    const ssize_t count = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, done);
    require(count > 0);
    done += count;
  }
  require(ftruncate(descriptor_, std::ssize(bytes)) == 0);
}

}  // namespace thetahat::os
