#include "study/truth/information_bound.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/numerics/matrix.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"
#include "study/truth/score_moments.hpp"
#include "study/truth/true_model.hpp"

namespace thetahat::truth {
namespace {

/// With more unknowns, the products of their scores would cost more than the study.
constexpr std::size_t most_unknowns = 60;
/// Likewise with more distributions, each of which takes an integral or a simulation of its own.
constexpr std::size_t most_distributions = 500;

/// The number of rows from which information is simulated, and its limits.
constexpr double rows_per_replication = 40;
constexpr double least_simulated_rows = 4e4, most_simulated_rows = 4e6;

/// How far from 0 the mean score of a regular model may be: in standard deviations of one row's
/// score if the mean is integrated, and in Monte Carlo standard errors if the mean is simulated.
constexpr double integrated_mean_tolerance = 1e-4;
constexpr double simulated_mean_tolerance = 6;

/// The information counts as singular if 1 - R^2 of one score on the others is at most this.
constexpr double singularity_tolerance = 1e-8;

/// How the elements of a value vary: each on its own, or in mirrored pairs as in a covariance.
enum class Freedom { full, symmetric };
using Unknowns = std::map<std::string, Freedom>;

Node derivative_by(const graph::Partials& partials, Node parameter) {
  const auto found = std::ranges::find(partials, parameter, &graph::Partial::leaf);
  return found == partials.end() ? parameter->graph->constant(0) : found->value;
}

/// The Fisher information of the true model. Each element of each unknown is replaced by a
/// parameter, so that the log-likelihood can be differentiated and then evaluated at the truth.
class Information {
 public:
  Information(const scenario::ScenarioData& data, const loader::Registry& registry,
              const Unknowns& unknowns)
      : data_(data) {
    for (const auto& [name, freedom] : unknowns) stand_in_for(name, freedom);
    if (truths_.size() <= most_unknowns) model_ = true_model(data, graph_, registry, stand_ins_);
    is_fixed_.resize(truths_.size());
  }

  bool is_compiled() const { return model_.has_value(); }

  /// Keeps the conditionals of the `seen` slots. Gives false if their joint density is not the
  /// product of those conditionals: a seen slot is a function of draws, or has a latent parent.
  bool observe(const scenario::Slots& seen) {
    std::erase_if(model_->conditionals, [&](const model::Observation& conditional) {
      return !seen.contains(conditional.outcome->index);
    });
    scenario::Slots drawn, parents;
    for (const model::Observation& conditional : model_->conditionals) {
      drawn.merge(scenario::slots_in(conditional.outcomes()));
      parents.merge(scenario::slots_in(conditional.distribution->operands()));
      for (const distributions::Argument& argument : conditional.distribution->arguments()) {
        if (argument.domain == distributions::Domain::count ||
            argument.domain == distributions::Domain::bound)
          fix(argument.elements);
        if (argument.domain == distributions::Domain::simplex) tie_simplex(argument.elements);
      }
    }
    for (const std::size_t slot : seen) {
      if (!model_->defined.contains(slot)) continue;
      fix({model_->defined.at(slot)});
      if (data_.slots()[slot]->is_random) return false;
    }
    return std::ranges::all_of(parents, [&](std::size_t slot) {
      return drawn.contains(slot) || !data_.slots()[slot]->is_random;
    });
  }

  /// The bound for each element of each unknown value, by name.
  std::map<std::string, std::vector<double>> bounds(std::uint64_t replications) {
    const std::size_t size = truths_.size();
    if (size == 0) return {};
    std::vector<double> information(size * size);
    const std::vector<Repeated> distinct = distinct_conditionals();
    if (distinct.size() > most_distributions) return {};
    for (const auto& [conditional, copies] : distinct) {
      const bool is_identical = conditional.further_outcomes.empty() &&
                                std::ranges::none_of(conditional.distribution->operands(),
                                                     [](Node x) { return x->is_vector(); });
      const double data_sets = std::ceil(std::clamp(rows_per_replication * replications,
                                                    least_simulated_rows, most_simulated_rows) /
                                         data_.rows());
      const ScoreMoments moments =
          is_identical ? integrated(*conditional.distribution) : simulated(conditional, data_sets);
      // A regular model's score has mean 0. The mean is not 0 if the support moves with an unknown.
      const double tolerance = is_identical ? integrated_mean_tolerance * std::sqrt(data_.rows())
                                            : simulated_mean_tolerance / std::sqrt(data_sets);
      for (std::size_t j = 0; j < size; ++j) {
        if (!(std::abs(moments.mean[j]) <= tolerance * std::sqrt(moments.product[j * size + j])))
          return {};
      }
      for (std::size_t k = 0; k < information.size(); ++k)
        information[k] += copies * moments.product[k];
    }
    return inverse_diagonal(information);
  }

 private:
  struct Repeated {
    const model::Observation& conditional;
    double copies;
  };

  /// Those with unknowns. The elements of an array often have one distribution, and so one
  /// information.
  std::vector<Repeated> distinct_conditionals() const {
    std::vector<Repeated> distinct;
    for (const model::Observation& conditional : model_->conditionals) {
      const distributions::Distribution& own = *conditional.distribution;
      if (std::ranges::none_of(own.operands(), [](Node x) { return x->has_parameters(); }))
        continue;
      const model::Observation* const last =
          distinct.empty() ? nullptr : &distinct.back().conditional;
      if (last == nullptr || last->name != conditional.name ||
          last->distribution->operands() != own.operands())
        distinct.push_back({conditional, 0});
      ++distinct.back().copies;
    }
    return distinct;
  }

  void stand_in_for(const std::string& name, Freedom freedom) {
    compiler::Value value = data_.values().value(name, graph_);
    const std::size_t side = freedom == Freedom::symmetric ? value.shape.back().size : 1;
    for (std::size_t i = 0; i < value.nodes.size(); ++i) {
      const std::size_t row = i / side % side;
      const std::size_t column = i % side;
      if (column < row) {
        value.nodes[i] = value.nodes[i - (row - column) * (side - 1)];  // its mirror
      } else {
        truths_.push_back(std::exchange(value.nodes[i], graph_.parameter(truths_.size())));
      }
    }
    stand_ins_[name] = std::move(value);
  }

  /// The last element of a simplex is no unknown of its own, but 1 less the sum of the others.
  void tie_simplex(const Nodes& simplex) {
    std::vector<std::uint32_t> others;
    for (const Node element : simplex) {
      if (element->kind != graph::Kind::parameter) return;
      others.push_back(element->index);
    }
    others.pop_back();
    remainders_[simplex.back()->index] = std::move(others);
  }

  /// Treats the unknowns in `nodes` as known: a count, a bound, or a value that the data show.
  void fix(const Nodes& nodes) {
    for (const std::uint32_t index : graph::parameters_of(nodes)) is_fixed_[index] = true;
  }

  Nodes at_truth(NodeSpan nodes) const {
    return graph::substitute(nodes, [&](Node x) {
      return x->kind == graph::Kind::parameter ? truths_[x->index] : Node();
    });
  }

  Nodes gradient_at_truth(Node node) {
    const graph::Partials partials = graph::Differentiator().by_parameter(node);
    Nodes gradient;
    for (std::uint32_t j = 0; j < truths_.size(); ++j) {
      gradient.push_back(is_fixed_[j] ? graph_.constant(0)
                                      : derivative_by(partials, graph_.parameter(j)));
    }
    for (const auto& [last, others] : remainders_) {
      for (const std::uint32_t j : others) gradient[j] = gradient[j] - gradient[last];
      gradient[last] = graph_.constant(0);
    }
    return at_truth(gradient);
  }

  ScoreMoments integrated(const distributions::Distribution& written) {
    const Nodes operands = written.operands();
    std::vector<Nodes> jacobian;
    for (const Node operand : operands) jacobian.push_back(gradient_at_truth(operand));
    return integrated_moments(*written.with_operands(graph_, at_truth(operands)), jacobian,
                              data_.rows());
  }

  ScoreMoments simulated(const model::Observation& conditional, double data_sets) {
    return simulated_moments(
        gradient_at_truth(
            conditional.distribution->row_log_likelihood(conditional.outcomes()).log_likelihood),
        data_, static_cast<std::uint32_t>(data_sets));
  }

  std::map<std::string, std::vector<double>> inverse_diagonal(
      std::vector<double> information) const {
    const std::size_t size = truths_.size();
    std::vector<bool> is_absent(size);
    for (std::size_t j = 0; j < size; ++j) {
      is_absent[j] = information[j * size + j] == 0;
      if (is_absent[j]) information[j * size + j] = 1;
    }
    std::vector<double> inverse(size * size), scratch(size * size);
    if (!(numerics::invert_positive_definite(information.data(), size, inverse.data(),
                                             scratch.data()) > singularity_tolerance))
      return {};
    const auto variance_of_sum = [&](const std::vector<std::uint32_t>& terms) {
      double variance = 0;
      for (const std::size_t j : terms) {
        for (const std::size_t k : terms)
          variance += is_absent[j] ? not_a_number : inverse[j * size + k];
      }
      return variance;
    };
    std::map<std::string, std::vector<double>> by_name;
    for (const auto& [name, value] : stand_ins_) {
      for (const Node element : value.nodes) {
        const std::uint32_t j = element->index;
        by_name[name].push_back(
            variance_of_sum(remainders_.contains(j) ? remainders_.at(j) : std::vector{j}));
      }
    }
    return by_name;
  }

  const scenario::ScenarioData& data_;
  Graph graph_;
  std::map<std::string, compiler::Value> stand_ins_;
  Nodes truths_;
  std::vector<bool> is_fixed_;
  /// For the last element of each simplex, the other elements.
  std::map<std::uint32_t, std::vector<std::uint32_t>> remainders_;
  std::optional<TrueModel> model_;
};

/// The values among `names` that can vary continuously, which a size or an index cannot. Gives
/// nothing if a value has more than `most_unknowns` elements.
Unknowns unknowns_among(const scenario::NameSet& names, const scenario::ScenarioData& data,
                        const loader::Registry& registry) {
  Unknowns unknowns;
  Graph graph;
  for (const std::string& name : names) {
    const compiler::Value value = data.values().value(name, graph);
    if (value.text) continue;
    if (value.nodes.size() > most_unknowns) return {};
    const bool is_square =
        value.shape.size() > 1 && value.shape.back().size == value.shape.rbegin()[1].size;
    if (Information(data, registry, {{name, Freedom::full}}).is_compiled()) {
      unknowns[name] = Freedom::full;
    } else if (is_square &&
               Information(data, registry, {{name, Freedom::symmetric}}).is_compiled()) {
      unknowns[name] = Freedom::symmetric;
    }
  }
  return unknowns;
}

/// The name of the scenario value that is itself an estimand's truth, or else the empty string.
std::string value_behind(const model::Estimand& estimand, const Truth& truth,
                         const experiment::MethodEntry& entry) {
  if (!truth.value) return "";
  if (truth.is_by_name) return estimand.group;
  const auto is_its_own = [&](const experiment::Definition& given) {
    return given.name.text == estimand.name && estimand.name != estimand.group;
  };
  if (std::ranges::any_of(entry.truth, is_its_own)) return "";
  for (const auto& [name, code] : entry.truth) {
    if (name.text == estimand.group && code.kind == language::Expression::Kind::name)
      return code.text;
  }
  return "";
}

}  // namespace

std::vector<double> information_bounds(const scenario::MethodContext& method,
                                       const std::vector<model::Estimand>& estimands,
                                       const std::vector<Truth>& truths,
                                       const scenario::Slots& slots, const RowList& kept) {
  const scenario::ScenarioData& data = method.data;
  const experiment::MethodEntry& entry = method.entry;
  std::vector<double> bounds(estimands.size(), not_a_number);
  scenario::NameSet unknown, estimated;
  for (const language::Statement& statement : data.source().simulate)
    collect_names(statement.value, unknown);
  std::erase_if(unknown, [&](const std::string& name) {
    return !data.values().is_users(name) || std::ranges::count(entry.known, name, &Name::text) > 0;
  });
  std::vector<std::string> names;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    names.push_back(value_behind(estimands[i], truths[i], entry));
    if (unknown.contains(names.back())) estimated.insert(names.back());
  }
  if (estimated.empty() || !kept.is_all() || data.source().weights) return bounds;

  Information information(data, method.registry, unknowns_among(unknown, data, method.registry));
  if (!information.is_compiled() || !information.observe(slots)) return bounds;

  const auto by_name = information.bounds(method.experiment.replications);
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const auto found = by_name.find(names[i]);
    if (found != by_name.end()) bounds[i] = found->second.at(truths[i].place);
  }
  return bounds;
}

}  // namespace thetahat::truth
