#include "inference/procedures/bootstrapped.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/loader/plugin_call.hpp"
#include "base/numerics/hash.hpp"
#include "base/os/tasks.hpp"
#include "inference/intervals/bootstrap_interval.hpp"
#include "inference/procedures/sampling_units.hpp"

namespace thetahat::procedures {
namespace {

/// Resamples that cannot be fitted are seldom typical, so with more than this fraction of them the
/// rest would mislead.
constexpr double most_failures = 0.1;
/// BCa's jackknife makes as many fits as the bootstrap does, but may always make this many.
constexpr std::size_t fewest_jackknife_groups = 1000;

/// What the resamples of one data set gave.
struct Replicates {
  std::vector<std::vector<double>> values;  ///< by estimand, without those that are no number
  std::vector<double> covariance;
  std::vector<std::vector<double>> of_restrictions;  ///< their covariance, for each test
  std::size_t failures = 0;
  Status first_failure = Status::ok;
};

/// Of the first `count` columns of a table of `width`, each pair over the rows that have both.
std::vector<double> covariance_in(std::span<const double> table, std::size_t width,
                                  std::size_t count) {
  std::vector<double> covariance(count * count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double rows = 0, first_mean = 0, second_mean = 0, products = 0;
      for (std::size_t row = 0; row < table.size(); row += width) {
        if (std::isnan(table[row + i] + table[row + j])) continue;
        const double deviation = table[row + i] - first_mean;
        first_mean += deviation / ++rows;
        second_mean += (table[row + j] - second_mean) / rows;
        products += deviation * (table[row + j] - second_mean);
      }
      covariance[i * count + j] = covariance[j * count + i] = products / (rows - 1);
    }
  }
  return covariance;
}

}  // namespace

/// Makes resamples of the original data, and fits them.
class Bootstrapped::Resamples {
 public:
  Resamples(const fit::Method& method, const Resampling& resampling,
            const fit::ProcedureMaker& refit, const fit::Context& context)
      : resampling_(resampling),
        original_(context.data),
        grouping_(context, resampling.design.value_or(SamplingDesign::of(method))),
        units_(context.data.capacity),
        simulated_(context.data),
        simulator_(simulated_, method.model.parameters.size()),
        outcomes_(simulator_.compile(resampling.outcomes)),
        data_(context.data) {
    data_.columns.resize(resampling.first_slot);
    if (!is_parametric()) data_.columns.push_back(units_.frequencies());
    for (std::size_t k = 0; k < resampling.outcomes.size(); ++k)
      data_.columns.push_back(outcomes_.result(k));
    refit_ = refit(context.on(data_));
  }

  /// For a new fit. False if there is too little to resample.
  bool begin(const fit::Fit& fit) {
    const numerics::RandomStream of_data = original_.stream;
    stream_ = {numerics::hash64(fmt::format("bootstrap {} {}", of_data.key, of_data.replication)),
               0};
    data_.rows = simulated_.rows = original_.rows;
    std::ranges::copy(fit.parameters, simulator_.parameters().begin());
    if (is_parametric()) return true;
    grouping_.load();
    units_.begin(data_.rows, grouping_.frequencies(), grouping_.clusters());
    return units_.count() >= 2;
  }

  /// With the covariance of the first `parameters` estimands.
  Replicates fit_all(const fit::Fit& original, std::size_t parameters) {
    // Each resample's estimates, its status, and its restrictions.
    const std::size_t estimands = original.estimates.size();
    std::size_t width = estimands + 1;
    for (const intervals::Restrictions& test : original.restrictions) width += test.values.size();
    std::vector<double> results(resampling_.count * width);
    const auto fit_into = [&](std::size_t resample, std::span<double> output) {
      const fit::Fit& fit = fit_one(resample);
      std::ranges::fill(output, not_a_number);
      for (std::size_t i = 0; i < std::min(estimands, fit.estimates.size()); ++i)
        output[i] = fit.estimates[i].value;
      output[estimands] = static_cast<double>(fit.status);
      double* next = &output[estimands] + 1;
      for (std::size_t k = 0; k < original.restrictions.size() && usable(fit.status); ++k)
        next = std::ranges::copy(fit.restrictions[k].values, next).out;
    };
    if (resampling_.may_fork) {
      os::run_tasks(resampling_.count, results, fit_into);
    } else {
      for (std::size_t k = 0; k < resampling_.count; ++k) fit_into(k, {&results[k * width], width});
    }

    Replicates replicates{std::vector<std::vector<double>>(estimands),
                          covariance_in(results, width, parameters)};
    std::size_t column = estimands + 1;
    for (const intervals::Restrictions& test : original.restrictions) {
      replicates.of_restrictions.push_back(
          covariance_in(std::span(results).subspan(column), width, test.values.size()));
      column += test.values.size();
    }
    for (std::size_t first = 0; first < results.size(); first += width) {
      const auto status = static_cast<Status>(results[first + estimands]);
      if (!usable(status) && replicates.failures++ == 0) replicates.first_failure = status;
      for (std::size_t i = 0; i < estimands; ++i) {
        if (!std::isnan(results[first + i])) replicates.values[i].push_back(results[first + i]);
      }
    }
    return replicates;
  }

  std::vector<intervals::Acceleration> jackknife(
      const std::vector<intervals::Estimate>& estimates) {
    data_.stream = stream_;
    std::vector<intervals::Acceleration> accelerations(estimates.size());
    const std::size_t omissions =
        units_.plan_omissions(std::max(resampling_.count, fewest_jackknife_groups), stream_);
    for (std::size_t which = 0; which < omissions; ++which) {
      const auto [size, multiplicity] = units_.omit(which);
      if (size == 0) continue;
      const fit::Fit& fit = refit_->fit();
      for (std::size_t i = 0; i < std::min(estimates.size(), fit.estimates.size()); ++i)
        accelerations[i].add((estimates[i].value - fit.estimates[i].value) / size, multiplicity);
    }
    return accelerations;
  }

 private:
  bool is_parametric() const { return !resampling_.outcomes.empty(); }

  const fit::Fit& fit_one(std::size_t resample) {
    data_.stream = simulated_.stream = {stream_.key, static_cast<std::uint32_t>(resample)};
    if (is_parametric()) {
      simulator_.data_changed();
      outcomes_.run();
    } else {
      units_.draw(data_.stream);
    }
    return refit_->fit();
  }

  const Resampling& resampling_;
  const graph::DataSet& original_;
  numerics::RandomStream stream_;

  Grouping grouping_;
  SamplingUnits units_;

  graph::DataSet simulated_;
  graph::Evaluator simulator_;
  graph::Tape& outcomes_;

  graph::DataSet data_;
  std::unique_ptr<fit::Procedure> refit_;
};

Bootstrapped::Bootstrapped(std::unique_ptr<fit::Procedure> inner, fit::ProcedureMaker refit,
                           Resampling resampling, const fit::Context& context)
    : inner_(std::move(inner)),
      refit_(std::move(refit)),
      resampling_(std::move(resampling)),
      context_(context) {}

Bootstrapped::~Bootstrapped() = default;

const fit::Fit& Bootstrapped::fit() {
  const fit::Fit& original = inner_->fit();
  fit_ = original;
  if (!usable(fit_.status)) return fit_;
  for (std::size_t i = 0; i < fit_.estimates.size(); ++i) {
    if (!resampling_.tests.contains(i)) fit_.estimates[i] = {fit_.estimates[i].value};
  }
  for (intervals::Restrictions& test : fit_.restrictions) test.reference = {not_a_number};
  try {
    if (!resamples_)
      resamples_ = std::make_unique<Resamples>(*fit_.method, resampling_, refit_, context_);
    if (resamples_->begin(fit_)) {
      set_intervals(*resamples_);
    } else {
      fit_.note("a bootstrap needs at least two rows or clusters");
    }
    for (const std::size_t i : resampling_.own_p_values)
      fit_.estimates[i].p_value = original.estimates[i].p_value;
  } catch (const loader::PluginError& error) {
    fit_.fail(Status::error, error.what());
    fit_.predictive = nullptr;
  }
  return fit_;
}

void Bootstrapped::set_intervals(Resamples& resamples) {
  Replicates replicates =
      resamples.fit_all(fit_, context_.is_lone_fit ? parameter_estimand_count(*fit_.method) : 0);
  fit_.parameter_covariance = replicates.covariance;
  for (std::size_t k = 0; k < fit_.restrictions.size(); ++k) {
    if (static_cast<double>(replicates.failures) >
        most_failures * static_cast<double>(resampling_.count))
      break;
    fit_.restrictions[k].covariance = replicates.of_restrictions[k];
    fit_.restrictions[k].reference = {};
  }
  const bool is_bca = fit_.method->interval == experiment::IntervalKind::bca;
  const std::vector<intervals::Acceleration> accelerations =
      is_bca ? resamples.jackknife(fit_.estimates) : std::vector<intervals::Acceleration>();

  bool has_all = true, has_any = false;
  for (std::size_t i = 0; i < fit_.estimates.size(); ++i) {
    std::vector<double>& values = replicates.values[i];
    if (std::isnan(fit_.estimates[i].value) || resampling_.left_out.contains(i) ||
        resampling_.tests.contains(i))
      continue;
    const bool has_enough = static_cast<double>(values.size()) >=
                            (1 - most_failures) * static_cast<double>(resampling_.count);
    has_all &=
        has_enough && set_bootstrap_interval(
                          fit_.estimates[i], values, fit_.method->level,
                          is_bca ? std::optional(accelerations[i].value()) : std::nullopt,
                          i < context_.null_values.size() ? context_.null_values[i] : not_a_number);
    has_any |= !std::isnan(fit_.estimates[i].lower);
  }
  fit_.note(resampling_.why_left_out);
  if (replicates.failures > 0) {
    fit_.note(fmt::format("{} of {} resamples had no usable fit (the first: {}){}",
                          replicates.failures, resampling_.count, name_of(replicates.first_failure),
                          has_all   ? ""
                          : has_any ? ", which is too many for an interval of some estimands"
                                    : ", which is too many for an interval"));
  } else if (!has_all) {
    fit_.note("the resamples give no interval for some estimands");
  }
}

}  // namespace thetahat::procedures
