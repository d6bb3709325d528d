#include "modelling/distributions/numerical.hpp"

#include <algorithm>
#include <boost/math/quadrature/tanh_sinh.hpp>
#include <cmath>
#include <iterator>
#include <map>
#include <unordered_map>

#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/tails.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/graph/finite_differences.hpp"

namespace thetahat::distributions {
namespace {

/// A distribution in a graph of its own, whose operands are set by number.
class Standalone {
 public:
  using Integrands = std::function<Nodes(const Distribution& copy, NodeSpan extra, Node x)>;

  /// Without `integrands` it gives only quantiles.
  Standalone(const Distribution& original, std::size_t extra_count, const Integrands& integrands)
      : discrete(original.is_discrete()),
        evaluator_(no_data_, original.operands().size() + extra_count + 1) {
    Nodes inputs;
    for (std::uint32_t i = 0; i < evaluator_.parameters().size(); ++i) {
      inputs.push_back(graph_.parameter(i));
    }
    const Node x = inputs.back();
    const auto copy =
        original.with_operands(graph_, NodeSpan(inputs).first(original.operands().size()));
    tails_.emplace_back(evaluator_, *copy, x);
    if (!integrands) return;
    add_components(*copy, x, false);
    const Node log_f = log_density(*copy, x);
    const Node density = exp(log_f);
    const NodeSpan extra = NodeSpan(inputs).subspan(inputs.size() - 1 - extra_count, extra_count);
    Nodes results = integrands(*copy, extra, x);
    results.insert(results.begin(), {density, log_f});
    tape_ = &evaluator_.compile(results);
    result_count_ = results.size();
  }

  /// False if the row's operands are not valid. A quantile's tail takes the place of x.
  bool load(const th_batch& batch, std::size_t row) {
    for (std::size_t i = 0; i < batch.input_count; ++i) {
      evaluator_.parameters()[i] = batch.inputs[i][row * batch.strides[i]];
    }
    cuts_.clear();
    return std::ranges::all_of(tails_, &Tails::load);
  }

  Tails& tails() { return tails_[0]; }

  /// The quantile, or an end of the support.
  double cut(double p) {
    if (p == 0 || p == 1) return p == 0 ? tails().lower() : tails().upper();
    const auto [known, is_new] = cuts_.try_emplace(p);
    return is_new ? known->second = tails().quantile(p, 1 - p) : known->second;
  }

  /// From now on g is this function of the integrands, whose values at each point are remembered.
  void combine_by(OfStatistics function) { combined_ = std::move(function); }

  /// The ends and some quantiles of each component of a mixture, in order. A component may be too
  /// small or too narrow to show in the quantiles of the whole.
  std::vector<double> landmarks() {
    std::vector<double> marks;
    for (Tails& component : std::span(tails_).subspan(1)) {
      marks.insert(marks.end(),
                   {component.lower(), component.upper(), component.quantile(0.5, 0.5)});
      for (const double p : {1e-20, 1e-5, 0.05}) {
        marks.insert(marks.end(), {component.quantile(p, 1 - p), component.quantile(1 - p, p)});
      }
    }
    std::ranges::sort(marks);
    marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
    return marks;
  }

  /// g(x) f(x). Then `density` gives f(x).
  double weighted(double x) {
    const double* const results = results_at(x);
    density_ = results[0];
    log_density_ = results[1];
    integrand_ = combined_ ? combined_(results + 2) : results[2];
    return density_ == 0 ? 0 : density_ * integrand_;
  }
  double density() const { return density_; }

  /// g(x) f(x) times exp(`log_factor`), which keeps its digits where f(x) alone would underflow.
  double weighted(double x, double log_factor) {
    weighted(x);
    if (log_density_ == -infinity) return 0;
    return std::copysign(std::exp(std::log(std::abs(integrand_)) + log_density_ + log_factor),
                         integrand_);
  }

  const bool discrete;

 private:
  const double* results_at(double x) {
    std::size_t place = 0;
    if (combined_ && !discrete) {
      const auto [known, is_new] = places_.try_emplace(x, results_.size());
      place = known->second;
      if (!is_new) return &results_[place];
    }
    evaluator_.parameters().back() = x;
    tape_->run();
    results_.resize(place + result_count_);
    for (std::size_t k = 0; k < result_count_; ++k) results_[place + k] = tape_->number(k);
    return &results_[place];
  }

  void add_components(const Distribution& distribution, Node x, bool is_component) {
    if (is_component) tails_.emplace_back(evaluator_, distribution, x);
    const std::vector<DistributionPointer> parts = distribution.parts();
    for (const DistributionPointer& part : parts) add_components(*part, x, parts.size() > 1);
  }

  Graph graph_;
  graph::DataSet no_data_;
  graph::Evaluator evaluator_;
  std::vector<Tails> tails_;     ///< of the whole distribution, then of any components
  graph::Tape* tape_ = nullptr;  ///< the density, its log and the integrands
  std::size_t result_count_ = 0;
  OfStatistics combined_;
  std::map<double, double> cuts_;
  std::vector<double> results_;
  std::unordered_map<double, std::size_t> places_;        ///< of each point's results
  double density_ = 0, log_density_ = 0, integrand_ = 0;  ///< at the last point
};

/// `low`, the marks strictly between, and `high`.
std::vector<double> stops_between(double low, double high, const std::vector<double>& marks) {
  std::vector<double> stops{low};
  std::ranges::copy_if(marks, std::back_inserter(stops),
                       [&](double x) { return low < x && x < high; });
  stops.push_back(high);
  return stops;
}

/// The expectation of a discrete distribution. Over a very wide range the terms change slowly, and
/// evenly spaced terms stand for the rest.
double sum_over(Standalone& distribution) {
  const double first = distribution.tails().quantile(1e-25, 1);
  const double last = distribution.tails().quantile(1, 1e-25);
  constexpr double most_terms = 4e6;
  if (!std::isfinite(last - first)) return not_a_number;
  const std::vector<double> stops = stops_between(first - 1, last, distribution.landmarks());
  long double total = 0;
  long double mass = 0;
  for (std::size_t i = 0; i + 1 < stops.size(); ++i) {
    const double count = stops[i + 1] - stops[i];
    const double terms = std::ceil(count / std::ceil(count / most_terms));
    const double stride = count / terms;
    for (std::int64_t k = 0; k < static_cast<std::int64_t>(terms); ++k) {
      const double x = stops[i] + 1 + std::floor((static_cast<double>(k) + 0.5) * stride);
      total += stride * distribution.weighted(x);
      mass += stride * distribution.density();
    }
  }
  return static_cast<double>(total / mass);
}

/// Tanh-sinh quadrature (Takahasi and Mori 1974) between quantiles, so that no mode is missed at
/// any location or scale. A piece's probability is halved until the rule's error estimate is small.
class Integral {
 public:
  explicit Integral(Standalone& distribution)
      : distribution_(distribution), landmarks_(distribution.landmarks()) {}

  double value() {
    constexpr int pieces = 8;
    double total = 0;
    for (int k = 0; k < pieces; ++k) {
      total += piece(static_cast<double>(k) / pieces, static_cast<double>(k + 1) / pieces, 0);
    }
    return infinite_ != 0 ? infinite_ : total;
  }

 private:
  struct Estimate {
    double value = 0, error = 0, size = 0;
  };

  /// Adds the integral from `origin` over one `unit`, or on from there for ever.
  void add_stretch(Estimate& total, double origin, double unit, bool is_endless) {
    const auto f = [&](double t) {
      const double term = distribution_.weighted(origin + unit * t);
      if (std::isinf(term) && std::isfinite(distribution_.density())) infinite_ = term;
      return std::isfinite(term) ? term * std::abs(unit) : 0.0;
    };
    add_integral(total, f, 0, is_endless ? infinity : 1.0);
  }

  template <class Function>
  static void add_integral(Estimate& total, const Function& f, double from, double to) {
    static boost::math::quadrature::tanh_sinh<double, Quiet> rule(7);
    Estimate own;
    total.value += rule.integrate(f, from, to, 1e-12, &own.error, &own.size);
    total.error += own.error;
    total.size += own.size;
  }

  /// The integrand in u, where x = origin + unit (e^u - 1). A tail that falls as a power of x falls
  /// as an exponential of u.
  double on_log_scale(double origin, double unit, double u) {
    return distribution_.weighted(origin + unit * std::expm1(u), u + std::log(std::abs(unit)));
  }

  /// Whether the integrand still counts some 10^8 units from `origin`.
  bool is_heavy(double origin, double unit) {
    constexpr double far = 20, negligible = 1e-16;
    const double near = std::max(std::abs(on_log_scale(origin, unit, 0.5)),
                                 std::abs(on_log_scale(origin, unit, 1)));
    const double beyond = std::abs(on_log_scale(origin, unit, far));
    return std::isfinite(beyond) && beyond > negligible * near;
  }

  /// Adds the integral in u from 0 to `last`, over spans that double.
  void add_on_log_scale(Estimate& total, double origin, double unit, double last) {
    const auto f = [&](double u) {
      const double term = on_log_scale(origin, unit, u);
      return std::isfinite(term) ? term : 0.0;
    };
    double from = 0;
    while (from < last) {
      const double to = std::min(2 * from + 1, last);
      add_integral(total, f, from, to);
      from = to;
    }
  }

  /// Much of a moment may lie beyond the greatest double. So the integral stops where squares are
  /// still finite, and goes on as that of h(u) = h(last) exp(-decay (u - last)), with the decay
  /// found there. It diverges if there is no decay.
  void add_heavy_tail(Estimate& total, double origin, double unit) {
    constexpr double farthest = 1e130, least_last = 20, step = 8, least_decay = 1e-10;
    double last = std::max(std::log(farthest / std::max(std::abs(unit), 1.0)), least_last);
    // A family's own formula may overflow or underflow sooner.
    while (last > least_last && !std::isnormal(on_log_scale(origin, unit, last)))
      last = std::max(last / 2, least_last);
    add_on_log_scale(total, origin, unit, last);
    const double height = on_log_scale(origin, unit, last);
    const double decay =
        std::log(std::abs(on_log_scale(origin, unit, last - step) / height)) / step;
    if (decay > least_decay) {
      total.value += height / decay;
    } else {
      infinite_ = std::copysign(infinity, height);
    }
  }

  /// Adds the integral from `origin` to an `end` of the support. `scale` is a distance within which
  /// much of its probability lies.
  void add_tail(Estimate& total, double origin, double end, double scale) {
    constexpr double long_tail = 1e3;  // in multiples of the scale
    const double unit = std::copysign(scale, end - origin);
    const double length = (end - origin) / unit;
    if (std::isinf(end) && is_heavy(origin, unit)) {
      add_heavy_tail(total, origin, unit);
    } else if (std::isinf(end)) {
      add_stretch(total, origin, unit, true);
    } else if (length > long_tail && std::isfinite(length)) {
      add_on_log_scale(total, origin, unit, std::log1p(length));
    } else {
      add_stretch(total, std::min(origin, end), std::abs(end - origin), false);
    }
  }

  /// A stretch to an end of the support is measured in units of the piece's median's distance.
  Estimate across(double low, double high, double middle_level) {
    const std::vector<double> stops = stops_between(low, high, landmarks_);
    Estimate total;
    for (std::size_t i = 0; i + 1 < stops.size(); ++i) {
      const bool downward = stops[i] == distribution_.tails().lower();
      if (!downward && stops[i + 1] != distribution_.tails().upper()) {
        add_stretch(total, stops[i], stops[i + 1] - stops[i], false);
        continue;
      }
      const double origin = stops[downward ? i + 1 : i];
      const double end = stops[downward ? i : i + 1];
      add_tail(total, origin, end, std::abs(distribution_.cut(middle_level) - origin));
    }
    return total;
  }

  double piece(double from, double to, int depth) {
    const double low = distribution_.cut(from);
    const double high = distribution_.cut(to);
    if (!(low < high)) return 0;
    const auto [estimate, error, size] = across(low, high, (from + to) / 2);
    scale_ = std::max(scale_, size);
    if (error <= 1e-11 * scale_ || infinite_ != 0) return estimate;
    if (depth == 30 || ++splits_ > 400) {
      const bool diverges = std::isinf(high - low) && error > 1e-4 * size;
      return diverges ? std::copysign(infinity, estimate) : estimate;
    }
    const double middle = (from + to) / 2;
    const double first_half = piece(from, middle, depth + 1);
    return first_half + piece(middle, to, depth + 1);
  }

  using Quiet = boost::math::policies::policy<
      boost::math::policies::evaluation_error<boost::math::policies::ignore_error>>;

  Standalone& distribution_;
  std::vector<double> landmarks_;
  double scale_ = 0;
  double infinite_ = 0;
  int splits_ = 0;
};

double mean_of(Standalone& distribution) {
  return distribution.discrete ? sum_over(distribution) : Integral(distribution).value();
}

class NumericalKernel final : public graph::DifferencedKernel {
 public:
  /// Without an integrand the kernel finds quantiles. The last input is then the log of a tail,
  /// negated for the upper tail.
  NumericalKernel(const Distribution& original, std::size_t extra_count,
                  const Standalone::Integrands& integrand)
      : distribution_(original, extra_count, integrand), is_quantile_(!integrand) {}

 private:
  void evaluate_values(const th_batch& batch) const override {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      batch.value[row] = is_quantile_ ? quantile(batch, row) : average(batch, row);
    }
  }

  double average(const th_batch& batch, std::size_t row) const {
    if (!distribution_.load(batch, row)) return not_a_number;
    return mean_of(distribution_);
  }

  double quantile(const th_batch& batch, std::size_t row) const {
    const std::size_t last = batch.input_count - 1;
    const double tail = batch.inputs[last][row * batch.strides[last]];
    if (!std::isfinite(tail) || !distribution_.load(batch, row)) return not_a_number;
    return distribution_.tails().quantile_of_tail(-std::abs(tail), tail > 0);
  }

  mutable Standalone distribution_;
  bool is_quantile_;
};

}  // namespace

Node numerical_quantile(const Distribution& distribution, Node p) {
  return numerical_quantile(distribution, log(p), log(1 - p));
}

Node numerical_quantile(const Distribution& distribution, Node log_below, Node log_above) {
  Nodes inputs = distribution.operands();
  inputs.push_back(select(less(log_above, log_below), -log_above, log_below));
  return call(std::make_shared<NumericalKernel>(distribution, 0, nullptr), std::move(inputs));
}

Node expectation(const Distribution& distribution, const Nodes& extra, const Integrand& integrand) {
  Nodes inputs = distribution.operands();
  inputs.insert(inputs.end(), extra.begin(), extra.end());
  // A call needs an input, even for a distribution without arguments. The constant stands for x.
  inputs.push_back(distribution.graph().constant(0));
  const auto one = [&](const Distribution& copy, NodeSpan own, Node x) {
    return Nodes{integrand(copy, own, x)};
  };
  return call(std::make_shared<NumericalKernel>(distribution, extra.size(), one),
              std::move(inputs));
}

std::function<double(OfStatistics)> means_under(const Distribution& distribution,
                                                const Statistics& statistics) {
  const auto own = std::make_shared<Standalone>(
      distribution, 0,
      [&](const Distribution& copy, NodeSpan, Node x) { return statistics(copy, x); });
  std::vector<const double*> operands;
  for (const Node operand : distribution.operands())
    operands.push_back(operand->is_constant() ? &operand->number : &not_a_number);
  const std::vector<std::uint32_t> strides(operands.size());
  const bool is_valid = own->load({.input_count = static_cast<std::uint32_t>(operands.size()),
                                   .inputs = operands.data(),
                                   .strides = strides.data()},
                                  0);
  return [own, is_valid](OfStatistics function) {
    own->combine_by(std::move(function));
    return is_valid ? mean_of(*own) : not_a_number;
  };
}

}  // namespace thetahat::distributions
