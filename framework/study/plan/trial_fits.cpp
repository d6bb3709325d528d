#include "study/plan/trial_fits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>

#include "base/errors/input_error.hpp"
#include "base/os/channel.hpp"
#include "base/os/process.hpp"
#include "inference/fit/single_fit.hpp"
#include "study/plan/procedure.hpp"
#include "study/scenario/data_sets.hpp"

namespace thetahat::plan {
namespace {

/// So many simulated data sets are tried for one that can be fitted.
constexpr std::uint64_t most_trial_replications = 20;

struct TrialOutcome {
  Status status = Status::crashed;
  bool has_read_weights = false;
  std::optional<bool> has_own_objective;
};

/// A resample's frequencies, with as little change as will show a 2 and a 0 to the estimator.
numerics::Buffer trial_frequencies(const graph::DataSet& data, const double* weights,
                                   bool are_counts, const RowList& kept) {
  numerics::Buffer frequencies(data.capacity + 1);
  for (std::size_t row = 0; row < data.rows; ++row) {
    const double weight = weights != nullptr ? weights[row] : 1;
    frequencies[row] = !(weight > 0) ? 0 : are_counts ? weight : 1;
  }
  std::vector<std::size_t> present;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (frequencies[kept[i]] > 0) present.push_back(kept[i]);
  }
  if (present.size() < 2) return frequencies;
  // Another row in each replication, in case the fit cannot do without one.
  const std::size_t omitted = (present.size() / 2 + data.stream.replication) % present.size();
  frequencies[present[omitted]] = 0;
  frequencies[present[(omitted + 1) % present.size()]] += 1;
  return frequencies;
}

TrialOutcome fit_here(const fit::Method& method, bool is_refit, const TrialSetting& setting,
                      std::uint32_t replication) {
  const scenario::ScenarioData& scenario = setting.of_method.data;
  const MethodPlan& plan = setting.plan;
  scenario::Slots slots = plan.slots;
  for (const MethodPlan& earlier : setting.of_method.earlier)
    slots.insert(earlier.slots.begin(), earlier.slots.end());
  scenario::DataGenerator generator(scenario, slots);
  generator.generate(replication);
  graph::DataSet data = generator.data();
  numerics::Buffer frequencies;
  if (is_refit) {
    const Node weights = plan.method.of_data().weights;
    frequencies = trial_frequencies(data, weights ? data.columns[weights->index] : nullptr,
                                    scenario.are_weights_counts(), plan.kept);
    data.columns.push_back(frequencies.data());
  }
  const std::span<const MethodPlan> earlier = setting.of_method.earlier;
  procedures::Stages stages(earlier.size(), [&](std::size_t m, procedures::Stages& all) {
    const fit::Context context{*earlier[m].graph, data, nullptr, {}, earlier[m].tested_values};
    return is_refit ? make_refit(earlier[m], context, all)
                    : make_procedures(earlier.first(m + 1), context, nullptr, all);
  });
  fit::SingleFit* single = nullptr;
  const auto make = [&](const fit::Context& context) {
    auto made = std::make_unique<fit::SingleFit>(method, context);
    single = made.get();
    return made;
  };
  procedures::Staged staged(stage_of(plan, method, is_refit), make, {*plan.graph, data}, &stages);
  TrialOutcome outcome{staged.fit().status, single->estimator().has_read_weights()};
  if (usable(outcome.status)) outcome.has_own_objective = single->estimator().has_own_objective();
  return outcome;
}

/// This process's copy of `to_parent` is closed on return, so that the child's death ends a read.
os::Process start_trial(const std::function<TrialOutcome()>& fit, os::Channel to_parent) {
  return os::Process([&] {
    os::contain_output_and_crashes();
    try {
      to_parent.send(os::Message().add(fit()));
    } catch (const std::exception&) {
      to_parent.send(os::Message().add(TrialOutcome{Status::error}));
    }
  });
}

TrialOutcome fit_in_child(const fit::Method& method, bool is_refit, const TrialSetting& setting,
                          std::uint32_t replication) {
  auto [to_child, to_parent] = os::Channel::pair();
  const os::Process child = start_trial(
      [&] { return fit_here(method, is_refit, setting, replication); }, std::move(to_parent));
  if (const std::optional<double> seconds = setting.of_method.experiment.timeout) {
    const auto limit =
        std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(*seconds));
    if (!to_child.wait_for_input(limit)) return {Status::timeout};
  }
  TrialOutcome outcome;
  return to_child.receive(outcome) ? outcome : TrialOutcome();
}

/// What the trials have shown so far.
struct TrialEvidence {
  std::optional<bool> takes_weights, has_own_objective;
  bool has_read_weights = false, has_timed_out = false;

  bool is_complete() const { return takes_weights && has_own_objective; }

  /// An estimator refuses weights if it fails with them, and succeeds with the rows written out.
  void add_trial(const fit::Method& method, bool is_refit, const TrialSetting& setting,
                 std::uint32_t replication) {
    TrialOutcome outcome = fit_in_child(method, is_refit, setting, replication);
    has_read_weights = has_read_weights || outcome.has_read_weights;
    has_timed_out = outcome.status == Status::timeout;
    const bool may_be_refusal =
        outcome.status == Status::error || outcome.status == Status::crashed;
    if (usable(outcome.status) && !takes_weights) takes_weights = outcome.has_read_weights;
    if (method.weights && (may_be_refusal || !takes_weights.value_or(true))) {
      fit::Method written_out = method;
      written_out.writes_rows_out = true;
      outcome = fit_in_child(written_out, is_refit, setting, replication);
      if (usable(outcome.status) && !takes_weights) takes_weights = false;
    }
    if (!has_own_objective) has_own_objective = outcome.has_own_objective;
  }
};

}  // namespace

TrialFindings TrialFits::of(const fit::Method& method, bool is_refit, const TrialSetting& setting) {
  const loader::EstimatorTraits& traits = method.traits;
  TrialEvidence evidence;
  if (!method.weights) evidence.takes_weights = true;
  if (traits.runs_a_program) evidence.takes_weights = !method.weights;
  if (traits.solves_equations || traits.gives_posterior || method.model.parameters.empty())
    evidence.has_own_objective = traits.solves_equations;
  if (traits.penalises || traits.has_own_likelihood) evidence.has_own_objective = traits.penalises;
  if (setting.is_bundled || traits.runs_a_program || evidence.is_complete())
    return {evidence.takes_weights.value_or(true), evidence.has_own_objective.value_or(false)};

  const scenario::ScenarioData& data = setting.of_method.data;
  const std::string for_all =
      fmt::format("{}\n{}\n{}", data.source().name, setting.of_method.entry.name.text,
                  method.estimator_options.canonical());
  const std::string for_scenario = fmt::format("{}\n{}\n{}", for_all, data.point(), data.group());
  for (const std::string& key : {for_scenario, for_all}) {
    if (findings_.contains(key)) return findings_.at(key);
  }

  const bool is_random = data.is_random();
  const std::uint64_t trials = is_random || is_refit ? most_trial_replications : 1;
  for (std::uint32_t k = 0; k < trials && !evidence.is_complete() && !evidence.has_timed_out; ++k)
    evidence.add_trial(method, is_refit, setting, k);
  // Counts written out are right for any estimator. An objective that was never seen may be any,
  // which matters only if some later data set can be fitted.
  const TrialFindings findings{
      evidence.takes_weights.value_or(evidence.has_read_weights &&
                                      (!data.are_weights_counts() || method.data_weights)),
      evidence.has_own_objective.value_or(is_random)};
  return findings_[evidence.is_complete() || evidence.has_timed_out ? for_all : for_scenario] =
             findings;
}

void check_findings(const fit::Method& method, const TrialFindings& findings,
                    const TrialSetting& setting) {
  const experiment::MethodEntry& entry = setting.of_method.entry;
  const char* const estimator = method.estimator->name;
  if (!findings.takes_weights && entry.weights) {
    throw InputError(
        entry.weights->where,
        fmt::format("{} takes no weights, and a method's own are never counts", estimator),
        "choose an estimator that takes weights");
  }
  if (!findings.takes_weights && !setting.of_method.data.are_weights_counts()) {
    throw InputError(
        entry.estimator.name.where,
        fmt::format("{} takes no weights, and '{}' has some that are not whole, so its rows "
                    "cannot be written out",
                    estimator, setting.of_method.data.source().weights.value().text),
        "give whole numbers as weights, or choose an estimator that takes weights");
  }
  if (!findings.has_own_objective || method.traits.solves_equations ||
      method.se == experiment::ErrorKind::observed || method.se == experiment::ErrorKind::none ||
      is_bootstrap(method.interval)) {
    return;
  }
  throw InputError(
      entry.se_where.file ? entry.se_where : entry.estimator.name.where,
      method.traits.penalises
          ? fmt::format("{} penalises the likelihood, and so has no sandwich errors", estimator)
          : fmt::format("these errors need the scores of the {0}, and no trial fit shows that {1} "
                        "minimises that {0}",
                        method.traits.minimises_loss ? "loss" : "likelihood", estimator),
      R"(choose a bootstrap, as interval = "percentile"; or se = "observed", which takes rows as )"
      "independent and weights as counts");
}

}  // namespace thetahat::plan
