// The options that several services share.
//
// A service is one command of `thetahat` without its command line: it takes a struct of options,
// and returns its findings or tells them to a listener as it goes. Notes and warnings go to the
// log. A mistake of the user's is thrown as an InputError.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/loader/registry.hpp"

namespace thetahat::services {

struct PluginOptions {
  /// Libraries or folders of them, whose components hide those on the search path.
  std::vector<std::filesystem::path> paths;
  /// Whether an experiment may run the programs that it names.
  bool allows_commands = false;

  loader::Registry load() const {
    return loader::Registry::with_precedence(loader::plugin_search_path(paths));
  }
};

struct ExperimentOptions {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> overrides;  ///< each is "KEY=VALUE", and applies to every file
  PluginOptions plugins;
};

/// What `run` does in this process, and `submit` on a cluster.
struct RunOptions {
  ExperimentOptions experiments;
  /// The results of a.toml go to `out`/a. The default is "results".
  std::optional<std::filesystem::path> out;
  /// The number of worker processes. The default is one for each core of the machine that computes.
  std::optional<std::size_t> jobs;
  bool is_fresh = false;          ///< forget all earlier results first
  std::vector<std::string> redo;  ///< forget the earlier results of these methods first
  bool prunes = false;  ///< afterwards, drop the results that the experiment no longer uses
};

}  // namespace thetahat::services
