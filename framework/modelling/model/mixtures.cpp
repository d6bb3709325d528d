#include "modelling/model/mixtures.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/optima/start_values.hpp"

namespace thetahat::model {
namespace {

using Indices = std::vector<std::uint32_t>;

struct FoundMixture {
  const distributions::Mixture* mixture;
  std::size_t first_operand;  ///< among those of the whole distribution
};

/// Collects the mixtures that have parameters, inner mixtures first. A combinator's operands are
/// its weights, if any, and then the operands of its parts.
void collect_mixtures(const distributions::Distribution& distribution, std::size_t first_operand,
                      std::vector<FoundMixture>& found) {
  const auto* mixture = dynamic_cast<const distributions::Mixture*>(&distribution);
  std::size_t next = first_operand + (mixture != nullptr ? mixture->weights().size() : 0);
  for (const distributions::DistributionPointer& part : distribution.parts()) {
    collect_mixtures(*part, next, found);
    next += part->operands().size();
  }
  if (mixture != nullptr && !graph::parameters_of(mixture->operands()).empty()) {
    found.push_back({mixture, first_operand});
  }
}

/// The rows' log likelihood once component `from` has handed its weight to component `to`.
Node merged_likelihood(const Observation& observation, FoundMixture found, std::size_t from,
                       std::size_t to) {
  Graph& graph = found.mixture->graph();
  Nodes shares = found.mixture->shares();
  shares[to] = shares[to] + std::exchange(shares[from], graph.constant(0));
  if (shares.size() == 2) shares[to] = graph.constant(1);
  Nodes operands = observation.distribution->operands();
  std::copy_n(shares.begin(), found.mixture->weights().size(),
              operands.begin() + found.first_operand);
  return observation.distribution->with_operands(graph, operands)
      ->row_log_likelihood(observation.outcomes())
      .log_likelihood;
}

/// The parameters that appear in component `k` and nowhere else.
Indices own_parameters(const distributions::Mixture& mixture, std::size_t k,
                       const ModelStatements& model) {
  Nodes elsewhere;
  for (const auto* observations : {&model.likelihood, &model.prior}) {
    for (const Observation& observation : *observations) {
      const Nodes nodes = observation.nodes();
      elsewhere.insert(elsewhere.end(), nodes.begin(), nodes.end());
    }
  }
  const Nodes own = mixture.parts()[k]->operands();
  for (const Node operand : own) elsewhere.erase(std::ranges::find(elsewhere, operand));
  return parameters_only_in(own, elsewhere);
}

void add_mergers(std::vector<ComponentMerger>& mergers, const Observation& observation,
                 FoundMixture found, const ModelStatements& model, const Centring& centring,
                 const graph::Rows& rows) {
  if (graph::parameters_of(found.mixture->weights()).empty()) return;
  const Node whole =
      observation.distribution->row_log_likelihood(observation.outcomes()).log_likelihood;
  const auto cost_of = [&](std::size_t from, std::size_t to) {
    return abs(rows.sum(whole - merged_likelihood(observation, found, from, to)));
  };
  const Nodes shares = found.mixture->shares();
  for (std::size_t from = shares.size(); from-- > 0;) {
    const Indices own = own_parameters(*found.mixture, from, model);
    for (std::size_t to = 0; to < shares.size(); ++to) {
      if (to == from) continue;
      // A component without parameters may well have a weight of 0. If the two components coincide,
      // any weight fits.
      const Node cost = own.empty() ? cost_of(from, to) + cost_of(to, from) : cost_of(from, to);
      mergers.push_back(
          {centring.to_working({&cost, 1})[0],
           own.empty() ? graph::parameters_of(Nodes{shares[from], shares[to]}) : own});
    }
  }
}

Node peak_of(const distributions::Distribution& distribution, const Nodes& outcomes,
             const graph::Rows& rows) {
  const NodeSpan x = NodeSpan(outcomes).first(std::max<std::size_t>(distribution.length(), 1));
  return rows.greatest(joint_log_density(distribution, x));
}

/// See Mixtures::fewest_rows. A component counts as narrow if its peak is e times another's.
Node fewest_rows_in(const distributions::Mixture& mixture, const Nodes& outcomes,
                    const ModelStatements& model, const graph::Rows& rows) {
  Nodes peaks;
  Node lowest = mixture.graph().constant(infinity);
  for (const distributions::DistributionPointer& component : mixture.parts()) {
    lowest = smaller(lowest, peaks.emplace_back(peak_of(*component, outcomes, rows)));
  }
  const Nodes shares = mixture.shares();
  Node fewest_rows = mixture.graph().constant(infinity);
  for (std::size_t k = 0; k < peaks.size(); ++k) {
    const auto count = static_cast<double>(own_parameters(mixture, k, model).size());
    if (count == 0) continue;
    fewest_rows = select(less(lowest + 1, peaks[k]),
                         smaller(fewest_rows, rows.sum(shares[k]) / count), fewest_rows);
  }
  return fewest_rows;
}

}  // namespace

Mixtures find_mixtures(const ModelStatements& model, const Centring& centring,
                       const graph::Rows& rows) {
  Graph& graph = model.compiler.graph();
  Mixtures mixtures{.peak = graph.constant(0), .fewest_rows = graph.constant(infinity)};
  std::size_t start_count = 0;
  for (const Observation& observation : model.likelihood) {
    std::vector<FoundMixture> found;
    collect_mixtures(*observation.distribution, 0, found);
    for (const FoundMixture each : found) {
      const distributions::Mixture* mixture = each.mixture;
      add_mergers(mixtures.mergers, observation, each, model, centring, rows);
      start_count = std::max(start_count, mixture->start_count());
      std::ranges::move(label_switches_in(*mixture, model, centring, rows),
                        std::back_inserter(mixtures.label_switches));
      if (!mixture->is_discrete()) {
        const Nodes x = observation.outcomes();
        mixtures.peak = mixtures.peak + peak_of(*mixture, x, rows);
        mixtures.fewest_rows =
            smaller(mixtures.fewest_rows, fewest_rows_in(*mixture, x, model, rows));
      }
      mixtures.has_covariates |= std::ranges::any_of(
          mixture->operands(), [](Node x) { return x->is_vector() && x->has_parameters(); });
    }
  }
  for (Node* node : {&mixtures.peak, &mixtures.fewest_rows})
    *node = centring.to_working({node, 1})[0];
  for (std::size_t attempt = 0; attempt < start_count; ++attempt) {
    Nodes start = centring.working_values(start_values(model, rows, attempt));
    if (std::ranges::count(mixtures.starts, start) == 0)
      mixtures.starts.push_back(std::move(start));
  }
  return mixtures;
}

}  // namespace thetahat::model
