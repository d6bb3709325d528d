#include "study/measures/usable_fits.hpp"

#include "base/errors/status.hpp"

namespace thetahat::measures {

void UsableFits::select_from(const store::Block& chunk) {
  const Column statuses = chunk.column(store::FitField::status);
  const auto is_usable = [&](std::size_t i) { return usable(static_cast<Status>(statuses[i])); };
  fits_ = &chunk;
  rooms_.resize(2 * statuses.size());
  if (store::is_constant(statuses) && is_usable(0)) return;
  places_.clear();
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    if (is_usable(i)) places_.push_back(i);
  }
  if (places_.size() == statuses.size()) return;

  fits_ = &copy_;
  copy_.reset({chunk.range().first, places_.size()}, chunk.estimands(), chunk.scores());
  const auto keep = [&](Column from, std::span<double> to) {
    for (std::size_t k = 0; k < to.size(); ++k) to[k] = from[places_[k]];
  };
  const auto keep_field = [&](auto... at) { keep(chunk.column(at...), copy_.column(at...)); };
  for (std::size_t k = 0; k < store::fit_field_count; ++k)
    keep_field(static_cast<store::FitField>(k));
  for (std::size_t i = 0; i < chunk.estimands(); ++i) {
    for (std::size_t k = 0; k < store::estimand_field_count; ++k)
      keep_field(i, static_cast<store::EstimandField>(k));
  }
  for (std::size_t k = 0; k < chunk.scores(); ++k) keep(chunk.score(k), copy_.score(k));
}

}  // namespace thetahat::measures
