#include "plugins/distributions/members.hpp"

#include <fmt/format.h>

#include <regex>

namespace thetahat::testing {
namespace {

std::vector<std::string> variables(std::size_t count) {
  std::vector<std::string> names{"a", "b", "c"};
  names.resize(count);
  return names;
}

}  // namespace

// Each family has a member for each of the methods that its formulas and sampler choose between.
namespace {

std::vector<Member> with_those_of_levels(std::vector<Member> others) {
  others.insert(
      others.end(),
      {
          {"categorical", "categorical([a, b, 1 - a - b])", {0.25, 0.4}, {0.5, 0.1}},
          {"categorical_logit", "categorical_logit([a, b])", {0.6, -0.4}, {-0.2, 0.3}},
          {"ordered_logistic", "ordered_logistic(0, [a, b])", {-0.5, 1.1}, {-1, 0.6}, {0}},
          {"ordered_probit", "ordered_probit(0, [a, b])", {-0.5, 1.1}, {-1, 0.6}, {0}},
      });
  return others;
}

}  // namespace

const std::vector<Member>& members() {
  static const std::vector<Member> all = with_those_of_levels({
      {"bernoulli", "bernoulli(a)", {0.3}, {0.55}},
      {"beta", "beta(a, b)", {2.2, 4.5}, {3, 1.5}},
      {"beta_small_shapes", "beta(a, b)", {0.3, 0.8}, {0.5, 2}},
      {"beta_large_shapes", "beta(a, b)", {800, 1500}, {700, 1400}},
      {"beta_binomial", "beta_binomial(17, a, b)", {2.2, 3.4}, {1.5, 1.2}, {17}},
      {"beta_binomial_small_shapes", "beta_binomial(9, a, b)", {0.3, 0.6}, {1, 2}, {9}},
      {"beta_binomial_many_trials", "beta_binomial(4500, a, b)", {3, 400}, {4, 500}, {4500}},
      {"binomial", "binomial(14, a)", {0.3}, {0.45}, {14}},
      {"binomial_mostly_successes", "binomial(40, a)", {0.85}, {0.7}, {40}},
      {"binomial_least_for_rejection", "binomial(64, a)", {0.48}, {0.4}, {64}},
      {"binomial_many_trials", "binomial(5000, a)", {0.7}, {0.69}, {5000}},
      {"cauchy", "cauchy(a, b)", {1.5, 0.7}, {-1, 2}},
      {"chi_squared", "chi_squared(a)", {6.5}, {4}},
      {"chi_squared_small_df", "chi_squared(a)", {0.7}, {1.5}},
      {"f", "f(a, b)", {4, 19}, {6, 25}},
      {"discrete_uniform", "discrete_uniform(a, b)", {-3.5, 8.5}, {-5, 9}},
      {"exponential", "exponential(a)", {1.7}, {0.6}},
      {"gamma", "gamma(a, b)", {3.2, 0.7}, {2, 0.9}},
      {"gamma_shape_one", "gamma(a, b)", {1, 2}, {1.5, 2}},
      {"gamma_small_shape", "gamma(a, b)", {0.25, 3}, {0.6, 2}},
      {"gamma_large_shape", "gamma(a, b)", {2500, 40}, {2000, 33}},
      {"generalized_pareto", "generalized_pareto(a, b)", {1.5, 0.2}, {2, 0.3}},
      {"generalized_pareto_heavy_tail", "generalized_pareto(a, b)", {1.5, 1.4}, {1, 2}},
      {"generalized_pareto_shape_zero", "generalized_pareto(a, b)", {1.5, 0}, {2, 0.1}},
      {"generalized_pareto_short_tail", "generalized_pareto(a, b)", {1.5, -0.35}, {2, -0.2}},
      {"geometric", "geometric(a)", {0.27}, {0.4}},
      {"gev", "gev(a, b, c)", {4, 1.5, 0.25}, {3, 2, 0.1}},
      {"gev_heavy_tail", "gev(a, b, c)", {4, 1.5, 1.2}, {3, 2, 0.9}},
      {"gev_shape_zero", "gev(a, b, c)", {4, 1.5, 0}, {3, 2, 0}},
      {"gev_small_shape", "gev(a, b, c)", {4, 1.5, 0.015}, {3, 2, 0}},
      {"gev_short_tail", "gev(a, b, c)", {4, 1.5, -0.35}, {3, 2, -0.1}},
      {"gumbel", "gumbel(a, b)", {-2, 1.8}, {-1, 2.5}},
      {"half_cauchy", "half_cauchy(a)", {3}, {1.2}},
      {"half_normal", "half_normal(a)", {1.7}, {2.4}},
      {"inverse_gamma", "inverse_gamma(a, b)", {4.4, 3}, {3, 2.5}},
      {"inverse_gamma_small_shape", "inverse_gamma(a, b)", {0.6, 3}, {1, 2}},
      {"inverse_gaussian", "inverse_gaussian(a, b)", {1.6, 4}, {2, 3}},
      {"inverse_gaussian_skewed", "inverse_gaussian(a, b)", {5, 0.4}, {4, 0.6}},
      {"laplace", "laplace(a, b)", {2.5, 1.3}, {2, 2}},
      {"logistic", "logistic(a, b)", {-3, 0.8}, {-2, 1.1}},
      {"loglogistic", "loglogistic(a, b)", {4.2, 7}, {3, 6}},
      {"loglogistic_small_shape", "loglogistic(a, b)", {0.8, 7}, {1.2, 6}},
      {"loglogistic_large_shape", "loglogistic(a, b)", {70, 7}, {60, 7.1}},
      {"lognormal", "lognormal(a, b)", {0.8, 0.6}, {0.5, 0.9}},
      {"negative_binomial", "negative_binomial(a, b)", {6.5, 2.3}, {5, 4}},
      {"negative_binomial_small_size", "negative_binomial(a, b)", {2, 0.3}, {3, 0.5}},
      {"negative_binomial_large_size", "negative_binomial(a, b)", {900, 1500}, {880, 700}},
      {"normal", "normal(a, b)", {-1.2, 2.5}, {0.5, 2}},
      {"pareto", "pareto(a, b)", {1.5, 4.5}, {1.2, 3}},
      {"pareto_heavy_tail", "pareto(a, b)", {1.5, 0.7}, {1.5, 1}},
      {"poisson", "poisson(a)", {4.2}, {6}},
      {"poisson_least_for_rejection", "poisson(a)", {30}, {25}},
      {"poisson_large_rate", "poisson(a)", {2000}, {2100}},
      {"skew_normal", "skew_normal(a, b, c)", {1, 2, 4}, {0.5, 2.5, 2}},
      {"skew_normal_leaning_left", "skew_normal(a, b, c)", {1, 2, -0.7}, {0.5, 2.5, 0.3}},
      {"skew_normal_shape_zero", "skew_normal(a, b, c)", {1, 2, 0}, {0.5, 2.5, 1}},
      {"student_t", "student_t(a, b, c)", {5.5, 2, 1.4}, {3, 1, 2}},
      {"student_t_small_df", "student_t(a, b, c)", {0.7, 2, 1.4}, {2, 1, 2}},
      {"student_t_large_df", "student_t(a, b, c)", {3000, 2, 1.4}, {20, 1, 2}},
      {"uniform", "uniform(a, b)", {-2, 5}, {-3, 5.5}},
      {"weibull", "weibull(a, b)", {2.4, 30}, {1.5, 22}},
      {"weibull_shape_one", "weibull(a, b)", {1, 3}, {1.2, 4}},
      {"weibull_small_shape", "weibull(a, b)", {0.6, 2}, {0.8, 3}},
  });
  return all;
}

const th_distribution& Member::family() const {
  return *bundled_plugins().distributions().at(text.substr(0, text.find('('))).descriptor;
}

std::string Member::at(const std::vector<double>& values) const {
  const std::vector<std::string> names = variables(values.size());
  std::string result = text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    result =
        std::regex_replace(result, std::regex("\\b" + names[i] + "\\b"), fmt::to_string(values[i]));
  }
  return result;
}

Formula Member::formula(const std::string& function) const {
  std::vector<std::string> names = variables(arguments.size());
  names.emplace_back("x");
  return {fmt::format("{}({}, x)", function, text), names};
}

std::vector<double> Member::point(double x) const {
  std::vector<double> values = arguments;
  values.push_back(x);
  return values;
}

double Member::summary(const std::string& function) const {
  return Formula(fmt::format("{}({})", function, fixed()), {}).value({});
}

}  // namespace thetahat::testing
