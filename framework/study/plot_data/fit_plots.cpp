#include "study/plot_data/fit_plots.hpp"

#include <algorithm>
#include <cmath>

#include "base/loader/plugin_call.hpp"
#include "inference/posterior/posterior.hpp"
#include "study/plot_data/lone_parameter.hpp"
#include "study/plot_data/outcome.hpp"
#include "study/plot_data/posterior_curves.hpp"
#include "study/plot_data/profile_curves.hpp"
#include "study/plot_data/series.hpp"

namespace thetahat::plot_data {
namespace {

constexpr std::size_t most_outcomes = 4, most_estimands = 9, predictive_points = 1024;

/// A curve costs some 100 evaluations of a Hessian. This many rows times parameters times curves
/// keep that to a few hundredths of a second; with more rows a curve is usually a parabola.
constexpr std::size_t curve_budget = 60'000;
constexpr std::size_t most_profiled_parameters = 30;
/// A copy of a posterior's draws would take too much memory beyond this.
constexpr std::size_t most_parameters = 5000;

Numbers working_parameters(const plan::MethodPlan& plan, graph::Evaluator& evaluator,
                           const fit::Fit& fit) {
  const model::Model& model = plan.method.model;
  Nodes users;
  for (std::uint32_t i = 0; i < model.parameters.size(); ++i) {
    users.push_back(plan.graph->parameter(i));
    evaluator.parameters()[i] = fit.estimates[i].value;
  }
  graph::Tape& tape = evaluator.compile(model.centring.working_values(users));
  tape.run();
  Numbers working;
  for (std::size_t i = 0; i < users.size(); ++i) working.push_back(tape.number(i));
  return working;
}

bool is_element(const model::Estimand& estimand) { return estimand.name != estimand.group; }

/// Single values before the elements of arrays, and of those the derived ones first.
std::vector<std::size_t> chosen_estimands(const fit::Method& method) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < method.estimands.size(); ++place) {
    const Node value = method.estimands[place].value;
    if (value->has_parameters() && !value->is_vector() && !method.estimands[place].is_check)
      places.push_back(place);
  }
  std::ranges::stable_sort(places, {}, [&](std::size_t place) {
    const model::Estimand& estimand = method.estimands[place];
    return std::pair(is_element(estimand), estimand.is_parameter);
  });
  if (places.size() > most_estimands) places.resize(most_estimands);
  return places;
}

/// Twice the drop at which the interval ends, and enough to show a likelihood's tails.
double depth_for(double level) {
  return std::max(std::pow(numerics::normal_quantile((1 + level) / 2), 2), 5.0);
}

void add_lone_curves(std::vector<store::EstimandPlot>& plots, const plan::MethodPlan& plan,
                     graph::Evaluator& evaluator, const fit::Fit& fit) {
  const fit::Method& method = plan.method;
  if (!std::isfinite(fit.estimates[0].value)) return;
  LoneParameter lone(*plan.graph, evaluator, method.model, fit.estimates[0]);
  const store::Curve curve = lone.log_likelihood(depth_for(method.level));
  for (store::EstimandPlot& plot : plots) {
    plot.log_likelihood = lone.against(method.estimands[plot.estimand], curve);
    if (plot.estimand == 0 && !method.model.prior.empty()) plot.posterior = lone.posterior();
  }
}

std::vector<store::EstimandPlot> plot_estimands(const plan::MethodPlan& plan,
                                                graph::Evaluator& evaluator, const fit::Fit& fit,
                                                const Numbers& centre) {
  std::vector<store::EstimandPlot> plots;
  for (const std::size_t place : chosen_estimands(plan.method)) plots.push_back({place});
  const loader::EstimatorTraits& traits = plan.method.traits;
  if (plots.empty() || !traits.fits_model || plan.method.has_own_objective) return {};

  const std::size_t affordable =
      plan.method.model.is_prior_only ? 0 : curve_budget / (evaluator.data().rows * centre.size());
  if (affordable > 0 && centre.size() == 1) {
    add_lone_curves(plots, plan, evaluator, fit);
  } else if (affordable > 0 && centre.size() <= most_profiled_parameters &&
             fit.status == Status::ok) {
    add_profiles(std::span(plots).first(std::min(affordable, plots.size())), plan, evaluator,
                 centre, depth_for(plan.method.level));
  }
  std::ranges::sort(plots, {}, [&](const store::EstimandPlot& each) {
    return std::pair(is_element(plan.method.estimands[each.estimand]), each.estimand);
  });
  return plots;
}

store::PlotData plot_fit(const plan::MethodPlan& plan, const scenario::ScenarioData& scenario,
                         const fit::Fit& fit) {
  const fit::Method& method = plan.method;
  graph::Evaluator& evaluator = *fit.evaluator;
  posterior::Posterior* const posterior = fit.posterior;
  const Numbers centre = working_parameters(plan, evaluator, fit);
  const bool is_bayesian = posterior != nullptr && !centre.empty();
  FittedModel model(*plan.graph, evaluator,
                    is_bayesian ? equally_weighted(posterior->points(), predictive_points)
                                : std::vector<Numbers>{centre});
  const std::size_t rows = evaluator.data().rows;
  store::PlotData plot{rows, std::min(rows, FittedModel::most_rows), model.is_predictive()};
  for (const model::Observation& observation : method.model.observations) {
    if (plot.outcomes.size() == most_outcomes) break;
    if (auto outcome = plot_outcome(model, scenario, observation, method.weights, method.level))
      plot.outcomes.push_back(std::move(*outcome));
    model.set_mean_point();
    if (auto series =
            if_supported([&] { return plot_series(evaluator, observation, method.level); }))
      plot.series.push_back(std::move(*series));
  }
  plot.estimands = plot_estimands(plan, evaluator, fit, centre);
  for (store::EstimandPlot& each : plot.estimands) {
    if (is_bayesian) {
      each.posterior = posterior_density(evaluator, method.estimands[each.estimand],
                                         posterior->points(), posterior->is_sampled());
    }
    each.prior =
        if_supported([&] { return prior_density(*plan.graph, evaluator, method.model, each); });
  }
  return plot;
}

}  // namespace

void attach_plot_data(const plan::MethodPlan& plan, const scenario::ScenarioData& scenario,
                      const fit::Fit& fit, store::Attachments& attachments) {
  const model::Model& model = plan.method.model;
  const bool is_tuned = plan.learning && plan.learning->candidates.size() > 1;
  if (!usable(fit.status) || model.observations.empty() ||
      model.parameters.size() > most_parameters || is_tuned || model.marginal)
    return;
  try {
    attachments[store::plot_data_attachment] = store::pack_plot_data(plot_fit(plan, scenario, fit));
  } catch (const loader::PluginError&) {
    return;  // The family has answered all that the fit asked, and a plot is not worth failing it.
  }
}

}  // namespace thetahat::plot_data
