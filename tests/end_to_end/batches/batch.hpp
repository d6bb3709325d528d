// What the tests of long runs have in common.
#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "support/program.hpp"

namespace thetahat::testing {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

/// Two scenarios of 50 replications, with a closed form, a search, and fits that fail.
extern const std::string mixed_study;
/// Half a microsecond a replication.
extern const std::string normal_study;

/// Those of tests/fixtures/faulty.c.
enum Fault {
  segfaults = 1,
  aborts,
  exits,
  hangs,
  is_killed,
  dawdles,
  crashes_later,
  reads_the_clock
};
inline const Strings faulty_plugin{"--plugins", BUILD_DIR "/tests/fixtures/faulty.so"};

/// Each data set is one uniform value, which the method "sound" gives as its estimate.
std::string uniform_study(int replications, const std::string& settings = "");
/// The same estimate, with a fault wherever that is over `above`.
std::string faulty_method(const std::string& name, Fault fault, double above);

Strings operator+(Strings words, const Strings& more);

/// A hash of each CSV file, by name, once the replications have been exported.
std::map<std::string, std::size_t> tables_in(const fs::path& results);

/// What a line of shell writes to standard output and error.
Outcome run_shell(const std::string& command);

/// Gives false if it is still false after a minute.
bool eventually(const std::function<bool()>& condition);

std::vector<int> children_of(int process);
/// A zombie is not.
bool is_alive(int process);

/// An experiment that is run into one folder after another.
class Batch {
 public:
  explicit Batch(const std::string& toml) : file_(folder.write("study.toml", toml)) {}

  Strings command(const std::string& out) const { return {"run", file_, "--out", path(out)}; }
  Outcome run(const std::string& out, const Strings& options = {},
              const Strings& environment = {}) const {
    return run_program(command(out) + options, environment);
  }

  fs::path path(const std::string& name) const { return folder.path() / name; }
  fs::path results(const std::string& out) const { return path(out) / "study"; }
  fs::path shard(const std::string& out, int number, int count) const;

  /// Those of a run that nothing disturbs.
  std::map<std::string, std::size_t> plain_tables(const Strings& options = {}) const;

  const ScratchFolder folder;

 private:
  fs::path file_;
};

}  // namespace thetahat::testing
