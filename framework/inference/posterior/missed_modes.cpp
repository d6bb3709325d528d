#include "inference/posterior/missed_modes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/loader/abi_growth.hpp"
#include "base/text/text.hpp"

namespace thetahat::posterior {
namespace {

/// A mode's mass is known only roughly, so it is missed if it has under this part of its due.
constexpr double least_coverage = 1.0 / 8;
/// Missed modes fail a fit if they hold the first share of the mass. They are named if they hold
/// the second, or would raise a parameter's variance by the third.
constexpr double fatal_share = 0.01, notable_share = 0.001, notable_variance = 0.1;
/// Two labellings of one mode agree within these, in log mass and in posterior sds.
constexpr double same_log_mass = 0.1, same_place = 0.5;

struct DistinctMode {
  std::vector<double> parameters;
  double log_mass, coverage;
};

/// The parameter in which two lists differ by most posterior sds, and by how many.
std::pair<std::size_t, double> widest_gap(const std::vector<double>& a,
                                          const std::vector<double>& b,
                                          std::span<const intervals::Estimate> estimates) {
  std::pair<std::size_t, double> widest{0, 0};
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double gap = std::abs(a[i] - b[i]) / estimates[i].se;
    if (gap > widest.second) widest = {i, gap};
  }
  return widest;
}

std::vector<DistinctMode> distinct_modes(std::span<const th_mode* const> modes,
                                         EstimandValues& values,
                                         std::span<const intervals::Estimate> estimates) {
  std::vector<DistinctMode> distinct;
  for (const th_mode* mode : modes) {
    loader::require_size(*mode, "th_mode");
    DistinctMode own{{}, mode->log_mass, mode->coverage};
    values.compute_at(mode->point);
    for (std::size_t i = 0; i < values.estimands().size() && values.estimands()[i].is_parameter;
         ++i)
      own.parameters.push_back(values[i]);
    const auto twin = std::ranges::find_if(distinct, [&](const DistinctMode& other) {
      return values.has_label_switching() &&
             std::abs(other.log_mass - own.log_mass) < same_log_mass &&
             widest_gap(other.parameters, own.parameters, estimates).second < same_place;
    });
    if (twin == distinct.end()) {
      distinct.push_back(std::move(own));
    } else {
      twin->coverage += own.coverage;
    }
  }
  std::ranges::stable_sort(distinct, std::greater(), &DistinctMode::log_mass);
  return distinct;
}

}  // namespace

void judge_modes(std::span<const th_mode* const> modes, EstimandValues& values,
                 std::span<const intervals::Estimate> estimates, bool quotes_values,
                 Findings& findings) {
  const std::vector<DistinctMode> distinct = distinct_modes(modes, values, estimates);
  if (distinct.size() < 2) return;
  double total = 0;
  for (const DistinctMode& mode : distinct) total += std::exp(mode.log_mass - distinct[0].log_mass);
  const auto share_of = [&](const DistinctMode& mode) {
    return std::exp(mode.log_mass - distinct[0].log_mass) / total;
  };
  const auto place_of = [&](const DistinctMode& mode, std::size_t i) {
    if (!quotes_values) return std::string();
    return fmt::format(" near {} = {:.3g}", values.estimands()[i].name, mode.parameters[i]);
  };
  const auto note = [&](const std::string& remark) { text::add_remark(findings.remarks, remark); };
  if (!findings.has_converged) {
    if (share_of(distinct[1]) < fatal_share) return;
    const std::size_t i =
        widest_gap(distinct[0].parameters, distinct[1].parameters, estimates).first;
    return note(fmt::format("a search finds one mode{} and another{}", place_of(distinct[0], i),
                            place_of(distinct[1], i)));
  }

  std::vector<double> centre(distinct[0].parameters.size());
  for (std::size_t i = 0; i < centre.size(); ++i) centre[i] = estimates[i].value;
  double missed = 0, added_variance = 0;
  std::string place;
  for (const DistinctMode& mode : distinct) {
    const double share = share_of(mode);
    if (mode.coverage >= least_coverage * share) continue;
    const auto [i, distance] = widest_gap(mode.parameters, centre, estimates);
    missed += share;
    added_variance += share * distance * distance;
    if (place.empty()) place = place_of(mode, i);
  }
  if (missed >= fatal_share) {
    findings.has_converged = false;
    note(
        fmt::format("the posterior has several modes, and one{} was missed; rule it out by bounds "
                    "or priors, or use \"quadrature\" for one or two parameters",
                    place));
  } else if (missed >= notable_share || added_variance >= notable_variance) {
    note(fmt::format("a mode{} is left out, which has under 1% of the posterior", place));
  }
}

}  // namespace thetahat::posterior
