#include "study/measures/comparisons.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "base/errors/status.hpp"

namespace thetahat::measures {

/// One estimand or score of a chunk, from the first replication that the two chunks share.
struct PairedSide {
  const store::Block& chunk;
  std::size_t offset;
  std::size_t place;
  const store::EstimandEntry* entry;  ///< null for a score

  const double* column(store::EstimandField field) const {
    return &chunk.column(place, field)[offset];
  }
};

namespace {

constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

struct Estimated {
  double estimate, lower, upper, truth, p_value;
  const store::EstimandEntry& entry;

  double error() const { return estimate - truth; }
  bool has_interval() const { return lower <= upper; }
  /// 1 or 0. `&` in place of `and` spares a branch that no processor can predict.
  int holds(double value) const { return int{lower <= value} & int{value <= upper}; }
};

// What one replication adds to each measure; NaN for nothing.
double estimate(const Estimated& e) { return e.estimate; }
double error(const Estimated& e) { return e.error(); }
double relative_error(const Estimated& e) { return e.truth != 0 ? e.error() / e.truth : no_figure; }
double squared_error(const Estimated& e) { return e.error() * e.error(); }
double covers(const Estimated& e) { return std::isnan(e.truth) ? no_figure : e.holds(e.truth); }
double width(const Estimated& e) { return e.has_interval() ? e.upper - e.lower : no_figure; }
double rejects(const Estimated& e) {
  if (e.p_value >= 0 && e.entry.size > 0 && !e.entry.is_check)
    return e.entry.rejects(e.p_value) ? 1 : 0;
  return int{e.has_interval()} - e.holds(e.entry.null_value);
}
double lacks_interval(const Estimated& e) { return e.has_interval() ? 0 : 1; }

using Places = std::span<const std::size_t>;
/// Writes the differences that are numbers, and gives their count.
using Differences = std::size_t (*)(const PairedSide&, const PairedSide&, Places, double*);

template <class Difference>
std::size_t gather(Places places, double* values, Difference difference) {
  std::size_t kept = 0;
  for (const std::size_t i : places) {
    values[kept] = difference(i);
    kept += std::isnan(values[kept]) ? 0 : 1;
  }
  return kept;
}

template <double (*contribution)(const Estimated&)>
std::size_t differences(const PairedSide& ours, const PairedSide& theirs, Places places,
                        double* values) {
  const auto reader = [](const PairedSide& side) {
    return
        [estimates = side.column(store::EstimandField::estimate),
         lowers = side.column(store::EstimandField::lower),
         uppers = side.column(store::EstimandField::upper),
         truths = side.column(store::EstimandField::truth),
         p_values = side.column(store::EstimandField::p_value), entry = side.entry](std::size_t i) {
          return contribution({estimates[i], lowers[i], uppers[i], truths[i], p_values[i], *entry});
        };
  };
  return gather(places, values,
                [a = reader(ours), b = reader(theirs)](std::size_t i) { return a(i) - b(i); });
}

std::size_t score_differences(const PairedSide& ours, const PairedSide& theirs, Places places,
                              double* values) {
  const auto a = ours.chunk.score(ours.place).subspan(ours.offset);
  const auto b = theirs.chunk.score(theirs.place).subspan(theirs.offset);
  return gather(places, values, [=](std::size_t i) { return a[i] - b[i]; });
}

/// A test counts where its fit is usable, and also where it has a p-value without that.
std::size_t test_differences(const PairedSide& ours, const PairedSide& theirs, Places /*usable*/,
                             double* values) {
  const auto rejection = [](const PairedSide& side, std::size_t i) {
    const double p_value = side.column(store::EstimandField::p_value)[i];
    const auto status =
        static_cast<Status>(side.chunk.column(store::FitField::status)[side.offset + i]);
    return side.entry->rejects(p_value) ? 1 : p_value >= 0 || usable(status) ? 0 : no_figure;
  };
  std::size_t kept = 0;
  for (std::size_t i = 0; i < std::min(ours.chunk.range().count - ours.offset,
                                       theirs.chunk.range().count - theirs.offset);
       ++i) {
    values[kept] = rejection(ours, i) - rejection(theirs, i);
    kept += std::isnan(values[kept]) ? 0 : 1;
  }
  return kept;
}

struct Compared {
  const char* measure;
  Differences differences;
  bool store::EstimandEntry::*needs = nullptr;
};

constexpr std::array<Compared, 8> compared{{
    {"mean", differences<estimate>},
    {"bias", differences<error>},
    {"relative_bias", differences<relative_error>, &store::EstimandEntry::has_fixed_truth},
    {"mse", differences<squared_error>},
    {"coverage", differences<covers>, &store::EstimandEntry::has_interval},
    {"width", differences<width>, &store::EstimandEntry::has_interval},
    {"rejection", differences<rejects>, &store::EstimandEntry::has_interval},
    {"no_interval", differences<lacks_interval>, &store::EstimandEntry::has_interval},
}};

}  // namespace

struct ComparisonTally::Pairing {
  std::string estimand, measure;
  Differences differences;
  std::size_t our_place, their_place;
  const store::EstimandEntry *ours = nullptr, *theirs = nullptr;
  Moments moments;
};

ComparisonTally::ComparisonTally(const store::Cell& method, const store::Cell& baseline) {
  pair_estimands(method, baseline);
  pair_scores(method, baseline);
}

ComparisonTally::ComparisonTally(ComparisonTally&& other) noexcept = default;
ComparisonTally::~ComparisonTally() = default;

void ComparisonTally::pair_estimands(const store::Cell& method, const store::Cell& baseline) {
  std::map<std::string_view, std::size_t> places;
  for (const store::EstimandEntry& entry : baseline.estimands)
    places.emplace(entry.name, places.size());
  for (std::size_t place = 0; place < method.estimands.size(); ++place) {
    const store::EstimandEntry& ours = method.estimands[place];
    const auto found = places.find(ours.name);
    if (found == places.end()) continue;
    const store::EstimandEntry& theirs = baseline.estimands[found->second];
    const auto pair = [&](const char* measure, Differences of_fits) {
      pairings_.push_back({ours.name, measure, of_fits, place, found->second, &ours, &theirs});
    };
    if (ours.is_test && theirs.is_test) pair("rejection", test_differences);
    for (const auto& [measure, of_fits, needs] : compared) {
      const bool are_tested =
          measure == std::string_view("rejection") && ours.is_tested && theirs.is_tested;
      if (!ours.is_test && !theirs.is_test &&
          (needs == nullptr || are_tested || (ours.*needs && theirs.*needs)))
        pair(measure, of_fits);
    }
  }
}

void ComparisonTally::pair_scores(const store::Cell& method, const store::Cell& baseline) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  const auto is_compared = [](const store::ScoreEntry& entry) {
    return entry.role == store::ScoreEntry::Role::measure ||
           entry.role == store::ScoreEntry::Role::test_risk;
  };
  for (const store::ScoreEntry& entry : baseline.scores) {
    if (is_compared(entry))
      places[{entry.estimand, entry.measure}] = &entry - baseline.scores.data();
  }
  for (std::size_t place = 0; place < method.scores.size(); ++place) {
    const store::ScoreEntry& entry = method.scores[place];
    const auto found = places.find({entry.estimand, entry.measure});
    if (found == places.end() || !is_compared(entry)) continue;
    pairings_.push_back({entry.estimand, entry.measure, score_differences, place, found->second});
  }
}

void ComparisonTally::add(const store::Block& method, const store::Block& baseline) {
  const std::uint64_t first = std::max(method.range().first, baseline.range().first);
  const std::size_t ours = first - method.range().first, theirs = first - baseline.range().first;
  const auto our_statuses = method.column(store::FitField::status).subspan(ours);
  const auto their_statuses = baseline.column(store::FitField::status).subspan(theirs);
  values_.resize(std::min(our_statuses.size(), their_statuses.size()));
  paired_.clear();
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const bool ours_stands = usable(static_cast<Status>(our_statuses[i]));
    const bool theirs_stands = usable(static_cast<Status>(their_statuses[i]));
    if (ours_stands && theirs_stands) paired_.push_back(i);
    values_[i] = int{theirs_stands} - int{ours_stands};
  }
  failures_.merge(Moments::of(values_));
  for (Pairing& pairing : pairings_) {
    const std::size_t count = pairing.differences(
        {method, ours, pairing.our_place, pairing.ours},
        {baseline, theirs, pairing.their_place, pairing.theirs}, paired_, values_.data());
    pairing.moments.merge(Moments::of({values_.data(), count}));
  }
}

std::vector<Comparison> ComparisonTally::comparisons() const {
  std::vector<Comparison> all;
  for (const Pairing& pairing : pairings_) {
    if (pairing.moments.count() > 0)
      all.push_back({pairing.estimand, pairing.measure, pairing.moments.mean()});
  }
  all.push_back({"", "failure_rate", failures_.mean()});
  return all;
}

}  // namespace thetahat::measures
