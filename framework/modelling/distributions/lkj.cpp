#include "modelling/distributions/lkj.hpp"

#include <cmath>
#include <numbers>
#include <thetahat/linear_algebra.hpp>

#include "modelling/distributions/family.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

/// log det R, of the elements below the diagonal; NaN unless R is positive definite. With P the
/// inverse of R, the derivative by R[i,j] is 2 P[i,j], and that of P[i,j] by R[k,l] is
/// -(P[i,k] P[j,l] + P[i,l] P[j,k]).
class LogDeterminant final : public graph::Kernel {
 public:
  void evaluate(const th_batch& batch) const override {
    const std::size_t side = triangle_side(batch.input_count) + 1;
    std::vector<double> factors(side * side), inverse(side * side);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const auto entry = [&](std::size_t i, std::size_t j) {
        if (i == j) return 1.0;
        const std::size_t place = place_below_diagonal(i, j);
        return batch.inputs[place][row * batch.strides[place]];
      };
      if (!sdk::factor_ldl(side, entry, factors.data(), sdk::reciprocal_if_positive))
        factors.assign(side * side, not_a_number);
      batch.value[row] = 0;
      for (std::size_t i = 0; i < side; ++i) batch.value[row] -= std::log(factors[i * side + i]);
      if (batch.gradient == nullptr && batch.hessian == nullptr) continue;
      inverse.assign(side * side, 0);
      for (std::size_t i = 0; i < side; ++i) {
        inverse[i * side + i] = 1;
        sdk::solve_ldl(side, factors.data(), &inverse[i * side]);
      }
      fill_derivatives(batch, row, inverse, side);
    }
  }

 private:
  static void fill_derivatives(const th_batch& batch, std::size_t row,
                               const std::vector<double>& inverse, std::size_t side) {
    const auto p = [&](std::size_t i, std::size_t j) { return inverse[i * side + j]; };
    for (std::size_t i = 1, a = 0; i < side; ++i) {
      for (std::size_t j = 0; j < i; ++j, ++a) {
        if (batch.gradient != nullptr && batch.gradient[a] != nullptr)
          batch.gradient[a][row] = 2 * p(i, j);
        for (std::size_t k = 1, b = 0; batch.hessian != nullptr && k <= i; ++k) {
          for (std::size_t l = 0; l < k && b <= a; ++l, ++b) {
            if (double* const second = batch.hessian[a * batch.input_count + b])
              second[row] = -2 * (p(i, k) * p(j, l) + p(i, l) * p(j, k));
          }
        }
      }
    }
  }
};

/// In a C-vine, the partial correlations given the first k variables are independent, and each is
/// 2 B - 1 for a B that is beta(a, a), with a = eta + (side - 2 - k)/2.
class Lkj final : public Distribution {
 public:
  Lkj(Node eta, std::size_t side, const th_distribution& beta)
      : Distribution(*eta->graph), eta_(eta), side_(side), beta_(beta) {}

  std::string name() const override { return "lkj"; }
  bool is_discrete() const override { return false; }
  std::size_t length() const override { return triangle_size(side_ - 1); }
  std::vector<Argument> arguments() const override {
    return {{"eta of lkj", Domain::positive, {eta_}}};
  }
  DistributionPointer with_operands(Graph& /*other*/, NodeSpan operands) const override {
    return make_lkj(operands[0], side_, beta_);
  }
  Support support() const override { return {graph().constant(-1), graph().constant(1)}; }

  Node log_density(Node /*x*/) const override { refuse(); }
  Node log_cdf(Node /*x*/) const override { refuse(); }
  Node log_survival(Node /*x*/) const override { refuse(); }

  Node joint_log_density(NodeSpan x) const override {
    static const auto kernel = std::make_shared<const LogDeterminant>();
    const Node log_determinant = call(kernel, Nodes(x.begin(), x.end()));
    return select(is_finite(log_determinant), (eta_ - 1) * log_determinant - log_normaliser(),
                  -infinity);
  }

  RowLogLikelihood row_log_likelihood(NodeSpan x) const override {
    return {joint_log_density(x), graph().constant(1)};
  }

  Nodes start(NodeSpan /*x*/, const graph::Rows& /*rows*/, std::size_t /*attempt*/) const override {
    return {graph().constant(1)};
  }

  Nodes mean() const override {
    Nodes zeros(length(), graph().constant(0));
    return zeros;
  }

  Nodes sample(Draws& draws) const override {
    std::vector<Nodes> factor{{graph().constant(1)}};  // Cholesky's, row after row
    Nodes correlations;
    for (std::size_t i = 1; i < side_; ++i) {
      Nodes row;
      Node left = graph().constant(1);
      for (std::size_t k = 0; k < i; ++k) {
        const Node share =
            distributions::sample(*make_family(graph(), beta_, {{shape(k)}, {shape(k)}}), draws);
        row.push_back((2 * share - 1) * left);
        left = left * (2 * sqrt(share * (1 - share)));
      }
      row.push_back(left);
      for (const Nodes& earlier : factor) {
        Nodes terms;
        for (std::size_t k = 0; k < earlier.size(); ++k) terms.push_back(row[k] * earlier[k]);
        correlations.push_back(add_all(terms));
      }
      factor.push_back(std::move(row));
    }
    return correlations;
  }

 private:
  [[noreturn]] static void refuse() { throw Unsupported("lkj has several outcomes, not one"); }

  Node shape(std::size_t k) const { return eta_ + static_cast<double>(side_ - 2 - k) / 2; }

  /// The integral of (1 - z^2)^(a - 1) is sqrt(pi) Gamma(a) / Gamma(a + 1/2).
  Node log_normaliser() const {
    Nodes terms;
    for (std::size_t k = 0; k + 1 < side_; ++k) {
      const Node one = std::log(std::numbers::pi) / 2 + apply(graph::Operation::lgamma, shape(k)) -
                       apply(graph::Operation::lgamma, shape(k) + 0.5);
      terms.push_back(static_cast<double>(side_ - 1 - k) * one);
    }
    return add_all(terms);
  }

  Node eta_;
  std::size_t side_;
  const th_distribution& beta_;
};

}  // namespace

DistributionPointer make_lkj(Node eta, std::size_t side, const th_distribution& beta) {
  return std::make_shared<Lkj>(eta, side, beta);
}

bool is_lkj(const Distribution& distribution) {
  return dynamic_cast<const Lkj*>(&distribution) != nullptr;
}

}  // namespace thetahat::distributions
