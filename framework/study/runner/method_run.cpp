#include "study/runner/method_run.hpp"

#include <algorithm>
#include <utility>

#include "study/plan/procedure.hpp"
#include "study/runner/records.hpp"

namespace thetahat::runner {
namespace {

/// Whether the method is one fit, which gives nothing but the host's own estimands.
bool is_single_fit(const plan::MethodPlan& plan) {
  return !plan.bootstrap && !plan.imputation && !plan.learning && plan.tests.empty() &&
         plan.on_data.results.empty() && plan.diagnostics.empty() &&
         plan.estimands.size() == plan.method.estimands.size();
}

}  // namespace

MethodRun::MethodRun(std::size_t method, const Setting& setting)
    : plan_(setting.scenario.methods[method]),
      plotted_(setting.has_plots ? &setting.scenario.data : nullptr),
      truths_(plan_, setting.scenario.data, setting.data) {
  if (setting.fresh != nullptr) {
    all_fresh_ = RowList(setting.fresh->rows);
    fresh_rows_.emplace(*setting.fresh, row_choice(*setting.scenario.fresh, plan_.slots, all_fresh_,
                                                   plan_.completeness));
  }
  procedures_ = make_procedures(std::span(setting.scenario.methods).first(method + 1),
                                {*plan_.graph, setting.data, &setting.trace, truths_.places(),
                                 plan_.tested_values, plan_.keeps_covariance},
                                fresh_rows_ ? &fresh_rows_->data() : nullptr, setting.stages);
  scorer_ = std::make_unique<Scorer>(plan_, staged()->rows());
  wants_batch_ = is_single_fit(plan_) && !scorer_->needs_data() &&
                 fit::BatchFit::serves(plan_.method, staged()->rows());
}

const fit::Fit& MethodRun::fit() {
  if (fresh_rows_) fresh_rows_->load();
  truths_.load();
  return procedures_.whole->fit();
}

void MethodRun::write_truths(store::Block& block, std::size_t place) {
  const store::Block::Row row = block.row(place);
  const std::span<const double* const> truths = truths_.places();
  for (std::size_t i = 0; i < truths.size(); ++i)
    row.of(i, store::EstimandField::truth) = *truths[i];
  if (first_unscored_ == end_) first_unscored_ = end_ = place;
  end_ = std::max(end_, place + 1);
}

void MethodRun::write(const fit::Fit& fit, store::Block& block, std::size_t place) {
  write_truths(block, place);
  record_fit(plan_, fit, plotted_, block, place);
  scorer_->score_with_data(block, place);
}

void MethodRun::make_batch() {
  wants_batch_ = false;
  staged()->load_rows();
  batch_ = fit::BatchFit::make(plan_.method, staged()->rows());
}

void MethodRun::add_to_batch(store::Block& block, std::size_t place) {
  truths_.load();
  write_truths(block, place);
  staged()->load_rows();
  batch_->load(in_batch_++);
}

std::vector<std::size_t> MethodRun::fit_batch(store::Block& block) {
  const std::size_t count = std::exchange(in_batch_, 0), first = end_ - count;
  if (count == 0) return {};
  batch_->fit(count);
  record_batch(plan_.method, *batch_, block, first, end_);
  std::vector<std::size_t> irregular;
  const double* const is_regular = batch_->is_regular();
  for (std::size_t k = 0; k < count; ++k) {
    if (is_regular[k] == 0) irregular.push_back(first + k);
  }
  return irregular;
}

void MethodRun::score(store::Block& block) {
  scorer_->score_without_data(block, std::exchange(first_unscored_, end_), end_);
}

}  // namespace thetahat::runner
