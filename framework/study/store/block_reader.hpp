#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "study/store/block.hpp"
#include "study/store/catalogue.hpp"
#include "study/store/packed_block.hpp"
#include "study/store/store.hpp"

namespace thetahat::store {

/// Reads a cell's first `replications` in order. Stored blocks are cut by timing, so the reader
/// cuts them again at fixed places: a sum taken chunk by chunk then has the same bits in every run.
///
/// A reader holds one stored block and one chunk, and any number of readers may be open on a store.
class BlockReader {
 public:
  /// The store and the cell must outlive the reader.
  BlockReader(const Store& store, const Cell& cell, std::uint64_t replications);
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;

  /// Chunks start at the multiples of this length, which is a power of two, so two cells' chunks
  /// nest.
  static std::uint64_t chunk_length(std::size_t estimands);

  /// The next chunk, valid until the next call, or null after the last. Throws an InputError if a
  /// replication is missing or the store is damaged.
  const Block* next();

 private:
  /// Makes `stored_` the block that holds the replication.
  void fetch(std::uint64_t replication);

  const Store& store_;
  const Cell& cell_;
  std::uint64_t replications_;
  std::string bytes_;
  PackedBlock stored_;
  Block chunk_;
};

/// A hash of the catalogue's results and their labels. The run must be finished.
std::string digest_of_results(const Store& store, const Catalogue& catalogue);

}  // namespace thetahat::store
