#include "inference/posterior/predictive_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"
#include "inference/posterior/chain_checks.hpp"

namespace thetahat::posterior {
namespace {

/// With fewer draws than this, each is replicated several times.
constexpr std::size_t fewest_replicates = 4000;
/// The message below quotes this.
constexpr double most_replicated_rows = 1e7;
/// A replicate that is short of the observed value by this fraction equals it, but for rounding.
constexpr double same_statistic = 1e-12;

}  // namespace

PredictiveChecks::PredictiveChecks(graph::Evaluator& evaluator, const CheckCode& code)
    : evaluator_(evaluator),
      code_(code),
      statistics_(code.observed),
      parameters_(evaluator.compile(code.parameters)) {
  statistics_.insert(statistics_.end(), code.replicated.begin(), code.replicated.end());
  if (code.counts) counts_ = &evaluator.compile({&code.counts, 1});
}

/// False if there would be too many.
bool PredictiveChecks::write_rows_out(graph::DataSet& data) {
  counts_->run();
  const std::span counts(counts_->result(0), data.rows);
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  if (total > most_replicated_rows) return false;
  data.rows = data.capacity = static_cast<std::size_t>(total);
  written_out_.assign(data.columns.size(), {});
  for (const Node node : graph::reachable(statistics_)) {
    if (node->kind != graph::Kind::column) continue;
    numerics::Buffer& column = written_out_[node->index] = numerics::Buffer(data.rows);
    const double* const given = evaluator_.data().columns[node->index];
    auto next = column.begin();
    for (std::size_t i = 0; i < counts.size(); ++i)
      next = std::fill_n(next, static_cast<std::size_t>(counts[i]), given[i]);
    data.columns[node->index] = column.data();
  }
  return true;
}

std::vector<double> PredictiveChecks::run(const WeightedPoints& draws, double level,
                                          std::span<intervals::Estimate> estimates,
                                          std::string& remarks) {
  for (intervals::Estimate& estimate : estimates) estimate = {estimate.value};
  graph::DataSet data = evaluator_.data();
  if (counts_ != nullptr && !write_rows_out(data)) {
    text::add_remark(remarks, "the weights count over 10,000,000 rows, too many for 'check'");
    return {};
  }
  data.stream.key =
      numerics::hash64(fmt::format("check {} {}", data.stream.key, data.stream.replication));
  graph::Evaluator simulator(data, code_.parameters.size());
  graph::Tape& tape = simulator.compile(statistics_);

  const std::size_t checks = estimates.size();
  const std::size_t count = draws.size() * ((fewest_replicates - 1) / draws.size() + 1);
  std::vector<double> replicates(checks * count), reaching(checks);
  for (std::size_t d = 0; d < count; ++d) {
    std::copy_n(draws[d % draws.size()], draws.dimension, evaluator_.parameters().begin());
    parameters_.run();
    for (std::size_t i = 0; i < code_.parameters.size(); ++i)
      simulator.parameters()[i] = parameters_.number(i);
    data.stream.replication = static_cast<std::uint32_t>(d);
    simulator.data_changed();
    tape.run();
    for (std::size_t k = 0; k < checks; ++k) {
      const double observed = tape.number(k);
      const double replicate = replicates[k * count + d] = tape.number(checks + k);
      if (replicate == observed || replicate >= observed - same_statistic * std::abs(observed))
        ++reaching[k];
    }
  }

  bool has_all = true;
  for (std::size_t k = 0; k < checks; ++k) {
    std::vector<double> own(&replicates[k * count], &replicates[k * count] + count);
    has_all &= std::erase_if(own, [](double x) { return std::isnan(x); }) == 0;
    if (own.empty()) continue;
    std::ranges::sort(own);
    estimates[k].lower = sample_quantile(own, (1 - level) / 2);
    estimates[k].upper = sample_quantile(own, (1 + level) / 2);
    if (!std::isnan(estimates[k].value))
      estimates[k].p_value = reaching[k] / static_cast<double>(own.size());
  }
  if (!has_all)
    text::add_remark(remarks, "a check is not a number for some replicates, which are left out");
  return replicates;
}

}  // namespace thetahat::posterior
