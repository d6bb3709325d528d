#include "study/measures/moments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/numerics/avx2_clones.hpp"

namespace thetahat::measures {
namespace {

constexpr double none = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Values are dealt in turn to four running sums, which do not wait for one another, and the order
/// of the additions is ours, not the compiler's.
using Lanes = double __attribute__((vector_size(32)));
constexpr std::size_t lane_count = 4;

double total(const Lanes& lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

struct Extent {
  double least;
  double greatest;
  double sum;

  double magnitude() const { return std::max(-least, greatest); }
};

ALSO_FOR_AVX2 Extent extent_of(std::span<const double> values) {
  Lanes least = Lanes{} + infinity, greatest = -least, sum{}, four;
  std::size_t i = 0;
  for (; i + lane_count <= values.size(); i += lane_count) {
    std::memcpy(&four, &values[i], sizeof four);
    least = least < four ? least : four;
    greatest = greatest > four ? greatest : four;
    sum += four;
  }
  Extent extent{std::min({least[0], least[1], least[2], least[3]}),
                std::max({greatest[0], greatest[1], greatest[2], greatest[3]}), 0};
  for (const double value : values.subspan(i)) {
    extent = {std::min(extent.least, value), std::max(extent.greatest, value), 0};
    sum += Lanes{value};
  }
  extent.sum = total(sum);
  return extent;
}

/// The power of two near `magnitude`, held where its inverse is a double too.
int exponent_of(double magnitude) { return std::clamp(std::ilogb(magnitude), -1022, 1022); }

ALSO_FOR_AVX2 void square_scaled(std::span<double> values, double scale) {
  for (double& value : values) value = (scale * value) * (scale * value);
}

/// The sums of d, d^2, d^3 and d^4, where d = scale * value - centre.
ALSO_FOR_AVX2 std::array<double, 4> power_sums(std::span<const double> values, double scale,
                                               double centre) {
  Lanes first{}, second{}, third{}, fourth{};
  const auto add = [&](const Lanes& deviation) {
    const Lanes square = deviation * deviation;
    first += deviation;
    second += square;
    third += square * deviation;
    fourth += square * square;
  };
  std::size_t i = 0;
  for (Lanes four; i + lane_count <= values.size(); i += lane_count) {
    std::memcpy(&four, &values[i], sizeof four);
    add(scale * four - centre);
  }
  for (const double value : values.subspan(i)) add(Lanes{scale * value - centre});
  return {total(first), total(second), total(third), total(fourth)};
}

Figure times_power_of_two(Figure figure, int exponent) {
  return {std::ldexp(figure.value, exponent), std::ldexp(figure.mcse, exponent),
          figure.replications};
}

/// By the delta method, se(sqrt(x)) = se(x) / (2 sqrt(x)).
Figure square_root(Figure figure) {
  const double root = std::sqrt(figure.value);
  return {root, figure.mcse == 0 ? 0 : figure.mcse / (2 * root), figure.replications};
}

}  // namespace

Figure proportion(std::uint64_t hits, std::uint64_t trials) {
  const auto n = static_cast<double>(trials);
  const double rate = static_cast<double>(hits) / n;
  const double rest = static_cast<double>(trials - hits) / n;
  return {rate, trials < 2 ? none : std::sqrt(rate * rest / n), trials};
}

Moments Moments::of(std::span<const double> values) {
  Moments moments;
  if (values.empty()) return moments;
  moments.count_ = values.size();
  const auto n = static_cast<double>(values.size());
  const Extent extent = extent_of(values);
  if (std::isinf(extent.magnitude())) {
    moments.mean_ = extent.least + extent.greatest;
    moments.m2_ = moments.m3_ = moments.m4_ = none;
    return moments;
  }

  moments.exponent_ = exponent_of(extent.magnitude());
  const double scale = std::ldexp(1.0, -moments.exponent_);
  if (extent.least == extent.greatest) {
    moments.mean_ = scale * extent.least + 0.0;
    return moments;
  }

  // Any centre near the mean will do.
  const double rough_mean = std::isfinite(extent.sum) ? extent.sum / n : 0;
  const double centre = scale * std::clamp(rough_mean, extent.least, extent.greatest);
  const auto [s1, s2, s3, s4] = power_sums(values, scale, centre);

  // The binomial theorem moves the sums from the centre to the mean.
  const double shift = s1 / n;
  moments.mean_ = centre + shift;
  moments.m2_ = std::max(s2 - shift * s1, 0.0);
  moments.m3_ = s3 - shift * (3 * s2 - 2 * shift * s1);
  moments.m4_ = s4 - shift * (4 * s3 - shift * (6 * s2 - 3 * shift * s1));
  return moments;
}

void Moments::change_unit(int exponent) {
  const int change = exponent_ - exponent;
  if (change == 0) return;
  exponent_ = exponent;
  mean_ = std::ldexp(mean_, change);
  m2_ = std::ldexp(m2_, 2 * change);
  m3_ = std::ldexp(m3_, 3 * change);
  m4_ = std::ldexp(m4_, 4 * change);
}

// The pairwise update of Chan, Golub and LeVeque (1979), which Pébay (2008) extended to higher
// moments.
void Moments::merge(Moments other) {
  if (other.count_ == 0) return;
  if (count_ == 0) {
    *this = other;
    return;
  }
  const int exponent = std::max(exponent_, other.exponent_);
  change_unit(exponent);
  other.change_unit(exponent);

  const auto n = static_cast<double>(count_ + other.count_);
  const double a = static_cast<double>(count_) / n;
  const double b = static_cast<double>(other.count_) / n;
  const double gap = other.mean_ - mean_;
  const double between = n * a * b * gap * gap;
  m4_ += other.m4_ + between * gap * gap * (a * a - a * b + b * b) +
         6 * gap * gap * (a * a * other.m2_ + b * b * m2_) + 4 * gap * (a * other.m3_ - b * m3_);
  m3_ += other.m3_ + between * gap * (a - b) + 3 * gap * (a * other.m2_ - b * m2_);
  m2_ += other.m2_ + between;
  mean_ += std::isfinite(gap) ? b * gap : other.mean_;
  count_ += other.count_;
}

Figure Moments::scaled_mean() const {
  if (count_ < 2) return {count_ == 0 ? none : mean_, none, count_};
  const auto n = static_cast<double>(count_);
  return {mean_, std::sqrt(m2_ / (n - 1) / n), count_};
}

// Var(S^2) = (mu_4 - sigma^4 (R - 3)/(R - 1)) / R for any distribution with a fourth moment.
Figure Moments::scaled_variance() const {
  if (count_ < 2 || std::isnan(m2_)) return {none, none, count_};
  const auto n = static_cast<double>(count_);
  const double variance = m2_ / (n - 1);
  const double excess = m4_ / n - variance * variance * (n - 3) / (n - 1);
  return {variance, std::sqrt(std::max(excess, 0.0) / n), count_};
}

Figure Moments::mean() const { return times_power_of_two(scaled_mean(), exponent_); }

Figure Moments::variance() const { return times_power_of_two(scaled_variance(), 2 * exponent_); }

Figure Moments::standard_deviation() const {
  return times_power_of_two(square_root(scaled_variance()), exponent_);
}

void MeanSquare::add(std::span<double> values) {
  if (values.empty()) return;
  const double magnitude = extent_of(values).magnitude();
  largest_ = std::max(largest_, magnitude);
  const int exponent = exponent_of(magnitude);
  square_scaled(values, std::ldexp(1.0, -exponent));
  Moments chunk = Moments::of(values);
  chunk.exponent_ += 2 * exponent;
  squares_.merge(chunk);
}

Figure MeanSquare::root_mean() const {
  Moments even = squares_;
  if (even.exponent_ % 2 != 0) even.change_unit(even.exponent_ + 1);
  return times_power_of_two(square_root(even.scaled_mean()), even.exponent_ / 2);
}

double MeanSquare::largest_fraction() const {
  const double ratio = largest_ / root_mean().value;
  return ratio * ratio / static_cast<double>(count());
}

}  // namespace thetahat::measures
