// A results folder as a whole: whose it is, and the files that go with its store.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>

#include "report/output/output_folder.hpp"
#include "study/store/store.hpp"

namespace thetahat::services {

/// `out`/a for a.toml, where `out` is "results" by default. Throws an InputError if `out` is empty.
std::filesystem::path results_folder(const std::optional<std::filesystem::path>& out,
                                     const std::filesystem::path& experiment);
/// `out`/a.shard-I-of-N for `out`/a.
std::filesystem::path shard_folder(const std::filesystem::path& results, const store::Shard& shard);

/// The last run that wrote to the folder, if its store can be read.
std::optional<store::StoredRun> last_run_in(const std::filesystem::path& folder);

/// Throws an InputError if the folder has the results of another experiment file, which exists.
void refuse_other_experiment(const std::filesystem::path& folder,
                             const std::filesystem::path& experiment);

/// Throws an InputError, before any work, if a user's file stands where the run would write one.
void require_free_names(const std::filesystem::path& folder, const store::Catalogue& catalogue,
                        const store::StoredRun& run);

/// The folder, with the inputs of the run in its store protected.
report::OutputFolder output_of(const store::Store& store, const std::filesystem::path& folder);

/// After a run or a merge: writes the manifest and, unless the run is a shard, the report, whose
/// main tables also go to `summary`; and removes what is out of date. Gives false if some method
/// has no usable fit in some scenario.
bool write_results(const store::Store& store, const std::filesystem::path& folder,
                   std::ostream& summary);

}  // namespace thetahat::services
