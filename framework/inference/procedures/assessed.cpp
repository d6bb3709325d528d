#include "inference/procedures/assessed.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "base/loader/plugin_call.hpp"
#include "inference/fit/method.hpp"

namespace thetahat::procedures {

Assessed::Assessed(std::unique_ptr<fit::Procedure> inner, Assessment assessment,
                   const fit::Context& context)
    : inner_(std::move(inner)),
      assessment_(std::move(assessment)),
      folds_(context, assessment_.design),
      refits_({assessment_.refit}, context) {}

const fit::Fit& Assessed::fit() {
  const std::size_t count = 2 * assessment_.loss_count + (assessment_.reports_divergence ? 1 : 0);
  folds_.load();
  try {
    fit_ = inner_->fit();
    fit_.risks.assign(count, not_a_number);
    if (fit_.predictive != nullptr) assess(*fit_.predictive);
  } catch (const loader::PluginError& error) {
    fit_ = {.status = Status::error,
            .message = error.what(),
            .sample_size = folds_.sample_size(),
            .risks = std::vector(count, not_a_number)};
  }
  return fit_;
}

void Assessed::assess(predict::PredictiveDistribution& predictive) {
  if (assessment_.chosen != nullptr) folds_.judge_only(*assessment_.chosen);
  Risks training(assessment_.loss_count), testing(assessment_.loss_count);
  add_losses(predictive, folds_.all_cases(), 0, training);

  if (assessment_.folds > 0) {
    cross_validate(testing);
  } else if (const graph::DataSet* fresh = assessment_.fresh) {
    std::vector<std::uint32_t> rows(fresh->rows);
    std::iota(rows.begin(), rows.end(), 0);
    const Node weights = assessment_.fresh_weights;
    const predict::Cases cases{*fresh, rows, weights ? fresh->columns[weights->index] : nullptr};
    add_losses(predictive, cases, 0, testing);
    describe(predictive, cases);
    if (assessment_.reports_divergence) fit_.risks.back() = mean_divergence(predictive, cases);
  } else {
    const Assessment::GivenRows& given = assessment_.given;
    const predict::Cases cases{given.data, given.rows, given.weights};
    add_losses(predictive, cases, 0, testing);
    describe(predictive, cases);
  }

  for (std::size_t k = 0; k < assessment_.loss_count; ++k) {
    fit_.risks[2 * k] = training[k].value();
    fit_.risks[2 * k + 1] = testing[k].value();
    if (std::isnan(training[k].sum + testing[k].sum))
      note_once("some rows have no prediction, so a risk is missing");
  }
}

void Assessed::describe(predict::PredictiveDistribution& predictive, const predict::Cases& cases) {
  if (assessment_.keeps_predictions)
    describe_predictions(predictive, cases, fit_.method->level, fit_.predictions);
}

/// A count that is split between folds has its row described once, by the first of them.
void Assessed::cross_validate(Risks& risks) {
  std::vector<char> is_described(folds_.all_cases().data.rows);
  const bool is_whole = folds_.for_each(
      assessment_.folds, "folds", [&](const Frequencies& training, const predict::Cases& held_out) {
        const fit::Fit& fit = refits_.fit(0, training);
        note_once(fit.tuning_remark);
        if (fit.predictive == nullptr) return false;
        add_losses(*fit.predictive, held_out, 0, risks);
        std::vector<std::uint32_t> rows;
        for (const std::uint32_t row : held_out.rows) {
          if (std::exchange(is_described[row], 1) == 0) rows.push_back(row);
        }
        describe(*fit.predictive, {held_out.data, rows, held_out.weights});
        return true;
      });
  const std::span<const std::uint32_t> cases = folds_.all_cases().rows;
  for (predict::Line& line : fit_.predictions)
    line.row = static_cast<double>(std::ranges::lower_bound(cases, line.row) - cases.begin());
  if (is_whole) return;
  risks.assign(risks.size(), {});
  fit_.predictions.clear();
  note_once(
      "a fold has no usable fit, as when all rows of a level are held out, so nothing is "
      "cross-validated");
}

void Assessed::note_once(const std::string& remark) {
  if (fit_.message.find(remark) == std::string::npos) fit_.note(remark);
}

}  // namespace thetahat::procedures
