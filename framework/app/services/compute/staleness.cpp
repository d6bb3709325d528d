#include "app/services/compute/staleness.hpp"

#include <fmt/core.h>

#include <set>

#include "app/services/compute/recomputation.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::services {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t fits_asked_again = 4;

/// A package may be loaded from elsewhere now, as from another virtual environment, while the old
/// one stays as it was. Its files then have known names and new contents.
std::optional<std::string> first_replacement(const store::LoadedFiles& loaded,
                                             const store::Store& store,
                                             const store::KeyRanges& results) {
  std::set<std::string> names, hashes;
  for (const std::uint64_t list : file_lists_in(store, results)) {
    for (const auto& [path, hash] : store::decode_file_list(store.file_list(list))) {
      names.insert(fs::path(path).filename());
      hashes.insert(hash.substr(hash.starts_with(store::written_in_run) ? 1 : 0));
    }
  }
  for (const auto& [path, hash] : loaded) {
    if (hash.starts_with(store::written_in_run)) continue;
    if (names.contains(fs::path(path).filename()) && !hashes.contains(hash)) return path;
  }
  return std::nullopt;
}

/// Errors get a sample of their own, as their cause is often a file or package that was missing.
std::vector<runner::Task> fits_to_ask_again(const store::Store& store,
                                            const store::Catalogue& catalogue,
                                            const store::KeyRanges& results) {
  std::vector<runner::Task> sample;
  for (bool (*const is_wanted)(Status) :
       {+[](Status status) { return status == Status::error; },
        +[](Status status) { return status != Status::error && has_numbers(status); }}) {
    const std::vector<runner::Task> work =
        runner::work_on(catalogue, fits_where(store, results, is_wanted));
    for (const runner::Task& task : sample_of(work, fits_asked_again)) sample.push_back(task);
  }
  return sample;
}

using Answers = std::map<std::string, RecordedFit>;

/// One new process makes each fit twice, which shows a program that is random, one that seeds
/// itself as it starts, and one that remembers its earlier fits.
bool repeats_itself(const plan::Plan& plan, const std::vector<runner::Task>& sample,
                    const Answers& first) {
  std::vector<runner::Task> twice = sample;
  twice.insert(twice.end(), sample.begin(), sample.end());
  bool is_same = true;
  recompute(plan, twice, 1, [&](const RecomputedFit& again) {
    const auto earlier = first.find(again.place());
    if (earlier != first.end() && difference(again.fit, earlier->second)) is_same = false;
  });
  return is_same;
}

}  // namespace

std::optional<std::string> StalenessCheck::test_files(const store::Store& store, std::size_t method,
                                                      const store::KeyRange& results) {
  for (const std::uint64_t list : file_lists_in(store, {results})) {
    if (!changed_in_list_.contains(list)) {
      changed_in_list_[list] = hashes_.changed(store::decode_file_list(store.file_list(list)));
    }
    for (const auto& [path, hash] : changed_in_list_[list]) {
      if (hash.starts_with(store::written_in_run) && is_scratch(path, method)) continue;
      return fmt::format("{}, which it loaded, has changed", path);
    }
  }
  return std::nullopt;
}

bool StalenessCheck::is_scratch(const std::string& path, std::size_t method) {
  if (!loaded_now_.contains(method)) {
    std::vector<runner::Task> work;
    for (std::size_t scenario = 0; scenario < plan_.catalogue().scenarios.size(); ++scenario) {
      work.push_back({scenario, {method}, {0, plan_.catalogue().replications}});
    }
    loaded_now_[method] =
        recompute(plan_, sample_of(work, fits_asked_again), jobs_, [](const RecomputedFit&) {});
  }
  return loaded_now_[method][path].starts_with(store::written_in_run);
}

std::optional<std::string> StalenessCheck::test_answers(const store::Store& store,
                                                        std::size_t method,
                                                        const store::KeyRanges& results) const {
  if (!plan_.runs_a_program(method)) return std::nullopt;
  const std::string& name = plan_.experiment().methods[method].name.text;
  const std::vector<runner::Task> sample = fits_to_ask_again(store, plan_.catalogue(), results);
  if (sample.empty()) return std::nullopt;
  errors::log_note(text::printable(
      fmt::format("making {} of '{}' again, to see if its stored results still hold",
                  report::counted(sample.size(), "fit"), name)));
  Answers answers;
  std::optional<std::string> reason;
  const store::LoadedFiles loaded = recompute(plan_, sample, jobs_, [&](const RecomputedFit& made) {
    answers.emplace(made.place(), made.fit);
    const auto change =
        difference(made.fit, stored_fit(store, made.cell, made.replication).value());
    if (change && !reason) reason = fmt::format("in {}, {}", made.place(), *change);
  });
  if (const std::optional<std::string> file = first_replacement(loaded, store, results)) {
    return fmt::format("it now loads {}", *file);
  }
  if (!reason || repeats_itself(plan_, sample, answers)) return reason;
  errors::log_warning(text::printable(fmt::format(
      "method '{}' gives different answers to the same data, so its results cannot be reproduced. "
      "The stored ones are kept; use the seed that it is sent, or recompute them with --redo",
      name)));
  return std::nullopt;
}

}  // namespace thetahat::services
