#include "inference/procedures/pooled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/numerics/hash.hpp"
#include "inference/procedures/rubin.hpp"

namespace thetahat::procedures {

Pooled::Pooled(Imputation imputation, const fit::ProcedureMaker& make, const fit::Context& context)
    : imputation_(std::move(imputation)),
      original_(context.data),
      critical_value_(imputation_.level),
      estimates_(imputation_.estimands.size(),
                 std::vector<intervals::Estimate>(imputation_.times)) {
  for (const Imputation::Source& source : imputation_.imputers) {
    for (const std::size_t slot : source.code->slots)
      completed_[slot].resize(original_.capacity + 1);
  }
  for (const Imputation::Source& source : imputation_.imputers)
    imputers_.emplace_back(*source.code, source.stage, source.make,
                           fit::Context{*source.graph, add_view(source.code->slots)});
  inner_ = make({.graph = context.graph,
                 .data = add_view({}),
                 .trace = context.trace,
                 .is_lone_fit = context.is_lone_fit});
}

graph::DataSet& Pooled::add_view(std::span<const std::size_t> own) {
  graph::DataSet& view = views_.emplace_back(original_);
  for (const auto& [slot, column] : completed_) {
    if (std::ranges::count(own, slot) == 0) view.columns[slot] = column.data();
  }
  return view;
}

/// A chain starts from values that were observed in the same column.
void Pooled::fill_at_random() {
  for (auto& [slot, column] : completed_) {
    const std::span<const double> values(original_.columns[slot], original_.rows);
    std::vector<double> seen;
    std::ranges::copy_if(values, std::back_inserter(seen), [](double x) { return !std::isnan(x); });
    numerics::random_kernels().fill_uniform(next_stream(), 0, 0, column.data(), values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      column[row] =
          !std::isnan(values[row]) || seen.empty()
              ? values[row]
              : seen[static_cast<std::size_t>(column[row] * static_cast<double>(seen.size()))];
    }
  }
}

/// A lone imputer's data never change, so it is fitted only once.
bool Pooled::complete(bool is_first) {
  const bool is_chained = imputers_.size() > 1;
  if (is_chained) fill_at_random();
  for (std::size_t turn = 0;
       turn < (is_chained ? imputation_.cycles * imputers_.size() : imputers_.size()); ++turn) {
    Imputer& imputer = imputers_[turn % imputers_.size()];
    const ImputerCode& code = imputer.code();
    const auto fail = [&](Status status, const std::string& fault) {
      fit_ = {.status = status,
              .message = fmt::format("its imputer '{}' {}", code.name, fault),
              .sample_size = not_a_number};
      return false;
    };
    if (is_chained || is_first) {
      const fit::Fit& fit = imputer.fit();
      if (!usable(fit.status)) return fail(fit.status, "has no usable fit: " + fit.message);
      const std::vector<double>& covariance = fit.covariance.matrix;
      if (fit.status == Status::ok && fit.posterior == nullptr &&
          std::ranges::any_of(covariance, [](double x) { return std::isnan(x); }))
        return fail(Status::error, "has no errors to draw its parameters by");
    }
    if (!imputer.draw(next_stream())) {
      return fail(
          Status::invalid_data,
          "can draw no value for some row, as when that has a level which no complete row has");
    }
    for (std::size_t k = 0; k < code.slots.size(); ++k)
      std::copy_n(imputer.completed(k), original_.rows, completed_.at(code.slots[k]).begin());
  }
  return true;
}

void Pooled::keep(const fit::Fit& fit, std::size_t time) {
  if (time == 0) {
    fit_ = {.rows = fit.rows,
            .weight = fit.weight,
            .sample_size = fit.sample_size,
            .method = fit.method};
    restrictions_.assign(fit.restrictions.size(), {});
    parameters_.clear();
  }
  if (fit.status != Status::ok) fit_.status = fit.status;
  if (fit_.message.empty()) fit_.message = fit.message;
  for (std::size_t i = 0; i < estimates_.size(); ++i)
    estimates_[i][time] = fit.estimates[imputation_.estimands[i].place];
  for (std::size_t k = 0; k < restrictions_.size(); ++k)
    restrictions_[k].push_back(fit.restrictions[k]);
  if (fit.parameter_covariance.empty()) return;
  parameters_.push_back({.covariance = fit.parameter_covariance});
  for (std::size_t i = 0; i < parameter_estimand_count(*fit.method); ++i)
    parameters_.back().values.push_back(fit.estimates[i].value);
}

const fit::Fit& Pooled::fit() {
  key_ = numerics::hash64(
      fmt::format("impute {} {}", original_.stream.key, original_.stream.replication));
  draws_ = 0;
  for (graph::DataSet& view : views_) {
    view.rows = original_.rows;
    view.stream = original_.stream;
  }
  for (std::size_t time = 0; time < imputation_.times; ++time) {
    if (!complete(time == 0)) return fit_;
    const fit::Fit& fit = inner_->fit();
    if (!usable(fit.status)) {
      return fit_ = {.status = fit.status,
                     .message = "with imputed values, " + fit.message,
                     .sample_size = fit.sample_size};
    }
    keep(fit, time);
  }
  for (std::size_t i = 0; i < estimates_.size(); ++i)
    fit_.estimates.push_back(
        pooled(estimates_[i], imputation_.estimands[i].domain, critical_value_));
  for (const std::vector<intervals::Restrictions>& test : restrictions_)
    fit_.restrictions.push_back(pooled(test));
  if (!parameters_.empty()) fit_.parameter_covariance = total_covariance(parameters_);
  return fit_;
}

}  // namespace thetahat::procedures
