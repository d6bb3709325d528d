#include "app/plugin_check/estimator_studies.hpp"

#include <fmt/core.h>

#include "base/loader/estimator_traits.hpp"

namespace thetahat::plugin_check {
namespace {

constexpr const char* standard_data = R"toml(
constants = { mu = 2, s = 1.5 }
[data]
rows = 200
simulate = """
x ~ normal(mu, s); count ~ poisson(mu); u ~ normal(x, 1)
flag0 = x > mu; flag1 = count > 1; flag2 = u > x
"""
)toml";

/// A program that keeps to the protocol of `command`, and answers with its seed.
constexpr const char* standard_program =
    R"(['sh', '-c', 'while read -r line; do seed=${line##*seed}; seed=${seed#*:}; )"
    R"(echo "{\"estimates\": {\"it\": {\"estimate\": ${seed%%[,\}]*}}}}"; done'])";

/// The method's `estimator` key. An option that takes columns is given one. The first three that
/// take just one are given 0s and 1s, which serve as a group, an event or a number.
std::string choice_of(const th_estimator& estimator) {
  std::string options;
  std::size_t flags = 0;
  for (const th_option* option : std::span(estimator.options, estimator.option_count)) {
    const auto set = [&](const std::string& value) {
      options += fmt::format(", {} = {}", option->name, value);
    };
    if (option->type == TH_OPTION_PROGRAM) set(standard_program);
    if (option->type == TH_OPTION_TEXTS && loader::EstimatorTraits(estimator).runs_a_program)
      set("['it']");
    if (option->type == TH_OPTION_COLUMNS) set("['u']");
    if (option->type == TH_OPTION_EXPRESSION) set("'b*u'");
    if (option->type == TH_OPTION_COLUMN && flags < 3) set(fmt::format("'flag{}'", flags++));
  }
  return fmt::format("estimator = {{ name = '{}'{} }}\n", estimator.name, options);
}

/// `keys` are the end of the experiment, from within its method.
Study standard_study(const th_estimator& estimator, std::string label, const std::string& keys,
                     const char* data = standard_data) {
  return {std::move(label),
          {"study",
           fmt::format("replications = 1000{}[[method]]\n{}{}", data, choice_of(estimator), keys),
           {}}};
}

std::vector<Study> standard_studies(const th_estimator& estimator) {
  const loader::EstimatorTraits traits(estimator);
  const auto study = [&](const char* label, const std::string& keys) {
    return standard_study(estimator, label, keys);
  };
  const auto with_model = [&](const char* model, const char* parameters, const char* prior) {
    return study(model, fmt::format("model = '{}'\nparameters = [{}]\n", model, parameters) +
                            (traits.takes_prior ? fmt::format("prior = '{}'\n", prior) : ""));
  };
  if (traits.fits_model) {
    return {with_model("x ~ normal(mu, s)", "'mu', 's'", "mu ~ normal(0, 10); s ~ half_normal(10)"),
            with_model("x ~ normal(mu, 1.5)", "'mu'", "mu ~ normal(0, 10)"),
            with_model("count ~ poisson(mu)", "'mu'", "mu ~ gamma(1, 0.1)"),
            with_model("flag1 ~ bernoulli(p)", "'p'", "p ~ beta(1, 1)")};
  }
  if (traits.has_own_likelihood) return {study("a slope", "parameters = ['b']\n")};
  if (traits.minimises_loss)
    return {study("a squared loss", "parameters = ['mu']\nloss = '(x - mu)^2'\n")};
  if (traits.predicts) {
    const std::string predict = "[predict]\ntarget = 'x'\nrows = 20\n";
    return {study("predicting under a squared loss", predict + "losses = ['squared']\n"),
            study("predicting under a log loss", predict + "losses = ['log']\n")};
  }
  if (!traits.reads_row_expressions)
    return {study("a normal column", "derive = { mean_of_x = 'mean(x)' }\n")};
  return {study("a normal column", "derive = { of_x = 'x' }\n"),
          study("a positive column", "derive = { of_x = 'exp(x/4)' }\n"),
          study("two columns", "derive = { of_x = 'x', of_u = 'u' }\n")};
}

}  // namespace

std::vector<Study> studies_of(const th_estimator& estimator, const Setting& setting) {
  std::vector<Study> given;
  if (setting.experiment) {
    const experiment::ExperimentText& text = *setting.experiment;
    const std::vector<experiment::MethodEntry> methods = read_experiment(text).methods;
    for (std::size_t k = 0; k < methods.size(); ++k) {
      if (methods[k].estimator.name.text == estimator.name)
        given.push_back({fmt::format("the method '{}'", methods[k].name.text), text, k, false});
    }
  }
  return given.empty() ? standard_studies(estimator) : given;
}

Study study_of_column(const th_estimator& estimator, double centre, double spread) {
  return standard_study(
      estimator, "a normal column",
      fmt::format("known = ['mu', 's']\nderive = {{ of_x = '{} + {}*(x - mu)/s' }}\n", centre,
                  spread));
}

Study study_of_prior(const th_estimator& estimator) {
  return standard_study(
      estimator, "a normal mean that is drawn from its prior",
      "model = 'x ~ normal(mu, 2)'\nparameters = ['mu']\nprior = 'mu ~ normal(1, 1)'\n",
      "\n[data]\nrows = 4\ndraw = 'mu ~ normal(1, 1)'\nsimulate = 'x ~ normal(mu, 2); u = x'\n");
}

}  // namespace thetahat::plugin_check
