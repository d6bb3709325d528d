// A results folder's store.sqlite: every replication, found by its cell's key. docs/store.md gives
// the format.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors/input_error.hpp"
#include "study/store/block.hpp"
#include "study/store/catalogue.hpp"
#include "study/store/loaded_files.hpp"
#include "study/store/packed_block.hpp"
#include "study/store/shard.hpp"

namespace thetahat::store {

inline constexpr const char* store_file = "store.sqlite";
/// The list of the other files that thetahat has written to the folder.
inline constexpr const char* record_file = ".written";
inline constexpr std::uint32_t store_format = 1;
/// A longer block is split, as a row of SQLite's holds at most 10^9 bytes.
inline constexpr std::size_t most_bytes_a_row = 1 << 26;

struct DamagedStore : InputError {
  using InputError::InputError;
};

/// What the catalogue was planned from, so that it can be planned again.
struct StoredExperiment {
  std::filesystem::path file;  ///< absolute; it serves only to find data files, and in messages
  std::string toml;
  std::vector<std::string> overrides;
};

/// An experiment's `timeout`, if it has one.
using TimeLimit = std::optional<std::chrono::milliseconds>;

/// The last run that wrote to the store.
struct StoredRun {
  std::string identity;  ///< a hash that the shards of one experiment have in common
  TimeLimit time_limit;
  std::optional<Shard> shard;
  std::string manifest;
};

/// A block as it is read from the store, whose bytes have passed their checksum.
struct StoredBlock {
  std::string_view bytes;
  PackedBlock view;
  TimeLimit time_limit;  ///< only for fits that failed for lack of time
};

class Store {
 public:
  /// Creates the folder and the store if need be; `fresh` forgets all earlier results. Throws an
  /// InputError for a second writer, a non-empty folder without a store, or a store that is not
  /// ours or is newer, and leaves them untouched.
  static Store open_to_write(const std::filesystem::path& folder, bool fresh);
  /// Refuses what `open_to_write` would, but creates and forgets nothing.
  static void require_writable(const std::filesystem::path& folder);
  /// Throws an InputError if the folder has no usable store.
  static Store open_to_read(const std::filesystem::path& folder);
  /// As `open_to_read`, but no run can change the store while it is open. A run that is going
  /// waits.
  static Store open_snapshot(const std::filesystem::path& folder);
  /// Whether a run is going. Not to be asked while this process has that store open.
  static bool has_writer(const std::filesystem::path& folder);

  Store(Store&& other) noexcept;
  ~Store();

  // The experiment and the run, like blocks, are durable only once committed.
  void set_experiment(const StoredExperiment& experiment);
  StoredExperiment experiment() const;
  void set_run(const StoredRun& run);
  StoredRun run() const;

  /// Replaces the catalogue, and commits.
  void set_catalogue(const Catalogue& catalogue);
  /// Throws an InputError if no catalogue was ever set.
  Catalogue catalogue() const;

  /// The replications below `replications` that are not yet stored under `key`, in order.
  std::vector<Range> missing(const std::string& key, std::uint64_t replications) const {
    return missing_within(key, {0, replications});
  }
  std::vector<Range> missing_within(const std::string& key, Range wanted) const;

  /// Every key that has results, in the catalogue or not.
  std::vector<std::string> keys() const;
  /// The blocks that have some of the range, in order.
  std::vector<Range> blocks_within(const std::string& key, Range range) const;
  /// Visits the blocks that have some of the range, in order. Throws a DamagedStore.
  void for_each_block(const std::string& key, Range range,
                      const std::function<void(const StoredBlock&)>& visit) const;

  /// Adds a packed block, which must not overlap a stored one. It is durable once committed.
  void add(const std::string& key, Range range, std::string_view packed, TimeLimit time_limit = {});
  /// Removes the fits that ran out of a shorter time than is now allowed, and gives how many.
  std::uint64_t forget_timeouts(const std::string& key, TimeLimit allowed);
  void remove_block(const std::string& key, Range block);
  void remove_key(const std::string& key);
  /// `to` must have no results.
  void rename_key(const std::string& key, const std::string& to);

  /// Keeps an encoded list of loaded files for the blocks that name it.
  void add_file_list(std::string_view list);
  bool has_file_lists() const;
  /// Throws a DamagedStore if no list has that id.
  std::string file_list(std::uint64_t id) const;

  void commit();
  /// Commits, and gives back to the disk the room of all that was removed.
  void compact();
  /// Keeps only the blocks that can still be read, and gives how many fits the others had. The
  /// experiment, the run and the catalogue must then be set again.
  std::uint64_t salvage();

 private:
  friend class BlockReader;
  struct Connection;
  explicit Store(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
};

}  // namespace thetahat::store
