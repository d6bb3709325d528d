#include "inference/intervals/wald_test.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/matrix.hpp"

namespace thetahat::intervals {

Reference Reference::hotelling(double degrees_of_freedom, std::size_t count) {
  if (degrees_of_freedom == infinity) return {};
  const double denominator = degrees_of_freedom - static_cast<double>(count - 1);
  return {denominator > 0 ? denominator : not_a_number, denominator / degrees_of_freedom};
}

Reference Reference::of_components(std::span<const double> degrees_of_freedom) {
  constexpr double same_degrees = 1e-8;
  const auto [least, most] = std::ranges::minmax(degrees_of_freedom);
  if (!(most - least >= same_degrees)) return {least};
  if (least <= 2) return {2};
  // The mean of the form is the sum of v / (v - 2), which is q + excess.
  double excess = 0;
  for (const double each : degrees_of_freedom) excess += 2 / (each - 2);
  return {2 + 2 * static_cast<double>(degrees_of_freedom.size()) / excess};
}

std::optional<std::vector<double>> inverse_of(const std::vector<double>& covariance,
                                              std::size_t size) {
  constexpr double least_own_variance = 1e-11;
  std::vector<double> inverse(2 * size * size);
  if (!std::ranges::all_of(covariance, [](double x) { return std::isfinite(x); }) ||
      !(numerics::invert_positive_definite(covariance.data(), size, inverse.data(),
                                           &inverse[size * size]) > least_own_variance))
    return std::nullopt;
  inverse.resize(size * size);
  return inverse;
}

std::optional<Estimate> wald_test(const Restrictions& restrictions) {
  const std::vector<double>& values = restrictions.values;
  const std::optional<std::vector<double>> inverse =
      inverse_of(restrictions.covariance, values.size());
  const auto [denominator, scale] = restrictions.reference;
  if (!inverse || !(denominator > 0)) return std::nullopt;
  double form = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    form += values[i] * sdk::dot(&(*inverse)[i * values.size()], values.data(), values.size());
  if (std::isnan(form)) return std::nullopt;
  const auto count = static_cast<double>(values.size());
  const double f = scale * form / count;
  return Estimate{.value = denominator == infinity ? form : f,
                  .degrees_of_freedom = count,
                  .p_value = numerics::f_survival(count, denominator, f),
                  .denominator = denominator == infinity ? not_a_number : denominator};
}

}  // namespace thetahat::intervals
