#include "cli/reuse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/staleness.hpp"
#include "diagnostics/log.hpp"
#include "diagnostics/text.hpp"
#include "report/number_text.hpp"
#include "store/superseded.hpp"

namespace thetahat {
namespace {

bool is_crash(Status status) { return status == Status::crashed; }

class Reuse {
 public:
  Reuse(const Plan& plan, const StoredRun& run, Store& store, const RunSettings& settings)
      : plan_(plan),
        catalogue_(plan.catalogue()),
        run_(run),
        store_(store),
        settings_(settings),
        check_(plan, settings.jobs) {}

  void sift() {
    if (!settings_.forgotten.empty()) forget_methods(store_, catalogue_, settings_.forgotten);
    std::optional<SetAside> aside;
    for (std::size_t method = 0; method < plan_.experiment().methods.size(); ++method) {
      forget_faults(method, shares_of(catalogue_, run_.shard, method));
      if (!may_go_stale(store_, method)) continue;
      replace_stale(method, aside ? *aside : aside.emplace(store_));
    }
  }

  void borrow(const std::filesystem::path& folder) {
    std::error_code absent;
    if (!std::filesystem::exists(folder / store_file, absent)) return;
    try {
      const Store lender = Store::open_to_read(folder);
      for (std::size_t method = 0; method < plan_.experiment().methods.size(); ++method) {
        if (std::ranges::count(settings_.redone, method) == 0) borrow(lender, method);
      }
    } catch (const InputError&) {
      log_warning("the results in " + printable(folder.string()) + " cannot be read, or reused");
    }
  }

  void tell_of_retries() const {
    if (crashes_ > 0)
      log_note(fmt::format("trying again {} that crashed", counted(crashes_, "fit")));
    if (timeouts_ > 0) {
      log_note(fmt::format("trying again {} that ran out of time", counted(timeouts_, "fit")));
    }
  }

 private:
  bool may_go_stale(const Store& store, std::size_t method) const {
    return plan_.runs_a_program(method) || store.has_file_lists();
  }

  /// A program that has only timed out has named no files, so nothing would show a change in them.
  void forget_faults(std::size_t method, const KeyRanges& results) {
    const KeyRanges crashes = fits_where(store_, results, is_crash);
    forget(store_, crashes);
    for (const KeyRange& each : crashes) crashes_ += each.range.count;
    for (const KeyRange& each : results) {
      const bool is_untested =
          plan_.runs_a_program(method) &&
          fits_where(store_, {{each.key, all_replications}}, has_numbers).empty();
      timeouts_ += store_.forget_timeouts(each.key, is_untested ? TimeLimit() : run_.time_limit);
    }
  }

  void replace_stale(std::size_t method, SetAside& aside) {
    const KeyRanges shares = shares_of(catalogue_, run_.shard, method);
    std::optional<std::string> reason;
    for (const KeyRange& share : shares) {
      if (const std::optional<std::string> change = check_.test_files(store_, method, share)) {
        aside.put(share.key);
        reason = change;
      }
    }
    // The second round is for a change that has been undone, and that no file shows.
    for (const bool is_first : {true, false}) {
      if (!take_back(method, shares, aside) && !is_first) break;
      store_.commit();  // so that readers need not wait for the program
      const std::optional<std::string> change = check_.test_answers(store_, method, shares);
      if (!change) break;
      for (const KeyRange& share : shares) aside.put(share.key);
      if (!reason) reason = change;
    }
    if (!reason) return;
    log_note(printable(fmt::format("the last results of '{}' are out of date: {}",
                                   plan_.experiment().methods[method].name.text, *reason)));
  }

  /// Gives each key without results the latest version whose files are unchanged, if there is one.
  bool take_back(std::size_t method, const KeyRanges& shares, SetAside& aside) {
    KeyRanges taken;
    for (const KeyRange& share : shares) {
      for (const std::string& version : aside.versions_of(share.key)) {
        if (!store_.blocks_within(share.key, all_replications).empty()) break;
        if (check_.test_files(store_, method, {version, share.range})) continue;
        aside.take_back(share.key, version);
        taken.push_back(share);
      }
    }
    forget_faults(method, taken);
    return !taken.empty();
  }

  void borrow(const Store& lender, std::size_t method) {
    KeyRanges wanted = gaps_in(store_, shares_of(catalogue_, run_.shard, method));
    if (may_go_stale(lender, method)) {
      std::erase_if(wanted,
                    [&](const KeyRange& gap) { return check_.test_files(lender, method, gap); });
      if (check_.test_answers(lender, method, wanted)) return;
    }
    copy_missing(lender, store_, wanted);
    forget_faults(method, wanted);
  }

  const Plan& plan_;
  const Catalogue& catalogue_;
  const StoredRun& run_;
  Store& store_;
  const RunSettings& settings_;
  StalenessCheck check_;
  std::uint64_t crashes_ = 0, timeouts_ = 0;
};

}  // namespace

void keep_reusable(const Plan& plan, const StoredRun& run, Store& store,
                   const RunSettings& settings) {
  Reuse reuse(plan, run, store, settings);
  with_salvage(store, [&] { reuse.sift(); });
  if (settings.lender) reuse.borrow(*settings.lender);
  reuse.tell_of_retries();
}

bool is_up_to_date(const Plan& plan, const StoredRun& run, const Store& store) {
  for (std::size_t method = 0; method < plan.experiment().methods.size(); ++method) {
    if (plan.runs_a_program(method)) return false;
  }
  const StoredRun stored = store.run();
  if (stored.identity != run.identity || stored.shard != run.shard || store.has_file_lists())
    return false;
  const KeyRanges shares = shares_of(store.catalogue(), stored.shard);
  return gaps_in(store, shares).empty() && fits_where(store, shares, is_crash).empty();
}

void with_salvage(Store& store, const std::function<void()>& work) {
  try {
    work();
  } catch (const DamagedStore&) {
    log_warning(fmt::format("the store is damaged, which has cost {}; the others are kept",
                            counted(store.salvage(), "fit")));
    work();
  }
}

}  // namespace thetahat
