#include "study/store/shard.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace thetahat::testing {

using namespace store;

namespace {

/// Expects every replication to be in just one shard, and gives how many each shard has.
std::vector<std::uint64_t> loads(std::size_t scenarios, std::uint64_t replications, Shard shard) {
  Catalogue catalogue{.replications = replications};
  catalogue.scenarios.resize(scenarios);
  std::vector<std::uint64_t> counts(shard.count);
  for (std::size_t scenario = 0; scenario < scenarios; ++scenario) {
    std::vector<Range> left{{0, replications}};
    std::uint64_t total = 0;
    for (shard.number = 1; shard.number <= shard.count; ++shard.number) {
      const Range share = shard_range(catalogue, scenario, shard);
      left = without(left, share);
      total += share.count;
      counts[shard.number - 1] += share.count;
    }
    EXPECT_TRUE(left.empty());
    EXPECT_EQ(total, replications);
  }
  return counts;
}

TEST(Shard, SharesAreWholeAndEven) {
  for (const std::uint64_t shards : {1, 2, 7, 1000}) {
    for (const std::uint64_t replications : {1, 3, 7, 8, 999, 1'000'000'000}) {
      const auto [least, most] = std::ranges::minmax(loads(5, replications, {1, shards}));
      EXPECT_LE(most - least, replications < shards ? 1 : 5) << replications << " in " << shards;
    }
  }
}

TEST(Shard, WholeScenariosAreDealtInTurn) {
  EXPECT_THAT(loads(5, 100, {1, 3, true}), ::testing::ElementsAre(200, 200, 100));
}

}  // namespace
}  // namespace thetahat::testing
