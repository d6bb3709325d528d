// manifest.json: what a reader needs to repeat a run. docs/results.md lists its entries.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "study/plan/plan.hpp"
#include "study/store/store.hpp"

namespace thetahat::services {

inline constexpr const char* manifest_file = "manifest.json";

/// What one command computed: an entry of the manifest's `runs`.
struct RunStatistics {
  std::chrono::system_clock::time_point started;
  double seconds = 0;
  std::size_t jobs = 0;
  std::uint64_t fits_computed = 0;
  std::uint64_t fits_reused = 0;
};

/// A manifest without its `runs`. This hashes the data files, so call it as soon as they are read.
std::string start_manifest(const plan::Plan& plan, const loader::Registry& registry,
                           const std::filesystem::path& results);
std::string finish_manifest(const std::string& started, const std::optional<store::Shard>& shard,
                            const RunStatistics& statistics);

/// Gathers the manifests of an experiment's shards into one.
class MergedManifest {
 public:
  void add(const std::string& of_shard);
  std::string text() const;
  /// Shards from different C libraries may differ from a plain run in their last digits.
  bool mixes_c_libraries() const { return mixes_c_libraries_; }

 private:
  std::string first_;
  std::vector<std::string> runs_;
  bool mixes_c_libraries_ = false;
};

/// The run's experiment file, wherever there is one: beside `results` as it was, in case the two
/// have been moved or copied together, and at its old path.
std::vector<std::filesystem::path> experiment_files(const std::string& manifest,
                                                    const std::filesystem::path& results);
/// The `experiment_files`, and the data files and scripts beside each.
std::vector<std::filesystem::path> input_files(const std::string& manifest,
                                               const std::filesystem::path& results);

/// Adds the methods that are computed anew, under `--fresh` or `--redo`.
std::string with_redone(const std::string& started, const std::vector<std::string>& methods);
/// The methods that `with_redone` added, if the run has not finished.
std::vector<std::string> still_to_redo(const std::string& manifest);

/// Whether the first run was planned after the second.
bool is_later(const std::string& manifest, const std::string& other);

/// Whether this process is the Slurm job that made the manifest, started again after a requeue.
bool is_from_requeued_job(const std::string& manifest);

}  // namespace thetahat::services
