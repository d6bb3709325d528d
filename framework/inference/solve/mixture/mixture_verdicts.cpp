#include "inference/solve/mixture/mixture_verdicts.hpp"

#include <fmt/core.h>

#include "base/text/text.hpp"

namespace thetahat::solve {

Verdict component_not_needed(const model::ComponentMerger& merger,
                             const std::vector<compiler::Parameter>& parameters) {
  std::vector<std::string> names;
  names.reserve(merger.parameters.size());
  for (const std::uint32_t index : merger.parameters) names.push_back(parameters[index].name);
  return {Status::not_identified,
          fmt::format("the mixture fits as well without a component, which equals another or has "
                      "no weight, so the data say nothing of {}; use fewer components",
                      text::list_of(names))};
}

Verdict component_collapsed(Edge edge, const model::Transform& coordinates,
                            const std::vector<compiler::Parameter>& parameters) {
  const std::string& name = parameters[coordinates.parameter_of(edge.coordinate)].name;
  const std::string way =
      coordinates.is_of_covariance(edge.coordinate)
          ? fmt::format("the covariance {} becomes singular", name.substr(0, name.find('[')))
          : fmt::format("{} goes to {}", name, text::shortest(value_at(edge, coordinates)));
  return {Status::no_maximum,
          fmt::format("a component of the mixture collapses onto a few rows, and the likelihood "
                      "grows without limit as {}; share that parameter between the "
                      "components, bound it, use fewer of them, or add a prior and use map",
                      way)};
}

}  // namespace thetahat::solve
