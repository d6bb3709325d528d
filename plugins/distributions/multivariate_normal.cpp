// multivariate_normal(mean, covariance): with d = x - mean and S the covariance, the density of a
// vector of K is exp(-d' S^-1 d / 2) / sqrt((2 pi)^K det S).
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/normal_vector.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct MultivariateNormal {
  static constexpr auto name = "multivariate_normal";
  static constexpr auto summary = "A Gaussian vector, by its mean and its covariance matrix.";
  static constexpr std::array arguments{conjugate(real_vector("mean"), TH_FORM_NORMAL),
                                        covariance_matrix("covariance")};
  static constexpr auto outcome_form = TH_FORM_NORMAL;
  static constexpr auto flags = vector_outcome | one_optimum;

  Vector mu;
  Symmetric sigma;

  std::size_t length() const { return mu.size(); }
  Cholesky root() const { return {sigma, length()}; }

  Vector deviation(const Vector& x) const {
    return vector_of(length(), [&](std::size_t i) { return x[i] - mu[i]; });
  }

  Expr log_density(const Vector& x) const {
    return normal_vector_exponent(deviation(x), sigma) - length() * log_sqrt_two_pi;
  }

  Vector sample() const {
    const Vector noise =
        root().times(vector_of(length(), [](std::size_t) { return normal_draw(); }));
    return vector_of(length(), [&](std::size_t i) { return mu[i] + noise[i]; });
  }

  Vector mean() const { return mu; }
  Symmetric variance() const { return sigma; }
  Expr entropy() const { return root().log_determinant() + length() * (log_sqrt_two_pi + 0.5); }

  /// Where q is standard, this has the mean z and the Cholesky factor R. The divergence is then
  /// (|z|^2 + |R|^2 - K)/2 - log det R, written as a sum of positive terms.
  Expr kl(const MultivariateNormal& q) const {
    const Cholesky ours = root();
    const Cholesky theirs = q.root();
    const Vector z = theirs.solve(q.deviation(mu));
    return sum_of(length(), [&](std::size_t j) {
      Vector r = theirs.solve(ours.column(j));
      const Expr stretch = poisson_divergence(1, r[j]);
      r[j] = r[j] - 1;
      return stretch +
             0.5 * (square(z[j]) + sum_of(length(), [&](std::size_t i) { return square(r[i]); }));
    });
  }

  /// The mean and covariance of the rows, with divisor n.
  static MultivariateNormal observed(const Vector& x) {
    const Vector centre = vector_of(x.size(), [&](std::size_t i) { return average(x[i]); });
    return {centre, Symmetric(x.size(), [&](std::size_t i, std::size_t j) {
              return average((x[i] - centre[i]) * (x[j] - centre[j]));
            })};
  }

  Estimates elements() const {
    Estimates all = mu;
    all.insert(all.end(), sigma.triangle().begin(), sigma.triangle().end());
    return all;
  }

  /// The correlations are shrunk a little, so that the covariance is positive definite.
  static Estimates start(const Vector& x) {
    const MultivariateNormal fit = observed(x);
    const Symmetric shrunk(x.size(), [&](std::size_t i, std::size_t j) {
      return i == j ? positive_or(fit.sigma(i, i), positive_or(square(fit.mu[i]), 1))
                    : 0.98 * fit.sigma(i, j);
    });
    return MultivariateNormal{fit.mu, shrunk}.elements();
  }

  /// The mean's estimate has the covariance S, and is independent of that of S, in which
  /// cov(S[i,j], S[k,l]) = S[i,k] S[j,l] + S[i,l] S[j,k].
  std::vector<Expr> covariance_of_estimates() const {
    const std::size_t pairs = sigma.triangle().size();
    std::vector<Expr> rows;
    for (std::size_t i = 0; i < length(); ++i) {
      for (std::size_t j = 0; j < length(); ++j) rows.push_back(sigma(i, j));
      rows.insert(rows.end(), pairs, 0);
    }
    for (std::size_t i = 0; i < length(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        const Symmetric row(length(), [&](std::size_t k, std::size_t l) {
          return sigma(i, k) * sigma(j, l) + sigma(i, l) * sigma(j, k);
        });
        rows.insert(rows.end(), length(), 0);
        rows.insert(rows.end(), row.triangle().begin(), row.triangle().end());
      }
    }
    return rows;
  }

  /// Whether each element has some variance, beyond rounding, that the earlier ones leave over.
  Expr has_full_rank() const {
    const Cholesky factor = root();
    Expr full = 1;
    for (std::size_t i = 0; i < length(); ++i) {
      full = full && square(factor(i, i)) > 1e-13 * sigma(i, i);
    }
    return full;
  }

  /// If the rows lie in a plane, the likelihood has no upper limit.
  static Mle mle(const Vector& x) {
    const MultivariateNormal fit = observed(x);
    return {.estimates = fit.elements(),
            .covariance = fit.covariance_of_estimates(),
            .average_log_density = if_else(fit.has_full_rank(), -fit.entropy(), infinity)};
  }
};

THETAHAT_DISTRIBUTION(MultivariateNormal)

}  // namespace thetahat::distributions
