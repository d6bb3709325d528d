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
      data_(context.data),
      folds_(context, assessment_.weights, assessment_.cluster),
      refits_({assessment_.refit}, context) {}

const fit::Fit& Assessed::fit() {
  const std::size_t count = 2 * assessment_.loss_count + (assessment_.reports_divergence ? 1 : 0);
  try {
    fit_ = inner_->fit();
    fit_.risks.assign(count, not_a_number);
    if (fit_.predictive != nullptr) assess(*fit_.predictive);
  } catch (const loader::PluginError& error) {
    fit_ = {.status = Status::error,
            .message = error.what(),
            .rows = static_cast<double>(data_.rows),
            .risks = std::vector(count, not_a_number)};
  }
  return fit_;
}

void Assessed::assess(predict::PredictiveDistribution& predictive) {
  Risks training(assessment_.loss_count), testing(assessment_.loss_count);
  folds_.load();
  add_losses(predictive, folds_.all_cases(), 0, training);

  if (assessment_.folds > 0) {
    cross_validate(testing);
  } else if (const graph::DataSet* fresh = assessment_.fresh) {
    std::vector<std::uint32_t> rows(fresh->rows);
    std::iota(rows.begin(), rows.end(), 0);
    const Node weights = assessment_.weights;
    const predict::Cases cases{*fresh, rows, weights ? fresh->columns[weights->index] : nullptr};
    test(predictive, cases, testing);
    if (assessment_.reports_divergence) fit_.risks.back() = mean_divergence(predictive, cases);
  } else {
    const Assessment::GivenRows& given = assessment_.given;
    test(predictive, {given.data, given.rows, given.weights}, testing);
  }

  for (std::size_t k = 0; k < assessment_.loss_count; ++k) {
    fit_.risks[2 * k] = training[k].value();
    fit_.risks[2 * k + 1] = testing[k].value();
    if (std::isnan(training[k].sum + testing[k].sum))
      note_once("some rows have no prediction, so a risk is missing");
  }
}

void Assessed::test(predict::PredictiveDistribution& predictive, const predict::Cases& cases,
                    Risks& risks) {
  add_losses(predictive, cases, 0, risks);
  if (assessment_.keeps_predictions)
    describe_predictions(predictive, cases, fit_.method->level, fit_.predictions);
}

void Assessed::cross_validate(Risks& risks) {
  const bool is_whole = folds_.for_each(
      assessment_.folds, "folds", [&](const Weights& training, const predict::Cases& held_out) {
        const fit::Fit& fit = refits_.fit(0, training);
        note_once(fit.tuning_remark);
        if (fit.predictive != nullptr) test(*fit.predictive, held_out, risks);
        return fit.predictive != nullptr;
      });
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
