#include "study/store/shard.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace thetahat::store {

std::string Shard::name() const { return fmt::format("shard {} of {}", number, count); }

Range shard_range(const Catalogue& catalogue, std::size_t scenario,
                  const std::optional<Shard>& shard) {
  const std::uint64_t all = catalogue.replications_of(scenario);
  if (!shard) return {0, all};
  const std::uint64_t place = shard->number - 1;
  const std::uint64_t shards = shard->count;
  if (shard->has_whole_scenarios) return {0, scenario % shards == place ? all : 0};
  if (all < shards) {
    // Replications go to the shards in rotation, each scenario going on where the last one stopped.
    const std::uint64_t replication = (place + shards - scenario * all % shards) % shards;
    return replication < all ? Range{replication, 1} : Range{};
  }
  const std::uint64_t first = all * place / shards;
  return {first, all * (place + 1) / shards - first};
}

std::vector<Range> without(const std::vector<Range>& ranges, Range taken) {
  if (taken.count == 0) return ranges;
  std::vector<Range> left;
  for (const Range range : ranges) {
    const std::uint64_t end_before = std::min(range.end(), taken.first);
    const std::uint64_t first_after = std::max(range.first, taken.end());
    if (range.first < end_before) left.push_back({range.first, end_before - range.first});
    if (first_after < range.end()) left.push_back({first_after, range.end() - first_after});
  }
  return left;
}

}  // namespace thetahat::store
