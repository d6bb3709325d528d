#include "study/store/store.hpp"

#include <stdexcept>
#include <thread>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "study/store/catalogue_rows.hpp"
#include "study/store/connection.hpp"
#include "study/store/key_ranges.hpp"
#include "study/store/store_file.hpp"

namespace thetahat::store {
namespace {

namespace fs = std::filesystem;

std::uint64_t as_column(TimeLimit limit) { return limit ? limit->count() : 0; }

TimeLimit as_time_limit(std::uint64_t column) {
  return column == 0 ? TimeLimit() : std::chrono::milliseconds(column);
}

std::unique_ptr<os::LockedFile> lock_as_only_writer(const fs::path& file) {
  // A run that has just been killed takes a moment to let go.
  constexpr std::chrono::seconds patience{1};
  const auto deadline = std::chrono::steady_clock::now() + patience;
  auto lock = std::make_unique<os::LockedFile>(file);
  while (!lock->try_lock()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw InputError("another run is already writing to " + file.parent_path().string(),
                       "wait for it to end, or choose another folder with --out");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return lock;
}

}  // namespace

Store Store::open_to_write(const fs::path& folder, bool fresh) {
  create_folder(folder);
  require_our_folder(folder);
  const fs::path file = folder / store_file;
  auto lock = lock_as_only_writer(file);
  if (fresh) {
    // Emptied rather than removed, so that the folder is at no moment without a store.
    fs::resize_file(file, 0);
    fs::remove(file.string() + "-journal");
  }

  Database database(file);
  if (!database.has_table("blocks")) create_tables(database);
  // The journal stays a rollback journal, as a write-ahead log needs memory that a network disk
  // cannot share. It would also write every block twice.
  database.execute("PRAGMA synchronous = NORMAL");
  return Store(std::make_unique<Connection>(std::move(lock), std::move(database)));
}

void Store::require_writable(const fs::path& folder) {
  std::error_code absent;
  if (!fs::exists(folder, absent)) return;
  create_folder(folder);  // This refuses a file of that name.
  require_our_folder(folder);
  if (fs::exists(folder / store_file)) lock_as_only_writer(folder / store_file);
}

Store Store::open_to_read(const fs::path& folder) {
  const fs::path file = folder / store_file;
  if (has_contents(file)) {
    require_our_format(file);
    Database database(file);
    database.execute("PRAGMA query_only = ON");
    if (database.has_table("blocks")) {
      return Store(std::make_unique<Connection>(nullptr, std::move(database)));
    }
  }
  throw InputError("there are no results in " + text::printable(folder.string()),
                   "name a folder that holds a store.sqlite, such as results/NAME");
}

Store Store::open_snapshot(const fs::path& folder) {
  Store store = open_to_read(folder);
  store.connection_->database.execute("BEGIN; SELECT 1 FROM run");
  return store;
}

bool Store::has_writer(const fs::path& folder) {
  return os::LockedFile::is_locked(folder / store_file);
}

Store::Store(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}
Store::Store(Store&& other) noexcept = default;
Store::~Store() = default;

/// The experiment's rows are the path, the text, and then each override.
void Store::set_experiment(const StoredExperiment& experiment) {
  connection_->database.begin();
  connection_->database.execute("DELETE FROM experiment");
  Statement insert(connection_->database, "INSERT INTO experiment (place, bytes) VALUES (?, ?)");
  std::uint64_t place = 0;
  insert.execute(place++, Blob{experiment.file.native()});
  insert.execute(place++, Blob{experiment.toml});
  for (const std::string& override : experiment.overrides) insert.execute(place++, Blob{override});
}

StoredExperiment Store::experiment() const {
  Statement select(connection_->database, "SELECT bytes FROM experiment ORDER BY place");
  std::vector<std::string> parts;
  for (auto rows = select.query(); rows.next();) parts.emplace_back(rows.text(0));
  if (parts.size() < 2) connection_->database.report_damage("it lacks its experiment's text");
  return {parts[0], parts[1], {parts.begin() + 2, parts.end()}};
}

void Store::set_run(const StoredRun& run) {
  connection_->database.begin();
  connection_->database.execute("DELETE FROM run");
  const Shard shard = run.shard.value_or(Shard{0, 0});
  Statement(connection_->database, "INSERT INTO run VALUES (?, ?, ?, ?, ?, ?)")
      .execute(run.identity, as_column(run.time_limit), shard.number, shard.count,
               std::uint64_t{shard.has_whole_scenarios}, run.manifest);
}

StoredRun Store::run() const {
  Statement select(
      connection_->database,
      "SELECT identity, time_limit, shard, shards, whole_scenarios, manifest FROM run");
  auto rows = select.query();
  if (!rows.next()) return {};
  const Shard shard{rows.whole(2), rows.whole(3), rows.whole(4) != 0};
  if (shard.number > shard.count || shard.count > most_shards) {
    connection_->database.report_damage("its shard is impossible");
  }
  return {std::string(rows.text(0)), as_time_limit(rows.whole(1)),
          shard.number == 0 ? std::nullopt : std::optional(shard), std::string(rows.text(5))};
}

void Store::set_catalogue(const Catalogue& catalogue) {
  connection_->database.begin();
  write_catalogue_rows(connection_->database, catalogue);
  commit();
}

Catalogue Store::catalogue() const { return read_catalogue_rows(connection_->database); }

std::vector<Range> Store::missing_within(const std::string& key, Range wanted) const {
  std::vector<Range> gaps;
  std::uint64_t next = wanted.first;
  for (const Range stored : blocks_within(key, wanted)) {
    if (stored.first > next) gaps.push_back({next, stored.first - next});
    next = stored.end();
  }
  if (next < wanted.end()) gaps.push_back({next, wanted.end() - next});
  return gaps;
}

std::vector<std::string> Store::keys() const {
  Statement select(connection_->database, "SELECT DISTINCT key FROM blocks");
  std::vector<std::string> keys;
  for (auto rows = select.query(); rows.next();) keys.emplace_back(rows.text(0));
  return keys;
}

std::vector<Range> Store::blocks_within(const std::string& key, Range range) const {
  const std::uint64_t first = connection_->start_of_block_at(key, range.first);
  std::vector<Range> blocks;
  for (auto rows = connection_->select_ranges.query(key, first, range.end()); rows.next();) {
    blocks.push_back({rows.whole(0), rows.whole(1)});
  }
  return blocks;
}

void Store::for_each_block(const std::string& key, Range range,
                           const std::function<void(const StoredBlock&)>& visit) const {
  const std::uint64_t first = connection_->start_of_block_at(key, range.first);
  std::string bytes;
  for (auto rows = connection_->select_ranges.query(key, first, range.end()); rows.next();) {
    PackedBlock view = connection_->read_block(
        key, {{rows.whole(0), rows.whole(1)}, static_cast<std::int64_t>(rows.whole(3))}, bytes);
    visit({bytes, std::move(view), as_time_limit(rows.whole(2))});
  }
}

void Store::add(const std::string& key, Range range, std::string_view packed,
                TimeLimit time_limit) {
  connection_->make_room_for(packed.size());
  connection_->database.begin();
  const auto before = connection_->last_block_up_to(key, range.end() - 1);
  if (range.count == 0 || (before && before->range.end() > range.first)) {
    throw std::logic_error("a block is empty, or overlaps one that is already stored");
  }
  connection_->write_block(key, range, packed, as_column(time_limit));
}

std::uint64_t Store::forget_timeouts(const std::string& key, TimeLimit allowed) {
  std::vector<Range> blocks;
  for (auto rows = connection_->select_ranges.query(key, std::uint64_t{0}, all_replications.end());
       rows.next();) {
    const TimeLimit given = as_time_limit(rows.whole(2));
    if (given && (!allowed || *given < *allowed)) blocks.push_back({rows.whole(0), rows.whole(1)});
  }
  std::uint64_t fits = 0;
  for (const Range block : blocks) {
    remove_block(key, block);
    fits += block.count;
  }
  return fits;
}

void Store::remove_block(const std::string& key, Range block) {
  connection_->change_blocks("DELETE FROM {} WHERE key = ? AND first = ?", key, block.first);
}

void Store::remove_key(const std::string& key) {
  connection_->change_blocks("DELETE FROM {} WHERE key = ?", key);
}

void Store::rename_key(const std::string& key, const std::string& to) {
  connection_->change_blocks("UPDATE {} SET key = ? WHERE key = ?", to, key);
}

void Store::add_file_list(std::string_view list) {
  Database& database = connection_->database;
  database.begin();
  database.execute(
      "CREATE TABLE IF NOT EXISTS file_lists (id INTEGER PRIMARY KEY, list BLOB NOT NULL)");
  Statement(database, "INSERT OR REPLACE INTO file_lists VALUES (?, ?)")
      .execute(file_list_id(list), Blob{list});
}

bool Store::has_file_lists() const { return connection_->database.has_table("file_lists"); }

std::string Store::file_list(std::uint64_t id) const {
  Statement select(connection_->database, "SELECT list FROM file_lists WHERE id = ?");
  auto rows = select.query(id);
  if (rows.next() && file_list_id(rows.text(0)) == id) return std::string(rows.text(0));
  connection_->database.report_damage("a list of loaded files fails its check");
}

void Store::commit() {
  connection_->database.commit();
  connection_->has_unsaved_blocks = false;
  connection_->room = 0;  // Others write to the disk too, so it is measured again.
}

void Store::compact() {
  commit();
  connection_->database.execute("VACUUM");
}

/// Damage may be in SQLite's own pointers, which removing a row would follow. So the sound blocks
/// go to a new database, whose pages then replace the store's.
std::uint64_t Store::salvage() {
  const fs::path spare = connection_->database.file().string() + ".partial";
  fs::remove(spare);
  Database database(spare);
  create_tables(database);
  database.execute("PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE; SELECT 1 FROM run");
  fs::remove(spare);  // The file lasts while it is open, so nothing is left however this ends.
  Store sound(std::make_unique<Connection>(nullptr, std::move(database)));
  std::uint64_t lost = 0;
  for (const std::string& key : keys()) {
    for (const Range block : blocks_within(key, all_replications)) {
      try {
        copy_missing(*this, sound, {{key, block}});
      } catch (const DamagedStore&) {
        lost += block.count;
      }
    }
  }
  sound.commit();
  connection_->database.replace_with(sound.connection_->database);
  return lost;
}

}  // namespace thetahat::store
