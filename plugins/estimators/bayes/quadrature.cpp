// The posterior of one or two parameters, by numerical integration.
//
// With two, each marginal density is an integral over the other coordinate, and that integral
// follows its own slice of the posterior, so correlation and curvature cost little.
#include <algorithm>
#include <map>
#include <optional>

#include "curve.hpp"
#include "modes.hpp"
#include "propriety.hpp"
#include "quantiles.hpp"

namespace thetahat::bayes {
namespace {

/// The scan of a slice looks at about so many places, and takes so many peaks.
constexpr std::size_t places_of_slice = 400, peaks_of_slice = 4;

class Quadrature {
 public:
  static constexpr auto name = "quadrature";
  static constexpr auto summary =
      "The posterior of one or two parameters, by numerical integration";
  static constexpr auto flags = posterior_flags | TH_ESTIMATOR_UNCENTRED;
  static constexpr auto optimizer = "newton";
  static constexpr std::array options{point_option};

  explicit Quadrature(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        data_(setup.data()),
        target_(model_),
        search_(model_, target_),
        posterior_(posterior_of(*this, setup)),
        centre_(model_.dimension()),
        values_(model_.parameters().size()) {
    if (centre_.size() <= 2) return;
    throw std::runtime_error("it integrates over one or two parameters, not " +
                             std::to_string(centre_.size()) + "; use \"nuts\" or \"laplace\"");
  }

  void fit(sdk::FitResult result) {
    result.set_posterior(posterior_);
    start_feasibly(model_, centre_.data());
    posterior_.log_evidence = model_.log_posterior(centre_.data());
    if (centre_.empty()) return;
    find_hints();
    marginals_.clear();
    for (std::size_t j = centre_.size(); j-- > 0;)
      marginals_.insert(marginals_.begin(), integrate(j));
    posterior_.log_evidence = marginals_[0].log_integral();
    if (std::abs(marginals_.back().log_integral() - posterior_.log_evidence) > 1e-5) {
      throw sdk::Failure(TH_FAILURE_NOT_CONVERGED,
                         "the two orders of integration disagree; use \"nuts\"");
    }
  }

  /// The second coordinate's quantile is read off a cubic through the four nearest slices.
  void transport(const double* normals, double* point) const {
    if (centre_.empty()) return;
    point[0] = marginals_[0].quantile_at_z(normals[0]);
    if (centre_.size() == 1) return;
    auto slice = slices_.lower_bound(point[0]);
    for (int back = 0; back < 2 && slice != slices_.begin(); ++back) --slice;
    std::array<double, 4> places{}, quantiles{};
    std::size_t count = 0;
    for (; count < 4 && slice != slices_.end(); ++count, ++slice) {
      places[count] = slice->first;
      quantiles[count] = slice->second.quantile_at_z(normals[1]);
    }
    const auto [least, most] = std::ranges::minmax(std::span(quantiles).first(count));
    for (std::size_t span = 1; span < count; ++span) {  // Neville's scheme
      for (std::size_t k = 0; k + span < count; ++k) {
        quantiles[k] = std::lerp(quantiles[k], quantiles[k + 1],
                                 (point[0] - places[k]) / (places[k + span] - places[k]));
      }
    }
    point[1] = std::clamp(quantiles[0], 2 * least - most, 2 * most - least);
  }

  std::optional<double> marginal(std::size_t parameter, std::uint32_t question, double at) {
    const th_parameter& own = *model_.parameters()[parameter];
    if (own.group != 0) return std::nullopt;
    const Curve& curve = marginals_[own.coordinate];
    switch (question) {
      case TH_MARGINAL_MEAN: return curve.mean();
      case TH_MARGINAL_SD: return curve.sd();
      case TH_MARGINAL_QUANTILE:
        return value_at(own.coordinate, curve.quantile_at_z(normal_quantile(at)));
      default: return at <= own.lower ? 0 : at >= own.upper ? 1 : curve.cdf(coordinate_of(own, at));
    }
  }

 private:
  static double coordinate_of(const th_parameter& own, double value) {
    if (own.lower == -infinity && own.upper == infinity) return value;
    return (own.lower > -infinity ? std::log(value - own.lower) : 0) -
           (own.upper < infinity ? std::log(own.upper - value) : 0);
  }

  std::size_t parameter_of(std::size_t j) const {
    const auto all = model_.parameters();
    return std::ranges::find(all, j, &th_parameter::coordinate) - all.begin();
  }

  double value_at(std::size_t j, double u) {
    std::array<double, 2> point{centre_.front(), centre_.back()};
    point[j] = u;
    model_.to_parameters(point.data(), values_.data());
    return values_[parameter_of(j)];
  }

  void find_hints() {
    const Numbers start = centre_;
    model_.minimize(target_.objective(), centre_.data());
    sdk::RandomStream random(data_.seed(), 0);
    search_.run(start, centre_, random);
    modes_ = search_.modes();
    if (modes_.size() > 1) require_proper(model_, start, modes_[0].normal.mean);
    if (modes_.empty()) modes_.push_back({rough_normal(model_, centre_)});
  }

  /// Between the modes of a posterior that has several, a slice may have peaks that none points to.
  void add_peaks_of_slice(std::size_t j, double u, std::vector<Curve::Hint>& hints) const {
    const std::size_t other = 1 - j;
    const bool is_transformed = transformed_coordinates(model_)[other];
    Numbers point(2, u);
    point[other] = hints.back().centre;
    Line line(model_, point, other);
    const std::vector<Line::Peak> peaks =
        line.scan(hints.back().scale, is_transformed, places_of_slice).peaks;
    for (std::size_t k = 0; k < std::min(peaks.size(), peaks_of_slice); ++k) {
      const Line::Peak peak = line.climb(peaks[k]);
      const auto is_near = [&](const Curve::Hint& hint) {
        return std::abs(hint.centre - peak.place) < hint.scale;
      };
      if (std::ranges::any_of(hints, is_near)) continue;
      const double width = Line(model_, line.point_at(peak.place), other)
                               .fall_distance(peak.height, Line::Sides::both);
      if (std::isfinite(width)) hints.push_back({peak.place, width});
    }
  }

  Curve::Task task_for(std::size_t j, std::vector<Curve::Hint> hints) const {
    for (auto& [centre, scale] : hints)
      scale = std::fmax(scale, std::max(1e-14 * std::abs(centre), 1e-200));
    const th_parameter& own = *model_.parameters()[parameter_of(j)];
    if (own.lower > -infinity || own.upper < infinity) return {{}, std::move(hints), 120, 300};
    const double scale = hints[0].scale;
    return {{}, std::move(hints), 1e40 * scale, 1e50 * scale};
  }

  /// The log of the integral over the other coordinate, where coordinate j is u. It is sought where
  /// the nearest slice had it, and where each mode's normal would.
  double integrate_slice(std::size_t j, double u) {
    if (const auto known = slices_.find(u); known != slices_.end())
      return known->second.log_integral();
    const std::size_t other = 1 - j;
    std::vector<Curve::Hint> hints;
    for (const Mode& mode : modes_) {
      const Numbers& root = mode.normal.root;
      const double sd = mode.normal.sd(j);
      const double distance = (u - mode.normal.mean[j]) / sd;
      if (std::abs(distance) > (modes_.size() > 1 ? 8 : 2) && !slices_.empty()) continue;
      const double covariance = root[0] * root[1] + root[2] * root[3];
      hints.push_back({mode.normal.mean[other] + distance * covariance / sd,
                       std::abs(root[0] * root[3] - root[1] * root[2]) / sd});
    }
    if (!slices_.empty() && (hints.empty() || modes_.size() > 1)) {
      auto near = slices_.lower_bound(u);
      if (near == slices_.end() ||
          (near != slices_.begin() && near->first - u > u - std::prev(near)->first))
        --near;
      const Curve& slice = near->second;
      hints.push_back(
          {slice.quantile_at_z(0), (slice.quantile_at_z(1) - slice.quantile_at_z(-1)) / 2});
    }
    if (modes_.size() > 1) add_peaks_of_slice(j, u, hints);
    Curve::Task task = task_for(other, std::move(hints));
    task.log_density = [&](double v) {
      return model_.log_posterior(std::array{j == 0 ? u : v, j == 0 ? v : u}.data());
    };
    Curve slice(task);
    if (!std::isfinite(slice.log_integral())) return -infinity;
    return slices_.emplace(u, std::move(slice)).first->second.log_integral();
  }

  Curve integrate(std::size_t j) {
    slices_.clear();
    std::vector<Curve::Hint> hints;
    for (const Mode& mode : modes_) hints.push_back({mode.normal.mean[j], mode.normal.sd(j)});
    Curve::Task task = task_for(j, hints);
    const th_parameter& own = *model_.parameters()[parameter_of(j)];
    const double peak = centre_.size() == 1 ? 0 : integrate_slice(j, hints[0].centre);
    task.log_density = [&](double u) {
      if (centre_.size() == 1) return model_.log_posterior(&u);
      // Further along an endless ridge, slices would be all rounding error, and slow.
      const double height = integrate_slice(j, u);
      const double distance = std::abs(u - hints[0].centre) / hints[0].scale;
      if (distance > 1e5 && modes_.size() == 1 && height > peak - 3) throw improper(own);
      return height;
    };
    task.value = [&](double u) { return value_at(j, u); };
    Curve curve(task);
    check(curve, own);
    return curve;
  }

  static sdk::Failure improper(const th_parameter& own) {
    return {TH_FAILURE_NO_MAXIMUM,
            std::string("the posterior of ") + own.name +
                " is improper, or has too heavy a tail; give it a firmer prior"};
  }

  void check(const Curve& curve, const th_parameter& own) const {
    const std::string subject = std::string("the posterior of ") + own.name;
    if (!(curve.far_fraction() < 1e-7)) throw improper(own);
    // Next to a bound other than 0, doubles are too far apart.
    const double low = own.lower + 1e-13 * std::abs(own.lower);
    const double high = own.upper - 1e-13 * std::abs(own.upper);
    if ((low > own.lower && curve.cdf(coordinate_of(own, low)) > 1e-5) ||
        (high < own.upper && curve.cdf(coordinate_of(own, high)) < 1 - 1e-5)) {
      throw sdk::Failure(TH_FAILURE_NOT_CONVERGED,
                         subject + " is crowded against a bound; estimate its distance from there");
    }
    if (!(curve.error() < 1e-6))
      throw sdk::Failure(TH_FAILURE_NOT_CONVERGED,
                         subject + " is too rough to integrate; use \"nuts\"");
    if (std::isnan(curve.mean()) && posterior_.reports_median == 0)
      throw std::runtime_error(subject + " has no mean; set point = \"median\"");
  }

  sdk::Model model_;
  sdk::Data data_;
  NegativeLogPosterior target_;
  ModeSearch search_;
  th_posterior posterior_;
  Numbers centre_, values_;
  std::vector<Mode> modes_;
  std::vector<Curve> marginals_;    ///< of each coordinate
  std::map<double, Curve> slices_;  ///< at last, of the second coordinate at values of the first
};

THETAHAT_ESTIMATOR(Quadrature)

}  // namespace
}  // namespace thetahat::bayes
