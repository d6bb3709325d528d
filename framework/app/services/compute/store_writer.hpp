#pragma once

#include <chrono>
#include <set>

#include "app/services/progress.hpp"
#include "study/runner/runner.hpp"

namespace thetahat::services {

/// Puts the workers' results in the store, commits them every few seconds, and reports progress and
/// aborted fits.
class StoreWriter : public runner::ResultSink {
 public:
  /// `replay_command` is the start of a command that would replay one of these fits.
  StoreWriter(const store::Catalogue& catalogue, store::Store& store,
              std::vector<std::string> replay_command, ProgressListener& progress);
  StoreWriter(const StoreWriter&) = delete;
  StoreWriter& operator=(const StoreWriter&) = delete;
  ~StoreWriter() override { end_progress(); }

  void start_round(std::uint64_t fits);
  /// Also adds the blocks that are waiting to the store.
  void end_round();

  void take(const runner::FinishedBlock& block) override;
  void take_file_list(const std::string& list) override;
  void on_aborted_fit(const runner::AbortedFit& aborted) override;
  void on_abandonment(const runner::AbortedFit& last) override;
  void on_memory_shortage(std::size_t workers_left) override;
  void on_tick() override;

 private:
  using Clock = std::chrono::steady_clock;

  struct WaitingBlock {
    const std::string& key;
    store::Range range;
    std::string packed;
    store::TimeLimit time_limit;
  };

  void end_progress();
  void add_waiting();
  const std::string& method_of(const runner::AbortedFit& aborted) const;
  void warn(const std::string& message);

  const store::Catalogue& catalogue_;
  store::Store& store_;
  std::vector<std::string> replay_command_;
  ProgressListener& progress_;
  bool is_in_round_ = false;
  Clock::time_point committed_ = Clock::now();
  /// Writing locks readers out until the next commit. So after a commit, blocks wait here for a
  /// while.
  std::vector<WaitingBlock> waiting_;
  std::size_t room_to_wait_ = 0;  ///< in bytes
  // A grid may have 100,000 scenarios, so each method's news is told once.
  std::set<std::pair<std::size_t, std::string>> aborts_told_;
  std::set<std::size_t> abandonments_told_;
};

}  // namespace thetahat::services
