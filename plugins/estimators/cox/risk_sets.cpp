#include "risk_sets.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <stdexcept>

namespace thetahat::cox {

void RiskSets::list_subjects(const Columns& columns) {
  keys_.clear();
  for (std::uint32_t row = 0; row < columns.rows; ++row) {
    if (columns.weight != nullptr && columns.weight[row] == 0) continue;
    // One test, as a branch on which of 0 and 1 it is could not be predicted.
    if (columns.event[row] * (1 - columns.event[row]) != 0)
      throw std::runtime_error(
          "an 'event' must be 0 or 1; define one in 'model', such as died = status == 2");
    if (std::isnan(columns.time[row])) throw std::runtime_error("a 'time' is not a number");
    if (columns.entry != nullptr && !(columns.entry[row] < columns.time[row]))
      throw std::runtime_error("each row's 'entry' must be before its 'time'");
    keys_.push_back({columns.time[row], row});
  }

  const auto is_later = [](const Key& a, const Key& b) {
    return (int{a.time > b.time} | (int{a.time == b.time} & int{a.row < b.row})) != 0;
  };
  const auto stratum_of = [&](const Key& key) { return columns.stratum[key.row]; };
  boost::sort::pdqsort_branchless(keys_.begin(), keys_.end(), is_later);
  if (columns.stratum != nullptr) std::ranges::stable_sort(keys_, {}, stratum_of);
  subjects.clear();
  for (const Key& key : keys_) {
    subjects.push_back({.time = key.time,
                        .weight = columns.weight != nullptr ? columns.weight[key.row] : 1,
                        .row = key.row,
                        .has_event = columns.event[key.row] != 0});
  }
}

void RiskSets::add_sets(const Columns& columns, Stratum& stratum) {
  stratum.first_set = sets.size();
  for (std::uint32_t i = stratum.first_subject; i < stratum.end_subject;) {
    Set set{.time = subjects[i].time, .left = stratum.first_subject};
    for (; i < stratum.end_subject && subjects[i].time == set.time; ++i) {
      Subject& subject = subjects[i];
      subject.first_set = sets.size();
      if (!subject.has_event) continue;
      set.events += columns.frequency != nullptr ? columns.frequency[subject.row] : 1;
      set.event_weight += subject.weight;
    }
    set.joined = i;
    if (set.events > 0) sets.push_back(set);
  }
  stratum.end_set = sets.size();
  sets.emplace_back();
  for (std::uint32_t i = stratum.first_subject; i < stratum.end_subject; ++i)
    subjects[i].end_set = stratum.end_set;
}

void RiskSets::add_leavers(const Columns& columns, const Stratum& stratum) {
  const auto entry_of = [&](std::uint32_t subject) { return columns.entry[subjects[subject].row]; };
  for (std::uint32_t i = stratum.first_subject; i < stratum.end_subject; ++i) leavers.push_back(i);
  std::ranges::stable_sort(leavers.begin() + stratum.first_subject, leavers.end(), std::greater(),
                           entry_of);
  std::uint32_t left = stratum.first_subject;
  for (std::uint32_t k = stratum.first_set; k < stratum.end_set; ++k) {
    for (; left < stratum.end_subject && entry_of(leavers[left]) >= sets[k].time; ++left)
      subjects[leavers[left]].end_set = k;
    sets[k].left = left;
  }
}

void RiskSets::load(const Columns& columns) {
  list_subjects(columns);
  sets.clear();
  strata.clear();
  leavers.clear();
  const auto count = static_cast<std::uint32_t>(subjects.size());
  for (std::uint32_t first = 0; first < count; first = strata.back().end_subject) {
    std::uint32_t end = columns.stratum != nullptr ? first + 1 : count;
    while (end < count &&
           columns.stratum[subjects[end].row] == columns.stratum[subjects[first].row])
      ++end;
    Stratum& stratum = strata.emplace_back(Stratum{first, end});
    add_sets(columns, stratum);
    if (columns.entry != nullptr) add_leavers(columns, stratum);
  }
}

}  // namespace thetahat::cox
