#include "study/measures/window.hpp"

#include <algorithm>
#include <utility>

namespace thetahat::measures {

void Window::place(double value, std::uint64_t copies) {
  if (value < lower_) {
    below_ += copies;
  } else if (value == lower_) {
    on_lower_ += copies;
  } else if (value == upper_) {
    on_upper_ += copies;
  } else if (value < upper_) {
    inside_.insert(inside_.end(), copies, value);
  }
}

/// Most values lie outside, on a side that no processor can predict, so that takes no branch.
void Window::add(std::span<const double> values) {
  const double lower = lower_, upper = upper_;
  std::uint64_t below = 0;
  for (const double value : values) {
    below += value < lower ? 1 : 0;
    if (std::min(std::max(value, lower), upper) == value) [[unlikely]]
      place(value, 1);
  }
  below_ += below;
  count_ += values.size();
}

void Window::narrow(double lower, double upper) {
  const Window old = std::exchange(*this, {});
  lower_ = std::clamp(lower, old.lower_, old.upper_);
  upper_ = std::clamp(upper, lower_, old.upper_);
  count_ = old.count_;
  below_ = old.below_;
  place(old.lower_, old.on_lower_);
  place(old.upper_, old.on_upper_);
  for (const double value : old.inside_) place(value, 1);
}

std::optional<double> Window::value_at(std::uint64_t rank) const {
  if (rank < below_ || rank >= below_ + on_lower_ + inside_.size() + on_upper_) return std::nullopt;
  if (rank < below_ + on_lower_) return lower_;
  const std::uint64_t place = rank - below_ - on_lower_;
  if (place >= inside_.size()) return upper_;
  std::ranges::nth_element(inside_, inside_.begin() + static_cast<std::ptrdiff_t>(place));
  return inside_[place];
}

std::optional<std::uint64_t> Window::count_below(double x, bool includes_equal) const {
  if (!(x >= lower_ && x <= upper_)) return std::nullopt;
  const auto counts = [&](double value) { return value < x || (includes_equal && value == x); };
  return below_ + (counts(lower_) ? on_lower_ : 0) + (counts(upper_) ? on_upper_ : 0) +
         std::ranges::count_if(inside_, counts);
}

}  // namespace thetahat::measures
