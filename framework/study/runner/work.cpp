#include "study/runner/work.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

namespace thetahat::runner {
namespace {

/// Not a power of two, whose columns would all fall in one set of the processor's cache.
constexpr std::uint64_t most_replications_a_task = 2600;
constexpr std::uint64_t most_numbers_a_task = 1'000'000;

void add_tasks(std::vector<Task>& work, std::size_t scenario,
               const std::vector<std::vector<store::Range>>& missing) {
  std::set<std::uint64_t> cuts;
  for (const std::vector<store::Range>& ranges : missing) {
    for (const store::Range range : ranges) cuts.insert({range.first, range.end()});
  }
  for (auto cut = cuts.begin(); cut != cuts.end() && std::next(cut) != cuts.end(); ++cut) {
    Task task{scenario, {}, {*cut, *std::next(cut) - *cut}};
    for (std::size_t method = 0; method < missing.size(); ++method) {
      const auto range = std::ranges::upper_bound(missing[method], *cut, {}, &store::Range::end);
      if (range != missing[method].end() && range->first <= *cut) task.methods.push_back(method);
    }
    if (!task.methods.empty()) work.push_back(std::move(task));
  }
}

/// `lacking(key, wanted)` gives the parts of a shard's range that are to be computed.
template <class Lacking>
std::vector<Task> work_for(const store::Catalogue& catalogue,
                           const std::optional<store::Shard>& shard, Lacking lacking) {
  std::vector<Task> work;
  std::unordered_map<std::string_view, std::vector<store::Range>> planned_by_key;
  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    const store::Range wanted = shard_range(catalogue, scenario, shard);
    if (wanted.count == 0) continue;
    std::vector<std::vector<store::Range>> missing;
    for (const store::Cell& cell : catalogue.scenarios[scenario].cells) {
      std::vector<store::Range>& planned = planned_by_key[cell.key];
      std::vector<store::Range>& gaps = missing.emplace_back(lacking(cell.key, wanted));
      for (const store::Range range : planned) gaps = without(gaps, range);
      planned.insert(planned.end(), gaps.begin(), gaps.end());
    }
    add_tasks(work, scenario, missing);
  }
  return work;
}

std::uint64_t most_replications(const Task& task, const store::Catalogue& catalogue) {
  std::uint64_t numbers = 0;
  for (const std::size_t method : task.methods) {
    const store::Cell& cell = catalogue.scenarios[task.scenario].cells[method];
    numbers += store::fit_field_count + store::estimand_field_count * cell.estimands.size() +
               cell.scores.size();
  }
  return std::clamp<std::uint64_t>(most_numbers_a_task / numbers, 1, most_replications_a_task);
}

}  // namespace

std::vector<Task> Task::part(std::uint64_t first, std::uint64_t end) const {
  const std::size_t width = methods.size();
  std::vector<Task> pieces;
  for (; first < end; first += pieces.back().fits()) {
    const auto from = methods.begin() + static_cast<std::ptrdiff_t>(first % width);
    const auto to = from + std::min<std::ptrdiff_t>(end - first, methods.end() - from);
    const std::uint64_t count = to - from == std::ssize(methods) ? (end - first) / width : 1;
    pieces.push_back({scenario, {from, to}, {range.first + first / width, count}, is_one_by_one});
  }
  return pieces;
}

std::uint64_t count_fits(const std::vector<Task>& work) {
  std::uint64_t fits = 0;
  for (const Task& task : work) fits += task.fits();
  return fits;
}

std::vector<Task> all_work(const store::Catalogue& catalogue,
                           const std::optional<store::Shard>& shard) {
  return work_for(catalogue, shard,
                  [](const std::string&, store::Range wanted) { return std::vector{wanted}; });
}

std::vector<Task> missing_work(const store::Catalogue& catalogue,
                               const std::optional<store::Shard>& shard,
                               const store::Store& store) {
  return work_for(catalogue, shard, [&](const std::string& key, store::Range wanted) {
    return store.missing_within(key, wanted);
  });
}

std::vector<Task> work_on(const store::Catalogue& catalogue, const store::KeyRanges& fits) {
  std::unordered_map<std::string, std::vector<store::Range>> by_key;
  for (const auto& [key, range] : fits) by_key[key].push_back(range);
  return work_for(catalogue, std::nullopt, [&](const std::string& key, store::Range /*wanted*/) {
    std::ranges::sort(by_key[key], {}, &store::Range::first);
    return std::exchange(by_key[key], {});
  });
}

TaskQueue::TaskQueue(const std::vector<Task>& work, const store::Catalogue& catalogue,
                     std::size_t workers)
    : catalogue_(catalogue), workers_(workers) {
  put_back(work);
}

std::optional<Task> TaskQueue::take() {
  if (waiting_.empty()) return std::nullopt;
  Task task = waiting_.front();
  store::Range& rest = waiting_.front().range;
  const std::uint64_t even_part = (replications_left_ + workers_ - 1) / workers_;
  task.range.count = std::min({rest.count, most_replications(task, catalogue_), even_part});
  rest = {task.range.end(), rest.count - task.range.count};
  if (rest.count == 0) waiting_.pop_front();
  replications_left_ -= task.range.count;
  return task;
}

void TaskQueue::put_back(const std::vector<Task>& tasks) {
  for (const Task& task : tasks) replications_left_ += task.range.count;
  waiting_.insert(waiting_.begin(), tasks.begin(), tasks.end());
}

}  // namespace thetahat::runner
