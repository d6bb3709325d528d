// The Gaussian kernel density: an equal mixture of normals, one on each value, whose sd is the
// bandwidth.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <thetahat/estimator.hpp>
#include <vector>

#include "kernel_sums.hpp"

namespace thetahat {
namespace {

/// Where the weights are read within each of the sample's places, as by the host's `quantile`.
constexpr double within_place = 0.5 + 0x1p-20;

class Kde {
 public:
  static constexpr auto name = "kde";
  static constexpr auto summary = "The Gaussian kernel density of the [predict] target";
  static constexpr std::array options{sdk::number_option(
      "bandwidth", "the kernel's sd; 0 for Silverman's rule, as R's bw.nrd0", 0, {.minimum = 0})};

  explicit Kde(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        target_(*setup.data().target()),
        given_bandwidth_(setup.options()["bandwidth"]) {
    if (target_.level_count > 0) throw std::invalid_argument("its target must be continuous");
    setup.declare("bandwidth");
    setup.declare_answers(TH_PREDICT_LOG_DENSITY | TH_PREDICT_MEAN | TH_PREDICT_VARIANCE |
                          TH_PREDICT_QUANTILE);
  }

  void fit(sdk::FitResult result) {
    take_points();
    quantiles_.clear();
    bandwidth_ = given_bandwidth_ > 0 ? given_bandwidth_ : silverman_bandwidth();
    sums_.build(points_, bandwidth_);
    result.set_value(0, bandwidth_);
  }

  void predict(const th_query& query) {
    const double log_scale = std::log(total_ * bandwidth_) + std::log(2 * std::numbers::pi) / 2;
    for (std::size_t i = 0; i < query.rows; ++i) {
      switch (query.question) {
        case TH_PREDICT_MEAN: query.answers[i] = mean_; break;
        case TH_PREDICT_VARIANCE:
          query.answers[i] = squares_ / total_ + bandwidth_ * bandwidth_;
          break;
        case TH_PREDICT_QUANTILE: {
          const auto [known, is_new] = quantiles_.try_emplace(query.at[i]);
          if (is_new) known->second = quantile(query.at[i]);
          query.answers[i] = known->second;
          break;
        }
        default: query.answers[i] = sums_.log_sum(query.at[i]) - log_scale;
      }
    }
  }

 private:
  void take_points() {
    const double* const weights = model_.weights();
    points_.clear();
    total_ = mean_ = squares_ = 0;
    for (std::size_t row = 0; row < model_.rows(); ++row) {
      const WeightedPoint point{target_.values[row], weights != nullptr ? weights[row] : 1};
      if (point.weight == 0) continue;
      if (!std::isfinite(point.x)) throw std::domain_error("the target has an infinite value");
      points_.push_back(point);
      total_ += point.weight;
      const double gap = point.x - mean_;
      mean_ += gap * (point.weight / total_);
      squares_ += point.weight * gap * (point.x - mean_);
    }
    std::ranges::sort(points_, {}, [](WeightedPoint p) { return std::pair(p.x, p.weight); });
  }

  /// Type 7 of Hyndman and Fan 1996, as if each value stood there as often as its weight says.
  double sample_quantile(double p) const {
    const auto ranked = [this](double place) {
      place += within_place;
      for (const WeightedPoint& point : points_) {
        if ((place -= point.weight) < 0) return point.x;
      }
      return points_.back().x;
    };
    const double place = (total_ - 1) * p;
    return std::lerp(ranked(std::floor(place)), ranked(std::ceil(place)),
                     place - std::floor(place));
  }

  /// 0.9 min(sd, IQR / 1.34) n^(-1/5), or the sd alone if the quartiles meet (Silverman 1986).
  double silverman_bandwidth() const {
    const double sd = std::sqrt(squares_ / (total_ - 1));
    if (!(total_ > 1 && sd > 0))
      throw std::domain_error("the values do not vary, so give a bandwidth");
    const double spread = (sample_quantile(0.75) - sample_quantile(0.25)) / 1.34;
    return 0.9 * (spread > 0 ? std::min(sd, spread) : sd) * std::pow(total_, -0.2);
  }

  /// The quantile, by bisection on the nearer tail.
  double quantile(double p) const {
    const double side = p < 0.5 ? 1 : -1;
    double low = points_.front().x - 10 * bandwidth_;
    double high = points_.back().x + 10 * bandwidth_;
    for (double middle = (low + high) / 2;
         high - low > 1e-12 * bandwidth_ && low < middle && middle < high;
         middle = (low + high) / 2) {
      double tail = 0;
      for (const auto& [x, weight] : points_) {
        const double z = side * (x - middle) / bandwidth_;
        tail += weight * (z < -9 ? 1 : z > 12 ? 0 : std::erfc(z / std::numbers::sqrt2) / 2);
      }
      (side * (tail / total_ - std::min(p, 1 - p)) < 0 ? low : high) = middle;
    }
    return (low + high) / 2;
  }

  sdk::Model model_;
  const th_column& target_;
  double given_bandwidth_;
  double bandwidth_ = 0, total_ = 0, mean_ = 0, squares_ = 0;
  std::vector<WeightedPoint> points_;
  KernelSums sums_;
  /// By level: a quantile takes many passes, and is the same for all rows.
  std::map<double, double> quantiles_;
};

THETAHAT_ESTIMATOR(Kde)

}  // namespace
}  // namespace thetahat
