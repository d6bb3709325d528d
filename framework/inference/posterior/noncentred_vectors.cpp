#include "inference/posterior/noncentred_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/math.hpp>
#include <thetahat/sizes.hpp>

#include "base/numerics/matrix.hpp"
#include "modelling/distributions/triangle.hpp"

namespace thetahat::posterior {
namespace {

using distributions::triangle_place;

/// Loops are unrolled for vectors up to this length.
constexpr std::size_t longest_unrolled = 3;

// Each of these works in place, on lower triangles. `n` is a number or a constant of `with_size`.
// Divisions are slow, so a factor is followed by the reciprocals of its diagonal.

/// From A to the L with L L' = A, which is NaN unless A is positive definite.
void take_cholesky(auto n, double* a) {
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double rest = a[i * n + j];
      for (std::size_t k = 0; k < j; ++k) rest -= a[i * n + k] * a[j * n + k];
      a[i * n + j] = j < i ? rest * a[n * n + j] : std::sqrt(rest);
    }
    a[n * n + i] = 1 / a[i * n + i];
  }
}

/// From a gradient by L to one by the triangle of A: the steps above, in reverse.
void pull_back_cholesky(auto n, const double* root, double* by) {
  for (std::size_t i = n; i-- > 0;) {
    for (std::size_t j = i + 1; j-- > 0;) {
      const double by_rest = by[i * n + j] *= (j < i ? 1 : 0.5) * root[n * n + j];
      if (j < i) by[j * n + j] -= by_rest * root[i * n + j];
      for (std::size_t k = 0; k < j; ++k) {
        by[i * n + k] -= by_rest * root[j * n + k];
        by[j * n + k] -= by_rest * root[i * n + k];
      }
    }
  }
}

/// x = L^-1 x
inline void solve_lower(auto n, const double* root, double* x) {
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t k = 0; k < i; ++k) x[i] -= root[i * n + k] * x[k];
    x[i] *= root[n * n + i];
  }
}

/// x = L'^-1 x
inline void solve_transposed(auto n, const double* root, double* x) {
  for (std::size_t i = n; i-- > 0;) {
    for (std::size_t k = i + 1; k < n; ++k) x[i] -= root[k * n + i] * x[k];
    x[i] *= root[n * n + i];
  }
}

/// x = L' x
inline void multiply_transposed(auto n, const double* root, double* x) {
  for (std::size_t i = 0; i < n; ++i) {
    x[i] *= root[i * n + i];
    for (std::size_t k = i + 1; k < n; ++k) x[i] += root[k * n + i] * x[k];
  }
}

}  // namespace

NoncentredVectors::NoncentredVectors(graph::Evaluator& evaluator,
                                     const std::vector<model::NestedVector>& vectors)
    : values_(evaluator.parameters()) {
  if (vectors.empty()) return;
  std::vector<Nodes> distinct;
  Nodes nodes;
  for (const model::NestedVector& nested : vectors) {
    const std::size_t place = std::ranges::find(distinct, nested.covariance) - distinct.begin();
    if (place == distinct.size()) distinct.push_back(nested.covariance);
    const std::size_t n = nested.parameters.size();
    const Numbers vector(n), matrix(n * n), factor(n * (n + 1));
    members_.push_back({nested.parameters,
                        {},
                        place,
                        nested.normal_term.has_value(),
                        matrix,
                        vector,
                        matrix,
                        factor,
                        vector,
                        vector,
                        vector,
                        vector});
    nodes.insert(nodes.end(), nested.location.begin(), nested.location.end());
    scratch_.resize(std::max(scratch_.size(), n * (n + 2)));
  }
  for (const Nodes& triangle : distinct)
    nodes.insert(nodes.end(), triangle.begin(), triangle.end());

  std::vector<Hyperparameter> compiled;
  tape_ = &compile_hyperparameters(evaluator, nodes, compiled);
  auto next = compiled.begin();
  const auto take = [&](std::size_t count) {
    next += count;
    return std::vector<Hyperparameter>(next - count, next);
  };
  for (Member& member : members_) member.location = take(member.parameters.size());
  for (const Nodes& triangle : distinct) {
    const std::size_t n = distributions::triangle_side(triangle.size());
    covariances_.push_back({n, take(triangle.size()), Numbers(n * (n + 1)), Numbers(n * n)});
  }
}

void NoncentredVectors::forget_data() {
  for (Member& member : members_) {
    std::ranges::fill(member.information, 0.0);
    std::ranges::fill(member.guess, 0.0);
  }
}

void NoncentredVectors::factor_covariances() {
  tape_->run();
  for (auto& [n, triangle, root, by_root] : covariances_) {
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j <= i; ++j) root[i * n + j] = *triangle[triangle_place(i, j)].value;
    }
    take_cholesky(n, root.data());
  }
}

/// Sets all that does not depend on z.
void NoncentredVectors::centre(Member& member, auto side) const {
  const double* const root = covariances_[member.covariance].root.data();
  double* const product = member.information_root.data();
  for (std::size_t i = 0; i < side; ++i) {
    const double* const row = &member.information[i * side];
    double pull = 0;
    for (std::size_t j = 0; j < side; ++j) {
      pull += row[j] * (member.guess[j] - *member.location[j].value);
      product[i * side + j] = row[j];
    }
    multiply_transposed(side, root, product + i * side);
    member.shift[i] = member.pull[i] = pull;
  }
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = i == j ? 1 : 0;
      for (std::size_t k = i; k < side; ++k) sum += root[k * side + i] * product[k * side + j];
      member.posterior_root[i * side + j] = sum;
    }
  }
  take_cholesky(side, member.posterior_root.data());
  multiply_transposed(side, root, member.shift.data());
  solve_lower(side, member.posterior_root.data(), member.shift.data());
}

// The Jacobian is det L / det C, and a normal prior has 1 / det L in its density.
double NoncentredVectors::to_parameters() {
  if (empty()) return 0;
  factor_covariances();
  double exponent = 0;
  LogProduct divisor;
  for (Member& member : members_) {
    sdk::with_size<longest_unrolled>(member.parameters.size(), [&](auto n) {
      centre(member, n);
      const double* const root = covariances_[member.covariance].root.data();
      double* const u = member.standard.data();
      for (std::size_t i = 0; i < n; ++i) u[i] = member.shift[i] + values_[member.parameters[i]];
      solve_transposed(n, member.posterior_root.data(), u);
      for (std::size_t i = 0; i < n; ++i) {
        double deviation = 0;
        for (std::size_t k = 0; k <= i; ++k) deviation += root[i * n + k] * u[k];
        values_[member.parameters[i]] = *member.location[i].value + deviation;
        divisor.multiply(member.posterior_root[i * n + i]);
        if (!member.is_normal) divisor.multiply(root[n * n + i]);
        if (member.is_normal) exponent -= u[i] * u[i] / 2 + sdk::log_sqrt_two_pi;
      }
    });
  }
  return exponent - divisor.log();
}

void NoncentredVectors::from_parameters() {
  if (empty()) return;
  factor_covariances();
  for (Member& member : members_) {
    const std::size_t n = member.parameters.size();
    centre(member, n);
    double* const x = scratch_.data();
    for (std::size_t i = 0; i < n; ++i)
      x[i] = values_[member.parameters[i]] - *member.location[i].value;
    solve_lower(n, covariances_[member.covariance].root.data(), x);
    multiply_transposed(n, member.posterior_root.data(), x);
    for (std::size_t i = 0; i < n; ++i) values_[member.parameters[i]] = x[i] - member.shift[i];
  }
}

/// The steps of `centre` and `to_parameters` in reverse, with q = L' I (y - m).
void NoncentredVectors::pull_back_member(Member& member, auto side, double* gradient) {
  Covariance& covariance = covariances_[member.covariance];
  const double* const root = covariance.root.data();
  const double* const posterior_root = member.posterior_root.data();
  const double* const u = member.standard.data();
  double* const by_t = member.by_data.data();
  double* const by_z = scratch_.data();
  double* const by_q = by_z + side;
  double* const by_precision = by_q + side;  // by C, and then by C C'

  for (std::size_t i = 0; i < side; ++i) by_z[i] = by_t[i] = gradient[member.parameters[i]];
  multiply_transposed(side, root, by_z);
  for (std::size_t i = 0; i < side && member.is_normal; ++i) by_z[i] -= u[i];
  solve_lower(side, posterior_root, by_z);
  for (std::size_t i = 0; i < side; ++i) gradient[member.parameters[i]] = by_q[i] = by_z[i];
  solve_transposed(side, posterior_root, by_q);
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      by_precision[i * side + j] = -u[i] * by_z[j] - by_q[i] * member.shift[j];
    by_precision[i * side + i] -= posterior_root[side * side + i];
  }
  pull_back_cholesky(side, posterior_root, by_precision);

  for (std::size_t i = 0; i < side; ++i) {
    const double* const product = &member.information_root[i * side];
    double by_location = by_t[i];
    for (std::size_t k = 0; k < side; ++k) by_location -= product[k] * by_q[k];
    member.location[i].pull_back(by_location, gradient);
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = by_t[i] * u[j] + member.pull[i] * by_q[j];
      for (std::size_t k = 0; k <= j; ++k) sum += product[k] * by_precision[j * side + k];
      for (std::size_t k = j; k < side; ++k) sum += product[k] * by_precision[k * side + j];
      covariance.by_root[i * side + j] += sum;
    }
    if (!member.is_normal) covariance.by_root[i * side + i] += root[side * side + i];
  }
  if (member.is_normal) return;
  // Another prior's gradient is in by_t, and is about that of the normal: -L'^-1 u.
  std::copy_n(u, side, by_q);
  solve_transposed(side, root, by_q);
  for (std::size_t i = 0; i < side; ++i) by_t[i] += by_q[i];
}

void NoncentredVectors::pull_back(double* gradient) {
  for (Covariance& covariance : covariances_) std::ranges::fill(covariance.by_root, 0.0);
  for (Member& member : members_) {
    sdk::with_size<longest_unrolled>(member.parameters.size(),
                                     [&](auto n) { pull_back_member(member, n, gradient); });
  }
  for (auto& [n, triangle, root, by_root] : covariances_) {
    pull_back_cholesky(n, root.data(), by_root.data());
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        triangle[triangle_place(i, j)].pull_back(by_root[i * n + j], gradient);
    }
  }
}

/// The prior's sds.
NoncentredVectors::Numbers NoncentredVectors::spreads_of(const Member& member) const {
  const Covariance& covariance = covariances_[member.covariance];
  Numbers spreads(covariance.side);
  for (std::size_t i = 0; i < spreads.size(); ++i)
    spreads[i] = std::sqrt(*covariance.triangle[triangle_place(i, i)].value);
  return spreads;
}

/// Changes z so that one element of t moves, and no other.
void NoncentredVectors::move(const Member& member, std::size_t element, double distance) {
  const std::size_t n = member.parameters.size();
  Numbers change(n);
  change[element] = distance;
  solve_lower(n, covariances_[member.covariance].root.data(), change.data());
  multiply_transposed(n, member.posterior_root.data(), change.data());
  for (std::size_t i = 0; i < n; ++i) values_[member.parameters[i]] += change[i];
}

void NoncentredVectors::learn(const std::function<void(double*)>& gradient_of) {
  const Numbers base(values_.begin(), values_.end());
  Numbers gradient(base.size());
  gradient_of(gradient.data());
  const auto count = static_cast<std::uint32_t>(members_.size());
  std::vector<Numbers> at_base, curvatures, steps;
  std::size_t longest = 0;
  for (const Member& member : members_) {
    const std::size_t n = member.parameters.size();
    longest = std::max(longest, n);
    at_base.push_back(member.by_data);
    curvatures.emplace_back(n * n);
    Numbers& own = steps.emplace_back(spreads_of(member));
    for (std::size_t i = 0; i < n; ++i)
      own[i] *= probe_length / std::sqrt(1 + member.information[i * n + i] * own[i] * own[i]);
  }
  const double repeats = count <= most_probes ? 1 : most_probes;
  for (std::size_t j = 0; j < longest; ++j) {
    for (std::uint32_t probe = 0; probe < std::min(count, most_probes); ++probe) {
      std::ranges::copy(base, values_.begin());
      for (std::uint32_t k = 0; k < count; ++k) {
        if (j < steps[k].size()) move(members_[k], j, probe_sign(probe, k, count) * steps[k][j]);
      }
      gradient_of(gradient.data());
      for (std::uint32_t k = 0; k < count; ++k) {
        const std::size_t n = steps[k].size();
        for (std::size_t i = 0; i < n && j < n; ++i) {
          curvatures[k][i * n + j] += probe_sign(probe, k, count) *
                                      (at_base[k][i] - members_[k].by_data[i]) /
                                      (steps[k][j] * repeats);
        }
      }
    }
  }
  std::ranges::copy(base, values_.begin());
  gradient_of(gradient.data());
  for (std::uint32_t k = 0; k < count; ++k) take_curvature(members_[k], curvatures[k], at_base[k]);
}

/// In units of the prior's sds, each direction of the curvature is treated as a single parameter
/// is.
void NoncentredVectors::take_curvature(Member& member, Numbers curvature, const Numbers& by_data) {
  const std::size_t n = member.parameters.size();
  const Numbers spreads = spreads_of(member);
  for (std::size_t i = 0; i < n; ++i) {
    member.guess[i] = values_[member.parameters[i]];
    for (std::size_t j = 0; j <= i; ++j) {
      curvature[i * n + j] = curvature[j * n + i] =
          (curvature[i * n + j] + curvature[j * n + i]) / 2 * spreads[i] * spreads[j];
    }
  }
  std::ranges::fill(member.information, 0.0);
  if (!std::ranges::all_of(curvature, [](double x) { return std::isfinite(x); })) return;

  const numerics::Spectrum spectrum = numerics::symmetric_spectrum(curvature.data(), n);
  for (std::size_t k = 0; k < n; ++k) {
    const double information = spectrum.values[k];
    if (!(information > least_information)) continue;
    const Numbers& direction = spectrum.vectors[k];
    double derivative = 0;
    for (std::size_t i = 0; i < n; ++i) derivative += direction[i] * spreads[i] * by_data[i];
    const double farthest = farthest_peak * std::sqrt(1 + 1 / information);
    const double distance = std::clamp(derivative / information, -farthest, farthest);
    for (std::size_t i = 0; i < n; ++i) {
      member.guess[i] += distance * direction[i] * spreads[i];
      for (std::size_t j = 0; j < n; ++j) {
        member.information[i * n + j] +=
            information * (direction[i] / spreads[i]) * (direction[j] / spreads[j]);
      }
    }
  }
}

}  // namespace thetahat::posterior
