#include "inference/fit/batch/batch_fit.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"

namespace thetahat::fit {
namespace {

/// Beyond these the loops over rows are nearly all of a fit.
constexpr std::size_t most_batch_parameters = 12, most_searched_rows = 2000;
/// A search reads each data set at each step, so a batch should stay in the processor's cache.
constexpr std::size_t largest_batch = 64, smallest_batch = 8, numbers_in_cache = 32768;

std::size_t batch_capacity(const model::Model& model, const graph::DataSet& data) {
  if (!model.closed_form.empty()) return largest_batch;
  const std::size_t numbers = (model.parameters.size() + 1) * (data.capacity + 1);

  return std::clamp(numbers_in_cache / numbers / smallest_batch * smallest_batch, smallest_batch,
                    largest_batch);
}

/// Whether its error and interval are the delta method's.
bool is_plain_estimand(const model::Estimand& estimand) {
  return estimand.nodes().size() == 1 && estimand.value && estimand.value->has_parameters() &&
         !estimand.value->is_vector() && estimand.aggregates == model::Estimand::Aggregates::none &&
         !estimand.reads_results && !estimand.is_test;
}

bool has_default_optimizer(const Method& method) {
  const th_optimizer* const optimizer = method.optimizer.optimizer;
  return optimizer != nullptr && optimizer->name == std::string_view(method.estimator->optimizer) &&
         method.optimizer.has_default_options();
}

/// Whether the solver would make one search, in coordinates that each stand for one parameter.
bool needs_plain_search(const Method& method) {
  const model::Model& model = method.model;
  for (std::size_t j = 0; j < model.parameters.size(); ++j) {
    const compiler::Parameter& parameter = model.parameters[j];
    if (parameter.is_linked() || !model.lower[j]->is_constant(parameter.bounds.lower) ||
        !model.upper[j]->is_constant(parameter.bounds.upper))
      return false;
  }
  return has_default_optimizer(method) && model.has_one_optimum && method.starts == 0 &&
         model.simplexes.empty() && model.covariances.empty() && model.mixtures.starts.empty() &&
         model.support_constraints.empty() && model.domain_constraints.empty() &&
         model.change_points.empty() && model.unexplained_fractions.empty() &&
         kinks_of(method).empty();
}

/// All that a batch reads of the method.
Nodes nodes_read(const Method& method) {
  const model::Model& model = method.model;
  Nodes nodes = model.closed_form.results;
  nodes.insert(nodes.end(), model.start.begin(), model.start.end());
  nodes.insert(nodes.end(), {method.weights, method.frequencies});
  for (const graph::Summation& term : model.likelihood)
    nodes.insert(nodes.end(), {term.summand, term.weights});
  for (const model::DataCheck& check : model.checks) nodes.push_back(check.holds);
  for (const model::Estimand& estimand : method.estimands) nodes.push_back(estimand.value);
  std::erase(nodes, Node());
  return nodes;
}

Node is_between(double lower, Node x, double upper) { return both(less(lower, x), less(x, upper)); }

}  // namespace

bool BatchFit::serves(const Method& method, const graph::DataSet& data) {
  const model::Model& model = method.model;
  const bool is_plain_maximum = method.traits.is_plain_mle && model.is_fast && !model.marginal &&
                                !model.likelihood.empty() && model.prior.empty() && !model.loss &&
                                !model.parameters.empty() &&
                                model.parameters.size() <= most_batch_parameters;
  const bool has_plain_errors = method.se == experiment::ErrorKind::observed &&
                                method.interval < experiment::IntervalKind::profile &&
                                !method.is_stacked && method.restrictions.empty() &&
                                std::ranges::all_of(method.estimands, is_plain_estimand);
  return is_plain_maximum && has_plain_errors &&
         (model.closed_form.empty()
              ? data.capacity <= most_searched_rows && needs_plain_search(method)
              : model.closed_form.places.empty());
}

std::unique_ptr<BatchFit> BatchFit::make(const Method& method, const graph::DataSet& data) {
  std::unique_ptr<BatchFit> fit(new BatchFit(method, data));
  return fit->tape_ != nullptr ? std::move(fit) : nullptr;
}

BatchFit::BatchFit(const Method& method, const graph::DataSet& data)
    : method_(method), capacity_(batch_capacity(method.model, data)), batch_(data, capacity_) {
  graph_.copy_up_to(std::ranges::max(nodes_read(method), graph::ById()));
  if (method.model.closed_form.empty() && !newton_.emplace(problem(data)).compile(batch_)) return;
  const Nodes all = results(newton_ ? newton_->maximum() : closed_form());
  if (graph::BatchEvaluator::can_compile(all)) tape_ = &batch_.compile(all);
}

graph::Rows BatchFit::rows() {
  return {graph_, own(method_.weights),
          own(method_.are_weights_counts ? method_.weights : method_.frequencies)};
}

Maximum BatchFit::closed_form() {
  const Nodes& form = method_.model.closed_form.results;
  const std::size_t n = method_.model.parameters.size();
  const Node zero = graph_.constant(0);
  Maximum maximum{{}, NodeMatrix(n), own(form[0]), zero, zero, is_finite(own(form[0]))};
  for (std::size_t i = 0; i < n; ++i) {
    maximum.parameters.push_back(own(form[2 + i]));
    for (std::size_t j = 0; j < n; ++j)
      maximum.covariance[i].push_back(own(form[2 + n + i * n + j]) / own(form[1]));
  }
  return maximum;
}

BatchProblem BatchFit::problem(const graph::DataSet& data) {
  const model::Model& model = method_.model;
  BatchProblem problem{.has_form = graph_.constant(1), .objective_scale = graph_.constant(1)};
  for (std::size_t j = 0; j < model.parameters.size(); ++j) {
    problem.start.push_back(own(model.start[j]));
    problem.bounds.push_back(model.parameters[j].bounds);
  }
  if (method_.weights) {
    problem.objective_scale = method_.are_weights_counts
                                  ? larger(1, graph_.length(per_row) / rows().total_weight())
                                  : rows().sample_size() / rows().total_weight();
  }

  std::vector<graph::Summation> terms;
  for (const graph::Summation& term : model.likelihood)
    terms.push_back({own(term.summand), own(term.weights), term.extent});
  graph::SumForms forms(graph_, std::move(terms), true);
  graph::Evaluator evaluator(data, problem.start.size());
  graph::Tape& start = evaluator.compile(problem.start);
  graph::Tape& tests = evaluator.compile(forms.tests());
  start.run();
  for (std::size_t j = 0; j < problem.start.size(); ++j)
    evaluator.parameters()[j] = start.number(j);
  tests.run();
  std::uint32_t outcomes = 0;
  for (std::size_t k = 0; k < forms.tests().size(); ++k) {
    const bool holds = tests.number(k) != 0;
    outcomes |= (holds ? 1U : 0U) << k;
    problem.has_form =
        both(problem.has_form, holds ? forms.tests()[k] : negation(forms.tests()[k]));
  }
  problem.log_likelihood = forms.form(outcomes, 2, true);
  problem.has_form = both(problem.has_form, equal(problem.log_likelihood.overflow_count, 0));
  return problem;
}

/// In the order of the accessors.
Nodes BatchFit::results(const Maximum& maximum) {
  std::vector<model::DataCheck> checks = method_.model.checks;
  for (model::DataCheck& check : checks) check.holds = own(check.holds);
  Node is_regular =
      both(maximum.is_regular, both(screen_all(graph_, checks), less(0, rows().total_weight())));
  for (std::size_t j = 0; j < maximum.parameters.size(); ++j) {
    const graph::Bounds bounds = method_.model.parameters[j].bounds;
    is_regular =
        both(is_regular, both(is_between(bounds.lower, maximum.parameters[j], bounds.upper),
                              is_between(0, maximum.covariance[j][j], infinity)));
  }
  Nodes all{
      is_regular,         rows().sample_size(), maximum.log_likelihood, -maximum.log_likelihood,
      maximum.iterations, maximum.evaluations};

  graph::Differentiator differentiator;
  for (const model::Estimand& estimand : method_.estimands) {
    const graph::Partials partials = differentiator.by_parameter(own(estimand.value));
    Nodes parts{own(estimand.value)};
    for (const graph::Partial& partial : partials) parts.push_back(partial.value);
    parts = graph::substitute(parts, [&](Node node) {
      return node->kind == graph::Kind::parameter ? maximum.parameters[node->index] : Node();
    });
    Node variance = graph_.constant(0);
    for (std::size_t a = 0; a < partials.size(); ++a) {
      const Nodes& row = maximum.covariance[partials[a].leaf->index];
      for (std::size_t b = 0; b < partials.size(); ++b)
        variance = variance + parts[1 + a] * row[partials[b].leaf->index] * parts[1 + b];
    }
    all[0] = both(all[0], both(is_finite(parts[0]), is_between(0, variance, infinity)));
    all.insert(all.end(), {parts[0], sqrt(variance)});
  }
  return all;
}

void BatchFit::fit(std::size_t count) {
  if (newton_) newton_->search(count);
  tape_->run(count);
}

}  // namespace thetahat::fit
