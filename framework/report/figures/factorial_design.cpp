#include "report/figures/factorial_design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

std::vector<VaryingFactor> varying_factors(const CellLabels& labels, std::size_t scenarios) {
  std::vector<VaryingFactor> factors;
  for (const std::string& name : labels.names()) factors.push_back({name});
  std::vector<std::map<std::string, std::size_t>> places(factors.size());
  for (std::size_t scenario = 0; scenario < scenarios; ++scenario) {
    const std::vector<std::string> levels = labels.levels(scenario);
    for (std::size_t k = 0; k < factors.size(); ++k) {
      const auto [entry, is_new] = places[k].emplace(levels[k], places[k].size());
      if (is_new) factors[k].levels.push_back(levels[k]);
      factors[k].level_in.push_back(entry->second);
    }
  }
  std::erase_if(factors, [](const VaryingFactor& factor) { return factor.levels.size() < 2; });
  for (VaryingFactor& factor : factors) {
    for (const std::string& level : factor.levels) {
      const std::optional<double> number = read_number(level);
      if (number && std::isfinite(*number)) factor.numbers.push_back(*number);
    }
    if (factor.numbers.size() < factor.levels.size()) factor.numbers.clear();
  }
  return factors;
}

struct Candidate {
  Featured featured;
  std::set<std::size_t> methods;
  std::size_t element;  ///< its place in its array
  bool is_preferred;
};

std::string array_of(const std::string& name) { return name.substr(0, name.find('[')); }

/// A gamma's shape is not a Weibull's, unless a truth says that they estimate the same thing.
bool is_ambiguous(const store::ScenarioEntry& scenario, const store::EstimandEntry& estimand) {
  if (estimand.argument.empty() || estimand.has_fixed_truth) return false;
  return std::ranges::any_of(scenario.cells, [&](const store::Cell& cell) {
    const auto other =
        std::ranges::find(cell.estimands, estimand.name, &store::EstimandEntry::name);
    return other != cell.estimands.end() && !other->argument.empty() &&
           other->argument != estimand.argument;
  });
}

void add_candidates(std::vector<Candidate>& candidates, const store::Catalogue& catalogue,
                    const store::ScenarioEntry& scenario, std::size_t method) {
  constexpr std::size_t longest_whole_array = 4, most_of_a_long_one = 2, most_of_a_method = 24;
  const std::vector<store::EstimandEntry>& estimands = scenario.cells[method].estimands;
  std::size_t added = 0;
  for (std::size_t first = 0, end = 0; first < estimands.size() && added < most_of_a_method;
       first = end) {
    const std::string array = array_of(estimands[first].name) + '[';
    for (end = first + 1; end < estimands.size() && estimands[end].name.starts_with(array);) ++end;
    const std::size_t count = end - first > longest_whole_array ? most_of_a_long_one : end - first;
    for (std::size_t element = 0; element < count; ++element, ++added) {
      const store::EstimandEntry& estimand = estimands[first + element];
      if (estimand.is_check || estimand.is_test || !estimand.is_shown) continue;
      const Featured featured{estimand.name,
                              is_ambiguous(scenario, estimand) ? estimand.argument : ""};
      auto known = std::ranges::find(candidates, featured.label(),
                                     [](const Candidate& each) { return each.featured.label(); });
      // A study is about what has a truth, and a fit about what its user took the trouble to
      // derive.
      const bool is_preferred =
          catalogue.replications > 1 ? estimand.has_fixed_truth : !estimand.is_parameter;
      if (known == candidates.end())
        known = candidates.insert(known, {featured, {}, element, is_preferred});
      known->methods.insert(method);
    }
  }
}

}  // namespace

bool VaryingFactor::is_geometric() const {
  if (numbers.size() < 3) return false;
  std::vector<double> sorted = numbers;
  std::ranges::sort(sorted);
  const double least = sorted.front(), greatest = sorted.back();
  if (!(least > 0) || greatest < 5 * least) return false;
  double linear_misfit = 0, logarithmic_misfit = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double even = static_cast<double>(i) / static_cast<double>(sorted.size() - 1);
    linear_misfit += std::abs((sorted[i] - least) / (greatest - least) - even);
    logarithmic_misfit += std::abs(std::log(sorted[i] / least) / std::log(greatest / least) - even);
  }
  return logarithmic_misfit < linear_misfit;
}

std::optional<std::size_t> Featured::place_in(const store::Cell& cell) const {
  const auto found = std::ranges::find(cell.estimands, name, &store::EstimandEntry::name);
  if (found == cell.estimands.end() || (!argument.empty() && found->argument != argument))
    return std::nullopt;
  return found - cell.estimands.begin();
}

FactorialDesign::FactorialDesign(const store::Catalogue& catalogue)
    : catalogue_(catalogue),
      labels_(catalogue),
      factors_(varying_factors(labels_, catalogue.scenarios.size())) {
  for (const store::Cell& cell : catalogue.scenarios[0].cells) {
    if (methods_.size() < most_methods) methods_.push_back(cell.method);
  }
}

const VaryingFactor* FactorialDesign::main_factor() const {
  if (factors_.empty()) return nullptr;
  return &*std::ranges::max_element(factors_, {}, [](const VaryingFactor& factor) {
    return std::pair(factor.numbers.size(), factor.levels.size());
  });
}

Facets FactorialDesign::facets_along(const VaryingFactor& factor) const {
  Facets facets;
  std::map<std::string, std::size_t> places;
  for (std::size_t scenario = 0; scenario < scenarios(); ++scenario) {
    std::string title;
    for (const VaryingFactor& other : factors_) {
      const std::string& level = other.levels[other.level_in[scenario]];
      if (&other == &factor || level.empty()) continue;
      title += fmt::format("{}{} = {}", title.empty() ? "" : ", ", other.name, level);
    }
    const auto [entry, is_new] = places.emplace(title, places.size());
    if (is_new) facets.titles.push_back(title);
    facets.facet_of.push_back(entry->second);
  }
  return facets;
}

std::vector<Featured> FactorialDesign::featured(std::size_t most) const {
  std::vector<Candidate> candidates;
  for (const std::size_t scenario : spread_over(scenarios(), most_panels)) {
    for (std::size_t method = 0; method < methods_.size(); ++method)
      add_candidates(candidates, catalogue_, catalogue_.scenarios[scenario], method);
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
    return std::tuple(-std::ssize(each.methods), !each.is_preferred,
                      each.featured.name.ends_with("[intercept]"), each.element > 0);
  });
  std::vector<Featured> chosen;
  for (const Candidate& candidate : candidates) {
    if (chosen.size() < most) chosen.push_back(candidate.featured);
  }
  return chosen;
}

std::size_t FactorialDesign::count_estimands() const {
  std::set<std::string_view> names;
  for (const store::Cell& cell : catalogue_.scenarios[0].cells) {
    for (const store::EstimandEntry& estimand : cell.estimands) {
      if (estimand.is_shown && !estimand.is_test) names.insert(estimand.name);
    }
  }
  return names.size();
}

std::string FactorialDesign::title(std::size_t scenario, const std::string& subject) const {
  const std::string setting = labels_.setting(scenario);
  return subject + (subject.empty() || setting.empty() ? "" : ", ") + setting;
}

std::string FactorialDesign::at_setting(std::size_t scenario) const {
  const std::string setting = labels_.setting(scenario);
  return setting.empty() ? "" : " at " + setting;
}

std::string FactorialDesign::origin(std::size_t scenario, std::size_t method) const {
  return (methods_.size() > 1 ? " by " + quoted(method) : "") + at_setting(scenario);
}

std::vector<plots::LegendEntry> FactorialDesign::legend(const std::vector<bool>& shown,
                                                        bool of_curves) const {
  std::vector<plots::LegendEntry> entries;
  for (std::size_t method = 0; method < methods_.size(); ++method) {
    if (!shown[method]) continue;
    entries.push_back(
        {methods_[method], of_curves ? plots::curve_style(method) : plots::series_style(method),
         of_curves ? plots::LegendEntry::Key::line : plots::LegendEntry::Key::line_and_dot});
  }
  return entries;
}

std::vector<std::size_t> spread_over(std::size_t count, std::size_t most) {
  std::vector<std::size_t> places(std::min(count, most));
  for (std::size_t i = 1; i < places.size(); ++i) {
    // An even stride through a grid could meet just one level of its last factor.
    const double stride = static_cast<double>(count - 1) / static_cast<double>(places.size() - 1);
    const double jitter = i + 1 < places.size() ? std::fmod(0.618 * i, 1) - 0.5 : 0;
    places[i] = std::lround(i * stride + (stride > 3 ? jitter * stride / 2 : 0));
  }
  return places;
}

std::string shown_of(std::size_t shown, std::size_t count, const std::string& noun) {
  return shown >= count ? "" : fmt::format(" It shows {} of the {}.", shown, counted(count, noun));
}

}  // namespace thetahat::report
