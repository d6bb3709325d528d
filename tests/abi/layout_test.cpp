// The place of every field of version 1. When a struct grows, add its new fields here and move its
// ENDS; no number that is here may change but that one.
#include <gtest/gtest.h>
#include <thetahat/abi.h>

#include <cstddef>

#include "base/loader/abi_growth.hpp"

// NOLINTBEGIN(bugprone-sizeof-expression): the size of a field that is a pointer is meant.
#define AT(field, offset) (offsetof(STRUCT, field) == (offset))
// The last field reaches the struct's end, so no padding is left for a later field to hide in.
#define ENDS(field, bytes) \
  (AT(size, 0) && sizeof(STRUCT) == (bytes) && AT(field, (bytes) - sizeof(STRUCT::field)))

#define STRUCT th_error
static_assert(AT(text, 4) && ENDS(text, 256));
#undef STRUCT

#define STRUCT th_random
static_assert(AT(context, 8) && AT(uniform, 16) && ENDS(uniform, 24));
#undef STRUCT

#define STRUCT th_batch
static_assert(AT(rows, 4) && AT(input_count, 8) && AT(inputs, 16) && AT(strides, 24) &&
              AT(value, 32) && AT(gradient, 40) && AT(hessian, 48) && AT(random, 56) &&
              ENDS(random, 64));
#undef STRUCT

#define STRUCT th_kernel
static_assert(AT(flags, 4) && AT(evaluate, 8) && ENDS(evaluate, 16));
#undef STRUCT

#define STRUCT th_builder
static_assert(AT(context, 8) && AT(constant, 16) && AT(apply, 24) && AT(call, 32) &&
              ENDS(call, 40));
#undef STRUCT

#define STRUCT th_formula_call
static_assert(AT(builder, 8) && AT(arguments, 16) && AT(argument_lengths, 24) && AT(inputs, 32) &&
              AT(outputs, 40) && AT(input_count, 48) && AT(output_count, 52) &&
              ENDS(output_count, 56));
#undef STRUCT

#define STRUCT th_formula
static_assert(AT(id, 8) && AT(build, 16) && ENDS(build, 24));
#undef STRUCT

#define STRUCT th_argument
static_assert(AT(domain, 4) && AT(form, 8) && AT(name, 16) && AT(at_lower_edge, 24) &&
              AT(at_upper_edge, 32) && AT(links, 40) && ENDS(links, 48));
#undef STRUCT

#define STRUCT th_distribution
static_assert(AT(flags, 4) && AT(name, 8) && AT(summary, 16) && AT(outcome_form, 24) &&
              AT(argument_count, 28) && AT(arguments, 32) && AT(formula_count, 40) &&
              AT(formulas, 48) && ENDS(formulas, 56));
#undef STRUCT

#define STRUCT th_column
static_assert(AT(level_count, 4) && AT(name, 8) && AT(levels, 16) && AT(values, 24) &&
              AT(has_ordered_levels, 32) && ENDS(has_ordered_levels, 40));
#undef STRUCT

#define STRUCT th_value
static_assert(AT(is_array, 4) && AT(name, 8) && AT(element_count, 16) && AT(elements, 24) &&
              ENDS(elements, 32));
#undef STRUCT

#define STRUCT th_data
static_assert(AT(column_count, 4) && AT(columns, 8) && AT(target, 16) && AT(values, 24) &&
              AT(value_count, 32) && AT(level, 40) && AT(folder, 48) && AT(context, 56) &&
              AT(seed, 64) && AT(depend_on_file, 72) && AT(uniform, 80) && ENDS(uniform, 88));
#undef STRUCT

#define STRUCT th_query
static_assert(AT(question, 4) && AT(is_repeat, 8) && AT(rows, 16) && AT(columns, 24) &&
              AT(at, 32) && AT(answers, 40) && ENDS(answers, 48));
#undef STRUCT

#define STRUCT th_option
static_assert(AT(type, 4) && AT(name, 8) && AT(summary, 16) && AT(default_value, 24) &&
              AT(minimum, 32) && AT(maximum, 40) && AT(choices, 48) && ENDS(choices, 56));
#undef STRUCT

#define STRUCT th_option_value
static_assert(AT(text_count, 4) && AT(number, 8) && AT(texts, 16) && ENDS(texts, 24));
#undef STRUCT

#define STRUCT th_objective
static_assert(AT(dimension, 4) && AT(context, 8) && AT(evaluate, 16) && AT(residuals, 24) &&
              AT(residual_count, 32) && ENDS(residual_count, 40));
#undef STRUCT

#define STRUCT th_search
static_assert(AT(iterations, 4) && AT(objective, 8) && AT(point, 16) && AT(seed, 24) &&
              ENDS(seed, 32));
#undef STRUCT

#define STRUCT th_optimizer
static_assert(AT(flags, 4) && AT(name, 8) && AT(summary, 16) && AT(options, 24) &&
              AT(option_count, 32) && AT(prepare, 40) && AT(minimize, 48) && AT(destroy, 56) &&
              ENDS(destroy, 64));
#undef STRUCT

#define STRUCT th_quantity
static_assert(AT(flags, 4) && AT(depends_on, 8) && AT(factor, 16) && AT(known, 24) &&
              AT(context, 32) && AT(evaluate, 40) && ENDS(evaluate, 48));
#undef STRUCT

#define STRUCT th_statement
static_assert(AT(argument_count, 4) && AT(family, 8) && AT(outcome, 16) && AT(arguments, 24) &&
              AT(context, 32) && AT(moment, 40) && ENDS(moment, 48));
#undef STRUCT

#define STRUCT th_parameter
static_assert(AT(coordinate, 4) && AT(group, 8) && AT(form, 12) && AT(name, 16) && AT(lower, 24) &&
              AT(upper, 32) && ENDS(upper, 40));
#undef STRUCT

#define STRUCT th_model
static_assert(AT(dimension, 4) && AT(context, 8) && AT(start, 16) && AT(log_likelihood, 24) &&
              AT(log_prior, 32) && AT(closed_form, 40) && AT(minimize, 48) && AT(set_aside, 56) &&
              AT(rows, 64) && AT(weights, 72) && AT(expression, 80) && AT(expression_names, 88) &&
              AT(expression_count, 96) && AT(statement_count, 100) && AT(statements, 104) &&
              AT(run_tasks, 112) && AT(parameters, 120) && AT(parameter_count, 128) &&
              AT(to_parameters, 136) && AT(log_posterior, 144) && AT(decouple, 152) &&
              AT(get_extension, 160) && ENDS(get_extension, 168));
#undef STRUCT

#define STRUCT th_weights
static_assert(AT(are_counts, 4) && AT(context, 8) && AT(frequencies, 16) && ENDS(frequencies, 24));
#undef STRUCT

#define STRUCT th_posterior
static_assert(AT(reports_median, 4) && AT(log_evidence, 8) && AT(context, 16) &&
              AT(transport, 24) && AT(marginal, 32) && AT(draws, 40) && AT(chain_count, 48) &&
              AT(chain_length, 52) && AT(divergences, 56) && AT(wants_evidence, 60) &&
              AT(modes, 64) && AT(mode_count, 72) && ENDS(is_normal_approximation, 80));
#undef STRUCT

#define STRUCT th_mode
static_assert(AT(point, 8) && AT(log_mass, 16) && ENDS(coverage, 32));
#undef STRUCT

#define STRUCT th_prior
static_assert(AT(kinds, 8) && AT(context, 16) && ENDS(trial_values, 32));
#undef STRUCT

#define STRUCT th_restricted
static_assert(AT(context, 8) && ENDS(choose_degrees_of_freedom, 24));
#undef STRUCT

#define STRUCT th_result
static_assert(AT(kind, 4) && AT(failure, 8) && AT(point, 16) && AT(objective, 24) &&
              AT(estimates, 32) && AT(errors, 40) && AT(lower_ends, 48) && AT(upper_ends, 56) &&
              AT(posterior, 64) && AT(diagnostics, 72) && AT(degrees_of_freedom, 80) &&
              AT(p_values, 88) && ENDS(null_values, 104));
#undef STRUCT

#define STRUCT th_conclusion
static_assert(AT(point, 8) && AT(covariance_root, 16) && AT(degrees_of_freedom, 24) &&
              AT(log_likelihood, 32) && AT(objective, 40) && ENDS(objective, 48));
#undef STRUCT

#define STRUCT th_estimator_setup
static_assert(AT(model, 8) && AT(data, 16) && AT(options, 24) && AT(context, 32) &&
              AT(declare, 40) && AT(declare_answers, 48) && AT(declare_diagnostic, 56) &&
              ENDS(declare_test, 72));
#undef STRUCT

#define STRUCT th_estimator
static_assert(AT(flags, 4) && AT(name, 8) && AT(summary, 16) && AT(options, 24) &&
              AT(option_count, 32) && AT(prepare, 40) && AT(fit, 48) && AT(destroy, 56) &&
              AT(optimizer, 64) && AT(conclude, 72) && AT(predict, 80) && AT(scores, 88) &&
              ENDS(scores, 96));
#undef STRUCT

#define STRUCT th_plugin
static_assert(AT(abi_version, 4) && AT(distribution_count, 8) && AT(estimator_count, 12) &&
              AT(optimizer_count, 16) && AT(distributions, 24) && AT(estimators, 32) &&
              AT(optimizers, 40) && ENDS(optimizers, 48));
#undef STRUCT

namespace thetahat::testing {
namespace {

#define EXPECT_LEAST_SIZE(Struct, last) \
  EXPECT_EQ(loader::least_size(Struct()), offsetof(Struct, last) + sizeof(Struct::last))

TEST(Layout, TheHostDemandsTheFieldsOfVersion1AndNoMore) {
  EXPECT_LEAST_SIZE(th_plugin, optimizers);
  EXPECT_LEAST_SIZE(th_distribution, formulas);
  EXPECT_LEAST_SIZE(th_argument, at_upper_edge);
  EXPECT_LEAST_SIZE(th_formula, build);
  EXPECT_LEAST_SIZE(th_kernel, evaluate);
  EXPECT_LEAST_SIZE(th_option, choices);
  EXPECT_LEAST_SIZE(th_optimizer, destroy);
  EXPECT_LEAST_SIZE(th_estimator, predict);
  EXPECT_LEAST_SIZE(th_objective, residual_count);
  EXPECT_LEAST_SIZE(th_posterior, wants_evidence);
  EXPECT_LEAST_SIZE(th_mode, coverage);
}
// NOLINTEND(bugprone-sizeof-expression)

}  // namespace
}  // namespace thetahat::testing
