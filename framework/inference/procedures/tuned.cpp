#include "inference/procedures/tuned.hpp"

#include <cmath>
#include <utility>

namespace thetahat::procedures {

Tuned::Tuned(Tuning tuning, const fit::Context& context)
    : tuning_(std::move(tuning)),
      context_(context),
      folds_(context, tuning_.design),
      procedures_(tuning_.candidates.size()) {}

double Tuned::cross_validated_risk(std::size_t candidate) {
  predict::WeightedMean risk;
  const bool has_risk = folds_.for_each(
      tuning_.folds, "tuning", [&](const Frequencies& training, const predict::Cases& held_out) {
        const fit::Fit& fit = tuning_.refits->fit(candidate, training);
        if (fit.predictive == nullptr) return false;
        add_losses(*fit.predictive, held_out, tuning_.loss, {&risk, 1});
        return true;
      });
  return has_risk ? risk.value() : not_a_number;
}

const fit::Fit& Tuned::fit() {
  folds_.load();
  std::optional<std::size_t> best;
  double least = infinity;
  std::string remark;
  for (std::size_t candidate = 0; candidate < procedures_.size(); ++candidate) {
    const double risk = cross_validated_risk(candidate);
    if (std::isnan(risk)) {
      remark = "some values of 'tune' could not be fitted in every fold, and were passed over";
    } else if (!best || risk < least) {
      best = candidate;
      least = risk;
    }
  }

  // Without a best, the first candidate's own failure may say why.
  const std::size_t chosen = best.value_or(0);
  if (!procedures_[chosen]) procedures_[chosen] = tuning_.candidates[chosen].make(context_);
  fit_ = procedures_[chosen]->fit();
  if (!best && usable(fit_.status)) {
    fit_ = {.status = Status::error,
            .message = "no value of 'tune' could be fitted in every fold",
            .rows = fit_.rows,
            .sample_size = fit_.sample_size};
  }
  if (!best) fit_.predictive = nullptr;
  fit_.tuning_remark = remark;
  if (!usable(fit_.status)) return fit_;
  fit_.note(remark);
  for (const double value : tuning_.candidates[chosen].reported) fit_.estimates.push_back({value});
  return fit_;
}

}  // namespace thetahat::procedures
