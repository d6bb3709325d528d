// The rows in which a store keeps its blocks. No other layer includes this.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/os/locked_file.hpp"
#include "study/store/database.hpp"
#include "study/store/store.hpp"

namespace thetahat::store {

struct Store::Connection {
  struct Entry {
    Range range;
    std::int64_t row;
  };

  /// The database must have its tables. A reader has no lock.
  Connection(std::unique_ptr<os::LockedFile> held_lock, Database opened);

  /// The last block under `key` that starts at or before `replication`.
  std::optional<Entry> last_block_up_to(const std::string& key, std::uint64_t replication);
  /// The start of the block that holds `replication`, or `replication` itself if no block does.
  std::uint64_t start_of_block_at(const std::string& key, std::uint64_t replication);
  /// Reads the block into `bytes`, and returns a view of them. Throws a DamagedStore.
  PackedBlock read_block(const std::string& key, Entry entry, std::string& bytes);
  void write_block(const std::string& key, Range range, std::string_view packed,
                   std::uint64_t time_limit);
  /// Runs a statement on each table that holds parts of blocks, whose name stands for its {}.
  template <typename... Parameters>
  void change_blocks(std::string_view sql, const Parameters&... parameters) {
    database.begin();
    for (const char* table : {"blocks", "block_parts"}) {
      if (!database.has_table(table)) continue;
      std::string statement(sql);
      Statement(database, statement.replace(sql.find("{}"), 2, table).c_str())
          .execute(parameters...);
    }
  }
  void make_room_for(std::size_t bytes);

  std::unique_ptr<os::LockedFile> lock;
  Database database;
  Statement select_last_block;
  Statement select_ranges;
  Statement insert_block;
  std::uintmax_t room = 0;  ///< bytes that the disk is thought to have left
  bool has_unsaved_blocks = false;
};

}  // namespace thetahat::store
