// dirichlet(alpha): K shares that sum to 1. The density of the first K - 1 of them is
// Gamma(sum of alpha) times the product of x[k]^(alpha[k] - 1) / Gamma(alpha[k]).
#include <thetahat/distribution.hpp>
#include <thetahat/estimates.hpp>

#include "special/divergence.hpp"
#include "special/gamma_draw.hpp"
#include "special/saddle_point.hpp"

namespace thetahat::distributions {

using namespace sdk;

struct Dirichlet {
  static constexpr auto name = "dirichlet";
  static constexpr auto summary = "Shares that sum to 1, with means in proportion to alpha.";
  static constexpr std::array arguments{positive_vector("alpha")};
  static constexpr auto outcome_form = TH_FORM_DIRICHLET;
  static constexpr auto flags = vector_outcome | open_below | one_optimum;

  Vector alpha;

  Expr sum_over_shares(auto term) const { return sum_of(alpha.size(), term); }
  Expr total() const {
    return sum_over_shares([&](std::size_t k) { return alpha[k]; });
  }

  static Support support() { return {0, 1}; }
  static Expr outcome_sum() { return 1; }

  /// At large shapes the textbook terms cancel. The density is then that of independent gamma
  /// variables at total * x over that of their sum, each in its saddle-point form.
  Expr log_density(const Vector& x) const {
    const Expr size = total();
    const Expr textbook = lgamma(size) + sum_over_shares([&](std::size_t k) {
                            return weigh(alpha[k] - 1, log(x[k])) - lgamma(alpha[k]);
                          });
    const auto peak = [](Expr shape) { return poisson_peak(shape) + log(shape); };
    const Expr saddle_point = sum_over_shares([&](std::size_t k) {
      return peak(alpha[k]) - poisson_divergence(alpha[k], size * x[k]) - log(x[k]);
    });
    Expr is_large = 1;
    Expr is_inside = 1;
    for (std::size_t k = 0; k < x.size(); ++k) {
      is_large = is_large && alpha[k] >= large_shape;
      is_inside = is_inside && x[k] > 0;
    }
    return if_else(is_large, if_else(is_inside, saddle_point - peak(size), textbook), textbook);
  }

  /// Gamma draws as shares of their sum. The draws are scaled up first, as tiny shapes underflow.
  Vector sample() const {
    std::vector<GammaDraw> draws;
    Expr top = -infinity;
    for (const Expr shape : alpha) {
      top = max(top, draws.emplace_back(standard_gamma_draw(shape)).log_boost);
    }
    const auto scaled = [&](std::size_t k) {
      return draws[k].base * exp(draws[k].log_boost - top);
    };
    const Expr sum = sum_over_shares(scaled);
    return vector_of(alpha.size(), [&](std::size_t k) { return scaled(k) / sum; });
  }

  Vector mean() const {
    const Expr size = total();
    return vector_of(alpha.size(), [&](std::size_t k) { return alpha[k] / size; });
  }

  Symmetric variance() const {
    const Vector share = mean();
    const Expr divisor = total() + 1;
    return {alpha.size(), [&](std::size_t i, std::size_t j) {
              const auto other = [&](std::size_t k) { return k == i ? Expr(0) : share[k]; };
              return share[i] * (i == j ? sum_over_shares(other) : -share[j]) / divisor;
            }};
  }

  /// log B + (total - K) digamma(total) - the sum of (alpha - 1) digamma(alpha), with the large
  /// terms cancelled.
  Expr entropy() const {
    const auto part = [](Expr shape) {
      return 0.5 * log(shape) + stirling_error(shape) + (shape - 1) * digamma_gap(shape);
    };
    const Expr size = total();
    return sum_over_shares([&](std::size_t k) { return part(alpha[k]); }) - part(size) +
           (alpha.size() - 1) * (digamma_gap(size) - log(size) + log_sqrt_two_pi);
  }

  /// The divergence of the independent gammas, less the divergence of their sum.
  Expr kl(const Dirichlet& q) const {
    const Vector share = mean();
    const Expr their_size = q.total();
    const Expr of_gammas = sum_over_shares([&](std::size_t k) {
      return shape_divergence(alpha[k], q.alpha[k]) +
             poisson_divergence(q.alpha[k], their_size * share[k]);
    });
    return of_gammas - shape_divergence(total(), their_size);
  }

  /// The method of moments, with the variances pooled.
  Estimates start(const Vector& x) const {
    const Expr most =
        sum_over_shares([&](std::size_t k) { return average(x[k]) * (1 - average(x[k])); });
    const Expr spread =
        sum_over_shares([&](std::size_t k) { return square(standard_deviation(x[k])); });
    const Expr size = positive_or(most / spread - 1, x.size());
    return vector_of(x.size(), [&](std::size_t k) { return size * average(x[k]); });
  }
};

THETAHAT_DISTRIBUTION(Dirichlet)

}  // namespace thetahat::distributions
