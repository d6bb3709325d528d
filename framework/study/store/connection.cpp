#include "study/store/connection.hpp"

#include <algorithm>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace thetahat::store {

Store::Connection::Connection(std::unique_ptr<os::LockedFile> held_lock, Database opened)
    : lock(std::move(held_lock)),
      database(std::move(opened)),
      select_last_block(database,
                        "SELECT first, count, rowid FROM blocks WHERE key = ? AND first <= ? "
                        "ORDER BY first DESC LIMIT 1"),
      select_ranges(database,
                    "SELECT first, count, time_limit, rowid FROM blocks "
                    "WHERE key = ? AND first >= ? AND first < ? ORDER BY first"),
      insert_block(
          database,
          "INSERT INTO blocks (key, first, count, time_limit, packed) VALUES (?, ?, ?, ?, ?)") {
  // Blocks pass through once, so SQLite's cache should fit in the processor's.
  database.execute("PRAGMA cache_size = 12");
}

std::optional<Store::Connection::Entry> Store::Connection::last_block_up_to(
    const std::string& key, std::uint64_t replication) {
  auto rows = select_last_block.query(key, replication);
  if (!rows.next()) return std::nullopt;
  return Entry{{rows.whole(0), rows.whole(1)}, static_cast<std::int64_t>(rows.whole(2))};
}

std::uint64_t Store::Connection::start_of_block_at(const std::string& key,
                                                   std::uint64_t replication) {
  if (replication == 0) return 0;
  const std::optional<Entry> block = last_block_up_to(key, replication);
  return block && block->range.end() > replication ? block->range.first : replication;
}

PackedBlock Store::Connection::read_block(const std::string& key, Entry entry, std::string& bytes) {
  database.read_blob("blocks", "packed", entry.row, bytes);
  if (bytes.size() == most_bytes_a_row && database.has_table("block_parts")) {
    Statement select(database,
                     "SELECT bytes FROM block_parts WHERE key = ? AND first = ? ORDER BY start");
    for (auto rows = select.query(key, entry.range.first); rows.next();) bytes += rows.text(0);
  }
  try {
    return {entry.range, bytes};
  } catch (const std::runtime_error&) {
    database.report_damage("a block of results fails its check");
  }
}

void Store::Connection::write_block(const std::string& key, Range range, std::string_view packed,
                                    std::uint64_t time_limit) {
  insert_block.execute(key, range.first, range.count, time_limit,
                       Blob{packed.substr(0, most_bytes_a_row)});
  if (packed.size() <= most_bytes_a_row) return;
  database.execute(
      "CREATE TABLE IF NOT EXISTS block_parts (key TEXT NOT NULL, first INTEGER NOT NULL, "
      "start INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (key, first, start))");
  Statement insert(database, "INSERT INTO block_parts VALUES (?, ?, ?, ?)");
  for (std::uint64_t start = most_bytes_a_row; start < packed.size(); start += most_bytes_a_row) {
    insert.execute(key, range.first, start, Blob{packed.substr(start, most_bytes_a_row)});
  }
}

/// A write that fails takes the whole transaction with it. So this commits before the disk fills,
/// and from then on at every block.
void Store::Connection::make_room_for(std::size_t bytes) {
  constexpr std::uintmax_t for_the_journal = 4 << 20;
  const std::uintmax_t needed = 2 * bytes;  // with the page that it leaves part empty
  if (room < needed + for_the_journal) {
    if (has_unsaved_blocks) database.commit();
    std::error_code unknown;  // The answer is then the largest number.
    room = std::filesystem::space(database.file(), unknown).available;
  }
  room -= std::min(room, needed);
  has_unsaved_blocks = true;
}

}  // namespace thetahat::store
