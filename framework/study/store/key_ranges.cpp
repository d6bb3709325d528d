#include "study/store/key_ranges.hpp"

#include <algorithm>
#include <tuple>

namespace thetahat::store {
namespace {

Range overlap(Range one, Range other) {
  const std::uint64_t first = std::max(one.first, other.first);
  return {first, std::min(one.end(), other.end()) - first};
}

/// Adds some of a block's replications as a block of their own.
void add_part(Store& store, const std::string& key, const StoredBlock& stored, Range part) {
  if (part.count == stored.view.range().count) {
    return store.add(key, part, stored.bytes, stored.time_limit);
  }
  Block block;
  block.reset(part, stored.view.estimands(), stored.view.scores());
  stored.view.copy_into(block);
  if (const std::uint64_t list = stored.view.file_list()) block.set_file_list(list);
  std::string bytes;
  block.pack(bytes);
  store.add(key, part, bytes, stored.time_limit);
}

/// `unwanted` is in order.
void forget_under(Store& store, const std::string& key, const std::vector<Range>& unwanted) {
  const Range span{unwanted.front().first, unwanted.back().end() - unwanted.front().first};
  for (const Range block : store.blocks_within(key, span)) {
    std::vector<Range> kept{block};
    auto cut = std::ranges::upper_bound(unwanted, block.first, {}, &Range::end);
    if (cut == unwanted.end() || cut->first >= block.end()) continue;
    for (; cut != unwanted.end() && cut->first < block.end(); ++cut) kept = without(kept, *cut);
    std::string bytes;
    TimeLimit time_limit;
    if (!kept.empty()) {
      store.for_each_block(key, block, [&](const StoredBlock& stored) {
        bytes = stored.bytes;
        time_limit = stored.time_limit;
      });
    }
    store.remove_block(key, block);
    for (const Range part : kept) add_part(store, key, {bytes, {block, bytes}, time_limit}, part);
  }
}

}  // namespace

KeyRanges key_ranges_of(const Catalogue& catalogue, const std::optional<Shard>& shard,
                        std::optional<std::size_t> method) {
  KeyRanges ranges;
  std::set<std::tuple<std::string_view, std::uint64_t, std::uint64_t>> seen;
  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    const Range range = shard_range(catalogue, scenario, shard);
    const std::vector<Cell>& cells = catalogue.scenarios[scenario].cells;
    for (std::size_t m = 0; range.count > 0 && m < cells.size(); ++m) {
      if (m == method.value_or(m) && seen.emplace(cells[m].key, range.first, range.count).second) {
        ranges.push_back({cells[m].key, range});
      }
    }
  }
  return ranges;
}

KeyRanges gaps_in(const Store& store, const KeyRanges& wanted) {
  KeyRanges gaps;
  for (const auto& [key, range] : wanted) {
    for (const Range gap : store.missing_within(key, range)) gaps.push_back({key, gap});
  }
  return gaps;
}

bool is_finished(const Store& store, const Catalogue& catalogue,
                 const std::optional<Shard>& shard) {
  return gaps_in(store, key_ranges_of(catalogue, shard)).empty();
}

KeyRanges fits_where(const Store& store, const KeyRanges& among, bool (*is_wanted)(Status)) {
  KeyRanges found;
  for (const KeyRange& each : among) {
    store.for_each_block(each.key, each.range, [&](const StoredBlock& stored) {
      for (const Range run : stored.view.runs_where(is_wanted)) {
        if (run.end() <= each.range.first || run.first >= each.range.end()) continue;
        found.push_back({each.key, overlap(run, each.range)});
      }
    });
  }
  return found;
}

std::set<std::uint64_t> file_lists_in(const Store& store, const KeyRanges& among) {
  std::set<std::uint64_t> lists;
  if (!store.has_file_lists()) return lists;
  for (const auto& [key, range] : among) {
    store.for_each_block(key, range,
                         [&](const StoredBlock& stored) { lists.insert(stored.view.file_list()); });
  }
  lists.erase(0);
  return lists;
}

void forget(Store& store, const KeyRanges& unwanted) {
  for (auto next = unwanted.begin(); next != unwanted.end();) {
    const std::string& key = next->key;
    std::vector<Range> ranges{(next++)->range};
    while (next != unwanted.end() && next->key == key && next->range.first >= ranges.back().end()) {
      ranges.push_back((next++)->range);
    }
    forget_under(store, key, ranges);
  }
}

void copy_missing(const Store& from, Store& to, const KeyRanges& wanted) {
  std::set<std::uint64_t> lists_copied{0};
  for (const KeyRange& each : wanted) {
    for (const Range gap : to.missing_within(each.key, each.range)) {
      from.for_each_block(each.key, gap, [&](const StoredBlock& stored) {
        const std::uint64_t list = stored.view.file_list();
        if (lists_copied.insert(list).second) to.add_file_list(from.file_list(list));
        add_part(to, each.key, stored, overlap(stored.view.range(), gap));
      });
    }
  }
}

Catalogue finished_part(const Store& store, Catalogue catalogue) {
  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    ScenarioEntry& entry = catalogue.scenarios[scenario];
    std::uint64_t done = catalogue.replications_of(scenario);
    for (const Cell& cell : entry.cells) {
      const std::vector<Range> gaps = store.missing(cell.key, done);
      if (!gaps.empty()) done = gaps.front().first;
    }
    entry.stopped_at = done;
    entry.place = scenario;
  }
  std::erase_if(catalogue.scenarios,
                [](const ScenarioEntry& entry) { return entry.stopped_at == 0; });
  return catalogue;
}

}  // namespace thetahat::store
