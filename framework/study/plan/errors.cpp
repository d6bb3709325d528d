#include "study/plan/errors.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/model/outcome_moments.hpp"

namespace thetahat::plan {
namespace {

using experiment::ErrorKind;
using experiment::IntervalKind;

constexpr const char* resample_rows = R"(resample the rows: interval = "percentile" or "bca")";

/// Whether the host can make errors from each row's score.
bool has_scores(const experiment::MethodEntry& entry, const loader::EstimatorTraits& traits) {
  return (traits.fits_model || entry.loss || traits.gives_scores) && !traits.solves_equations &&
         !traits.gives_posterior;
}

void check_posterior(const char* estimator, const experiment::MethodEntry& entry) {
  const auto refuse = [&](const Location& where, const char* what) {
    throw InputError(where,
                     fmt::format("{} takes its errors and intervals from the posterior", estimator),
                     fmt::format("remove {}", what));
  };
  if (entry.se && entry.se != ErrorKind::observed) refuse(entry.se_where, "'se'");
  if (entry.interval != IntervalKind::transformed) refuse(entry.interval_where, "'interval'");
  for (const experiment::DeriveEntry& derived : entry.derive) {
    if (derived.se || derived.lower || derived.upper)
      refuse(derived.name.where, "this estimand's 'se', 'lower' and 'upper'");
    if (derived.df || derived.p_value)
      refuse(derived.name.where, "this estimand's 'df' and 'p_value'");
  }
}

void check_written_errors(const fit::Method& method, const experiment::MethodEntry& entry) {
  if (!entry.se || entry.se == ErrorKind::observed) return;
  const char* const estimator = method.estimator->name;
  if (method.traits.solves_equations) {
    throw InputError(entry.se_where,
                     fmt::format("{} takes its errors from its own equations", estimator),
                     R"(remove 'se'; for clusters, set interval = "percentile" or "bca")");
  }
  if (is_bootstrap(entry.interval))
    throw InputError(entry.se_where, "a bootstrap gives standard errors of its own", "remove 'se'");
  if (!has_scores(entry, method.traits)) {
    throw InputError(entry.se_where,
                     fmt::format("these errors need a likelihood, and {} has none", estimator),
                     resample_rows);
  }
}

void check_written_degrees(const experiment::MethodEntry& entry) {
  for (const experiment::DeriveEntry& derived : entry.derive) {
    if (!derived.df || derived.p_value ||
        !(derived.lower || derived.upper || is_bootstrap(entry.interval)))
      continue;
    throw InputError(derived.df->where, "'df' makes a t interval, and this estimand has another",
                     "remove one of them");
  }
}

void check_interval(const fit::Method& method, const experiment::MethodEntry& entry,
                    bool has_clusters) {
  const auto refuse = [&](const std::string& reason, const char* advice = resample_rows) {
    throw InputError(entry.interval_where, reason, advice);
  };
  const char* const estimator = method.estimator->name;
  const bool is_parametric = entry.interval == IntervalKind::parametric;
  if (entry.interval == IntervalKind::profile && method.traits.solves_equations) {
    refuse(fmt::format("{} has no likelihood to profile", estimator),
           R"(remove 'interval', or choose a bootstrap such as "bca")");
  }
  if (is_parametric && method.traits.has_own_likelihood)
    refuse(fmt::format("{} has no model to draw outcomes from", estimator));
  if ((is_parametric || entry.interval == IntervalKind::profile) && !method.traits.fits_model &&
      !method.traits.has_own_likelihood)
    refuse(fmt::format("this interval needs a likelihood, and {} has none", estimator));
  if (is_parametric && method.weights)
    refuse("a parametric bootstrap draws one outcome a row, so it cannot take weights");
  if (is_parametric && has_clusters && !entry.se) {
    refuse("a parametric bootstrap draws the rows independently, and these have clusters",
           R"(resample the clusters: interval = "percentile" or "bca"; or, if the rows are )"
           R"(independent, add se = "observed")");
  }
}

}  // namespace

bool errors_use_clusters(const experiment::MethodEntry& entry,
                         const loader::EstimatorTraits& traits) {
  if (entry.interval == IntervalKind::percentile || entry.interval == IntervalKind::bca)
    return true;
  return entry.se ? uses_scores(*entry.se) : has_scores(entry, traits) && !entry.penalty;
}

void choose_errors(fit::Method& method, const experiment::MethodEntry& entry, bool has_clusters) {
  if (method.traits.gives_posterior) check_posterior(method.estimator->name, entry);
  check_written_errors(method, entry);
  check_written_degrees(entry);
  check_interval(method, entry, has_clusters);

  method.se = entry.se.value_or(ErrorKind::observed);
  // The model's own errors would take the weights as counts.
  if (entry.weights && entry.se == ErrorKind::observed && has_scores(entry, method.traits))
    method.se = ErrorKind::sandwich;
  if (entry.se) return;
  const auto withhold = [&](std::string why) {
    method.se = ErrorKind::none;
    if (!is_bootstrap(entry.interval)) method.why_no_errors = std::move(why);
  };
  if (entry.penalty) {
    withhold(
        "a penalty biases the estimates, so they have no errors unless 'se' or a bootstrap "
        "asks for them");
  } else if (method.traits.has_own_likelihood && !method.traits.gives_scores &&
             !method.are_weights_counts) {
    withhold(fmt::format(R"({} has no errors for such weights; interval = "percentile" gives them)",
                         method.estimator->name));
  } else if (has_clusters && (method.traits.solves_equations ||
                              (method.traits.has_own_likelihood && !method.traits.gives_scores))) {
    withhold(fmt::format(R"({} has no errors for clusters; interval = "percentile" resamples them)",
                         method.estimator->name));
  } else if (has_scores(entry, method.traits)) {
    if (entry.loss) method.se = ErrorKind::sandwich;
    if (method.cluster || !method.are_weights_counts) method.se = ErrorKind::robust;
    if (!errors_use_clusters(entry, method.traits)) method.se = ErrorKind::observed;
  }
}

void check_errors(const fit::Method& method, const experiment::MethodEntry& entry) {
  if (method.se == ErrorKind::dispersion && !outcome_moments(method.model)) {
    throw InputError(entry.se_where,
                     "a dispersion needs one outcome that is a single number, from a family with "
                     "formulas for its mean and variance",
                     R"(se = "robust" needs neither)");
  }
  if (entry.interval == IntervalKind::profile && !kinks_of(method).empty()) {
    throw InputError(entry.interval_where,
                     "a profile needs a smooth likelihood and prior, and these have corners",
                     R"(choose a bootstrap such as "percentile")");
  }
}

void check_test_of_clusters(const fit::Method& method, const experiment::MethodEntry& entry,
                            const std::optional<Name>& cluster) {
  if (!cluster || entry.se == ErrorKind::observed || method.traits.runs_a_program ||
      std::ranges::count(method.input_names, cluster->text, &Name::text) > 0)
    return;
  throw InputError(
      entry.estimator.name.where,
      fmt::format("{} takes the rows as independent, and these have clusters",
                  method.estimator->name),
      R"(fit a model, whose errors allow for them; or, to ignore them, add se = "observed")");
}

}  // namespace thetahat::plan
