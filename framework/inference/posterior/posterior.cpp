#include "inference/posterior/posterior.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <thetahat/linear_algebra.hpp>

#include "base/loader/plugin_call.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"
#include "inference/posterior/bridge.hpp"
#include "inference/posterior/chains.hpp"
#include "inference/posterior/missed_modes.hpp"
#include "inference/posterior/normal_check.hpp"

namespace thetahat::posterior {
namespace {

// The messages below quote these.
constexpr std::size_t most_bridged_dimensions = 2000;
constexpr double worst_evidence_error = 0.5, doubtful_evidence_error = 0.1;

}  // namespace

Posterior::Posterior(graph::Evaluator& evaluator, const model::Model& model,
                     const std::vector<model::Estimand>& estimands, PosteriorDensity& density,
                     bool quotes_values)
    : evaluator_(evaluator),
      density_(density),
      relabelling_(evaluator, model.mixtures.label_switches, density),
      values_(evaluator, estimands, density, relabelling_),
      transport_(values_),
      quotes_values_(quotes_values) {
  if (const Node mass = model.prior_outline.log_mass) prior_mass_ = &evaluator.compile({&mass, 1});
}

Findings Posterior::summarise(const th_posterior& table, double level,
                              std::span<const double* const> truths, bool is_one_mode,
                              std::span<intervals::Estimate> estimates) {
  const bool has_chains = table.draws != nullptr && table.chain_count > 0 && table.chain_length > 0;
  if (has_chains == (table.transport != nullptr))
    throw loader::PluginError("a posterior needs either draws or a transport");
  table_ = &table;
  points_.numbers.clear();
  points_.weights.clear();
  draws_.clear();
  if (relabelling_.may_switch())
    relabelling_.begin(has_chains ? table.draws : transport_.general_point(table));

  const SummaryRequests requests{(1 - level) / 2, table.reports_median != 0, truths};
  Findings findings = has_chains ? summarise_chains(table, values_, requests, estimates, draws_)
                                 : transport_.summarise(table, requests, estimates);
  judge_approximation(estimates, findings);
  findings.log_evidence = log_evidence_from(
      table.log_evidence + (is_one_mode ? std::log(relabelling_.labellings()) : 0));
  if (has_chains && findings.has_converged && table.wants_evidence != 0)
    find_evidence_by_bridge(findings);
  return findings;
}

void Posterior::judge_approximation(std::span<const intervals::Estimate> estimates,
                                    Findings& findings) {
  const th_posterior& table = *table_;
  if (table.size <= offsetof(th_posterior, is_normal_approximation) || density_.dimension() == 0)
    return;
  if (table.is_normal_approximation != 0 && !is_sampled())
    judge_normal_approximation(table, density_, transport_.normals(normal_check_points), findings);
  judge_modes({table.modes, table.mode_count}, values_, estimates, quotes_values_, findings);
}

double Posterior::log_evidence_from(double log_integral) {
  if (prior_mass_ == nullptr) return not_a_number;
  prior_mass_->run();
  return log_integral - prior_mass_->number(0);
}

/// The bridge covers the points whose components are in order, which have as much mass as those of
/// each other labelling.
void Posterior::find_evidence_by_bridge(Findings& findings) {
  const auto note = [&](const char* remark) { text::add_remark(findings.remarks, remark); };
  const std::size_t n = density_.dimension();
  if (prior_mass_ == nullptr) return note("there is no evidence without proper priors");
  if (n > most_bridged_dimensions) return note("bridge sampling takes at most 2,000 parameters");

  const std::size_t count = std::size_t{table_->chain_count} * table_->chain_length;
  WeightedPoints draws{n, {table_->draws, table_->draws + count * n}, std::vector<double>(count)};
  for (std::size_t d = 0; d < count && relabelling_.has_switches(); ++d) {
    density_.to_parameters(draws[d]);
    if (relabelling_.put_in_order()) density_.from_parameters(&draws.numbers[d * n]);
  }
  const auto log_density = [this](const double* point) {
    const double value = density_.evaluate(point, nullptr, nullptr);
    return relabelling_.put_in_order() ? -infinity : value;
  };
  const numerics::RandomStream of_data = evaluator_.data().stream;
  const auto [log_integral, independent_error] =
      bridge_sample(draws, table_->chain_count, log_density,
                    {numerics::hash64(fmt::format("bridge {}", of_data.key)), of_data.replication});
  const double error =
      independent_error *
      std::sqrt(std::max(1.0, static_cast<double>(count) / findings.sampling.min_ess));
  if (!(error < worst_evidence_error))
    return note("there are too few draws for the evidence; raise 'draws'");
  if (error > doubtful_evidence_error)
    note("the log evidence has an error of over 0.1; raise 'draws'");
  findings.log_evidence = log_evidence_from(log_integral + std::log(relabelling_.labellings()));
}

const WeightedPoints& Posterior::points() {
  if (points_.size() > 0) return points_;
  if (!is_sampled()) return points_ = transport_.points(*table_);
  const std::size_t count = std::size_t{table_->chain_count} * table_->chain_length;
  points_.dimension = evaluator_.parameters().size();
  points_.weights.assign(count, 1 / static_cast<double>(count));
  for (std::size_t i = 0; i < count; ++i) {
    const std::span<const double> parameters =
        values_.parameters_at(table_->draws + i * density_.dimension());
    points_.numbers.insert(points_.numbers.end(), parameters.begin(), parameters.end());
  }
  return points_;
}

const WeightedPoints& Posterior::unweighted_points() {
  return is_sampled() ? points() : unweighted_points_ = transport_.unweighted_points(*table_);
}

std::vector<double> Posterior::covariance_of(std::size_t count) {
  const WeightedPoints& all = points();
  std::vector<std::vector<double>> deviations(count, std::vector<double>(all.size()));
  for (std::size_t k = 0; k < all.size(); ++k) {
    values_.compute_at_parameters({all[k], all.dimension});
    for (std::size_t i = 0; i < count; ++i) deviations[i][k] = values_[i];
  }
  std::vector<double> covariance(count * count);
  for (std::size_t i = 0; i < count; ++i) {
    const double mean = sdk::dot(deviations[i].data(), all.weights.data(), all.size());
    for (std::size_t k = 0; k < all.size(); ++k)
      deviations[i][k] = (deviations[i][k] - mean) * std::sqrt(all.weights[k]);
    for (std::size_t j = 0; j <= i; ++j) {
      covariance[i * count + j] = covariance[j * count + i] =
          sdk::dot(deviations[i].data(), deviations[j].data(), all.size());
    }
  }
  return covariance;
}

std::vector<double> Posterior::draws() const {
  if (draws_.empty()) return {};
  std::vector<double> all{static_cast<double>(table_->chain_count),
                          static_cast<double>(table_->chain_length)};
  const auto checks = std::ranges::count(values_.estimands(), true, &model::Estimand::is_check);
  all.insert(all.end(), draws_.begin(),
             draws_.end() - checks * table_->chain_count * table_->chain_length);
  return all;
}

}  // namespace thetahat::posterior
