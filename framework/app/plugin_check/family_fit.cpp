// A family as a user meets it: in an experiment that fits it to data drawn from it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "app/plugin_check/family_checks.hpp"
#include "app/plugin_check/fits.hpp"
#include "base/errors/input_error.hpp"
#include "modelling/distributions/functions.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr std::size_t rows_drawn = 500;
/// A fit may be this much poorer, in log likelihood, than the arguments that made the data.
constexpr double allowed_shortfall = 1e-3;

/// By inverting the grid, which serves a family that has only a density.
std::vector<Numbers> draws_from(const Member& member, const Discretisation& grid) {
  std::vector<Numbers> points;
  for (std::uint32_t row = 0; row < rows_drawn; ++row) {
    const double p = (row + numerics::uniform_at({}, 0, row, 0)) / rows_drawn;
    points.push_back(member.point(grid.outcome_at(p)));
  }
  return points;
}

/// Every argument but a count is a parameter.
std::string experiment_for(const Member& member, const std::vector<Numbers>& points) {
  std::vector<std::string> columns, outcomes, arguments, parameters;
  for (std::size_t k = member.arguments().size(); k < points[0].size(); ++k) {
    Numbers values;
    for (const Numbers& point : points) values.push_back(point[k]);
    outcomes.push_back(fmt::format("x{}", k));
    columns.push_back(fmt::format("{} = [{:.17e}]", outcomes.back(), fmt::join(values, ", ")));
  }
  for (const distributions::Argument& argument : member.distribution().arguments()) {
    if (argument.domain == distributions::Domain::count) {
      arguments.push_back(fmt::format("{}", argument.elements[0]->number));
      continue;
    }
    arguments.push_back(fmt::format("argument{}", arguments.size() + 1));
    const bool needs_length = argument.elements.size() > 1 && outcomes.size() == 1;
    parameters.push_back(needs_length
                             ? fmt::format("'{}[{}]'", arguments.back(), argument.elements.size())
                             : fmt::format("'{}'", arguments.back()));
  }
  return fmt::format(
      "replications = 1\n[data]\ncolumns = {{ {} }}\n[[method]]\nmodel = '{} ~ {}({})'\nparameters "
      "= [{}]\n",
      fmt::join(columns, ", "),
      outcomes.size() > 1 ? fmt::format("({})", fmt::join(outcomes, ", ")) : outcomes[0],
      member.family().name, fmt::join(arguments, ", "), fmt::join(parameters, ", "));
}

}  // namespace

/// A likelihood may rightly have an edge, a ridge or no maximum.
void check_fit(Member& member, const Discretisation& grid, const loader::Registry& registry) {
  const std::vector<Numbers> points = draws_from(member, grid);
  std::optional<plan::Plan> plan;
  try {
    plan.emplace(experiment::read_experiment({"own draws", experiment_for(member, points), {}}),
                 registry);
  } catch (const InputError& error) {
    const std::string_view refusal = error.what();
    throw Inapplicable("its arguments cannot all be estimated: " +
                       std::string(refusal.substr(0, refusal.find('\n'))));
  }
  const store::Block fit = Fits(*plan, 0).fit(0);
  if (status_of(fit) == Status::no_maximum || status_of(fit) == Status::not_identified) return;
  if (!usable(status_of(fit))) throw CheckFailure(describe_failure(fit));

  graph::Tape& log_density =
      member.evaluator().compile(Nodes{joint_log_density(member.distribution(), member.outcome())});
  double at_truth = 0;
  for (const Numbers& point : points) at_truth += member.at(log_density, point);
  const double shortfall = at_truth - fit.column(store::FitField::log_likelihood)[0];
  if (shortfall > allowed_shortfall)
    throw CheckFailure(fmt::format(
        "the fit's log likelihood is {:.3g} below that of the true arguments", shortfall));
}

}  // namespace thetahat::plugin_check
