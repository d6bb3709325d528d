// An estimator, in those of its studies that it accepts.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/plugin_check/estimator_studies.hpp"
#include "app/plugin_check/fits.hpp"
#include "app/plugin_check/sampling_checks.hpp"
#include "base/errors/input_error.hpp"
#include "base/loader/estimator_traits.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr std::uint64_t few_fits = 4, many_fits = 1000, many_posteriors = 300;

void check_estimand(const store::Block& block, std::size_t k, const std::string& name) {
  const auto field = [&](store::EstimandField which) { return block.column(k, which)[0]; };
  if (std::isnan(field(store::EstimandField::estimate)))
    throw CheckFailure(fmt::format("'{}' has no estimate", name));
  if (field(store::EstimandField::se) < 0)
    throw CheckFailure(fmt::format("'{}' has a negative standard error", name));
  if (field(store::EstimandField::lower) > field(store::EstimandField::upper))
    throw CheckFailure(fmt::format("the interval of '{}' ends before it starts", name));
  if (std::abs(field(store::EstimandField::p_value) - 0.5) > 0.5)
    throw CheckFailure(fmt::format("the p-value of '{}' is not between 0 and 1", name));
}

void check_outputs(Fits& fits) {
  for (std::uint64_t replication = 0; replication < few_fits; ++replication) {
    const store::Block block = fits.fit(replication);
    if (!usable(status_of(block))) throw CheckFailure(describe_failure(block));
    for (std::size_t k = 0; k < block.estimands(); ++k)
      check_estimand(block, k, fits.cell().estimands[k].name);
    for (std::size_t k = 0; k < block.scores(); ++k) {
      if (fits.cell().scores[k].role == store::ScoreEntry::Role::test_risk &&
          std::isnan(block.score(k)[0]))
        throw CheckFailure("a prediction is not a number");
    }
  }
}

void check_repeatable(Fits& used) {
  const auto packed = [](const store::Block& block) {
    std::string bytes;
    block.pack(bytes);
    return bytes;
  };
  for (std::uint64_t replication = 0; replication < few_fits; ++replication) {
    if (packed(used.fit(replication)) != packed(Fits(used.plan(), used.method()).fit(replication)))
      throw CheckFailure("one data set gives two results, as if a fit remembers another");
  }
}

Sampled sampled_of(const std::vector<store::Block>& fits, std::size_t k, std::string name) {
  using Field = store::EstimandField;
  const auto all = [&](Field field) {
    std::vector<double> values;
    values.reserve(fits.size());
    for (const store::Block& fit : fits) values.push_back(fit.column(k, field)[0]);
    return values;
  };
  return {std::move(name),   all(Field::estimate), all(Field::se),       all(Field::lower),
          all(Field::upper), all(Field::truth),    all(Field::truth_cdf)};
}

class EstimatorTrial {
 public:
  EstimatorTrial(const th_estimator& estimator, const Setting& setting)
      : estimator_(estimator), setting_(setting), traits_(estimator) {}

  /// An estimator refuses a standard study as it is planned, or by an error in its fits. If all
  /// end in such errors, that is its fault.
  void in_each(const std::vector<Study>& studies,
               const std::function<void(const Study&, Fits&)>& check) const {
    std::string refusal, error;
    bool is_any_accepted = false;
    for (const Study& study : studies) {
      try {
        const plan::Plan plan(read_experiment(study.text), setting_.registry);
        if (const store::Block first = Fits(plan, study.method).fit(0);
            study.is_standard && status_of(first) == Status::error) {
          error = fmt::format("for {}, {}", study.label, describe_failure(first));
          continue;
        }
        Fits fits(plan, study.method);
        check(study, fits);
        is_any_accepted = true;
      } catch (const InputError& reason) {
        refusal = reason.what();
      } catch (const CheckFailure& failure) {
        throw CheckFailure(fmt::format("for {}, {}", study.label, failure.what()));
      }
    }
    if (is_any_accepted) return;
    if (!error.empty())
      throw CheckFailure(error + "; for other data or options, give --with FILE.toml");
    throw Inapplicable("it refuses every standard study, as in " +
                       refusal.substr(0, refusal.find('\n')));
  }

  void check(void (*of_fits)(Fits&)) const {
    in_each(studies_of(estimator_, setting_),
            [&](const Study& /*study*/, Fits& fits) { of_fits(fits); });
  }

  void check_sampling() const {
    const std::vector<Study> studies = studies_of(estimator_, setting_);
    bool has_judged = false;
    in_each(studies, [&](const Study& study, Fits& fits) {
      if (fits.plan().experiment().replications == 1 ||
          (has_judged && study.is_standard && traits_.gives_posterior))
        return;
      const std::vector<store::Block> all = many_of(fits, studies.size());
      for (std::size_t k = 0; k < fits.cell().estimands.size() && !all.empty(); ++k) {
        const store::EstimandEntry& estimand = fits.cell().estimands[k];
        if (estimand.is_test || estimand.is_check) continue;
        Sampled sampled = sampled_of(all, k, estimand.name);
        if (study.is_standard && &study == studies.data() && traits_.reads_row_expressions &&
            estimates_centre(k))
          sampled.truths.assign(all.size(), standard_centre);
        has_judged |= check_bias(sampled);
        has_judged |= check_errors(sampled, all[0].column(store::FitField::rows)[0]);
        has_judged |= check_coverage(sampled, fits.plan().catalogue().level);
      }
    });
    if (!has_judged)
      throw Inapplicable(
          "no estimate has a known truth or an error; give a study with --with FILE.toml");
  }

  void check_posterior() const {
    bool has_judged = false;
    in_each({study_of_prior(estimator_)}, [&](const Study& /*study*/, Fits& fits) {
      has_judged = check_calibration(sampled_of(many_of(fits, 1), 0, "mu"));
    });
    if (!has_judged) throw Inapplicable("too few of its fits are usable, or done in time");
  }

 private:
  static constexpr double standard_centre = 2;  ///< of the column in the first standard study

  /// All the studies together take at most a third of the check's time.
  std::vector<store::Block> many_of(Fits& fits, std::size_t studies) const {
    return fits.usable_fits(
        traits_.gives_posterior ? many_posteriors : many_fits,
        std::chrono::duration<double>(setting_.seconds / (3.0 * static_cast<double>(studies))));
  }

  /// Whether an estimand moves about as far as a normal column's centre does, and not with its
  /// spread.
  bool estimates_centre(std::size_t estimand) const {
    constexpr double shift = 8, allowed_slope = 0.25, monte_carlo_errors = 4;
    std::vector<Moments> found;
    for (const Study& study : {study_of_column(estimator_, standard_centre, 1),
                               study_of_column(estimator_, standard_centre, 4),
                               study_of_column(estimator_, standard_centre + shift, 1)}) {
      const plan::Plan plan(read_experiment(study.text), setting_.registry);
      Fits fits(plan, 0);
      found.emplace_back(sampled_of(many_of(fits, 3), estimand, "").estimates);
    }
    return std::abs(found[1].mean - found[0].mean) <= monte_carlo_errors * found[1].error() &&
           std::abs((found[2].mean - found[0].mean) / shift - 1) <= allowed_slope;
  }

  const th_estimator& estimator_;
  const Setting& setting_;
  loader::EstimatorTraits traits_;
};

}  // namespace

std::vector<Check> checks_of(const th_estimator& estimator, const Setting& setting) {
  const EstimatorTrial trial(estimator, setting);
  std::vector<Check> checks{{"outputs", [trial] { trial.check(check_outputs); }},
                            {"determinism", [trial] { trial.check(check_repeatable); }},
                            {"bias, errors and coverage", [trial] { trial.check_sampling(); }}};
  if (loader::EstimatorTraits(estimator).gives_posterior)
    checks.push_back({"calibration", [trial] { trial.check_posterior(); }});
  return checks;
}

}  // namespace thetahat::plugin_check
