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
  bool is_bundled = false;

  const Descriptor* operator->() const { return descriptor; }
};

template <class Descriptor>
using Components = std::map<std::string, Component<Descriptor>, std::less<>>;

/// Libraries and folders of them, in rising precedence: a component hides one of its name in an
/// earlier list.
using PluginPaths = std::vector<std::vector<std::filesystem::path>>;

class Registry {
 public:
  /// Loads each path, which is a library or a folder of `.so` files. Throws an InputError for a
  /// library that cannot be used, and for two components of one name.
  explicit Registry(const std::vector<std::filesystem::path>& paths) { load({paths}); }
  /// Likewise, but only two in one list are refused. It logs a note of each that is hidden.
  static Registry with_precedence(const PluginPaths& lists);

  const Components<th_distribution>& distributions() const { return distributions_; }
  const Components<th_estimator>& estimators() const { return estimators_; }
  const Components<th_optimizer>& optimizers() const { return optimizers_; }

  /// Each throws an InputError with a suggestion if there is none of that name.
  const Component<th_estimator>& estimator(const Name& name) const;
  const Component<th_optimizer>& optimizer(const Name& name) const;

 private:
  Registry() = default;
  void load(const PluginPaths& lists);

  Components<th_distribution> distributions_;
  Components<th_estimator> estimators_;
  Components<th_optimizer> optimizers_;
};

/// Where plugins come from: the installation; the user's folder and THETAHAT_PLUGIN_PATH; `extra`.
/// Places that do not exist are left out, but not those of `extra`, which a Registry then refuses.
PluginPaths plugin_search_path(const std::vector<std::filesystem::path>& extra);

}  // namespace thetahat::loader
