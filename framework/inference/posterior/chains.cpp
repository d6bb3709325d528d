// A posterior that is a sampler's draws.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numerics/hash.hpp"
#include "inference/posterior/bridge.hpp"
#include "inference/posterior/posterior.hpp"

namespace thetahat::posterior {
namespace {

constexpr double worst_rhat = 1.05;
constexpr double doubtful_rhat = 1.01;
constexpr double least_ess = 100;
constexpr double most_divergent_share = 0.01;
constexpr std::size_t most_bridged_dimensions = 2000;

}  // namespace

void Posterior::summarise_chains(fit::Fit& fit) {
  const std::size_t count = std::size_t{table_->chain_count} * table_->chain_length;
  draws_.resize(values_.size() * count);
  for (std::size_t d = 0; d < count; ++d) {
    go_to(table_->draws + d * point_.size());
    estimands_->run();
    for (std::size_t i = 0; i < values_.size(); ++i) draws_[i * count + d] = value_of(i);
  }

  ChainChecker checker(table_->chain_count, table_->chain_length);
  std::vector<ChainFigures> figures;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const model::Estimand& estimand = method_.estimands[i];
    const std::span own(&draws_[i * count], count);
    if (!estimand.value->has_parameters()) {
      fit.estimates[i] = {own[0]};
    } else if (std::ranges::any_of(own, [](double x) { return std::isnan(x); })) {
      fit.estimates[i] = {};
    } else {
      const ChainFigures checked = checker.check(own);
      fit.estimates[i] = figures_of_draws(checker.sorted(), request_for(i));
      if (!estimand.is_parameter) continue;
      figures.resize(i + 1, {1, infinity, infinity});
      figures[i] = checked;
    }
  }
  if (!point_.empty()) judge_chains(figures, fit);
  if (usable(fit.status) && table_->wants_evidence != 0) bridge(fit);
}

/// `figures` has one for each of the first estimands.
void Posterior::judge_chains(const std::vector<ChainFigures>& figures, fit::Fit& fit) const {
  const auto name_at = [&](auto place) { return method_.estimands[place - figures.begin()].name; };
  const auto is_stuck = [](const ChainFigures& each) { return std::isnan(each.rhat); };
  fit.sampling.divergences = table_->divergences;
  if (figures.empty() || std::ranges::all_of(figures, is_stuck)) {
    fit.status = Status::not_converged;
    return fit.note(
        "the chains did not move, or are too short to judge; raise 'draws', or give the parameters "
        "a start");
  }
  const auto worst = std::ranges::max_element(
      figures, {}, [&](const ChainFigures& each) { return is_stuck(each) ? 0 : each.rhat; });
  const auto slowest = std::ranges::min_element(figures, {}, [&](const ChainFigures& each) {
    return is_stuck(each) ? infinity : each.bulk_ess;
  });
  fit.sampling.max_rhat = worst->rhat;
  for (const ChainFigures& each : figures)
    fit.sampling.min_ess = std::fmin(fit.sampling.min_ess, std::fmin(each.bulk_ess, each.tail_ess));

  // The figures are left to their own columns, so that a study can count equal messages.
  const double count = static_cast<double>(table_->chain_count) * table_->chain_length;
  const auto refuse = [&](const std::string& why) {
    fit.status = Status::not_converged;
    fit.note(why);
  };
  if (!(worst->rhat <= worst_rhat)) {
    refuse(
        fmt::format("the chains disagree on {} (R-hat is over 1.05): the posterior may be improper "
                    "or have several modes; add priors, or raise 'warmup' and 'draws'",
                    name_at(worst)));
  } else if (!(slowest->bulk_ess >= least_ess)) {
    refuse(fmt::format("{} has under 100 effective draws; raise 'draws'", name_at(slowest)));
  } else if (worst->rhat > doubtful_rhat) {
    fit.note("R-hat is over 1.01, so more draws would be safer");
  } else if (fit.sampling.min_ess < least_ess) {
    fit.note("a tail has under 100 effective draws, so the intervals are rough");
  }
  if (table_->divergences > most_divergent_share * count) {
    refuse("over 1% of the draws diverged; raise 'acceptance' toward 1, or use firmer priors");
  } else if (table_->divergences > 0) {
    fit.note("some draws diverged");
  }
}

/// Over the points whose components are in order, which hold an equal share with each other order.
void Posterior::bridge(fit::Fit& fit) {
  if (prior_mass_ == nullptr) return fit.note("there is no evidence without proper priors");
  if (point_.size() > most_bridged_dimensions)
    return fit.note("bridge sampling takes at most 2,000 parameters");
  const std::size_t count = std::size_t{table_->chain_count} * table_->chain_length;
  WeightedPoints draws{
      point_.size(), {table_->draws, table_->draws + count * point_.size()}, Values(count)};
  for (std::size_t d = 0; d < count && order_.has_swaps(); ++d) {
    density_.to_parameters(draws[d]);
    if (order_.put_in_order()) density_.from_parameters(&draws.numbers[d * point_.size()]);
  }
  const auto log_density = [this](const double* point) {
    const double value = density_.evaluate(point, nullptr, nullptr);
    return order_.put_in_order() ? -infinity : value;
  };
  const numerics::RandomStream of_data = evaluator_.data().stream;
  const auto [log_integral, error] =
      bridge_sample(draws, table_->chain_count, log_density,
                    {numerics::hash64(fmt::format("bridge {}", of_data.key)), of_data.replication});
  const double inflation =
      std::sqrt(std::max(1.0, static_cast<double>(count) / fit.sampling.min_ess));
  if (!(error * inflation < 0.5))
    return fit.note("there are too few draws for the evidence; raise 'draws'");
  if (error * inflation > 0.1) fit.note("the log evidence has an error of over 0.1; raise 'draws'");
  set_evidence(log_integral + std::log(order_.orders()), fit);
}

}  // namespace thetahat::posterior
