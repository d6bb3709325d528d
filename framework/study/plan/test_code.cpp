#include "study/plan/test_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::plan {
namespace {

std::string group_of_test(const experiment::TestEntry& test) { return "test " + test.name.text; }

void check_wald(const experiment::TestEntry& test, const std::vector<model::Estimand>& restrictions,
                const MethodPlan& plan) {
  using Aggregates = model::Estimand::Aggregates;
  const fit::Method& method = plan.method;
  const auto refuse_if = [&](bool holds, const char* fault, const char* advice) {
    if (holds)
      throw InputError(test.restrictions.value().where,
                       fmt::format("the test '{}' {}", test.name.text, fault), advice);
  };
  const char* const resample = R"(set interval = "percentile", whose resamples give one)";
  refuse_if(method.traits.gives_posterior, "is Wald's, and a posterior has no p-values",
            "remove it, or compare models by their evidence");
  refuse_if(method.se == experiment::ErrorKind::none && !plan.bootstrap,
            "needs a covariance, and this method has no errors", resample);
  for (const model::Estimand& each : restrictions) {
    const std::vector<std::uint32_t> parameters = graph::parameters_of({&each.value, 1});
    refuse_if(each.value->is_vector(), "has a value for each row", "write it of the parameters");
    refuse_if(!parameters.empty() && parameters.back() >= method.model.parameters.size(),
              "reads an estimand that the estimator gives without covariances",
              "give that estimand a value in [null], and read its p-value");
    refuse_if(each.value->is_constant(), "has a restriction that is a constant",
              R"(write what is to be 0, as "b - 1")");
    if (plan.bootstrap) continue;
    refuse_if(parameters.empty() && (!each.reads_results || method.model.parameters.empty()),
              "reads no parameter, so no formula gives its covariance", resample);
    refuse_if(each.reads_results
                  ? each.aggregates == Aggregates::irregular || !has_influences(method)
                  : each.aggregates >= Aggregates::varying,
              "reads the data, so no formula gives its covariance", resample);
  }
}

std::size_t free_parameters(const model::Model& model) {
  return model::Transform(model.parameters, model.simplexes, model.covariances).dimension();
}

void check_ratio(const experiment::TestEntry& test, const MethodPlan& plan,
                 const MethodSetting& setting) {
  const MethodPlan& other = setting.earlier[test.against.place];
  const auto refuse_if = [&](bool holds, const std::string& fault, const char* advice) {
    if (!holds) return;
    throw InputError(test.against.name.where,
                     fmt::format("'{}' and '{}' have no likelihood ratio, as {}",
                                 setting.entry.name.text, test.against.name.text, fault),
                     advice);
  };
  const char* const wald =
      R"(list the parameters that are to be 0 for Wald's test, as in test.x = "[b, c]")";
  for (const auto* entry : {&setting.entry, &setting.experiment.methods[test.against.place]}) {
    const MethodPlan& each = entry == &setting.entry ? plan : other;
    const std::string name = "'" + entry->name.text + "'";
    refuse_if(entry->impute.has_value(), name + " imputes", wald);
    refuse_if(each.outcomes.empty() || !each.has_aic() || entry->tune,
              name + " does not maximise a likelihood",
              R"(set estimator = "mle", without a prior)");
    refuse_if(each.method.se != experiment::ErrorKind::observed || is_bootstrap(entry->interval),
              fmt::format(
                  R"(the errors of {} are not "observed", and the ratio holds only where those do)",
                  name),
              wald);
  }
  refuse_if(plan.kept != other.kept || plan.rows_chosen != other.rows_chosen,
            "they are fitted to different rows",
            "give both the same 'where', which leaves out the rows that either one lacks");
  refuse_if(plan.outcomes != other.outcomes, "they are of different outcomes",
            "put the same columns left of ~ in both");
  refuse_if(plan.fixed_part != other.fixed_part,
            "a restricted likelihood can be compared only with one of the same fixed part",
            R"(set estimator = "mle" for both)");
  refuse_if(free_parameters(plan.method.model) <= free_parameters(other.method.model),
            "the second has no fewer parameters",
            "put the test in the larger model, against the smaller one");
}

}  // namespace

std::vector<experiment::DeriveEntry> derived_and_restricted(const experiment::MethodEntry& entry) {
  std::vector<experiment::DeriveEntry> entries = entry.derive;
  for (const experiment::TestEntry& test : entry.tests) {
    if (test.restrictions)
      entries.push_back({{group_of_test(test), test.name.where}, *test.restrictions});
  }
  return entries;
}

std::vector<std::vector<model::Estimand>> take_restrictions(std::vector<model::Estimand>& estimands,
                                                            const experiment::MethodEntry& entry) {
  std::vector<std::vector<model::Estimand>> tests;
  for (const experiment::TestEntry& test : entry.tests) {
    if (!test.restrictions) continue;
    const auto is_its = [&](const model::Estimand& estimand) {
      return estimand.group == group_of_test(test);
    };
    std::ranges::copy_if(estimands, std::back_inserter(tests.emplace_back()), is_its);
    std::erase_if(estimands, is_its);
  }
  return tests;
}

void add_tests(MethodPlan& plan, const MethodSetting& setting) {
  std::size_t next = 0;
  for (const experiment::TestEntry& test : setting.entry.tests) {
    const std::string& name = test.name.text;
    if (!truth::estimands_named(plan.estimands, name).empty())
      throw InputError(test.name.where, fmt::format("'{}' is an estimand already", name),
                       "give the test another name");
    test.restrictions ? check_wald(test, plan.method.restrictions[next++], plan)
                      : check_ratio(test, plan, setting);
    plan.tests.push_back({name,
                          test.restrictions ? std::nullopt : std::optional(test.against.place),
                          test.against.name.text});
    plan.estimands.push_back({.name = name, .group = name, .is_test = true});
    plan.truths.push_back({.is_false = true});
  }
}

}  // namespace thetahat::plan
