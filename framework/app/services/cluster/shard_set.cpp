#include "app/services/cluster/shard_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/services/results/manifest_changes.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "study/store/key_ranges.hpp"

namespace thetahat::services {
namespace {

namespace fs = std::filesystem;

struct ShardFolder {
  fs::path folder;
  store::Shard shard;
  std::string identity;
  bool is_finished;

  std::pair<std::string, std::uint64_t> set() const { return {identity, shard.count}; }
};

class ShardSurvey {
 public:
  explicit ShardSurvey(const std::vector<fs::path>& folders) {
    for (const fs::path& folder : folders) look_into(folder);
  }

  std::vector<fs::path> finish() {
    if (found_.empty()) refuse();
    const ShardFolder& model = most_typical();
    std::vector<fs::path> by_number(model.shard.count);
    for (const ShardFolder& found : found_) {
      if (found.set() == model.set()) {
        place(found, by_number[found.shard.number - 1]);
      } else {
        complain(describe_foreign(found, model));
      }
    }
    name_missing(by_number);
    name_changed_file();
    if (has_problems_) refuse();
    return by_number;
  }

 private:
  void look_into(const fs::path& folder) {
    try {
      const store::Store store = store::Store::open_to_read(folder);
      const store::Catalogue catalogue = store.catalogue();
      const store::StoredRun run = store.run();
      if (!run.shard) return complain(folder.string() + " is a whole run, and no shard");
      found_.push_back(
          {folder, *run.shard, run.identity, is_finished(store, catalogue, run.shard)});
      for (const std::uint64_t list : file_lists_in(store, key_ranges_of(catalogue, run.shard))) {
        for (const auto& [path, hash] : store::decode_file_list(store.file_list(list))) {
          if (!hash.starts_with(store::written_in_run)) versions_[path].insert(hash);
        }
      }
    } catch (const InputError& error) {
      errors::log_error(error.what());
      has_problems_ = true;
    }
  }

  /// The first folder of the largest set of shards that belong together.
  const ShardFolder& most_typical() const {
    std::map<std::pair<std::string, std::uint64_t>, std::size_t> sizes;
    for (const ShardFolder& found : found_) ++sizes[found.set()];
    return *std::ranges::max_element(found_, {},
                                     [&](const ShardFolder& found) { return sizes[found.set()]; });
  }

  void place(const ShardFolder& found, fs::path& slot) {
    if (!slot.empty()) {
      complain(fmt::format("{} is repeated: {} and {}", found.shard.name(), slot.string(),
                           found.folder.string()));
    } else if (!found.is_finished) {
      complain(fmt::format("{} is unfinished: {}", found.shard.name(), found.folder.string()));
    }
    slot = found.folder;
  }

  static std::string describe_foreign(const ShardFolder& found, const ShardFolder& model) {
    const std::string start = found.folder.string() + " is foreign: it is ";
    if (found.identity == model.identity) {
      return fmt::format("{}{}, and {} is {}", start, found.shard.name(), model.folder.string(),
                         model.shard.name());
    }
    const auto manifest = [](const ShardFolder& of) {
      return store::Store::open_to_read(of.folder).run().manifest;
    };
    const std::vector<std::string> parts = manifest_differences(manifest(found), manifest(model));
    return fmt::format("{}of another experiment than {}{}", start, model.folder.string(),
                       parts.empty() ? "" : ", and differs in " + text::list_of(parts));
  }

  void name_missing(const std::vector<fs::path>& by_number) {
    std::vector<std::string> missing;
    for (std::size_t i = 0; i < by_number.size(); ++i) {
      if (by_number[i].empty()) missing.push_back(std::to_string(i + 1));
    }
    if (missing.empty()) return;
    const bool is_one = missing.size() == 1;
    complain(fmt::format("{} {} of {} {} missing", is_one ? "shard" : "shards",
                         text::list_of(missing), by_number.size(), is_one ? "is" : "are"));
  }

  /// The machines of a cluster may have their own copies of installed packages.
  void name_changed_file() {
    for (const bool is_installed : {false, true}) {
      const auto changed = std::ranges::find_if(versions_, [&](const auto& file) {
        return file.second.size() > 1 && fs::path(file.first).is_absolute() == is_installed;
      });
      if (changed == versions_.end()) continue;
      const std::string problem = "the shards have loaded different versions of " + changed->first;
      return is_installed ? errors::log_warning(text::printable(problem)) : complain(problem);
    }
  }

  void complain(const std::string& problem) {
    errors::log_error(text::printable(problem));
    has_problems_ = true;
  }

  [[noreturn]] static void refuse() {
    throw InputError("nothing has been merged",
                     "name each shard of one experiment once; to finish a shard, give its 'run' "
                     "or 'submit' command again");
  }

  std::vector<ShardFolder> found_;
  std::map<std::string, std::set<std::string>> versions_;  ///< the hashes of each loaded file
  bool has_problems_ = false;
};

}  // namespace

std::vector<fs::path> complete_shard_set(const std::vector<fs::path>& folders) {
  return ShardSurvey(folders).finish();
}

}  // namespace thetahat::services
