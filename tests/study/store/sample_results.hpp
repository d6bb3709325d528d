// Results made by hand, for the tests of the store and of the layers that read it.
#pragma once

#include <algorithm>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "base/errors/status.hpp"
#include "study/store/store.hpp"

namespace thetahat::testing {

inline constexpr double none = std::numeric_limits<double>::quiet_NaN();
inline constexpr double inf = std::numeric_limits<double>::infinity();

struct SampleEstimate {
  double estimate = none;
  double se = none;
  double lower = none;
  double upper = none;
  double truth = none;
  double truth_cdf = none;
};

struct SampleFit {
  std::vector<SampleEstimate> estimates;
  Status status = Status::ok;
  std::string message;
  double log_likelihood = none;
};

using SampleFits = std::vector<SampleFit>;

/// Every fit has 10 rows that weigh 20, and a free parameter for each estimand.
inline store::Block block_of(const SampleFits& fits, store::Range range) {
  store::Block block;
  block.reset(range, fits.front().estimates.size());
  for (std::size_t row = 0; row < range.count; ++row) {
    const SampleFit& fit = fits[range.first + row];
    block.column(store::FitField::status)[row] = static_cast<double>(fit.status);
    block.column(store::FitField::message)[row] = static_cast<double>(block.intern(fit.message));
    block.column(store::FitField::rows)[row] = 10;
    block.column(store::FitField::weight)[row] = 20;
    block.column(store::FitField::free_parameters)[row] = static_cast<double>(fit.estimates.size());
    block.column(store::FitField::log_likelihood)[row] = fit.log_likelihood;
    block.column(store::FitField::objective)[row] = none;
    block.column(store::FitField::iterations)[row] = 3;
    block.column(store::FitField::evaluations)[row] = 100'000;
    for (const store::FitField field :
         {store::FitField::kolmogorov_smirnov, store::FitField::anderson_darling,
          store::FitField::log_evidence, store::FitField::max_rhat, store::FitField::min_ess,
          store::FitField::divergences}) {
      block.column(field)[row] = none;
    }
    for (std::size_t estimand = 0; estimand < fit.estimates.size(); ++estimand) {
      const SampleEstimate& sample = fit.estimates[estimand];
      block.column(estimand, store::EstimandField::estimate)[row] = sample.estimate;
      block.column(estimand, store::EstimandField::se)[row] = sample.se;
      block.column(estimand, store::EstimandField::lower)[row] = sample.lower;
      block.column(estimand, store::EstimandField::upper)[row] = sample.upper;
      block.column(estimand, store::EstimandField::truth)[row] = sample.truth;
      block.column(estimand, store::EstimandField::truth_cdf)[row] = sample.truth_cdf;
      block.column(estimand, store::EstimandField::degrees_of_freedom)[row] = none;
      block.column(estimand, store::EstimandField::p_value)[row] = none;
      block.column(estimand, store::EstimandField::denominator)[row] = none;
    }
  }
  return block;
}

inline std::string packed(const store::Block& block) {
  std::string bytes;
  block.pack(bytes);
  return bytes;
}

inline void add_range(store::Store& store, const std::string& key, const SampleFits& fits,
                      store::Range range) {
  store.add(key, range, packed(block_of(fits, range)));
}

/// Adds all the fits, in blocks whose sizes and order follow the seed.
inline void add_cut_at_random(store::Store& store, const std::string& key, const SampleFits& fits,
                              unsigned seed) {
  std::mt19937 random(seed);
  std::vector<store::Range> ranges;
  for (std::uint64_t first = 0; first < fits.size(); first = ranges.back().end()) {
    const std::uint64_t longest = 1U << random() % 13;
    ranges.push_back({first, std::min(1 + random() % longest, fits.size() - first)});
  }
  std::shuffle(ranges.begin(), ranges.end(), random);
  for (const store::Range range : ranges) add_range(store, key, fits, range);
}

/// Fits of two estimands, a tenth of them failed, with many different messages.
inline SampleFits random_fits(std::size_t count) {
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32 * 3; };
  SampleFits fits(count);
  for (SampleFit& fit : fits) {
    for (const double truth : {1.0, uniform()}) {
      const double estimate = uniform(), se = random() % 20 == 0 ? none : uniform();
      fit.estimates.push_back({estimate, se, estimate - se, estimate + se, truth});
    }
    fit.log_likelihood = -uniform();
    if (random() % 10 != 0) continue;
    fit.status = random() % 2 == 0 ? Status::invalid_data : Status::no_maximum;
    fit.message = "line " + std::to_string(random() % 50);
  }
  return fits;
}

}  // namespace thetahat::testing
