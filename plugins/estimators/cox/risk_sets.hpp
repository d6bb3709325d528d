// Who is at risk at each time with an event. None of it depends on the parameters.
#pragma once

#include <cstdint>
#include <vector>

namespace thetahat::cox {

/// A value for each row. All but the first two may be null.
struct Columns {
  const double *time, *event, *entry, *stratum, *weight, *frequency;
  std::size_t rows;
};

class RiskSets {
 public:
  /// The subjects are the rows that count, by stratum and then from the latest time to the
  /// earliest.
  struct Subject {
    double time, weight;
    std::uint32_t row;
    /// It is at risk in the sets from `first_set` up to `end_set`, and any event is in the first.
    std::uint32_t first_set, end_set;
    bool has_event;
  };
  /// Going back in time, the subjects up to `joined` have joined, and those of `leavers` up to
  /// `left` have left. Each stratum ends with a set that has no event.
  struct Set {
    double time, events, event_weight;
    std::uint32_t joined, left;
  };
  struct Stratum {
    std::uint32_t first_subject, end_subject, first_set, end_set;
  };

  /// Throws if an event is not 0 or 1, or a row ends before it enters.
  void load(const Columns& columns);

  std::vector<Subject> subjects;
  std::vector<Set> sets;
  std::vector<Stratum> strata;
  std::vector<std::uint32_t> leavers;  ///< subjects, by stratum and then from the latest entry

 private:
  void list_subjects(const Columns& columns);
  void add_sets(const Columns& columns, Stratum& stratum);
  void add_leavers(const Columns& columns, const Stratum& stratum);

  struct Key {
    double time;
    std::uint32_t row;
  };
  std::vector<Key> keys_;
};

}  // namespace thetahat::cox
