// What a store still lacks of a plan, and how that is handed out.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "study/store/key_ranges.hpp"

namespace thetahat::runner {

/// Some methods on consecutive replications of one scenario. Its fits are made, and numbered from
/// 0, replication by replication.
struct Task {
  std::size_t scenario = 0;
  std::vector<std::size_t> methods;
  store::Range range;
  /// Whether each fit is completed before the next is begun, so that any fault is one fit's.
  bool is_one_by_one = false;

  std::uint64_t fits() const { return range.count * methods.size(); }
  /// The fits from number `first` up to `end`, in order.
  std::vector<Task> part(std::uint64_t first, std::uint64_t end) const;
};

std::uint64_t count_fits(const std::vector<Task>& work);

/// Every fit of the catalogue, or of one shard. Cells that have the same key are computed once.
std::vector<Task> all_work(const store::Catalogue& catalogue,
                           const std::optional<store::Shard>& shard);
/// The part of `all_work` that the store lacks.
std::vector<Task> missing_work(const store::Catalogue& catalogue,
                               const std::optional<store::Shard>& shard, const store::Store& store);

/// Just these fits, each in the first cell that has its key.
std::vector<Task> work_on(const store::Catalogue& catalogue, const store::KeyRanges& fits);

/// Hands out the work in pieces. Where the cuts fall changes no result, so they may depend on
/// timing.
class TaskQueue {
 public:
  TaskQueue(const std::vector<Task>& work, const store::Catalogue& catalogue, std::size_t workers);

  /// A piece that is small enough to hold in memory, and leaves work for the other workers.
  std::optional<Task> take();
  /// The tasks go to the front of the queue, in this order.
  void put_back(const std::vector<Task>& tasks);

 private:
  const store::Catalogue& catalogue_;
  std::deque<Task> waiting_;
  std::uint64_t replications_left_ = 0;
  std::size_t workers_;
};

}  // namespace thetahat::runner
