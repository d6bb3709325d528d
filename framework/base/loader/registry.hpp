// The components that the loaded plugins offer, by name.
#pragma once

#include <thetahat/abi.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/errors/location.hpp"

namespace thetahat::loader {

template <class Descriptor>
struct Component {
  const Descriptor* descriptor = nullptr;
  std::filesystem::path file;
  std::string file_hash;  ///< of the library's bytes

  const Descriptor* operator->() const { return descriptor; }
};

template <class Descriptor>
using Components = std::map<std::string, Component<Descriptor>, std::less<>>;

class Registry {
 public:
  /// Loads each path, which is a library or a folder of `.so` files. Throws an InputError for a
  /// library that cannot be used, and for two components of one name.
  explicit Registry(const std::vector<std::filesystem::path>& paths);

  const Components<th_distribution>& distributions() const { return distributions_; }
  const Components<th_estimator>& estimators() const { return estimators_; }
  const Components<th_optimizer>& optimizers() const { return optimizers_; }

  /// Each throws an InputError with a suggestion if there is none of that name.
  const Component<th_estimator>& estimator(const Name& name) const;
  const Component<th_optimizer>& optimizer(const Name& name) const;

 private:
  Components<th_distribution> distributions_;
  Components<th_estimator> estimators_;
  Components<th_optimizer> optimizers_;
};

/// Where plugins come from: the installation, the user's folder, THETAHAT_PLUGIN_PATH, `extra`.
/// Places that do not exist are left out, but not those of `extra`, which a Registry then refuses.
std::vector<std::filesystem::path> plugin_search_path(
    const std::vector<std::filesystem::path>& extra);

}  // namespace thetahat::loader
