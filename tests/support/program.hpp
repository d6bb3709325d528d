// The built program, run as a user runs it.
#pragma once

#include <cmath>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using Strings = std::vector<std::string>;

struct Outcome {
  int status = 0;  ///< 128 + the signal, if one ended it
  std::string out, err;
  double peak_kilobytes = 0;  ///< of the largest among the run and its workers
};

/// A run in the background. `environment` has entries such as "THETAHAT_SIMD=avx2".
class Process {
 public:
  explicit Process(const Strings& arguments, const Strings& environment = {});
  int id() const { return id_; }
  /// What it has written to standard error so far.
  std::string errors() const { return contents(streams_.path() / "2"); }
  Outcome wait();

 private:
  ScratchFolder streams_;
  int id_ = 0;
};

inline Outcome run_program(const Strings& arguments, const Strings& environment = {}) {
  return Process(arguments, environment).wait();
}

/// A line of a result table, by column.
struct Record : std::map<std::string, std::string> {
  using map::map;
  /// NaN for an empty cell.
  double number(const std::string& column) const;
};

std::vector<Record> read_records(const std::filesystem::path& table);

/// An experiment in a folder of its own, and its results.
class Trial {
 public:
  /// Writes the files beside the experiment, and runs it.
  explicit Trial(const std::string& toml, const std::map<std::string, std::string>& files = {},
                 const Strings& options = {}, const Strings& environment = {});

  /// Runs it again, into the same folder.
  void run(const Strings& options = {}, const Strings& environment = {});

  const ScratchFolder& folder() const { return folder_; }
  std::filesystem::path results() const { return folder_.path() / "experiment"; }

  /// `table` is such as "fits". A study's estimates and fits are exported first.
  std::vector<Record> all(const std::string& table, const Record& wanted = {}) const;
  /// Throws unless just one line has the wanted cells.
  Record one(const std::string& table, const Record& wanted = {}) const;

  Record fit(const Record& wanted = {}) const { return one("fits", wanted); }
  Record estimate(const std::string& estimand, Record wanted = {}) const {
    wanted["estimand"] = estimand;
    return one("estimates", wanted);
  }

  Outcome outcome;

 private:
  ScratchFolder folder_;
};

}  // namespace thetahat::testing

#define EXPECT_RELATIVE(value, wanted, share) EXPECT_NEAR(value, wanted, std::abs(wanted) * (share))
