#include "base/loader/registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>
#include <string_view>
#include <system_error>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/loader/installation.hpp"
#include "base/loader/library_file.hpp"
#include "base/loader/plugin_checks.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"

namespace thetahat::loader {
namespace {

namespace fs = std::filesystem;

/// The path itself, or a folder's `.so` files in sorted order, hidden ones aside.
std::vector<fs::path> libraries_at(const fs::path& path) {
  std::error_code failure;
  const fs::path place = fs::canonical(path, failure);
  if (!failure && !fs::is_directory(place)) return {place};

  std::vector<fs::path> files;
  if (!failure) {
    for (const fs::path& file : fs::directory_iterator(place, failure)) {
      const bool hidden = file.filename().string().starts_with('.');
      if (file.extension() == ".so" && !hidden) files.push_back(file);
    }
  }
  if (failure) {
    throw InputError(fmt::format("cannot load plugins from {}: {}", path.string(),
                                 text::lower_case(failure.message())));
  }
  std::ranges::sort(files);
  return files;
}

struct Library {
  fs::path file;
  std::string hash;
  bool is_bundled;
};

template <class Descriptor>
void add(const Descriptor* const* descriptors, std::uint32_t count, const Library& library,
         std::string_view kind, Components<Descriptor>& components) {
  for (const Descriptor* descriptor : std::span(descriptors, count)) {
    const auto [entry, is_new] = components.emplace(
        descriptor->name,
        Component<Descriptor>{descriptor, library.file, library.hash, library.is_bundled});
    if (!is_new) {
      throw InputError(fmt::format("the {} '{}' is in both {} and {}", kind, descriptor->name,
                                   entry->second.file.string(), library.file.string()),
                       "rename or remove one of them");
    }
  }
}

template <class Descriptor>
void add_unless_hidden(Components<Descriptor> earlier, std::string_view kind,
                       Components<Descriptor>& components) {
  components.merge(earlier);
  for (const auto& [name, hidden] : earlier) {
    errors::log_note(text::printable(
        fmt::format("the {} '{}' of {} hides {}", kind, name, components.at(name).file.string(),
                    hidden.is_bundled ? "the bundled one" : "that of " + hidden.file.string())));
  }
}

template <class Descriptor>
const Component<Descriptor>& look_up(const Components<Descriptor>& components, const Name& name,
                                     std::string_view kind) {
  const auto found = components.find(name.text);
  if (found != components.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(components.size());
  for (const auto& [known, component] : components) names.push_back(known);
  throw InputError(name.where, fmt::format("unknown {} '{}'", kind, name.text),
                   names.empty() ? fmt::format("no loaded plugin has any {}", kind)
                                 : text::suggest(name.text, names));
}

}  // namespace

Registry Registry::with_precedence(const PluginPaths& lists) {
  Registry registry;
  registry.load(lists);
  return registry;
}

void Registry::load(const PluginPaths& lists) {
  // By whatever path or link a file is reached, it is mapped once and so has one table. The last
  // list goes first, so that a file in two lists has the higher precedence.
  std::set<const th_plugin*> loaded;
  for (std::size_t k = lists.size(); k-- > 0;) {
    Registry list;
    for (const fs::path& path : lists[k]) {
      for (const fs::path& file : libraries_at(path)) {
        const th_plugin* plugin = load_library(file);
        if (!loaded.insert(plugin).second) continue;
        check_plugin(plugin, file);
        std::error_code absent;
        const Library library{file, numerics::hash_file(file),
                              fs::equivalent(file.parent_path(), bundled_plugin_folder(), absent)};
        add(plugin->distributions, plugin->distribution_count, library, "distribution",
            list.distributions_);
        add(plugin->estimators, plugin->estimator_count, library, "estimator", list.estimators_);
        add(plugin->optimizers, plugin->optimizer_count, library, "optimizer", list.optimizers_);
      }
    }
    add_unless_hidden(std::move(list.distributions_), "distribution", distributions_);
    add_unless_hidden(std::move(list.estimators_), "estimator", estimators_);
    add_unless_hidden(std::move(list.optimizers_), "optimizer", optimizers_);
  }
}

const Component<th_estimator>& Registry::estimator(const Name& name) const {
  return look_up(estimators_, name, "estimator");
}

const Component<th_optimizer>& Registry::optimizer(const Name& name) const {
  return look_up(optimizers_, name, "optimizer");
}

}  // namespace thetahat::loader
