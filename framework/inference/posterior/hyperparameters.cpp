#include "inference/posterior/hyperparameters.hpp"

#include <map>

#include "modelling/graph/derivatives.hpp"

namespace thetahat::posterior {

graph::Tape& compile_hyperparameters(graph::Evaluator& evaluator, const Nodes& nodes,
                                     std::vector<Hyperparameter>& compiled) {
  graph::Differentiator differentiator;
  std::map<Node, std::pair<std::size_t, graph::Partials>, graph::ById> places;
  Nodes results;
  for (const Node node : nodes) {
    if (places.contains(node)) continue;
    const auto& entry = places[node] = {results.size(), differentiator.by_parameter(node)};
    results.push_back(node);
    for (const graph::Partial& partial : entry.second) results.push_back(partial.value);
  }
  graph::Tape& tape = evaluator.compile(results);
  for (const Node node : nodes) {
    auto [next, partials] = places.at(node);
    Hyperparameter& own = compiled.emplace_back(Hyperparameter{tape.result(next)});
    for (const graph::Partial& partial : partials)
      own.derivatives.push_back({partial.leaf->index, tape.result(++next)});
  }
  return tape;
}

double probe_sign(std::uint32_t probe, std::uint32_t member, std::uint32_t count) {
  if (count <= most_probes) return member == probe ? 1 : 0;
  return numerics::uniform_at({}, 0, member, probe + 1) < 0.5 ? -1 : 1;
}

}  // namespace thetahat::posterior
