#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "study/measures/columns.hpp"
#include "study/store/block.hpp"

namespace thetahat::measures {

/// The fits of a chunk that have a usable status. Measures of estimates see no other fits.
class UsableFits {
 public:
  /// The chunk must last until the next call.
  void select_from(const store::Block& chunk);

  std::size_t count() const { return fits_->range().count; }
  Column column(auto... field) const { return fits_->column(field...); }
  Column score(std::size_t k) const { return fits_->score(k); }

  /// Two lists with a number for each fit, for anyone's use.
  std::span<double> room() { return std::span(rooms_).first(count()); }
  std::span<double> second_room() { return std::span(rooms_).last(count()); }

 private:
  const store::Block* fits_ = nullptr;
  store::Block copy_;  ///< of a chunk in which some are unusable
  std::vector<std::size_t> places_;
  std::vector<double> rooms_;
};

}  // namespace thetahat::measures
