#include "modelling/graph/across_rows/equations.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/across_rows/recursion.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

Nodes values_of(const std::vector<Equation>& equations) {
  Nodes values;
  for (const Equation& equation : equations) values.push_back(equation.value);
  return values;
}

/// A recursion that reads an unknown must run in step with it, so it becomes equations again.
void open_recursions(std::vector<Equation>& equations) {
  for (;;) {
    Nodes found = reachable(values_of(equations));
    std::erase_if(found, [](Node node) { return !node->has_unknowns || !is_recursion(node); });
    if (found.empty()) return;
    Solution opened;
    Nodes unknowns;
    for (const Node variable : variables_of(found.back()))
      unknowns.push_back(opened[variable] = new_unknown(*variable->graph, variable->extent, true));
    const Nodes values = substitute(values_of(equations), opened);
    for (std::size_t i = 0; i < values.size(); ++i) equations[i].value = values[i];
    const Nodes formulas = formulas_of(found.back(), unknowns);
    for (std::size_t j = 0; j < formulas.size(); ++j)
      equations.push_back({unknowns[j], formulas[j]});
  }
}

/// The variables are the equations' values, and whatever else is lagged. Each has a formula of the
/// lags alone.
class System {
 public:
  explicit System(const std::vector<Equation>& equations)
      : equations_(equations), variables_(values_of(equations)) {
    Solution stand_ins;
    for (const Node node : reachable(values_of(equations))) {
      if (!node->has_unknowns || !node->is(Across::take)) continue;
      stand_ins[node] = new_unknown(*node->graph, node->extent, node->has_parameters());
      lags_[stand_ins[node]] = {place_of(node->inputs[0]), node->inputs[1]};
    }
    formulas_ = substitute(variables_, stand_ins);
    for (std::size_t round = 0; round < equations.size(); ++round) {
      Solution same_row;
      for (std::size_t i = 0; i < equations.size(); ++i)
        same_row[equations[i].unknown] = formulas_[i];
      formulas_ = substitute(formulas_, same_row);
    }
  }

  bool is_solvable() const {
    const auto is_obstacle = [this](Node node) {
      const bool leaves_row = node->kind == Kind::across_rows || is_reduction(node->kind);
      return node->has_unknowns && leaves_row && !lags_.contains(node);
    };
    return std::ranges::none_of(reachable(formulas_), is_obstacle) &&
           std::ranges::none_of(
               lags_, [](const auto& lag) { return lag.second.row_numbers->has_unknowns; });
  }

  /// A variable that reads the fewest others is in a recursion with just those, or in none.
  Solution solution() {
    for (;;) {
      Places fewest;
      for (std::size_t j = 0; j < formulas_.size(); ++j) {
        const Places read = read_by(j);
        if (!read.empty() && (fewest.empty() || read.size() < fewest.size())) fewest = read;
      }
      if (fewest.empty()) break;
      solve_together({fewest.begin(), fewest.end()});
    }
    Solution found;
    for (std::size_t j = 0; j < formulas_.size(); ++j) {
      const Node value = broadcast(formulas_[j], equations_[0].unknown->extent);
      if (variables_[j]->has_unknowns) found[variables_[j]] = value;
      if (j < equations_.size()) found[equations_[j].unknown] = value;
    }
    return found;
  }

 private:
  using Places = std::set<std::size_t>;
  struct Lag {
    std::size_t variable;
    Node row_numbers;
  };

  std::size_t place_of(Node lagged) {
    const auto equation = std::ranges::find(equations_, lagged, &Equation::unknown);
    if (equation != equations_.end()) return equation - equations_.begin();
    if (std::ranges::count(variables_, lagged) == 0) variables_.push_back(lagged);
    return std::ranges::find(variables_, lagged) - variables_.begin();
  }

  Nodes lags_in(NodeSpan formulas) const {
    Nodes found = reachable(formulas);
    std::erase_if(found, [this](Node node) { return !lags_.contains(node); });
    return found;
  }

  /// The variables whose lags it reads, directly or not.
  Places read_by(std::size_t variable) const {
    Places found;
    for (std::vector pending{variable}; !pending.empty();) {
      const Node formula = formulas_[pending.back()];
      pending.pop_back();
      for (const Node lag : formula->has_unknowns ? lags_in({&formula, 1}) : Nodes()) {
        if (found.insert(lags_.at(lag).variable).second) pending.push_back(lags_.at(lag).variable);
      }
    }
    return found;
  }

  /// These variables read no others.
  void solve_together(const std::vector<std::size_t>& places) {
    Nodes values;
    for (const std::size_t j : places) values.push_back(formulas_[j]);
    const auto place_within = [&](const Lag& lag) -> std::size_t {
      return std::ranges::find(places, lag.variable) - places.begin();
    };
    const Extent extent = equations_[0].unknown->extent;
    if (const Nodes lags = lags_in(values); !lags.empty()) {
      RecursionShape shape{extent, static_cast<std::uint32_t>(places.size())};
      for (const Node lag : lags) {
        shape.lagged.push_back(place_within(lags_.at(lag)));
        shape.row_numbers.push_back(lags_.at(lag).row_numbers);
      }
      values =
          make_recursion(shape, values, lags, std::getenv("THETAHAT_GENERAL_PATHS") == nullptr);
    }
    Solution known;
    for (const auto& [node, lag] : lags_) {
      if (place_within(lag) < places.size())
        known[node] = take(broadcast(values[place_within(lag)], extent), lag.row_numbers);
    }
    formulas_ = substitute(formulas_, known);
    for (std::size_t k = 0; k < places.size(); ++k) formulas_[places[k]] = values[k];
  }

  const std::vector<Equation>& equations_;
  Nodes variables_, formulas_;
  std::map<Node, Lag, ById> lags_;  ///< by the unknown that stands for each
};

}  // namespace

Node new_unknown(Graph& graph, Extent extent, bool has_parameters) {
  return graph.intern({.kind = Kind::across_rows,
                       .extent = extent,
                       .index = static_cast<std::uint32_t>(Across::unknown),
                       .number = has_parameters ? 1.0 : 0.0,
                       .table = {static_cast<std::uint32_t>(graph.size())}});
}

std::optional<Solution> solve(std::vector<Equation> equations) {
  open_recursions(equations);
  System system(equations);
  return system.is_solvable() ? std::optional(system.solution()) : std::nullopt;
}

Nodes substitute(NodeSpan roots, const Solution& substitutes) {
  return substitute(roots, [&](Node node) {
    const auto found = substitutes.find(node);
    return found == substitutes.end() ? Node() : found->second;
  });
}

}  // namespace thetahat::graph
