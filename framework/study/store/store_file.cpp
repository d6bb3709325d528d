#include "study/store/store_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "study/store/database.hpp"
#include "study/store/store.hpp"

namespace thetahat::store {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t application_id = 0x54484154;  // "THAT"

constexpr const char* tables = R"(
  CREATE TABLE experiment (place INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
  CREATE TABLE run (identity TEXT NOT NULL, time_limit INTEGER NOT NULL, shard INTEGER NOT NULL,
                    shards INTEGER NOT NULL, whole_scenarios INTEGER NOT NULL,
                    manifest TEXT NOT NULL);
  CREATE TABLE catalogue (place INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE blocks (key TEXT NOT NULL, first INTEGER NOT NULL, count INTEGER NOT NULL,
                       time_limit INTEGER NOT NULL, packed BLOB NOT NULL);
  CREATE INDEX blocks_in_order ON blocks (key, first, count, time_limit);
)";

std::string shown(const fs::path& path) { return text::printable(path.string()); }

}  // namespace

/// Reads SQLite's header (sqlite.org/fileformat.html) without SQLite, which might repair a
/// stranger's file, and would not tell whose a damaged one is.
void require_our_format(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError(fmt::format("cannot read {}: {}", shown(file), reason));
  }
  std::array<char, 100> header{};
  stream.read(header.data(), header.size());
  const auto number_at = [&](std::size_t offset) {
    std::uint32_t number = 0;
    for (std::size_t i = offset; i < offset + 4; ++i) {
      number = number << 8 | static_cast<unsigned char>(header[i]);
    }
    return number;
  };
  if (number_at(68) != application_id) {
    throw InputError(shown(file) + " is not a thetahat store, or is damaged",
                     "move it away, or choose another folder");
  }
  if (number_at(60) > store_format) {
    throw InputError(fmt::format("{} has format {}, and this thetahat reads up to format {}",
                                 shown(file), number_at(60), store_format),
                     "use a newer thetahat, or choose another folder");
  }
}

void require_our_folder(const fs::path& folder) {
  const fs::path file = folder / store_file;
  const auto is_in_sight = [](const fs::directory_entry& entry) {
    return entry.path().filename() != record_file;  // which `rm *` leaves behind
  };
  if (!fs::is_regular_file(file) &&
      std::ranges::any_of(fs::directory_iterator(folder), is_in_sight)) {
    throw InputError(shown(folder) + " is not empty, and holds no thetahat store",
                     "choose another folder with --out, or empty this one");
  }
  if (has_contents(file)) require_our_format(file);
}

bool has_contents(const fs::path& file) {
  std::error_code absent;
  return fs::file_size(file, absent) > 0 && !absent;
}

void create_tables(Database& database) {
  // There is nothing to lose yet, so this does not wait for the disk; the next commit does.
  database.execute("PRAGMA page_size = 65536; PRAGMA synchronous = OFF");
  database.begin();
  database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                               application_id, store_format, tables));
  database.commit();
}

void create_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (!failure) return;
  const std::string what = "cannot create the folder " + shown(folder);
  if (failure.value() == ENOSPC || failure.value() == EDQUOT)
    throw std::system_error(failure, what);
  throw InputError(what + ": " + failure.message(), "choose another with --out");
}

}  // namespace thetahat::store
