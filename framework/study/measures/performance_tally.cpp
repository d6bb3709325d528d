#include "study/measures/performance_tally.hpp"

#include "study/store/block_reader.hpp"

namespace thetahat::measures {

namespace {

/// The measures of order of one cell keep at most about so many numbers.
constexpr double most_numbers_kept = 2e6;

}  // namespace

PerformanceTally::PerformanceTally(const store::Cell& cell, std::uint64_t replications)
    : cell_(cell),
      replications_(replications),
      most_at_once_(1 + static_cast<std::size_t>(most_numbers_kept /
                                                 (1 + 2 * MedianTally::memory_for(replications)))),
      scores_(cell.scores.size()) {
  estimands_.reserve(cell.estimands.size());
  for (const store::EstimandEntry& estimand : cell.estimands)
    estimands_.emplace_back(estimand, estimands_.size(), estimands_.size() >= most_at_once_);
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
    return Moments::of(present(copied(usable_.column(field), usable_.room())));
  };
  rows_.merge(moments_of(store::FitField::rows));
  iterations_.merge(moments_of(store::FitField::iterations));
  evaluations_.merge(moments_of(store::FitField::evaluations));
}

// A risk is averaged over every fit that predicts. That includes some unusable fits, such as a
// classifier on separated data.
void PerformanceTally::add_scores(const store::Block& chunk) {
  for (std::size_t k = 0; k < scores_.size(); ++k) {
    const Column values = cell_.scores[k].role == store::ScoreEntry::Role::measure
                              ? usable_.score(k)
                              : chunk.score(k);
    score_values_.assign(values.begin(), values.end());
    scores_[k].merge(Moments::of(present(score_values_)));
  }
}

Performance PerformanceTally::finish(const store::Store& store) {
  for (std::size_t first = 0; first < estimands_.size(); first += most_at_once_) {
    std::vector<EstimandTally*> open;
    for (std::size_t i = first; i < std::min(first + most_at_once_, estimands_.size()); ++i)
      open.push_back(&estimands_[i]);
    for (;;) {
      std::erase_if(open, [](EstimandTally* tally) { return !tally->begin_another_pass(); });
      if (open.empty()) break;
      store::BlockReader reader(store, cell_, replications_);
      while (const store::Block* chunk = reader.next()) {
        usable_.select_from(*chunk);
        for (EstimandTally* tally : open) tally->add_again(usable_);
      }
    }
  }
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
