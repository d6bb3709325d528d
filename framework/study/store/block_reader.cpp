#include "study/store/block_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"
#include "study/store/connection.hpp"

namespace thetahat::store {

BlockReader::BlockReader(const Store& store, const Cell& cell, std::uint64_t replications)
    : store_(store), cell_(cell), replications_(replications) {}

std::uint64_t BlockReader::chunk_length(std::size_t estimands) {
  // Chunks are short enough to stay in the cache. Other lengths would change the measures' last
  // bits.
  constexpr std::uint64_t longest = 1024;
  constexpr std::uint64_t most_estimates = 16384;
  const std::uint64_t fitting = most_estimates / std::max<std::size_t>(estimands, 1);
  return std::bit_floor(std::clamp<std::uint64_t>(fitting, 1, longest));
}

const Block* BlockReader::next() {
  const std::uint64_t first = chunk_.range().end();
  if (first >= replications_) return nullptr;
  const std::size_t estimands = cell_.estimands.size();
  chunk_.reset({first, std::min(chunk_length(estimands), replications_ - first)}, estimands,
               cell_.scores.size());
  for (std::uint64_t at = first; at < chunk_.range().end(); at = stored_.range().end()) {
    if (at >= stored_.range().end()) fetch(at);
    stored_.copy_into(chunk_);
  }
  return &chunk_;
}

void BlockReader::fetch(std::uint64_t replication) {
  Database& database = store_.connection_->database;
  const auto found = store_.connection_->last_block_up_to(cell_.key, replication);
  if (!found || found->range.end() <= replication) {
    const std::string folder = text::printable(database.file().parent_path().string());
    if (const std::optional<Shard> shard = store_.run().shard) {
      throw InputError(fmt::format("{} holds only {}", folder, shard->name()),
                       "put the shards together with 'thetahat merge'");
    }
    throw InputError(
        fmt::format("the run in {} is unfinished: method '{}' lacks replication {} of {}", folder,
                    text::printable(cell_.method), replication + 1, replications_),
        "give the same 'thetahat run' command again to finish it");
  }
  stored_ = store_.connection_->read_block(cell_.key, *found, bytes_);
  if (stored_.estimands() != cell_.estimands.size() || stored_.scores() != cell_.scores.size()) {
    database.report_damage("a block's estimands are not those in the catalogue");
  }
}

std::string digest_of_results(const Store& store, const Catalogue& catalogue) {
  std::string digest = numerics::hash_text(fmt::format("{}", fmt::join(catalogue.factors, "\n")));
  const auto add = [&](const std::string& part) { digest = numerics::hash_text(digest + part); };
  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    const ScenarioEntry& entry = catalogue.scenarios[scenario];
    add(fmt::format("{}\n{}", entry.source, fmt::join(entry.levels, "\n")));
    for (const Cell& cell : entry.cells) {
      add(cell.key + cell.method);
      BlockReader reader(store, cell, catalogue.replications_of(scenario));
      while (const Block* chunk = reader.next()) {
        std::vector<double> values(chunk->values().begin(), chunk->values().end());
        // Blocks that are cut differently may hold NaNs with different bits.
        std::ranges::replace_if(
            values, [](double value) { return std::isnan(value); }, NAN);
        add(numerics::hash_text(
            {reinterpret_cast<const char*>(values.data()), sizeof(double) * values.size()}));
        for (const std::string& message : chunk->messages()) add(message);
      }
    }
  }
  return digest;
}

}  // namespace thetahat::store
