#include "inference/solve/loose_directions.hpp"

#include <cmath>

#include "inference/solve/quadratic_model.hpp"

namespace thetahat::solve {
namespace {

/// In the search's units, a direction with less curvature than this is loose.
constexpr double loose_curvature = 1e-6;
/// The most that Newton's decrement may be along the others.
constexpr double tight_decrement = 1e-6;

}  // namespace

std::optional<LooseDirections> loose_directions(const Iterate& at,
                                                std::span<const std::size_t> set_aside) {
  const std::size_t n = at.point.size();
  QuadraticModel local(n);
  local.expand(at);
  const std::vector<double>& units = at.search.units();
  if (!local.is_finite() || units.size() != n) return std::nullopt;
  for (const std::size_t j : set_aside)
    local.hessian.add_to_diagonal(j, -local.hessian.diagonal(j));
  const numerics::Spectrum spectrum = local.hessian.spectrum(units);
  if (spectrum.values.empty()) return std::nullopt;

  std::vector<double> loose(n * n), all(n * n);
  double decrement = 0;
  for (std::size_t k = 0; k < n; ++k) {
    const bool is_loose = spectrum.values[k] < loose_curvature;
    double slope = 0;
    for (std::size_t j = 0; j < n; ++j) {
      all[k * n + j] = units[j] * spectrum.vectors[k][j];
      loose[k * n + j] = is_loose ? all[k * n + j] : 0;
      slope += local.gradient[j] * all[k * n + j];
    }
    if (!is_loose) decrement += slope * slope / spectrum.values[k];
  }
  if (!(decrement < tight_decrement)) return std::nullopt;

  std::vector<double> parameters(at.transform().parameters().size());
  at.transform().to_parameters(at.point.data(), parameters.data());
  LooseDirections directions;
  directions.loose.set_from_root(loose, at.transform());
  directions.all.set_from_root(all, at.transform());
  return directions;
}

}  // namespace thetahat::solve
