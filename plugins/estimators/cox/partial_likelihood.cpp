#include "partial_likelihood.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <thetahat/sizes.hpp>
#include <utility>

namespace thetahat::cox {
namespace {

/// A sum that subjects join and leave. It carries its rounding error (Knuth's two-sum), so that one
/// of great risk can leave without taking the others' digits.
struct RunningSum {
  double sum = 0, error = 0;

  void add(double term) {
    const double next = sum + term, part = next - sum;
    error += (sum - (next - part)) + (term - part);
    sum = next;
  }
  double value() const { return sum + error; }
};

/// A weighted sum of logarithms. Factors of weight 1 are multiplied for as long as that is safe.
struct LogSum {
  static constexpr double least = 1e-100, greatest = 1e100;
  double sum = 0, product = 1;

  void add(double weight, double factor) {
    const double next = product * factor;
    if (weight == 1 && next > least && next < greatest) {
      product = next;
    } else {
      sum += weight == 1 ? std::log(std::exchange(product, 1)) + std::log(factor)
                         : weight * std::log(factor);
    }
  }
  double value() const { return sum + std::log(product); }
};

}  // namespace

/// Adds minus the set's part of the log likelihood to `logs`.
inline PartialLikelihood::Sums PartialLikelihood::sums_of(const RiskSets::Set& set, double at_risk,
                                                          double of_events, auto& logs) const {
  if (!is_efron_ || set.events == 1) {
    const double inverse = 1 / at_risk, hazard = set.event_weight * inverse;
    logs.add(set.event_weight, at_risk);
    return {.hazard = hazard, .a = hazard * inverse};
  }
  const double weight = set.event_weight / set.events;
  Sums sums;
  for (std::uint64_t k = 0; k < static_cast<std::uint64_t>(set.events); ++k) {
    const double f = static_cast<double>(k) / set.events, total = at_risk - f * of_events;
    const double inverse = 1 / total, hazard = weight * inverse, square = hazard * inverse;
    logs.add(weight, total);
    sums = {sums.hazard + hazard, sums.spared + f * hazard, sums.a + square, sums.b + f * square,
            sums.c + f * f * square};
  }
  return sums;
}

/// Gives minus the stratum's log likelihood.
double PartialLikelihood::find_hazards(const RiskSets::Stratum& stratum) {
  const double greatest =
      *std::max_element(eta.begin() + stratum.first_subject, eta.begin() + stratum.end_subject);
  double value = 0;
  for (std::uint32_t i = stratum.first_subject; i < stratum.end_subject; ++i) {
    const RiskSets::Subject& subject = sets_.subjects[i];
    risks_[i] = subject.weight * std::exp(eta[i] - greatest);
    const std::array parts{0.0, subject.weight * (eta[i] - greatest)};
    value -= parts[subject.has_event ? 1 : 0];  // A branch on an event could not be predicted.
  }
  RunningSum at_risk;
  LogSum logs;
  std::uint32_t joined = stratum.first_subject, left = joined;
  for (std::uint32_t k = stratum.first_set; k < stratum.end_set; ++k) {
    const RiskSets::Set& set = sets_.sets[k];
    double of_events = 0;
    for (; joined < set.joined; ++joined) {
      at_risk.add(risks_[joined]);
      of_events += static_cast<double>(sets_.subjects[joined].has_event) * risks_[joined];
    }
    for (; left < set.left; ++left) at_risk.add(-risks_[sets_.leavers[left]]);
    sums_[k] = sums_of(set, at_risk.value(), of_events, logs);
  }
  double hazard = cumulative_[stratum.end_set] = 0;
  sums_[stratum.end_set] = {};
  for (std::uint32_t k = stratum.end_set; k-- > stratum.first_set;)
    cumulative_[k] = hazard += sums_[k].hazard;
  return value + logs.value();
}

/// Calls visit(k) once `s_` and `e_` are those of the set k.
template <class Visit>
void PartialLikelihood::for_each_set(const RiskSets::Stratum& stratum, auto size, Visit visit) {
  s_.assign(size, 0);
  e_.resize(size);
  std::uint32_t joined = stratum.first_subject, left = joined;
  for (std::uint32_t k = stratum.first_set; k < stratum.end_set; ++k) {
    const bool has_ties = is_efron_ && sets_.sets[k].events > 1;
    if (has_ties) std::ranges::fill(e_, 0);
    for (; joined < sets_.sets[k].joined; ++joined) {
      const double* const own = &x[joined * size];
      for (std::size_t j = 0; j < size; ++j) s_[j] += risks_[joined] * own[j];
      if (!has_ties || !sets_.subjects[joined].has_event) continue;
      for (std::size_t j = 0; j < size; ++j) e_[j] += risks_[joined] * own[j];
    }
    for (; left < sets_.sets[k].left; ++left) {
      const std::uint32_t i = sets_.leavers[left];
      for (std::size_t j = 0; j < size; ++j) s_[j] -= risks_[i] * x[i * size + j];
    }
    visit(k);
  }
}

/// Fills `cumulative_means_` and `spared_means_`, and also `means` unless that is null.
void PartialLikelihood::accumulate_means(auto size, double* means) {
  cumulative_means_.resize(sets_.sets.size() * size);
  spared_means_.resize(cumulative_means_.size());
  for (const RiskSets::Stratum& stratum : sets_.strata) {
    for_each_set(stratum, size, [&](std::uint32_t k) {
      const Sums sums = sums_[k];
      if (sums.b == 0 && means == nullptr) {
        for (std::size_t j = 0; j < size; ++j) cumulative_means_[k * size + j] = sums.a * s_[j];
        return;
      }
      for (std::size_t j = 0; j < size; ++j) {
        const double s = s_[j], e = sums.b == 0 ? 0 : e_[j];
        cumulative_means_[k * size + j] = sums.a * s - sums.b * e;
        spared_means_[k * size + j] = sums.b * s - sums.c * e;
        if (means != nullptr)
          means[k * size + j] = (sums.hazard * s - sums.spared * e) / sets_.sets[k].event_weight;
      }
    });
    std::fill_n(cumulative_means_.begin() + stratum.end_set * size, size, 0);
    for (std::size_t k = stratum.end_set; k-- > stratum.first_set;) {
      double* const own = &cumulative_means_[k * size];
      for (std::size_t j = 0; j < size; ++j) own[j] += own[size + j];
    }
  }
}

/// Sets `s_` to the sum, over the subject's sets, of its own hazard times the set's mean of x.
inline void PartialLikelihood::take_expected_mean(std::size_t i, auto size) {
  const RiskSets::Subject& subject = sets_.subjects[i];
  const std::size_t first = subject.first_set * size, end = subject.end_set * size;
  const double risk = risks_[i];
  for (std::size_t j = 0; j < size; ++j)
    s_[j] = risk * (cumulative_means_[first + j] - cumulative_means_[end + j]);
  if (sums_[subject.first_set].b == 0 || !subject.has_event) return;
  for (std::size_t j = 0; j < size; ++j) s_[j] -= risk * spared_means_[first + j];
}

/// Each subject's residual, and its part of the gradient and of the lower triangle. That part is x
/// (x expected - expected mean)', so the zeros of a factor's indicators cost nothing.
void PartialLikelihood::add_subjects(auto size, double* __restrict gradient,
                                     double* __restrict hessian) {
  constexpr std::size_t most_dense = 8;
  for (std::size_t i = 0; i < residuals_.size(); ++i) {
    const RiskSets::Subject& subject = sets_.subjects[i];
    const double events = subject.has_event, spared = events * sums_[subject.first_set].spared;
    const double expected =
        risks_[i] * (cumulative_[subject.first_set] - cumulative_[subject.end_set] - spared);
    const double residual = residuals_[i] = events * subject.weight - expected;
    const double* const own = &x[i * size];
    for (std::size_t j = 0; j < size; ++j) gradient[j] -= residual * own[j];
    if (hessian == nullptr) continue;
    take_expected_mean(i, size);
    double* __restrict const partner = s_.data();
    for (std::size_t j = 0; j < size; ++j) {
      partner[j] = expected * own[j] - partner[j];
      if (size > most_dense && own[j] == 0) continue;
      for (std::size_t l = 0; l <= j; ++l) hessian[j * size + l] += own[j] * partner[l];
    }
  }
}

double PartialLikelihood::evaluate(double* gradient, double* hessian) {
  const std::size_t count = sets_.subjects.size();
  risks_.resize(count);
  residuals_.resize(count);
  sums_.resize(sets_.sets.size());
  cumulative_.resize(sets_.sets.size());
  double value = 0;
  for (const RiskSets::Stratum& stratum : sets_.strata) value += find_hazards(stratum);
  if (!std::isfinite(value)) return std::numeric_limits<double>::infinity();
  if (gradient == nullptr) return value;

  std::fill_n(gradient, size_, 0);
  if (hessian != nullptr) std::fill_n(hessian, size_ * size_, 0);
  sdk::with_size(size_, [&](auto size) {
    if (hessian != nullptr) accumulate_means(size, nullptr);
    add_subjects(size, gradient, hessian);
  });
  if (hessian == nullptr) return value;
  for (std::size_t j = 0; j < size_; ++j) {
    for (std::size_t l = 0; l < j; ++l) hessian[l * size_ + j] = hessian[j * size_ + l];
  }
  return value;
}

void PartialLikelihood::add_scores(double* scores) {
  std::vector<double> gradient(size_);
  evaluate(gradient.data(), nullptr);
  std::vector<double> means(sets_.sets.size() * size_);
  accumulate_means(size_, means.data());
  for (std::size_t i = 0; i < sets_.subjects.size(); ++i) {
    const RiskSets::Subject& subject = sets_.subjects[i];
    take_expected_mean(i, size_);
    for (std::size_t j = 0; j < size_; ++j) {
      double score = residuals_[i] * x[i * size_ + j] + s_[j];
      if (subject.has_event) score -= subject.weight * means[subject.first_set * size_ + j];
      scores[subject.row * size_ + j] += score;
    }
  }
}

}  // namespace thetahat::cox
