// All that is recorded of one fit, to show and to compare.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors/status.hpp"
#include "study/store/store.hpp"

namespace thetahat::services {

struct RecordedFit {
  /// The value is exact, and empty for none. A long list of numbers is given by its hash.
  struct Field {
    std::string name, value;
  };

  Status status;
  std::vector<Field> fields;
};

RecordedFit fit_in(const store::Cell& cell, const store::PackedBlock& block,
                   std::uint64_t replication);
std::optional<RecordedFit> stored_fit(const store::Store& store, const store::Cell& cell,
                                      std::uint64_t replication);

/// None if the fits are the same. Otherwise the first field that differs, as in "mu estimate
/// is 1.5, and the store has 2", and then the names of the other fields that differ.
std::optional<std::string> difference(const RecordedFit& recomputed, const RecordedFit& stored);

}  // namespace thetahat::services
