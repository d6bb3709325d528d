/* The trimmed mean of each of a method's `derive` entries. Put your own estimator in its place.
 *
 * With other flags an estimator is lent the likelihood, the prior and an optimizer, or columns by
 * name: see <thetahat/abi/estimator.h>.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <thetahat/abi.h>

typedef struct {
  const th_model* model;
  double trim;
} State;

static th_status fail(th_error* error, const char* why) {
  snprintf(error->text, sizeof error->text, "%s", why);
  return TH_FAILED;
}

/* Once for many data sets. A failure refuses the experiment. */
static th_status prepare(const th_estimator_setup* setup, void** state, th_error* error) {
  State* self = malloc(sizeof *self);
  if (self == NULL) return fail(error, "out of memory");
  self->model = setup->model;
  self->trim = setup->options[0]->number;
  for (uint32_t k = 0; k < self->model->expression_count; ++k)
    setup->declare(setup->context, self->model->expression_names[k]);
  *state = self;
  return TH_OK;
}

static int compare(const void* a, const void* b) {
  const double x = *(const double*)a, y = *(const double*)b;
  return (x > y) - (x < y);
}

/* Gives 0 if a value is NaN, and so has no place in the order. */
static int copy_sorted(const double* values, size_t n, double* sorted) {
  for (size_t i = 0; i < n; ++i) {
    if (isnan(values[i])) return 0;
    sorted[i] = values[i];
  }
  qsort(sorted, n, sizeof *sorted, compare);
  return 1;
}

static double mean(const double* x, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; ++i) sum += x[i];
  return sum / (double)n;
}

/* The sum of squares about their mean of the values, with each one cut set to the nearest kept. */
static double winsorised_squares(double* x, size_t n, size_t cut) {
  for (size_t i = 0; i < cut; ++i) {
    x[i] = x[cut];
    x[n - 1 - i] = x[n - 1 - cut];
  }
  const double centre = mean(x, n);
  double squares = 0;
  for (size_t i = 0; i < n; ++i) squares += (x[i] - centre) * (x[i] - centre);
  return squares;
}

/* Once for each data set. A failure costs that one fit. */
static th_status fit(void* state, th_result* result, th_error* error) {
  const State* self = state;
  const th_model* model = self->model;
  /* It never asks for model->weights, so it gets counts and resamples as rows written out. */
  const size_t n = model->rows(model->context);
  const size_t cut = (size_t)(self->trim * (double)n);
  const double kept = (double)(n - 2 * cut);
  double* x = malloc(n * sizeof *x);
  if (x == NULL) return fail(error, "out of memory");
  for (uint32_t k = 0; k < model->expression_count; ++k) {
    if (!copy_sorted(model->expression(model->context, k), n, x)) continue;
    result->estimates[k] = mean(x + cut, n - 2 * cut);
    result->errors[k] = sqrt(winsorised_squares(x, n, cut) / (kept * (kept - 1)));
  }
  free(x);
  return TH_OK;
}

static const th_option trim = {.size = sizeof(th_option),
                               .type = TH_OPTION_NUMBER,
                               .name = "trim",
                               .summary = "The share cut from each end",
                               .default_value = 0.2,
                               .minimum = 0,
                               .maximum = 0.49};
static const th_option* const options[] = {&trim};

static const th_estimator estimator = {
    .size = sizeof(th_estimator),
    .flags = TH_ESTIMATOR_ROW_EXPRESSIONS,
    .name = "@NAME@",
    .summary = "The trimmed mean of each `derive` row expression",
    .options = options,
    .option_count = 1,
    .prepare = prepare,
    .fit = fit,
    .destroy = free};

const th_plugin* thetahat_plugin(void) {
  static const th_estimator* const estimators[] = {&estimator};
  static const th_plugin plugin = {.size = sizeof(th_plugin),
                                   .abi_version = TH_ABI_VERSION,
                                   .estimator_count = 1,
                                   .estimators = estimators};
  return &plugin;
}
