#include "app/services/results/manifest_changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

namespace thetahat::services {
namespace {

using Entries = nlohmann::ordered_json;

/// Null if `object` has no such key.
Entries entry_of(const Entries& object, const std::string& key) {
  return object.is_object() && object.contains(key) ? object.at(key) : Entries();
}

std::vector<std::string> differing_keys(const Entries& one, const Entries& other) {
  std::vector<std::string> keys;
  for (const Entries* object : {&one, &other}) {
    if (!object->is_object()) continue;
    for (const auto& entry : object->items()) {
      const std::string& key = entry.key();
      if (entry_of(one, key) != entry_of(other, key) && std::ranges::count(keys, key) == 0) {
        keys.push_back(key);
      }
    }
  }
  return keys;
}

/// A lone method need have no name.
Entries method_named(const Entries& methods, const std::string& name) {
  if (!methods.is_array()) return methods;
  for (const Entries& method : methods) {
    if (methods.size() == 1 || entry_of(method, "name") == name) return method;
  }
  return {};
}

void add_keys(std::vector<std::string>& parts, const Entries& one, const Entries& other,
              const std::optional<std::string>& method) {
  constexpr std::array in_no_key{"title", "null", "timeout", "replications"};
  for (const std::string& key : differing_keys(one, other)) {
    const Entries a = entry_of(one, key), b = entry_of(other, key);
    if (method && key == "method") {
      for (const std::string& inner :
           differing_keys(method_named(a, *method), method_named(b, *method))) {
        if (inner != "name") parts.push_back(fmt::format("its '{}'", inner));
      }
    } else if (!method || std::ranges::count(in_no_key, key) == 0) {
      const std::vector<std::string> inner_keys = differing_keys(a, b);
      for (const std::string& inner : inner_keys)
        parts.push_back(fmt::format("'{}.{}'", key, inner));
      if (inner_keys.empty()) parts.push_back(fmt::format("'{}'", key));
    }
  }
}

/// Files are compared by their contents, as a file that has only moved is the same.
void add_files(std::vector<std::string>& parts, const Entries& one, const Entries& other,
               const char* noun) {
  std::set<std::string> names;
  for (const auto& [own, others] : {std::pair{&one, &other}, {&other, &one}}) {
    for (const Entries& file : *own) {
      const auto is_same = [&](const Entries& each) {
        return entry_of(each, "xxh128") == entry_of(file, "xxh128");
      };
      if (std::none_of(others->begin(), others->end(), is_same)) {
        names.insert(std::filesystem::path(file.value("file", "")).filename());
      }
    }
  }
  for (const std::string& name : names) parts.push_back(fmt::format("the {} {}", noun, name));
}

}  // namespace

std::vector<std::string> manifest_differences(const std::string& one, const std::string& other,
                                              const std::optional<std::string>& method) {
  const Entries a = Entries::parse(one, nullptr, false), b = Entries::parse(other, nullptr, false);
  const auto differs = [&](const char* table, const char* key) {
    return entry_of(entry_of(a, table), key) != entry_of(entry_of(b, table), key);
  };
  std::vector<std::string> parts;
  if (!a.is_object() || !b.is_object()) return parts;
  add_keys(parts, entry_of(a, "experiment"), entry_of(b, "experiment"), method);
  add_files(parts, entry_of(a, "data"), entry_of(b, "data"), "file");
  add_files(parts, entry_of(a, "scripts"), entry_of(b, "scripts"), "script");
  if (differs("environment", "THETAHAT_GENERAL_PATHS"))
    parts.emplace_back("THETAHAT_GENERAL_PATHS");
  if (differs("versions", "build_xxh128")) {
    parts.emplace_back("the build of thetahat");
    return parts;
  }
  add_files(parts, entry_of(a, "plugins"), entry_of(b, "plugins"), "plugin");
  if (differs("versions", "arithmetic")) parts.emplace_back("the vector instructions in use");
  return parts;
}

}  // namespace thetahat::services
