// An optimizer on problems whose answers are known.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>

#include "app/plugin_check/check.hpp"
#include "base/loader/options.hpp"
#include "base/loader/plugin_call.hpp"
#include "base/numerics/special.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/sums/sum_of_terms.hpp"
#include "study/plan/plan.hpp"

namespace thetahat::plugin_check {
namespace {

using Numbers = std::vector<double>;

/// A test problem. The least value is 0, and the start is within 5 of the optimum in each
/// coordinate.
struct Problem {
  const char* name;
  Numbers start;
  /// The objective is the sum of these, or half that of their squares.
  Nodes (*terms)(const Nodes& x);
  bool is_squares = false;
};

const std::vector<Problem>& problems() {
  static const std::vector<Problem> all{
      {"a Poisson likelihood",
       {3},
       [](const Nodes& x) { return Nodes{20 * (exp(x[0]) - x[0] - 1)}; }},
      {"correlated estimates",
       {2, -1, 3},
       [](const Nodes& x) {
         return Nodes{x[0], x[1], x[2], 4 * (x[0] + x[1] + x[2])};
       },
       true},
      {"a curved valley",
       {-1.2, 1},
       [](const Nodes& x) {
         return Nodes{3 * (x[1] - x[0] * x[0]), 1 - x[0]};
       },
       true},
      {"an infeasible region", {4, 3.5}, [](const Nodes& x) {
         return Nodes{x[0] - log(x[0]) - 1, x[1] - log(x[1]) - 1};
       }}};
  return all;
}

constexpr std::uint32_t most_dimensions = 3;

/// A problem as th_search promises it: scaled about its start, or mapped to the unit cube.
class Posed {
 public:
  Posed(const Problem& problem, bool is_in_cube)
      : problem_(problem), is_in_cube_(is_in_cube), evaluator_(no_data_, problem.start.size()) {
    const std::size_t size = problem.start.size();
    Numbers units(size, 1), gradient(size), hessian(size * size);
    pose(units);
    evaluate(start().data(), gradient.data(), hessian.data());
    for (std::size_t i = 0; i < size; ++i)
      units[i] = is_in_cube ? 10 : 1 / std::sqrt(hessian[i * size + i]);
    pose(units);
  }

  Numbers start() const { return Numbers(problem_.start.size(), is_in_cube_ ? 0.5 : 0); }
  bool has_left_cube() const { return has_left_cube_; }

  double evaluate(const double* point, double* gradient = nullptr, double* hessian = nullptr) {
    std::copy_n(point, problem_.start.size(), evaluator_.parameters().begin());
    for (const double x : evaluator_.parameters())
      has_left_cube_ |= is_in_cube_ && (x < 0 || x > 1);
    const double value = sums_.back().evaluate(gradient, hessian);
    return std::isnan(value) ? infinity : value;
  }

  th_objective objective() {
    th_objective table{.size = sizeof table,
                       .dimension = static_cast<std::uint32_t>(problem_.start.size()),
                       .context = this};
    table.evaluate = [](void* self, const double* point, double* gradient, double* hessian) {
      return static_cast<Posed*>(self)->evaluate(point, gradient, hessian);
    };
    if (!problem_.is_squares) return table;
    table.residual_count = sums_.size() - 1;
    table.residuals = [](void* self, const double* point, double* values, double* jacobian) {
      return static_cast<Posed*>(self)->residuals(point, values, jacobian);
    };
    return table;
  }

 private:
  void pose(const Numbers& units) {
    Nodes x;
    for (std::uint32_t i = 0; i < units.size(); ++i)
      x.push_back(problem_.start[i] + units[i] * (graph_.parameter(i) - start()[i]));
    Nodes terms = problem_.terms(x);
    sums_.clear();
    for (Node& term : terms) {
      if (!problem_.is_squares) continue;
      add_sum(term);
      term = 0.5 * term * term;
    }
    add_sum(add_all(terms));
  }

  void add_sum(Node node) {
    sums_.emplace_back(graph_, evaluator_, std::vector<graph::Summation>{{node, {}, scalar}},
                       false);
  }

  double residuals(const double* point, double* values, double* jacobian) {
    const double value = evaluate(point);
    const std::size_t count = sums_.size() - 1;
    Numbers gradient(problem_.start.size());
    for (std::size_t r = 0; r < count; ++r) {
      values[r] = sums_[r].evaluate(gradient.data(), nullptr);
      for (std::size_t i = 0; jacobian != nullptr && i < gradient.size(); ++i)
        jacobian[i * count + r] = gradient[i];
    }
    return value;
  }

  const Problem& problem_;
  bool is_in_cube_;
  bool has_left_cube_ = false;
  Graph graph_;
  graph::DataSet no_data_;
  graph::Evaluator evaluator_;
  std::deque<graph::SumOfTerms> sums_;  ///< each residual, if there are any, and then the objective
};

/// Those of the first method that uses it, or else its defaults.
loader::OptionValues options_for(const th_optimizer& optimizer, const Setting& setting) {
  if (!setting.experiment) return {optimizer, {}};
  const plan::Plan plan(read_experiment(*setting.experiment), setting.registry);
  for (const plan::MethodPlan& each : plan.compile(0).methods) {
    const solve::OptimizerChoice& choice = each.method.optimizer;
    if (choice.optimizer != nullptr && std::string_view(choice.optimizer->name) == optimizer.name)
      return choice.options;
  }
  return {optimizer, {}};
}

class Solver {
 public:
  Solver(const th_optimizer& optimizer, const Setting& setting)
      : optimizer_(optimizer), state_(nullptr, optimizer.destroy) {
    const loader::OptionValues options = options_for(optimizer, setting);
    void* state = nullptr;
    loader::call_plugin([&](th_error* error) {
      return optimizer.prepare(options.pointers(), most_dimensions, &state, error);
    });
    state_.reset(state);
  }

  struct Answer {
    Numbers point;
    double value;
  };

  Answer solve(const Problem& problem) {
    Posed posed(problem, (optimizer_.flags & TH_OPTIMIZER_UNIT_CUBE) != 0);
    const th_objective objective = posed.objective();
    Numbers point = posed.start();
    th_search search{
        .size = sizeof search, .objective = &objective, .point = point.data(), .seed = 1};
    loader::call_plugin(
        [&](th_error* error) { return optimizer_.minimize(state_.get(), &search, error); });
    const double value = posed.evaluate(point.data());
    if (posed.has_left_cube()) throw CheckFailure("it left the unit cube");
    return {point, value};
  }

 private:
  const th_optimizer& optimizer_;
  std::unique_ptr<void, void (*)(void*)> state_;
};

/// As near as the host demands for the status `ok`. A rise of d^2/2 is d standard errors.
void check_solves(const th_optimizer& optimizer, const Setting& setting, const Problem& problem) {
  const double distance =
      std::sqrt(2 * std::max(Solver(optimizer, setting).solve(problem).value, 0.0));
  if (distance <= 1e-3) return;
  throw CheckFailure(fmt::format(
      "it stops {:.3g} standard errors from the optimum, and 0.001 are allowed", distance));
}

void check_repeatable(const th_optimizer& optimizer, const Setting& setting) {
  Solver used(optimizer, setting);
  for (const Problem& problem : problems()) {
    if (used.solve(problem).point == Solver(optimizer, setting).solve(problem).point) continue;
    throw CheckFailure(fmt::format("with one seed, it gives two answers for {}", problem.name));
  }
}

}  // namespace

std::vector<Check> checks_of(const th_optimizer& optimizer, const Setting& setting) {
  std::vector<Check> checks;
  for (const Problem& problem : problems())
    checks.push_back({problem.name, [&] { check_solves(optimizer, setting, problem); }});
  checks.push_back({"determinism", [&] { check_repeatable(optimizer, setting); }});
  return checks;
}

}  // namespace thetahat::plugin_check
