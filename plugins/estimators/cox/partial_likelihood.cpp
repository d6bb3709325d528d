#include "partial_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <thetahat/sizes.hpp>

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

}  // namespace

/// Gives minus the set's part of the log likelihood.
double PartialLikelihood::add_set(const RiskSets::Set& set, double at_risk, double of_events,
                                  Sums& sums) const {
  const auto terms = static_cast<std::uint64_t>(is_efron_ ? set.events : 1);
  const double weight = terms == 1 ? set.event_weight : set.event_weight / set.events;
  double value = 0;
  sums = {};
  for (std::uint64_t k = 0; k < terms; ++k) {
    const double f = k == 0 ? 0 : static_cast<double>(k) / set.events,
                 total = at_risk - f * of_events;
    const double inverse = 1 / total, hazard = weight * inverse, square = hazard * inverse;
    value += weight * std::log(total);
    sums = {sums.hazard + hazard, sums.spared + f * hazard, sums.a + square, sums.b + f * square,
            sums.c + f * f * square};
  }
  return value;
}

/// Gives minus the stratum's log likelihood.
double PartialLikelihood::find_hazards(const RiskSets::Stratum& stratum) {
  const double greatest =
      *std::max_element(eta.begin() + stratum.first_subject, eta.begin() + stratum.end_subject);
  double value = 0;
  for (std::uint32_t i = stratum.first_subject; i < stratum.end_subject; ++i) {
    const RiskSets::Subject& subject = sets_.subjects[i];
    risks_[i] = subject.weight * std::exp(eta[i] - greatest);
    value -= subject.has_event ? subject.weight * (eta[i] - greatest) : 0;
  }
  RunningSum at_risk;
  std::uint32_t joined = stratum.first_subject, left = joined;
  for (std::uint32_t k = stratum.first_set; k < stratum.end_set; ++k) {
    const RiskSets::Set& set = sets_.sets[k];
    double of_events = 0;
    for (; joined < set.joined; ++joined) {
      at_risk.add(risks_[joined]);
      of_events += sets_.subjects[joined].has_event ? risks_[joined] : 0;
    }
    for (; left < set.left; ++left) at_risk.add(-risks_[sets_.leavers[left]]);
    value += add_set(set, at_risk.value(), of_events, sums_[k]);
  }
  cumulative_[stratum.end_set] = 0;
  for (std::uint32_t k = stratum.end_set; k-- > stratum.first_set;)
    cumulative_[k] = cumulative_[k + 1] + sums_[k].hazard;
  return value;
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

/// From the lower triangle, the outer products of the sets' weighted means of x.
void PartialLikelihood::subtract_means(const RiskSets::Stratum& stratum, auto size,
                                       double* __restrict hessian) {
  for_each_set(stratum, size, [&](std::uint32_t k) {
    const Sums& sums = sums_[k];
    for (std::size_t j = 0; j < size; ++j) {
      double* const row = hessian + j * size;
      if (sums.b == 0) {
        for (std::size_t l = 0; l <= j; ++l) row[l] -= sums.a * s_[j] * s_[l];
        continue;
      }
      const double of_s = sums.a * s_[j] - sums.b * e_[j], of_e = sums.c * e_[j] - sums.b * s_[j];
      for (std::size_t l = 0; l <= j; ++l) row[l] -= of_s * s_[l] + of_e * e_[l];
    }
  });
}

/// Each subject's residual, and its part of the gradient and of the lower triangle.
void PartialLikelihood::add_subjects(auto size, double* __restrict gradient,
                                     double* __restrict hessian) {
  for (std::size_t i = 0; i < residuals_.size(); ++i) {
    const RiskSets::Subject& subject = sets_.subjects[i];
    const double spared = subject.has_event ? sums_[subject.first_set].spared : 0;
    const double expected =
        risks_[i] * (cumulative_[subject.first_set] - cumulative_[subject.end_set] - spared);
    residuals_[i] = (subject.has_event ? subject.weight : 0) - expected;
    const double* const own = &x[i * size];
    for (std::size_t j = 0; j < size; ++j) gradient[j] -= residuals_[i] * own[j];
    for (std::size_t j = 0; hessian != nullptr && j < size; ++j) {
      for (std::size_t l = 0; l <= j; ++l) hessian[j * size + l] += expected * own[j] * own[l];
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
    add_subjects(size, gradient, hessian);
    if (hessian == nullptr) return;
    for (const RiskSets::Stratum& stratum : sets_.strata) subtract_means(stratum, size, hessian);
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
  // By set: the mean of x; and the hazard times that mean, from the start and spared to its events.
  std::vector<double> means(sets_.sets.size() * size_), cumulative(means.size()),
      spared(means.size());
  for (const RiskSets::Stratum& stratum : sets_.strata) {
    for_each_set(stratum, size_, [&](std::uint32_t k) {
      const Sums& sums = sums_[k];
      for (std::size_t j = 0; j < size_; ++j) {
        const double e = sums.b == 0 ? 0 : e_[j];
        means[k * size_ + j] = (sums.hazard * s_[j] - sums.spared * e) / sets_.sets[k].event_weight;
        cumulative[k * size_ + j] = sums.a * s_[j] - sums.b * e;
        spared[k * size_ + j] = sums.b * s_[j] - sums.c * e;
      }
    });
    for (std::size_t place = stratum.end_set * size_; place-- > stratum.first_set * size_;)
      cumulative[place] += cumulative[place + size_];
  }
  for (std::size_t i = 0; i < sets_.subjects.size(); ++i) {
    const RiskSets::Subject& subject = sets_.subjects[i];
    const std::size_t first = subject.first_set * size_, end = subject.end_set * size_;
    for (std::size_t j = 0; j < size_; ++j) {
      double score = residuals_[i] * x[i * size_ + j] +
                     risks_[i] * (cumulative[first + j] - cumulative[end + j]);
      if (subject.has_event)
        score -= subject.weight * means[first + j] + risks_[i] * spared[first + j];
      scores[subject.row * size_ + j] += score;
    }
  }
}

}  // namespace thetahat::cox
