#include "report/output/output_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"
#include "report/output/text_file.hpp"

namespace thetahat::report {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(fs::path folder, std::vector<fs::path> inputs)
    : folder_(std::move(folder)), inputs_(std::move(inputs)), record_(folder_) {}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  for (const auto& [name, file] : staged_) fs::remove(staged(name), ignored);
}

void OutputFolder::require_free(const std::string& name, bool may_differ) const {
  const Occupant found = occupant(name);
  if (found == Occupant::users || found == Occupant::input ||
      (found == Occupant::edited && may_differ)) {
    refuse(name, found);
  }
}

bool OutputFolder::accepts(const std::string& name, const std::string& bytes) const {
  return is_writable(name, occupant(name), numerics::hash_text(bytes));
}

fs::path OutputFolder::stage(const std::string& name, const std::string& digest) {
  fs::create_directories((folder_ / name).parent_path());
  staged_[name] = {.name = name, .digest = digest};
  return staged(name);
}

void OutputFolder::write(const std::string& name, const std::string& bytes) {
  write_text_file(stage(name), bytes);
}

/// The record gains each file before the folder does, so a kill at any point leaves every file of
/// ours recorded.
void OutputFolder::commit() {
  std::map<std::string, Occupant> occupants;
  for (auto& [name, file] : staged_) {
    file.hash = numerics::hash_file(staged(name));
    const Occupant found = occupants[name] = occupant(name);
    if (!is_writable(name, found, file.hash)) refuse(name, found);
  }
  for (const auto& [name, file] : staged_) record_.add(file);
  record_.save();
  for (const auto& [name, found] : occupants) {
    const WrittenFile& file = committed_[name] = staged_.at(name);
    if (found == Occupant::of_unknown_origin && numerics::hash_file(folder_ / name) != file.hash) {
      move_aside(name);
    }
    if (found == Occupant::edited) {
      errors::log_warning(shown(name) + " has been edited, and is left as it is");
    }
    if (found == Occupant::edited || found == Occupant::users || found == Occupant::input) {
      fs::remove(staged(name));
    } else {
      fs::rename(staged(name), folder_ / name);
    }
    record_.forget(name);
    record_.add(file);
    staged_.erase(name);
  }
  record_.save();
}

void OutputFolder::remove_others(const std::function<bool(const WrittenFile&)>& is_outdated) {
  for (const WrittenFile& file : record_.files()) {
    if (committed_.contains(file.name) || !is_outdated(file)) continue;
    const Occupant found = occupant(file.name);
    if (found == Occupant::ours) fs::remove(folder_ / file.name);
    if (found == Occupant::ours && !file.digest.empty()) {
      errors::log_note("the export " + shown(file.name) +
                       " is removed, as the results have changed");
    }
    if (found == Occupant::of_unknown_origin) move_aside(file.name);
    if (found == Occupant::edited) {
      errors::log_warning(shown(file.name) +
                          " has been edited, so it stays, though it is out of date");
    }
    record_.forget(file.name);
  }
  record_.save();
}

OutputFolder::Occupant OutputFolder::occupant(const std::string& name) const {
  const fs::path file = folder_ / name;
  const fs::file_status status = fs::symlink_status(file);
  if (!fs::exists(status)) return Occupant::none;
  std::error_code absent;
  const auto is_same = [&](const fs::path& input) { return fs::equivalent(file, input, absent); };
  if (std::ranges::any_of(inputs_, is_same)) return Occupant::input;
  if (!fs::is_regular_file(status) || !record_.has(name)) return Occupant::users;
  if (record_.has(name, unknown_origin)) return Occupant::of_unknown_origin;
  return record_.has(name, numerics::hash_file(file)) ? Occupant::ours : Occupant::edited;
}

/// A user's file may stay in place of ours if it says the same: it has these bytes, or is an edit
/// of them.
bool OutputFolder::is_writable(const std::string& name, Occupant found,
                               const std::string& hash) const {
  if (found == Occupant::none || found == Occupant::ours || found == Occupant::of_unknown_origin) {
    return true;
  }
  if (found == Occupant::edited && record_.has(name, hash)) return true;
  return fs::is_regular_file(folder_ / name) && numerics::hash_file(folder_ / name) == hash;
}

void OutputFolder::refuse(const std::string& name, Occupant found) const {
  const char* const why = found == Occupant::input    ? "is an input of the experiment"
                          : found == Occupant::edited ? "has been edited"
                                                      : "was not written by thetahat";
  throw InputError(fmt::format("{} {}, and would be replaced", shown(name), why),
                   found == Occupant::input
                       ? "move it out of the results folder, or choose another with --out"
                       : "rename or remove it, and give the same command again");
}

std::string OutputFolder::shown(const std::string& name) const {
  return text::printable((folder_ / name).string());
}

fs::path OutputFolder::staged(const std::string& name) const {
  return folder_ / (name + ".partial");
}

void OutputFolder::move_aside(const std::string& name) const {
  fs::path aside = folder_ / "earlier";
  for (int copy = 2; fs::exists(fs::symlink_status(aside / name)); ++copy) {
    aside = folder_ / fmt::format("earlier-{}", copy);
  }
  fs::create_directories((aside / name).parent_path());
  fs::rename(folder_ / name, aside / name);
  errors::log_warning(text::printable(fmt::format(
      "there is no record of who wrote the files in {}, so those in the way have moved to {}",
      folder_.string(), aside.string())));
}

}  // namespace thetahat::report
