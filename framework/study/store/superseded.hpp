// Results that the current experiment does not use. They stay until they are pruned, so that a
// change which is undone costs nothing.
//
// Most are simply under a key that has left the catalogue. But a program's results can go out of
// date under their own key, as when a file that it loads is edited. Such results are set aside
// under KEY~N, where N rises each time.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "study/store/store.hpp"

namespace thetahat::store {

class SupersededResults {
 public:
  explicit SupersededResults(Store& store);

  /// The keys that hold what was set aside from `key` before this object was made, latest first.
  std::vector<std::string> versions_of(const std::string& key) const;

  /// Moves the results under `key` to a new version, or to the version that they were restored
  /// from.
  void set_aside(const std::string& key);
  /// Moves a version's results back under `key`, which must have none.
  void restore(const std::string& key, const std::string& version);

 private:
  Store& store_;
  std::map<std::string, std::map<std::uint64_t, std::string, std::greater<>>> versions_;
  std::map<std::string, std::string> restored_;
  std::uint64_t last_number_ = 0;
};

/// Removes all that is stored under these methods' keys, or was set aside from them.
void forget_methods(Store& store, const Catalogue& catalogue,
                    const std::vector<std::size_t>& methods);

/// Removes the results under every key but the catalogue's, and gives their room back to the disk.
void prune(Store& store, const Catalogue& catalogue);

}  // namespace thetahat::store
