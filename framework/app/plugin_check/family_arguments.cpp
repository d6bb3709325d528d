#include "app/plugin_check/family_arguments.hpp"

#include <algorithm>
#include <array>

#include "modelling/distributions/family.hpp"
#include "study/plan/plan.hpp"
#include "study/truth/true_model.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr std::size_t variants = 3, most_given = 6;

using ByVariantAndPlace = std::array<std::array<double, 3>, variants>;

// The last variant rises with the place, for families whose arguments must be in order.
constexpr ByVariantAndPlace reals{{{-1.3, 0.4, 0.2}, {-2.6, 1.2, -0.3}, {-0.9, 0.15, 0.6}}};
constexpr ByVariantAndPlace positives{{{2.5, 1.4, 3.1}, {5.5, 0.8, 1.7}, {0.9, 2.2, 3.6}}};

Numbers elements_of(const th_distribution& family, std::size_t place, std::size_t variant,
                    bool is_rising) {
  const auto from = [&](const ByVariantAndPlace& table, std::size_t count) {
    Numbers values;
    for (std::size_t k = 0; k < count; ++k) values.push_back(table.at(variant).at((place + k) % 3));
    if (is_rising || (family.flags & TH_DISTRIBUTION_ORDINAL) != 0) std::ranges::sort(values);
    return values;
  };
  const std::size_t length = has_vector_outcome(family) ? 2 : 3;
  const double probability = 0.3 + 0.17 * static_cast<double>(variant);
  switch (distributions::domain_of(*family.arguments[place])) {
    case distributions::Domain::real: return from(reals, 1);
    case distributions::Domain::real_vector: return from(reals, length);
    case distributions::Domain::positive_vector: return from(positives, length);
    case distributions::Domain::probability: return {probability};
    case distributions::Domain::count: return {12};
    case distributions::Domain::simplex:
      return length == 2 ? Numbers{probability, 1 - probability}
                         : Numbers{probability, 0.25, 0.75 - probability};
    case distributions::Domain::covariance:
      return length == 2 ? Numbers{2, probability, 1.5}
                         : Numbers{2, probability, 1.5, -0.2, 0.1, 1};
    default: return from(positives, 1);
  }
}

void add_members(const distributions::Distribution& drawn, const th_distribution& family,
                 std::vector<Arguments>& found) {
  for (const distributions::DistributionPointer& part : drawn.parts())
    add_members(*part, family, found);
  const auto is_constant = [](Node x) { return x->is_constant(); };
  if (!drawn.parts().empty() || drawn.name() != family.name ||
      !std::ranges::all_of(drawn.operands(), is_constant) ||
      (drawn.length() != 0 && drawn.length() != 2))
    return;
  Arguments arguments;
  for (const distributions::Argument& argument : drawn.arguments()) {
    Numbers& values = arguments.emplace_back();
    for (const Node element : argument.elements) values.push_back(element->number);
  }
  if (std::ranges::count(found, arguments) == 0) found.push_back(std::move(arguments));
}

}  // namespace

std::vector<Arguments> standard_arguments(const th_distribution& family, bool are_rising) {
  std::vector<Arguments> all(variants);
  for (std::size_t variant = 0; variant < variants; ++variant) {
    for (std::size_t place = 0; place < family.argument_count; ++place)
      all[variant].push_back(elements_of(family, place, variant, are_rising));
  }
  return all;
}

std::vector<Arguments> given_arguments(const th_distribution& family, const Setting& setting) {
  std::vector<Arguments> found;
  if (!setting.experiment) return found;
  const plan::Plan plan(read_experiment(*setting.experiment), setting.registry);
  for (std::size_t k = 0; k < plan.catalogue().scenarios.size() && found.size() < most_given; ++k) {
    Graph graph;
    const plan::ScenarioPlan scenario = plan.compile(k);
    const auto model = truth::simulator_statements(scenario.data, graph, setting.registry, {});
    if (!model) continue;
    for (const model::Observation& each : model->conditionals)
      add_members(*each.distribution, family, found);
  }
  return found;
}

}  // namespace thetahat::plugin_check
