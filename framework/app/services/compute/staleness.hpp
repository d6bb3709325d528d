// Whether stored results are out of date though their key is not. A key cannot hold the files that
// an estimator loads, which are known only once it has run, nor anything else that a program reads.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "study/plan/plan.hpp"
#include "study/runner/file_hashes.hpp"
#include "study/store/key_ranges.hpp"

namespace thetahat::services {

/// Each test gives the reason why results are stale, if they are.
class StalenessCheck {
 public:
  StalenessCheck(const plan::Plan& plan, std::size_t jobs)
      : plan_(plan), jobs_(jobs), hashes_(plan.experiment().folder) {}

  /// Whether a file that these fits loaded has changed, other than one that the method writes each
  /// time.
  std::optional<std::string> test_files(const store::Store& store, std::size_t method,
                                        const store::KeyRange& results);

  /// If the method runs a program: whether a few of these fits now give another answer. A program
  /// that does not even agree with itself passes, with a warning.
  std::optional<std::string> test_answers(const store::Store& store, std::size_t method,
                                          const store::KeyRanges& results) const;

 private:
  bool is_scratch(const std::string& path, std::size_t method);

  const plan::Plan& plan_;
  std::size_t jobs_;
  runner::FileHashes hashes_;
  std::map<std::uint64_t, store::LoadedFiles> changed_in_list_;
  std::map<std::size_t, store::LoadedFiles> loaded_now_;  ///< by method, from a few new fits
};

}  // namespace thetahat::services
