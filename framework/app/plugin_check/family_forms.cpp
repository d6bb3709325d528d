// The host takes a family's conjugate forms and links on trust, so here they are checked.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <thetahat/matrix.hpp>

#include "app/plugin_check/family_checks.hpp"
#include "modelling/distributions/functions.hpp"

namespace thetahat::plugin_check {
namespace {

/// What is left of a log density by its form, or of a second difference, may be this part of it.
constexpr double rounding_of_forms = 1e-6;
constexpr int form_trials = 40;

using Places = std::vector<std::size_t>;

/// The functions of t of which a log density of this form is a linear combination.
Numbers terms_of(std::uint32_t form, const Numbers& t) {
  Numbers terms{1};
  for (std::size_t i = 0; i < t.size() && form != TH_FORM_CONSTANT; ++i) {
    terms.push_back(form == TH_FORM_NORMAL ? t[i] : std::log(t[i]));
    if (form == TH_FORM_BETA) terms.push_back(std::log1p(-t[i]));
    if (form == TH_FORM_GAMMA) terms.push_back(t[i]);
    if (form == TH_FORM_INVERSE_GAMMA) terms.push_back(1 / t[i]);
    if (form == TH_FORM_DEVIATION) terms.push_back(1 / (t[i] * t[i]));
    for (std::size_t j = 0; j <= i && form == TH_FORM_NORMAL; ++j) terms.push_back(t[i] * t[j]);
  }
  return terms;
}

/// Values around those of the point, in the form's domain.
Numbers trial_of(std::uint32_t form, const Numbers& point, const Places& places, int trial) {
  Numbers t;
  double sum = 0;
  for (const std::size_t place : places) {
    const double u = numerics::uniform_at({}, place, trial, 0);
    const bool is_share = form == TH_FORM_BETA || form == TH_FORM_DIRICHLET;
    t.push_back(form == TH_FORM_NORMAL ? point[place] + 4 * u - 2
                : is_share             ? 0.05 + 0.9 * u
                                       : point[place] * std::exp(2 * u - 1));
    sum += t.back();
  }
  for (double& share : t) share /= form == TH_FORM_DIRICHLET ? sum : 1;
  return t;
}

/// By least squares of the log density on the form's terms.
void require_form(Member& member, graph::Tape& log_density, Numbers point, const Places& places,
                  std::uint32_t form, const std::string& subject) {
  const Numbers centre = point;
  Numbers design, heights;
  for (int trial = 0; trial < form_trials; ++trial) {
    const Numbers t = trial_of(form, centre, places, trial);
    for (std::size_t k = 0; k < t.size(); ++k) point[places[k]] = t[k];
    const double height = member.at(log_density, point);
    if (!std::isfinite(height)) continue;
    heights.push_back(height);
    for (const double term : terms_of(form, t)) design.push_back(term);
  }
  if (heights.empty()) return;
  const sdk::Matrix x(heights.size(), design.size() / heights.size(), design.data());
  const sdk::Matrix y(heights.size(), 1, heights.data());
  const sdk::Cholesky factors(x.transposed() * x);
  if (!factors) return;
  const sdk::Matrix left = y - x * factors.solve(x.transposed() * y);
  if ((left.transposed() * left)(0) <=
      rounding_of_forms * rounding_of_forms * (1 + (y.transposed() * y)(0)))
    return;
  throw CheckFailure(
      fmt::format("the log density at {} does not have the form that is declared for {}",
                  describe_numbers(centre), subject));
}

/// The places of each argument's elements in a point, and last those of the outcome.
std::vector<Places> places_in_point(const Member& member) {
  std::vector<Places> all;
  std::size_t next = 0;
  const auto add = [&](std::size_t count) {
    for (Places& places = all.emplace_back(); places.size() < count;) places.push_back(next++);
  };
  for (const distributions::Argument& argument : member.distribution().arguments())
    add(argument.elements.size());
  add(member.outcome().size());
  return all;
}

graph::Tape& log_density_of(Member& member) {
  return member.evaluator().compile(
      Nodes{joint_log_density(member.distribution(), member.outcome())});
}

/// The argument at t on a link, where t = 0 gives `value`.
double along_link(std::uint64_t link, double value, double t) {
  if (link == TH_LINK_IDENTITY) return value + t * std::abs(value) / 2;
  return link == TH_LINK_LOG ? value * std::exp(t) : 1 / (1 + (1 - value) / value * std::exp(-t));
}

bool is_concave(Member& member, graph::Tape& log_density, Numbers point, std::size_t place,
                std::uint64_t link) {
  constexpr int steps = 6;
  const double value = point[place];
  Numbers heights;
  for (int k = -steps; k <= steps; ++k) {
    point[place] = along_link(link, value, 0.3 * k);
    heights.push_back(member.at(log_density, point));
  }
  for (std::size_t k = 1; k + 1 < heights.size(); ++k) {
    const double bend = heights[k - 1] - 2 * heights[k] + heights[k + 1];
    if (std::isfinite(bend) && bend > rounding_of_forms * (1 + std::abs(heights[k]))) return false;
  }
  return true;
}

}  // namespace

void check_forms(Member& member, const Discretisation& grid) {
  const std::vector<Places> places = places_in_point(member);
  const std::vector<distributions::Argument> arguments = member.distribution().arguments();
  struct Claim {
    std::uint32_t form;
    Places places;
    std::string subject;
  };
  std::vector<Claim> claims;
  for (std::size_t k = 0; k < places.size(); ++k) {
    const bool is_outcome = k == arguments.size();
    const std::uint32_t form =
        is_outcome ? member.distribution().outcome_form() : arguments[k].form;
    const std::string subject = is_outcome ? "its outcome" : "the " + arguments[k].name;
    const auto normal = std::ranges::find(claims, TH_FORM_NORMAL, &Claim::form);
    if (form == TH_FORM_NORMAL && normal != claims.end()) {
      normal->places.insert(normal->places.end(), places[k].begin(), places[k].end());
      normal->subject.append(" and ").append(subject);
    } else if (form != TH_FORM_OTHER) {
      claims.push_back({form, places[k], subject});
    }
  }
  if (claims.empty()) throw Inapplicable("it declares none");
  graph::Tape& log_density = log_density_of(member);
  for (const Claim& claim : claims) {
    for (const Numbers& outcome : grid.typical_outcomes())
      require_form(member, log_density, member.point(outcome), claim.places, claim.form,
                   claim.subject);
  }
}

void check_links(Member& member, const Discretisation& grid) {
  const std::vector<Places> places = places_in_point(member);
  const std::vector<distributions::Argument> arguments = member.distribution().arguments();
  if (std::ranges::count(arguments, 0U, &distributions::Argument::links) == std::ssize(arguments))
    throw Inapplicable("it declares no link");
  graph::Tape& log_density = log_density_of(member);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    for (const auto& [link, scale] :
         {std::pair(TH_LINK_IDENTITY, "its own scale"), std::pair(TH_LINK_LOG, "the log scale"),
          std::pair(TH_LINK_QUANTILE, "the logit scale")}) {
      if ((arguments[k].links & link) == 0) continue;
      for (const Numbers& outcome : grid.typical_outcomes()) {
        if (is_concave(member, log_density, member.point(outcome), places[k][0], link)) continue;
        throw CheckFailure(fmt::format("the log density at {} is not concave in the {}, on {}",
                                       describe_numbers(outcome), arguments[k].name, scale));
      }
    }
  }
}

}  // namespace thetahat::plugin_check
