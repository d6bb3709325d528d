#include "study/measures/performance_tally.hpp"

#include <cmath>

namespace thetahat::measures {

PerformanceTally::PerformanceTally(const store::Cell& cell)
    : cell_(cell), scores_(cell.scores.size()) {
  estimands_.reserve(cell.estimands.size());
  for (const store::EstimandEntry& estimand : cell.estimands)
    estimands_.emplace_back(estimand, estimands_.size());
}

void PerformanceTally::add(const store::Block& chunk) {
  usable_.select_from(chunk);
  fits_ += chunk.range().count;
  usable_fits_ += usable_.count();
  if (usable_.count() < chunk.range().count) failures_.add(chunk);
  for (EstimandTally& tally : estimands_) tally.add(chunk, usable_);
  add_scores(chunk);
  if (chunk.range().first >= early_replications) return;
  const auto moments_of = [&](store::FitField field) {
    const auto values = chunk.column(field);
    return Moments::of(usable_.gather([=](std::size_t i) { return values[i]; }));
  };
  rows_.merge(moments_of(store::FitField::rows));
  iterations_.merge(moments_of(store::FitField::iterations));
  evaluations_.merge(moments_of(store::FitField::evaluations));
}

// A risk is averaged over every fit that predicts. That includes some unusable fits, such as a
// classifier on separated data.
void PerformanceTally::add_scores(const store::Block& chunk) {
  for (std::size_t k = 0; k < scores_.size(); ++k) {
    const auto values = chunk.score(k);
    if (cell_.scores[k].role == store::ScoreEntry::Role::measure) {
      scores_[k].merge(Moments::of(usable_.gather([=](std::size_t i) { return values[i]; })));
    } else {
      risks_.assign(values.begin(), values.end());
      std::erase_if(risks_, [](double value) { return std::isnan(value); });
      scores_[k].merge(Moments::of(risks_));
    }
  }
}

Performance PerformanceTally::performance() const {
  Performance result{.usable_fits = usable_fits_,
                     .failure_rate = proportion(fits_ - usable_fits_, fits_),
                     .failures = failures_.groups(),
                     .rows = rows_.mean(),
                     .iterations = iterations_.mean(),
                     .evaluations = evaluations_.mean()};
  for (const EstimandTally& tally : estimands_) result.estimands.push_back(tally.performance());
  for (const Moments& score : scores_) result.scores.push_back(score.mean());
  return result;
}

}  // namespace thetahat::measures
