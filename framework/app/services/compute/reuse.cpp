#include "app/services/compute/reuse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/services/compute/staleness.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "study/store/superseded.hpp"

namespace thetahat::services {
namespace {

bool is_crash(Status status) { return status == Status::crashed; }

class ReuseFilter {
 public:
  ReuseFilter(const plan::Plan& plan, const store::Catalogue& scenarios,
              const store::StoredRun& run, store::Store& store, const CompletionOptions& options)
      : plan_(plan),
        catalogue_(scenarios),
        run_(run),
        store_(store),
        options_(options),
        check_(plan, options.jobs) {}

  void drop_unusable() {
    if (!options_.forgotten.empty()) forget_methods(store_, catalogue_, options_.forgotten);
    std::optional<store::SupersededResults> superseded;
    for (std::size_t method = 0; method < plan_.experiment().methods.size(); ++method) {
      forget_aborted(method, key_ranges_of(catalogue_, run_.shard, method));
      if (!may_go_stale(store_, method)) continue;
      replace_stale(method, superseded ? *superseded : superseded.emplace(store_));
    }
  }

  void copy_from(const std::filesystem::path& folder) {
    std::error_code absent;
    if (!std::filesystem::exists(folder / store::store_file, absent)) return;
    try {
      const store::Store source = store::Store::open_to_read(folder);
      for (std::size_t method = 0; method < plan_.experiment().methods.size(); ++method) {
        if (std::ranges::count(options_.redone, method) == 0) copy_from(source, method);
      }
    } catch (const InputError&) {
      errors::log_warning("the results in " + text::printable(folder.string()) +
                          " cannot be read, or reused");
    }
  }

  void note_retries() const {
    if (crashes_ > 0)
      errors::log_note(
          fmt::format("trying again {} that crashed", report::counted(crashes_, "fit")));
    if (timeouts_ > 0) {
      errors::log_note(
          fmt::format("trying again {} that ran out of time", report::counted(timeouts_, "fit")));
    }
  }

 private:
  bool may_go_stale(const store::Store& store, std::size_t method) const {
    return plan_.runs_a_program(method) || store.has_file_lists();
  }

  /// A program that has only timed out has named no files, so nothing would show a change in its
  /// files.
  void forget_aborted(std::size_t method, const store::KeyRanges& results) {
    const store::KeyRanges crashes = fits_where(store_, results, is_crash);
    forget(store_, crashes);
    for (const store::KeyRange& each : crashes) crashes_ += each.range.count;
    for (const store::KeyRange& each : results) {
      const store::KeyRanges all_fits{{each.key, store::all_replications}};
      const bool is_untested =
          plan_.runs_a_program(method) && fits_where(store_, all_fits, errors::has_numbers).empty();
      timeouts_ +=
          store_.forget_timeouts(each.key, is_untested ? store::TimeLimit() : run_.time_limit);
    }
  }

  void replace_stale(std::size_t method, store::SupersededResults& superseded) {
    const store::KeyRanges ranges = key_ranges_of(catalogue_, run_.shard, method);
    std::optional<std::string> reason;
    for (const store::KeyRange& results : ranges) {
      if (const std::optional<std::string> change = check_.test_files(store_, method, results)) {
        superseded.set_aside(results.key);
        reason = change;
      }
    }
    // The second round is for a change that has been undone, and that no file shows.
    for (const bool is_first : {true, false}) {
      if (!restore_current(method, ranges, superseded) && !is_first) break;
      store_.commit();  // so that readers need not wait for the program
      const std::optional<std::string> change = check_.test_answers(store_, method, ranges);
      if (!change) break;
      for (const store::KeyRange& results : ranges) superseded.set_aside(results.key);
      if (!reason) reason = change;
    }
    if (!reason) return;
    errors::log_note(
        text::printable(fmt::format("the last results of '{}' are out of date: {}",
                                    plan_.experiment().methods[method].name.text, *reason)));
  }

  /// Gives each key without results the latest version whose files are unchanged, if there is one.
  bool restore_current(std::size_t method, const store::KeyRanges& ranges,
                       store::SupersededResults& superseded) {
    store::KeyRanges taken;
    for (const store::KeyRange& results : ranges) {
      for (const std::string& version : superseded.versions_of(results.key)) {
        if (!store_.blocks_within(results.key, store::all_replications).empty()) break;
        if (check_.test_files(store_, method, {version, results.range})) continue;
        superseded.restore(results.key, version);
        taken.push_back(results);
      }
    }
    forget_aborted(method, taken);
    return !taken.empty();
  }

  void copy_from(const store::Store& source, std::size_t method) {
    store::KeyRanges wanted = gaps_in(store_, key_ranges_of(catalogue_, run_.shard, method));
    if (may_go_stale(source, method)) {
      std::erase_if(wanted, [&](const store::KeyRange& gap) {
        return check_.test_files(source, method, gap);
      });
      if (check_.test_answers(source, method, wanted)) return;
    }
    copy_missing(source, store_, wanted);
    forget_aborted(method, wanted);
  }

  const plan::Plan& plan_;
  const store::Catalogue& catalogue_;
  const store::StoredRun& run_;
  store::Store& store_;
  const CompletionOptions& options_;
  StalenessCheck check_;
  std::uint64_t crashes_ = 0, timeouts_ = 0;
};

}  // namespace

void keep_reusable(const plan::Plan& plan, const store::Catalogue& scenarios,
                   const store::StoredRun& run, store::Store& store,
                   const CompletionOptions& options) {
  ReuseFilter reuse(plan, scenarios, run, store, options);
  with_salvage(store, [&] { reuse.drop_unusable(); });
  if (options.copy_from) reuse.copy_from(*options.copy_from);
  reuse.note_retries();
}

bool is_up_to_date(const plan::Plan& plan, const store::StoredRun& run, const store::Store& store) {
  for (std::size_t method = 0; method < plan.experiment().methods.size(); ++method) {
    if (plan.runs_a_program(method)) return false;
  }
  const store::StoredRun stored = store.run();
  if (stored.identity != run.identity || stored.shard != run.shard || store.has_file_lists())
    return false;
  const store::KeyRanges ranges = key_ranges_of(store.catalogue(), stored.shard);
  return gaps_in(store, ranges).empty() && fits_where(store, ranges, is_crash).empty();
}

void with_salvage(store::Store& store, const std::function<void()>& work) {
  try {
    work();
  } catch (const store::DamagedStore&) {
    errors::log_warning(fmt::format("the store is damaged, which has cost {}; the others are kept",
                                    report::counted(store.salvage(), "fit")));
    work();
  }
}

}  // namespace thetahat::services
