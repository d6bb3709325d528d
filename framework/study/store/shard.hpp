// How an experiment is divided among runs that know nothing of one another.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "study/store/block.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::store {

inline constexpr std::uint64_t most_shards = 100'000;

struct Shard {
  std::uint64_t number = 1;  ///< from 1
  std::uint64_t count = 1;
  /// For a precision target, where a scenario stops by the results of all its replications so far.
  bool has_whole_scenarios = false;

  /// "shard 2 of 3".
  std::string name() const;
  bool operator==(const Shard&) const = default;
};

/// The replications of a scenario that a shard computes, which may be none; without a shard, all.
Range shard_range(const Catalogue& catalogue, std::size_t scenario,
                  const std::optional<Shard>& shard);

/// The ranges, less the replications in `taken`.
std::vector<Range> without(const std::vector<Range>& ranges, Range taken);

}  // namespace thetahat::store
