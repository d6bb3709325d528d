#include "conjugate_parts.hpp"

#include <algorithm>

#include "quantiles.hpp"

namespace thetahat::bayes {
namespace {

constexpr double underflow = 1e-250;

double log_inv_logit(double u) { return std::min(u, 0.0) - std::log1p(std::exp(-std::abs(u))); }

/// Of the logit of a beta variable.
QuantileTable::Knot logit_beta_knot(double a, double b, double normal_score) {
  if (normal_score > 0) {
    const QuantileTable::Knot mirrored = logit_beta_knot(b, a, -normal_score);
    return {-mirrored.quantile, mirrored.log_density};
  }
  const double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
  const double p = normal_cdf(normal_score);
  double rest = 0;
  const double x = beta_quantile(a, b, p, &rest);
  const double u = x < underflow      ? (std::log(p * a) + log_beta) / a
                   : rest < underflow ? -(std::log((1 - p) * b) + log_beta) / b
                                      : std::log(x / rest);
  return {u, a * log_inv_logit(u) + b * log_inv_logit(-u) - log_beta};
}

}  // namespace

double QuantileTable::at(double normal_score, const std::function<Knot(double)>& exact) {
  constexpr double reach = 8;
  constexpr double spacing = 0.5;
  for (std::size_t k = knots_.size(); static_cast<double>(k) <= 2 * reach / spacing; ++k) {
    const double z = static_cast<double>(k) * spacing - reach;
    const auto [quantile, log_density] = exact(z);
    knots_.push_back({quantile, spacing * std::exp(-z * z / 2 - log_sqrt_two_pi - log_density)});
  }
  const double place = (std::clamp(normal_score, -reach, reach) + reach) / spacing;
  const std::size_t k = std::min(static_cast<std::size_t>(place), knots_.size() - 2);
  const double t = place - static_cast<double>(k);
  const auto [low, low_derivative] = knots_[k];
  const auto [high, high_derivative] = knots_[k + 1];
  const double rise = high - low;
  return low + t * rise +
         t * (1 - t) * ((1 - t) * (low_derivative - rise) + t * (rise - high_derivative));
}

// The log density is shape log(G) - G, with G = b exp(power * coordinate).
bool GammaPower::match(double coordinate, double derivative, double second_derivative) {
  const double variable = -second_derivative / (power_ * power_);
  shape_ = derivative / power_ + variable;
  log_rate_ = std::log(variable) - power_ * coordinate;
  table_.forget();
  const double rounding = 1e-13 * (std::abs(derivative) + std::abs(variable));
  return variable > rounding && shape_ > rounding && std::isfinite(shape_ + log_rate_);
}

double GammaPower::log_density(double coordinate) const {
  const double log_variable = log_rate_ + power_ * coordinate;
  return shape_ * log_variable - std::exp(log_variable) - log_gamma(shape_) +
         std::log(std::abs(power_));
}

double GammaPower::transport(double normal) {
  const double log_variable = table_.at(power_ > 0 ? normal : -normal, [this](double normal_score) {
    const double p = normal_cdf(-std::abs(normal_score));
    const double x = gamma_quantile(shape_, p, normal_score > 0);
    const double u = x > underflow
                         ? std::log(x)
                         : (std::log(normal_cdf(normal_score)) + log_gamma(shape_ + 1)) / shape_;
    return QuantileTable::Knot{u, shape_ * u - std::exp(u) - log_gamma(shape_)};
  });
  return (log_variable - log_rate_) / power_;
}

/// E[G^(order / power)].
double GammaPower::moment(double order) const {
  return shape_ + order / power_ > 1e-12 ? gamma_ratio(shape_, order / power_) : infinity;
}

double GammaPower::marginal(std::uint32_t question, double at) const {
  const double unit = std::exp(-log_rate_ / power_);
  switch (question) {
    case TH_MARGINAL_MEAN: return unit * moment(1);
    case TH_MARGINAL_SD:
      if (power_ == 1) return unit * std::sqrt(shape_);
      if (std::isinf(moment(2))) return infinity;
      return unit * (power_ == -1 ? moment(1) / std::sqrt(shape_ - 2)
                                  : std::sqrt(moment(2) - moment(1) * moment(1)));
    case TH_MARGINAL_QUANTILE:
      return unit * std::pow(gamma_quantile(shape_, at, power_ < 0), 1 / power_);
    default: return at <= 0 ? 0 : gamma_tail(shape_, std::pow(at / unit, power_), power_ < 0);
  }
}

// The log density is the sum of alpha[k] log(p[k]), so a first derivative is alpha[k] - total p[k],
// and a second derivative -total p[k] (1 - p[k]).
bool Dirichlet::match(const Numbers& gradient, double second_derivative) {
  const auto count = static_cast<double>(gradient.size() + 1);
  total_ = -second_derivative * count * count / (count - 1);
  alphas_.assign(gradient.size() + 1, total_ / count);
  for (std::size_t k = 0; k < gradient.size(); ++k) {
    alphas_[k + 1] += gradient[k];
    alphas_[0] -= gradient[k];
  }
  tables_.resize(gradient.size());
  for (QuantileTable& table : tables_) table.forget();
  return std::ranges::all_of(alphas_, [](double alpha) { return alpha > 0; });
}

double Dirichlet::log_density_at_zero() const {
  double sum = log_gamma(total_) - total_ * std::log(static_cast<double>(alphas_.size()));
  for (const double alpha : alphas_) sum -= log_gamma(alpha);
  return sum;
}

/// Stick-breaking: each share after the first takes a beta fraction of what is left, and the first
/// share has the rest.
void Dirichlet::transport(const double* normals, double* coordinates) {
  double log_left = 0;
  double alpha_left = total_;
  for (std::size_t k = 0; k < tables_.size(); ++k) {
    const std::array alphas{alphas_[k + 1],
                            k + 1 < tables_.size() ? alpha_left - alphas_[k + 1] : alphas_[0]};
    const double logit = tables_[k].at(normals[k], [&alphas](double normal_score) {
      return logit_beta_knot(alphas[0], alphas[1], normal_score);
    });
    coordinates[k] = log_left + log_inv_logit(logit);
    log_left += log_inv_logit(-logit);
    alpha_left = alphas[1];
  }
  for (std::size_t k = 0; k < tables_.size(); ++k) coordinates[k] -= log_left;
}

double Dirichlet::marginal(std::size_t share, std::uint32_t question, double at) const {
  const double a = alphas_[share];
  const double b = alphas_.size() == 2 ? alphas_[1 - share] : total_ - a;
  switch (question) {
    case TH_MARGINAL_MEAN: return a / total_;
    case TH_MARGINAL_SD: return std::sqrt(a * b / (total_ + 1)) / total_;
    case TH_MARGINAL_QUANTILE: return beta_quantile(a, b, at);
    default: return beta_cdf(a, b, at);
  }
}

}  // namespace thetahat::bayes
