#include "modelling/graph/finite_differences.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

namespace thetahat::graph {
namespace {

using RowFunction = std::function<double(const std::vector<double>&)>;

double shifted(const RowFunction& f, std::vector<double> x, std::size_t i, double by_i,
               std::size_t j = 0, double by_j = 0) {
  x[i] += by_i;
  x[j] += by_j;
  return f(x);
}

/// A step over which the function bends by about a millionth of its size: far above rounding, yet
/// short. An input's own size is only a first guess, as a location may be 0 or 1e9 at any scale.
double step_for(const RowFunction& f, const std::vector<double>& x, std::size_t i, double centre) {
  const double wanted = 1e-6 * std::max(1.0, std::abs(centre));
  double step = x[i] != 0 ? 1e-3 * std::abs(x[i]) : 1e-3;
  double longest = std::numeric_limits<double>::max();
  for (int attempt = 0; attempt < 12; ++attempt) {
    const double up = shifted(f, x, i, step) - centre;
    const double down = shifted(f, x, i, -step) - centre;
    const double second_difference = std::max(std::abs(up + down), 1e-4 * std::abs(up - down));
    if (!std::isfinite(up + down)) {
      step = longest = step / 100;
      continue;
    }
    const double next =
        std::min(longest, step * std::min(std::sqrt(wanted / second_difference), 1e3));
    if (next > step / 4 && next < step * 4) break;
    step = next;
  }
  return (x[i] + step) - x[i];
}

void differentiate_row(const RowFunction& f, const th_batch& batch, std::size_t row) {
  const std::size_t size = batch.input_count;
  const double centre = batch.value[row];
  std::vector<double> x(size), steps(size, 0.0);
  for (std::size_t i = 0; i < size; ++i) x[i] = batch.inputs[i][row * batch.strides[i]];
  const auto step = [&](std::size_t i) {
    return steps[i] != 0 ? steps[i] : steps[i] = step_for(f, x, i, centre);
  };
  for (std::size_t i = 0; i < size; ++i) {
    if (batch.gradient[i] != nullptr) {
      // Richardson's extrapolation of two central differences.
      const double h = step(i);
      const double near = shifted(f, x, i, h / 2) - shifted(f, x, i, -h / 2);
      const double far = shifted(f, x, i, h) - shifted(f, x, i, -h);
      batch.gradient[i][row] = (8 * near - far) / (6 * h);
    }
    for (std::size_t j = 0; j <= i && batch.hessian != nullptr; ++j) {
      if (batch.hessian[i * size + j] == nullptr) continue;
      const double h = step(i) / 2;
      const double k = step(j) / 2;
      const double cross_difference = (shifted(f, x, i, h, j, k) - shifted(f, x, i, h, j, -k)) -
                                      (shifted(f, x, i, -h, j, k) - shifted(f, x, i, -h, j, -k));
      batch.hessian[i * size + j][row] = cross_difference / (4 * h * k);
    }
  }
}

}  // namespace

void DifferencedKernel::evaluate(const th_batch& batch) const {
  th_batch plain = batch;
  plain.gradient = plain.hessian = nullptr;
  evaluate_values(plain);
  if (batch.gradient == nullptr) return;

  const std::vector<std::uint32_t> strides(batch.input_count, 0);
  std::vector<const double*> inputs(batch.input_count);
  const RowFunction f = [&](const std::vector<double>& x) {
    double value = 0;
    for (std::size_t i = 0; i < x.size(); ++i) inputs[i] = &x[i];
    plain.rows = 1;
    plain.inputs = inputs.data();
    plain.strides = strides.data();
    plain.value = &value;
    evaluate_values(plain);
    return value;
  };
  for (std::size_t row = 0; row < batch.rows; ++row) differentiate_row(f, batch, row);
}

}  // namespace thetahat::graph
