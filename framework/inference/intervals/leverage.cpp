#include "inference/intervals/leverage.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>

#include <array>
#include "base/numerics/matrix.hpp"

namespace thetahat::intervals {
namespace {

/// A leverage within this of 1 is 1.
constexpr double full_leverage = 1e-8;
/// The multiplications that exact degrees of freedom may take, for all the parameters.
constexpr double most_multiplications = 2e9;

}  // namespace

void Leverages::begin(std::vector<double> inverse_information, std::size_t size) {
  inverse_information_ = std::move(inverse_information);
  size_ = size;
  units_.clear();
  directions_.clear();
  places_.clear();
  entries_.clear();
  squared_places_ = 0;
}

void Leverages::add(std::span<const std::uint32_t> places, std::vector<double> rows, double count,
                    model::SparseVector& score) {
  const std::size_t width = places.size();
  const std::size_t height = width == 0 ? 0 : rows.size() / width;
  units_.push_back({places_.size(), width, directions_.size(), height, count});
  places_.insert(places_.end(), places.begin(), places.end());
  squared_places_ += static_cast<double>(width * width);
  if (height == 0) return;

  // X W, then X W s and H.
  std::vector<double> weighted(rows.size()), fitted(height), hat(height * height);
  for (std::size_t r = 0; r < height; ++r) {
    for (std::size_t i = 0; i < width; ++i) {
      const double* const w = &inverse_information_[places[i] * size_];
      for (std::size_t j = 0; j < width; ++j)
        weighted[r * width + i] += w[places[j]] * rows[r * width + j];
      fitted[r] += weighted[r * width + i] * score[places[i]];
    }
    for (std::size_t q = 0; q < height; ++q)
      hat[r * height + q] = sdk::dot(&weighted[r * width], &rows[q * width], width);
  }

  const numerics::Spectrum spectrum = height == 1
                                          ? numerics::Spectrum{hat, {{1}}}
                                          : numerics::symmetric_spectrum(hat.data(), height);
  for (std::size_t k = 0; k < height; ++k) {
    const std::vector<double>& u = spectrum.vectors[k];
    const double remainder = spectrum.values[k] < 1 - full_leverage ? 1 - spectrum.values[k] : 0;
    const double root = std::sqrt(remainder);
    const double gain = remainder > 0 ? 1 / (root * (1 + root)) : -1 / spectrum.values[k];
    const double multiple = gain * sdk::dot(u.data(), fitted.data(), height);
    directions_.push_back({entries_.size(), remainder, multiple});
    for (std::size_t i = 0; i < width; ++i) {
      double entry = 0;
      for (std::size_t r = 0; r < height; ++r) entry += u[r] * rows[r * width + i];
      entries_.push_back(entry);
      score.add(places[i], multiple * entry);
    }
  }
}

double Leverages::along(const Unit& unit, const Direction& direction,
                        const std::vector<double>& a) const {
  const double* entry = entries_.data() + direction.first_entry;
  double sum = 0;
  for (const std::uint32_t place : places_of(unit)) sum += a[place] * *entry++;
  return sum;
}

double Leverages::correction(std::size_t unit, const std::vector<double>& a) const {
  double sum = 0;
  for (const Direction& direction : directions_of(units_[unit]))
    sum += direction.multiple * along(units_[unit], direction, a);
  return sum;
}

Leverages::Split Leverages::split(const std::vector<double>& a) const {
  Split split;
  for (const Unit& unit : units_) {
    for (const Direction& direction : directions_of(unit)) {
      (direction.remainder > 0 ? split.seen : split.unseen) +=
          unit.count * std::pow(along(unit, direction, a), 2);
    }
  }
  return split;
}

std::vector<double> Leverages::times_inverse(const std::vector<double>& products) const {
  std::vector<double> product(size_ * size_);
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t k = 0; k < size_; ++k) {
      const double entry = products[i * size_ + k];
      for (std::size_t j = 0; j < size_ && entry != 0; ++j)
        product[i * size_ + j] += entry * inverse_information_[k * size_ + j];
    }
  }
  return product;
}

double Leverages::trace_of_product(const std::vector<double>& first,
                                   const std::vector<double>& second) const {
  double trace = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t j = 0; j < size_; ++j) trace += first[i * size_ + j] * second[j * size_ + i];
  }
  return trace;
}

/// The variance's estimate is a quadratic form in the errors, with the eigenvalues of a matrix M
/// that has a row for each unit, and so has tr(M)^2 / tr(M^2) degrees of freedom. With sums over a
/// unit's directions,
///
///   M[g, g] = sum (e'a)^2,   q = sum (e'a)^2 / (1 - h),   t = sum e (e'a) / sqrt(1 - h),
///
/// and M[g, f] is -t[g]'W t[f]. So tr(M^2) = sum (2 q M[g, g] - q^2) + tr((T W)^2), where T is the
/// sum of t t'. As diag(q) - M is positive semidefinite, that is at most the sum of q M[g, g].
double Leverages::degrees_of_freedom(const std::vector<double>& a) const {
  const auto size = static_cast<double>(size_);
  const bool is_exact = size * (squared_places_ + size * std::min(squared_places_, size * size)) <=
                        most_multiplications;
  double trace = 0, bound = 0, squares = 0;
  std::vector<double> products(is_exact ? size_ * size_ : 0), t;
  for (const Unit& unit : units_) {
    const std::span<const std::uint32_t> places = places_of(unit);
    double own = 0, q = 0;
    t.assign(places.size(), 0.0);
    for (const Direction& direction : directions_of(unit)) {
      if (direction.remainder == 0) continue;
      const double part = along(unit, direction, a);
      own += part * part;
      q += part * part / direction.remainder;
      const double factor = part / std::sqrt(direction.remainder);
      for (std::size_t i = 0; i < t.size(); ++i)
        t[i] += factor * entries_[direction.first_entry + i];
    }
    trace += unit.count * own;
    bound += unit.count * q * own;
    squares += unit.count * q * q;
    for (std::size_t i = 0; i < t.size() && is_exact; ++i) {
      for (std::size_t j = 0; j < t.size(); ++j)
        products[places[i] * size_ + places[j]] += unit.count * t[i] * t[j];
    }
  }
  if (is_exact) products = times_inverse(products);
  const double of_square =
      is_exact ? 2 * bound - squares + trace_of_product(products, products) : bound;
  return std::max(1.0, trace * trace / of_square);
}

std::vector<double> Leverages::parts_of(const std::vector<double>& a) const {
  std::vector<double> parts;
  for (const Unit& unit : units_) {
    for (const Direction& direction : directions_of(unit))
      parts.push_back(direction.remainder > 0 ? along(unit, direction, a) : 0);
  }
  return parts;
}

/// As above, with a matrix M[s, t] for each pair of estimates: the entry's variance is
/// tr(M[s, t]^2) + tr(M[s, s] M[t, t]).
double Leverages::variance_of_entry(const std::vector<double>& first,
                                    const std::vector<double>& second) const {
  std::vector<double> products(size_ * size_), transposed(products), s, t;
  double variance = 0;
  for (const Unit& unit : units_) {
    const std::span<const std::uint32_t> places = places_of(unit);
    std::array<double, 3> own{}, q{};  // of s with s, t with t, and s with t
    s.assign(places.size(), 0.0);
    t = s;
    for (std::size_t k = unit.first_direction; k < unit.first_direction + unit.direction_count;
         ++k) {
      const Direction& direction = directions_[k];
      if (direction.remainder == 0) continue;
      const std::array pairs{first[k] * first[k], second[k] * second[k], first[k] * second[k]};
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        own[i] += pairs[i];
        q[i] += pairs[i] / direction.remainder;
      }
      for (std::size_t i = 0; i < places.size(); ++i) {
        const double entry = entries_[direction.first_entry + i] / std::sqrt(direction.remainder);
        s[i] += first[k] * entry;
        t[i] += second[k] * entry;
      }
    }
    variance += unit.count * (q[2] * (2 * own[2] - q[2]) + q[0] * own[1] + q[1] * (own[0] - q[0]));
    for (std::size_t i = 0; i < places.size(); ++i) {
      for (std::size_t j = 0; j < places.size(); ++j) {
        products[places[i] * size_ + places[j]] += unit.count * s[i] * t[j];
        transposed[places[j] * size_ + places[i]] += unit.count * s[i] * t[j];
      }
    }
  }
  products = times_inverse(products);
  return variance + trace_of_product(products, products) +
         trace_of_product(products, times_inverse(transposed));
}

/// The HTZ test of Tipton and Pustejovsky (2015): once the estimates are made orthonormal, the
/// Wishart has the same total variance as their estimated covariance.
double Leverages::joint_degrees_of_freedom(std::vector<std::vector<double>> several) const {
  const auto product = [this](const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (const Unit& unit : units_)
      sum += unit.count * sdk::dot(a.data() + unit.first_direction, b.data() + unit.first_direction,
                                   unit.direction_count);
    return sum;
  };
  double total = 0;
  for (std::size_t s = 0; s < several.size(); ++s) {
    std::vector<double>& own = several[s] = parts_of(several[s]);
    for (std::size_t t = 0; t < s; ++t) {
      const double shared = product(own, several[t]);
      for (std::size_t k = 0; k < own.size(); ++k) own[k] -= shared * several[t][k];
    }
    const double length = std::sqrt(product(own, own));
    for (double& part : own) part /= length;
    for (std::size_t t = 0; t <= s; ++t)
      total += (t == s ? 1 : 2) * variance_of_entry(own, several[t]);
  }
  return static_cast<double>(several.size() * (several.size() + 1)) / total;
}

}  // namespace thetahat::intervals
