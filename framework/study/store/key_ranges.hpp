// Sets of fits, as ranges of replications under result keys, and what a store can do with them.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "study/store/store.hpp"

namespace thetahat::store {

/// Some replications of the results under one key.
struct KeyRange {
  std::string key;
  Range range;
};
using KeyRanges = std::vector<KeyRange>;

/// The fits that a run or a shard needs, of all methods or of one. Cells with the same key come
/// once.
KeyRanges key_ranges_of(const Catalogue& catalogue, const std::optional<Shard>& shard,
                        std::optional<std::size_t> method = std::nullopt);

/// The parts of `wanted` that the store lacks.
KeyRanges gaps_in(const Store& store, const KeyRanges& wanted);

bool is_finished(const Store& store, const Catalogue& catalogue, const std::optional<Shard>& shard);

/// The stored fits among these whose status is wanted. Every block is read, and a damaged one
/// throws a DamagedStore.
KeyRanges fits_where(const Store& store, const KeyRanges& among, bool (*is_wanted)(Status));

/// The ids of the lists of files that these fits loaded.
std::set<std::uint64_t> file_lists_in(const Store& store, const KeyRanges& among);

/// Removes just the `unwanted` fits, and keeps the rest of their blocks.
void forget(Store& store, const KeyRanges& unwanted);

/// Adds to `to` what it lacks and `from` has. A key says all that its results depend on, but for
/// the files that they loaded, so the two stores may hold any experiments.
void copy_missing(const Store& from, Store& to, const KeyRanges& wanted);

/// The catalogue of what an unfinished run has done: each scenario stops at its first missing
/// replication, and scenarios that have no results are left out.
Catalogue finished_part(const Store& store, Catalogue catalogue);

}  // namespace thetahat::store
