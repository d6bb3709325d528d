#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "input/data/data_file.hpp"
#include "input/data/table.hpp"

namespace thetahat::data {

/// A zip file in memory, read by minizip. Each function throws an InputError if it is damaged.
class ZipArchive {
 public:
  /// Both must outlast it.
  ZipArchive(const DataFile& file, std::string_view bytes);

  /// Names match in any case.
  bool has(const std::string& name);

  /// Gives a member in pieces. Throws before the first if, with the members read so far, it is more
  /// than `most_unpacked_bytes`.
  void read(const std::string& name, const std::function<void(std::string_view)>& take);

  const DataFile& file() const { return file_; }

 private:
  const DataFile& file_;
  std::string_view bytes_;
  std::shared_ptr<void> archive_;
  std::size_t room_ = most_unpacked_bytes;
};

}  // namespace thetahat::data
