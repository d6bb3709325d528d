/* The model that an estimator is lent. */
#ifndef THETAHAT_ABI_MODEL_H
#define THETAHAT_ABI_MODEL_H

#include <thetahat/abi/distribution.h>
#include <thetahat/abi/extensions.h>
#include <thetahat/abi/optimizer.h>

/* It has a number for each row; else it is one number. */
#define TH_QUANTITY_BY_ROW 1u
/* It is linear in the coordinates, so one data set has one Jacobian. It is not in version 1. */
#define TH_QUANTITY_LINEAR 2u

/* A function of the data and the parameters, lent for as long as its model. */
typedef struct th_quantity {
  uint32_t size;
  uint32_t flags;
  const uint8_t* depends_on; /* for each coordinate: 0 if the quantity never changes with it */
  /* If it is written as one number times a function of the data alone, these two; else NULL. */
  const struct th_quantity* factor;
  const struct th_quantity* known;
  void* context;
  /* Only during a fit. Unless it is NULL, `jacobian` gets a row for each coordinate. */
  void (*evaluate)(void* context, const double* point, double* values, double* jacobian);
} th_quantity;

/* One "outcome ~ family(arguments)" of a model. */
typedef struct th_statement {
  uint32_t size;
  uint32_t argument_count;
  const char* family;                  /* such as "gamma", or "censored gamma" */
  const th_quantity* outcome;          /* NULL if it is a vector */
  const th_quantity* const* arguments; /* their elements, one argument after another */
  void* context;
  /* Only during `prepare`. The distribution's mean for order 1, its variance for 2, and then the
   * mean of ((x - mean) / sd)^order. NULL if it has none, whatever the parameters. */
  const th_quantity* (*moment)(void* context, uint32_t order);
} th_statement;

#define TH_NO_COORDINATE 0xFFFFFFFFu

/* One number to estimate. Its coordinate is itself, the log of its distance from its one bound
 * (negated for an upper one), or the logit of its place between two. A share's is its log ratio to
 * its simplex's first share, which has none. Those of a covariance T D T' are log(D) and T, and
 * those of a correlation matrix are logits of partial correlations. A bound that reads other
 * parameters is taken at their values. */
typedef struct th_parameter {
  uint32_t size;
  uint32_t coordinate;
  /* The same number above 0 for all of one simplex or matrix, and a number of its own for a
   * parameter whose bound reads others; else 0. */
  uint32_t group;
  /* That of the log posterior in this parameter, by the families' own. TH_FORM_OTHER unless its
   * bounds are those of the form, and it is independent of all others but those normal with it or
   * in its simplex. */
  uint32_t form;
  const char* name;
  double lower; /* once `start` has been called, those that the current data set allows */
  double upper;
} th_parameter;

/* One of several jobs. Its output may depend on `index` and on `state` as it was before any of them
 * ran, but on nothing that another one changes. */
typedef th_status (*th_task)(void* state, uint32_t index, double* output, th_error* error);

/* A method's model, lent from `prepare` until `destroy`. Its functions speak of the current data
 * set, so they may be called only during a fit: in `fit`, and in whatever the host calls of its
 * answer, `conclude` and `predict` included. A point has `dimension` unconstrained coordinates,
 * which the host maps to the parameters. If the host fails in a function that has no th_error, it
 * gives -infinity or 0, and fails the fit when the plugin returns. */
typedef struct th_model {
  uint32_t size;
  uint32_t dimension;
  void* context;

  /* A point to start from, found from the data. */
  void (*start)(void* context, double* point);
  /* With derivatives by the coordinates, as for th_objective, and -infinity where infeasible. The
   * prior is a density on the parameters' own scale: it has no Jacobian. */
  double (*log_likelihood)(void* context, const double* point, double* gradient, double* hessian);
  double (*log_prior)(void* context, const double* point, double* gradient, double* hessian);
  /* 1 if the family gave the maximum of the likelihood in closed form, else 0. */
  int32_t (*closed_form)(void* context);
  /* Moves `point` from a start to where the method's optimizer ends. The objective has the model's
   * dimension. The point stays if the estimator names no `optimizer`. */
  th_status (*minimize)(void* context, const th_objective* objective, double* point,
                        th_error* error);
  /* Keeps a coordinate out of this fit's searches and checks, for `conclude` to set. */
  void (*set_aside)(void* context, uint32_t coordinate);

  uint64_t (*rows)(void* context);
  /* A weight for each row, or NULL if all are 1. They are those of the log likelihood; without
   * one, weights that are no counts (see th_weights) sum to the number of rows in the sample.
   * If a trial fit fails with weights, or reads rows without asking for them, then each row is
   * lent as often as its count says, and this gives NULL. */
  const double* (*weights)(void* context);
  /* For TH_ESTIMATOR_ROW_EXPRESSIONS: the method's `derive` entries, with a value for each row. */
  const double* (*expression)(void* context, uint32_t index);
  const char* const* expression_names;
  uint32_t expression_count;

  /* For TH_ESTIMATOR_STATEMENTS: those whose log densities add up to the log likelihood. */
  uint32_t statement_count;
  const th_statement* const* statements;

  /* Runs `count` tasks in any order, each in this process or in a forked copy of it. Task i writes
   * the `output_length` numbers from outputs[i * output_length], and any other change that it makes
   * may be lost. One that fails or crashes in a copy is run again in this process. */
  th_status (*run_tasks)(void* context, th_task task, void* state, uint32_t count, double* outputs,
                         uint64_t output_length, th_error* error);

  /* Without TH_ESTIMATOR_POSTERIOR no share of a simplex names its coordinate, and an older host
   * leaves these three NULL or 0. See TH_ESTIMATOR_UNCENTRED for the meaning of an intercept. */
  const th_parameter* const* parameters;
  uint32_t parameter_count;
  void (*to_parameters)(void* context, const double* point, double* parameters);

  /* The next two are NULL without TH_ESTIMATOR_POSTERIOR. */
  /* The density of the coordinates, which the evidence would normalise: log likelihood, log prior
   * and log Jacobian. It is finite or -infinity. */
  double (*log_posterior)(void* context, const double* point, double* gradient, double* hessian);
  /* Where a prior's spread is itself a parameter, it takes new coordinates in which the two are
   * about independent near `point`, and moves `point` to them. It gives 1 if there is such a prior.
   * For the rest of the fit, only `log_posterior` without a Hessian, `to_parameters` and this
   * function then take a point. */
  int32_t (*decouple)(void* context, double* point);

  /* The fields from here on are not in version 1. */
  /* At any time: the struct of extensions.h that has this id, lent for as long as the model; or
   * NULL if the host has none such. */
  const void* (*get_extension)(void* context, const char* id);
} th_model;

#endif
