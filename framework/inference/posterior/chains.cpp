#include "inference/posterior/chains.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"
#include "inference/posterior/chain_checks.hpp"

namespace thetahat::posterior {
namespace {

// The messages below quote these.
constexpr double worst_rhat = 1.05;
constexpr double doubtful_rhat = 1.01;
constexpr double least_ess = 100;
constexpr double most_divergent_fraction = 0.01;

/// `checks` has one for each of the first estimands.
Findings judge_chains(const th_posterior& table, const std::vector<ChainFigures>& checks,
                      const std::vector<model::Estimand>& estimands) {
  Findings findings{.sampling = {.divergences = static_cast<double>(table.divergences)}};
  const auto note = [&](const std::string& remark) { text::add_remark(findings.remarks, remark); };
  const auto refuse = [&](const std::string& why) {
    findings.has_converged = false;
    note(why);
  };
  const auto name_at = [&](auto place) { return estimands[place - checks.begin()].name; };
  const auto is_stuck = [](const ChainFigures& each) { return std::isnan(each.rhat); };
  if (std::ranges::all_of(checks, is_stuck)) {
    refuse(
        "the chains did not move, or are too short to judge; raise 'draws', or give the parameters "
        "a start");
    return findings;
  }
  const auto worst = std::ranges::max_element(
      checks, {}, [&](const ChainFigures& each) { return is_stuck(each) ? 0 : each.rhat; });
  const auto slowest = std::ranges::min_element(checks, {}, [&](const ChainFigures& each) {
    return is_stuck(each) ? infinity : each.bulk_ess;
  });
  SamplerChecks& sampling = findings.sampling;
  sampling.max_rhat = worst->rhat;
  for (const ChainFigures& each : checks)
    sampling.min_ess = std::fmin(sampling.min_ess, std::fmin(each.bulk_ess, each.tail_ess));

  // The figures are left to their own columns, so that a study can count equal messages.
  if (!(worst->rhat <= worst_rhat)) {
    refuse(
        fmt::format("the chains disagree on {} (R-hat is over 1.05): the posterior may be improper "
                    "or have several modes; add priors, or raise 'warmup' and 'draws'",
                    name_at(worst)));
  } else if (!(slowest->bulk_ess >= least_ess)) {
    refuse(fmt::format("{} has under 100 effective draws; raise 'draws'", name_at(slowest)));
  } else if (worst->rhat > doubtful_rhat) {
    note("R-hat is over 1.01, so more draws would be safer");
  } else if (sampling.min_ess < least_ess) {
    note("a tail has under 100 effective draws, so the intervals are rough");
  }
  const double count = static_cast<double>(table.chain_count) * table.chain_length;
  if (table.divergences > most_divergent_fraction * count) {
    refuse("over 1% of the draws diverged; raise 'acceptance' toward 1, or use firmer priors");
  } else if (table.divergences > 0) {
    note("some draws diverged");
  }
  return findings;
}

}  // namespace

Findings summarise_chains(const th_posterior& table, EstimandValues& values,
                          const SummaryRequests& requests, std::span<intervals::Estimate> estimates,
                          std::vector<double>& draws) {
  const std::vector<model::Estimand>& estimands = values.estimands();
  const std::size_t count = std::size_t{table.chain_count} * table.chain_length;
  draws.resize(estimands.size() * count);
  for (std::size_t d = 0; d < count; ++d) {
    values.compute_at(table.draws + d * values.dimension());
    for (std::size_t i = 0; i < estimands.size(); ++i) draws[i * count + d] = values[i];
  }

  ChainChecker checker(table.chain_count, table.chain_length);
  std::vector<ChainFigures> checks;
  for (std::size_t i = 0; i < estimands.size(); ++i) {
    const std::span own(&draws[i * count], count);
    if (!estimands[i].value->has_parameters()) {
      estimates[i] = {own[0]};
    } else if (std::ranges::any_of(own, [](double x) { return std::isnan(x); })) {
      estimates[i] = {};
    } else {
      const ChainFigures checked = checker.check(own);
      estimates[i] = summary_of_draws(checker.sorted(), requests[i]);
      if (!estimands[i].is_parameter || estimands[i].value->is_constant()) continue;
      checks.resize(i + 1, {1, infinity, infinity});
      checks[i] = checked;
    }
  }
  return values.dimension() > 0 ? judge_chains(table, checks, estimands) : Findings();
}

}  // namespace thetahat::posterior
