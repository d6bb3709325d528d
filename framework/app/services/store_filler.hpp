#pragma once

#include <chrono>
#include <optional>
#include <set>

#include "app/cli/commands.hpp"
#include "report/terminal/progress_bar.hpp"
#include "study/runner/runner.hpp"

namespace thetahat::services {

/// Puts the workers' results in the store, and keeps the user informed.
class StoreFiller : public runner::ResultSink {
 public:
  /// `replay` is the start of a command that would replay one of these fits.
  StoreFiller(const store::Catalogue& catalogue, store::Store& store, cli::Words replay);

  void show_progress(std::uint64_t total_fits) { bar_.emplace(total_fits, true); }
  /// Hides the progress, and adds the blocks that are waiting to the store.
  void finish();

  void take(const runner::FinishedBlock& block) override;
  void take_file_list(const std::string& list) override;
  void on_aborted_fit(const runner::AbortedFit& fault) override;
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

  void add_waiting();
  const std::string& method_of(const runner::AbortedFit& fault) const;
  void warn(const std::string& message);

  const store::Catalogue& catalogue_;
  store::Store& store_;
  cli::Words replay_;
  std::optional<report::ProgressBar> bar_;
  Clock::time_point committed_ = Clock::now();
  /// Writing locks readers out until the next commit. So after each, blocks wait here for a while.
  std::vector<WaitingBlock> waiting_;
  std::size_t room_to_wait_ = 0;  ///< in bytes
  // A grid may have 100,000 scenarios, so each method's news is told once.
  std::set<std::pair<std::size_t, std::string>> faults_told_;
  std::set<std::size_t> abandonments_told_;
};

}  // namespace thetahat::services
