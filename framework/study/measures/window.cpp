#include "study/measures/window.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/numerics/avx2_clones.hpp"

namespace thetahat::measures {
namespace {

/// Gives how many lie below. Most lie outside, on a side that no processor can predict, so this has
/// no branch.
ALSO_FOR_AVX2 std::size_t mark_within(std::span<const double> values, double lower, double upper,
                                      char* __restrict flags) {
  std::size_t below = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    below += values[i] < lower ? 1 : 0;
    flags[i] = static_cast<char>(int{lower <= values[i]} & int{values[i] <= upper});
  }
  return below;
}

}  // namespace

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

void Window::add(std::span<const double> values) {
  count_ += values.size();
  std::array<char, 1024> flags;
  while (!values.empty()) {
    const std::span<const double> part = values.first(std::min(values.size(), flags.size()));
    below_ += mark_within(part, lower_, upper_, flags.data());
    const std::string_view marks(flags.data(), part.size());
    for (std::size_t i = marks.find(1); i != std::string_view::npos; i = marks.find(1, i + 1))
      place(part[i], 1);
    values = values.subspan(part.size());
  }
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
