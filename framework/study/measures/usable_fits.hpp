#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "base/errors/status.hpp"
#include "study/store/block.hpp"

namespace thetahat::measures {

/// The fits of a chunk that have a usable status. Measures of estimates see no other fits.
class UsableFits {
 public:
  void select_from(const store::Block& chunk) {
    const auto statuses = chunk.column(store::FitField::status);
    places_.resize(statuses.size());
    std::size_t kept = 0;
    for (std::size_t i = 0; i < statuses.size(); ++i) {
      if (usable(static_cast<Status>(statuses[i]))) places_[kept++] = i;
    }
    places_.resize(kept);
    values_.resize(kept);
  }

  std::size_t count() const { return places_.size(); }

  /// `value_at(place in the chunk)` for each fit, less any NaN. Valid until the next call.
  template <typename Function>
  std::span<double> gather(Function value_at) {
    std::size_t kept = 0;
    double* const values = values_.data();
    for (const std::size_t place : places_) {
      const double value = values[kept] = value_at(place);
      if (!std::isnan(value)) [[likely]]
        ++kept;
    }
    return {values, kept};
  }

  /// Likewise, but it outlasts the next `gather`.
  template <typename Function>
  std::span<double> gather_apart(Function value_at) {
    const std::span<double> values = gather(value_at);
    values_.swap(apart_);
    values_.resize(places_.size());
    return values;
  }

 private:
  std::vector<std::size_t> places_;
  std::vector<double> values_, apart_;
};

}  // namespace thetahat::measures
