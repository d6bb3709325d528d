#include "study/store/superseded.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

namespace thetahat::store {
namespace {

constexpr char version_mark = '~';

}  // namespace

SupersededResults::SupersededResults(Store& store) : store_(store) {
  for (const std::string& key : store.keys()) {
    const std::size_t mark = key.find(version_mark);
    if (mark == std::string::npos) continue;
    const std::uint64_t number = std::strtoull(&key[mark + 1], nullptr, 10);
    versions_[key.substr(0, mark)][number] = key;
    last_number_ = std::max(last_number_, number);
  }
}

std::vector<std::string> SupersededResults::versions_of(const std::string& key) const {
  std::vector<std::string> keys;
  if (const auto found = versions_.find(key); found != versions_.end()) {
    for (const auto& [number, version] : found->second) keys.push_back(version);
  }
  return keys;
}

void SupersededResults::set_aside(const std::string& key) {
  const auto taken = restored_.extract(key);
  store_.rename_key(key,
                    taken ? taken.mapped() : key + version_mark + std::to_string(++last_number_));
}

void SupersededResults::restore(const std::string& key, const std::string& version) {
  store_.rename_key(version, key);
  restored_[key] = version;
  std::erase_if(versions_[key], [&](const auto& entry) { return entry.second == version; });
}

void forget_methods(Store& store, const Catalogue& catalogue,
                    const std::vector<std::size_t>& methods) {
  std::set<std::string> unwanted;
  for (const ScenarioEntry& scenario : catalogue.scenarios) {
    for (const std::size_t method : methods) unwanted.insert(scenario.cells[method].key);
  }
  for (const std::string& key : store.keys()) {
    if (unwanted.contains(key.substr(0, key.find(version_mark)))) store.remove_key(key);
  }
}

void prune(Store& store, const Catalogue& catalogue) {
  std::set<std::string_view> wanted;
  for (const ScenarioEntry& scenario : catalogue.scenarios) {
    for (const Cell& cell : scenario.cells) wanted.insert(cell.key);
  }
  for (const std::string& key : store.keys()) {
    if (!wanted.contains(key)) store.remove_key(key);
  }
  store.compact();
}

}  // namespace thetahat::store
