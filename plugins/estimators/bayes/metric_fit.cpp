// Metrics from covariances: the one part of this plugin that needs Eigen.
#include <Eigen/Eigenvalues>
#include <algorithm>

#include "metric.hpp"

namespace thetahat::bayes {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Solver = Eigen::SelfAdjointEigenSolver<MatrixXd>;

/// Up to this many coordinates all directions are estimated; and up to the next, those in the span
/// of a few draws and gradients.
constexpr std::size_t most_for_all_directions = 150;
constexpr std::size_t most_for_any_direction = 20'000;

/// Eigen cuts its products to fit the processor's caches, which would change their bits.
void pin_blocking() { Eigen::setCpuCacheSizes(32L << 10, 1L << 20, 8L << 20); }

MatrixXd product(const MatrixXd& a, const MatrixXd& b) { return a * b; }

/// A power of a positive definite matrix, from its spectrum.
MatrixXd power_of(const Solver& spectrum, double power) {
  const VectorXd powers = spectrum.eigenvalues().array().max(1e-300).pow(power);
  return product(spectrum.eigenvectors() * powers.asDiagonal(),
                 spectrum.eigenvectors().transpose());
}

/// Takes the eigenvectors of `covariance`, given in `basis`, whose variances are further from 1
/// than the factor `cutoff`.
void add_directions(Metric& metric, const MatrixXd& covariance, const MatrixXd& basis,
                    double cutoff) {
  const Solver spectrum(covariance);
  const MatrixXd vectors = product(basis, spectrum.eigenvectors());
  if (!vectors.allFinite()) return;
  for (Index k = 0; k < covariance.rows(); ++k) {
    const double variance = spectrum.eigenvalues()[k];
    if (!(variance > cutoff || (variance < 1 / cutoff && variance > 0))) continue;
    metric.directions.emplace_back(vectors.col(k).begin(), vectors.col(k).end());
    metric.stretches.push_back(std::sqrt(variance) - 1);
  }
}

/// A column for each point, less their mean, and with each coordinate times its scale^power.
MatrixXd standardised(const std::vector<Numbers>& points, const Numbers& scales, int power) {
  MatrixXd matrix(scales.size(), points.size());
  const auto count = static_cast<double>(points.size());
  for (Index j = 0; j < matrix.rows(); ++j) {
    for (Index k = 0; k < matrix.cols(); ++k) matrix(j, k) = points[k][j] - points[0][j];
    matrix.row(j).array() -= matrix.row(j).mean();
    matrix.row(j) *= std::pow(scales[j], power) / std::sqrt(count);
  }
  return matrix;
}

/// Orthonormal columns that span the columns of `a` and `b`, from the eigenvectors of their Gram
/// matrix.
MatrixXd span_of(const MatrixXd& a, const MatrixXd& b) {
  MatrixXd both(a.rows(), a.cols() + b.cols());
  both << a, b;
  const Solver spectrum(product(both.transpose(), both));
  const VectorXd& squares = spectrum.eigenvalues();
  const Index rank = (squares.array() > 1e-9 * squares.maxCoeff()).count();
  const VectorXd shrinks = squares.tail(rank).array().rsqrt();
  return product(both, spectrum.eigenvectors().rightCols(rank) * shrinks.asDiagonal());
}

}  // namespace

Metric metric_of(const Normal& normal) {
  pin_blocking();
  const auto n = static_cast<Index>(normal.mean.size());
  Metric metric;
  MatrixXd loadings = Eigen::Map<const MatrixXd>(normal.root.data(), n, n);  // B'
  for (Index j = 0; j < n; ++j) loadings.row(j) /= metric.scales.emplace_back(normal.sd(j));
  add_directions(metric, product(loadings, loadings.transpose()), MatrixXd::Identity(n, n), 1.2);
  return metric;
}

Window::Window(std::size_t dimension, std::size_t length)
    : draws_{Numbers(dimension), Numbers(dimension)}, gradients_(draws_) {
  const std::size_t most_kept = dimension <= most_for_all_directions ? 1000 : 40;
  const bool has_directions = dimension > 1 && dimension <= most_for_any_direction &&
                              length >= std::min<std::size_t>(3 * dimension, 40);
  stride_ = has_directions ? (length + most_kept - 1) / most_kept : 0;
}

void Window::add(const Numbers& draw, const Numbers& gradient) {
  const bool is_kept = stride_ > 0 && count_ % stride_ == 0;
  const double weight = 1 / static_cast<double>(++count_);
  for (const auto& [spread, x] : {std::pair(&draws_, &draw), std::pair(&gradients_, &gradient)}) {
    if (is_kept) spread->kept.push_back(*x);
    for (std::size_t j = 0; j < x->size(); ++j) {
      const double change = (*x)[j] - spread->mean[j];
      spread->mean[j] += weight * change;
      spread->squares[j] += (1 - weight) * change * change;
    }
  }
}

Metric Window::metric(const Metric& before) const {
  Metric metric{before.scales};
  for (std::size_t j = 0; j < metric.scales.size(); ++j) {
    // A log posterior that is straight wherever the chain has been says only to go further.
    const double own = std::sqrt(draws_.squares[j] / static_cast<double>(count_));
    const double scale = std::min(
        std::sqrt(std::sqrt(draws_.squares[j]) / std::sqrt(gradients_.squares[j])), 1e3 * own);
    if (std::isnormal(scale)) metric.scales[j] = scale;
  }
  if (stride_ == 0) return metric;

  pin_blocking();
  MatrixXd draws = standardised(draws_.kept, metric.scales, -1);
  MatrixXd gradients = standardised(gradients_.kept, metric.scales, 1);
  if (!draws.allFinite() || !gradients.allFinite() || draws.isZero(0)) return metric;
  const bool is_whole = metric.scales.size() <= most_for_all_directions;
  const MatrixXd basis =
      is_whole ? MatrixXd::Identity(draws.rows(), draws.rows()) : span_of(draws, gradients);
  // With few draws for each coordinate, both covariances are drawn toward the diagonal metric.
  const double scarcity = static_cast<double>(draws.rows()) / static_cast<double>(draws.cols());
  const double ridge = scarcity < 1.0 / 3 ? 1e-10 : 0.1 * scarcity;
  const auto covariance_of = [&](const MatrixXd& points) {
    const MatrixXd within = is_whole ? points : product(basis.transpose(), points);
    MatrixXd covariance = product(within, within.transpose());
    covariance.diagonal().array() +=
        ridge * points.squaredNorm() / static_cast<double>(points.rows());
    return covariance;
  };
  const Solver of_gradients(covariance_of(gradients));
  const MatrixXd root = power_of(of_gradients, 0.5);
  const MatrixXd inverse_root = power_of(of_gradients, -0.5);
  const Solver middle(product(root, product(covariance_of(draws), root)));
  add_directions(metric, product(inverse_root, product(power_of(middle, 0.5), inverse_root)), basis,
                 scarcity < 0.1 ? 1.3 : 2);
  return metric;
}

}  // namespace thetahat::bayes
