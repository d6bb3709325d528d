#pragma once

#include <vector>

#include "end_to_end/batches/batch.hpp"

namespace thetahat::testing {

/// A real Slurm of one node, with its own files, key and loopback ports. It needs root.
class Cluster {
 public:
  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// For a program that is to find this cluster.
  Strings environment() const;
  Outcome shell(const std::string& command) const;
  /// Waits until no job is left, and gives false if one stays.
  bool drains() const;
  std::string logs() const;

 private:
  void start(Strings daemon);

  ScratchFolder folder_;
  std::vector<int> daemons_;
};

}  // namespace thetahat::testing
