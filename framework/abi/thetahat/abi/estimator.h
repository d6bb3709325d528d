/* An estimator: from a model and a data set to a result. */
#ifndef THETAHAT_ABI_ESTIMATOR_H
#define THETAHAT_ABI_ESTIMATOR_H

#include <thetahat/abi/data.h>
#include <thetahat/abi/model.h>
#include <thetahat/abi/result.h>

typedef struct th_estimator_setup {
  uint32_t size;
  const th_model* model; /* never NULL: without parameters, its dimension is 0 */
  const th_data* data;
  const th_option_value* const* options;
  void* context;
  /* Declares the next estimand that `fit` will give as a plain value. The name is copied. */
  void (*declare)(void* context, const char* name);
  /* Declares the questions that `predict` answers, joined by |. If the target has levels, only
   * TH_PREDICT_LOG_DENSITY is asked. */
  void (*declare_answers)(void* context, uint32_t questions);
  /* Declares the next number that `fit` will record of itself, as a column of fits.csv. */
  void (*declare_diagnostic)(void* context, const char* name);
  /* The fields from here on are not in version 1. */
  /* As `declare`, for a test: its estimate is the statistic, and it has a p-value but no error. */
  void (*declare_test)(void* context, const char* name);
} th_estimator_setup;

#define TH_ESTIMATOR_LIKELIHOOD 1u      /* it needs a `model`, and estimates its parameters */
#define TH_ESTIMATOR_PRIOR 2u           /* it uses a `prior` */
#define TH_ESTIMATOR_STATEMENTS 4u      /* it looks into the model's statements */
#define TH_ESTIMATOR_ROW_EXPRESSIONS 8u /* it takes `derive` row by row, in the host's place */
/* Its residuals are equations, and an optimum counts only if they are 0 there. As the likelihood
 * plays no part, the data need not lie in the fitted support, and there is no profile or sandwich.
 */
#define TH_ESTIMATOR_EQUATIONS 16u
#define TH_ESTIMATOR_ALL_COLUMNS 32u /* it is lent every column, unless its options name some */
#define TH_ESTIMATOR_VALUES 64u      /* it is lent the values that its method may read */
/* It takes `loss` and `penalty`. The log likelihood is minus the sum of the rows' losses, and the
 * log prior minus the penalty times their total weight. Its errors are the sandwich. */
#define TH_ESTIMATOR_LOSS 128u
/* It gives a th_posterior. A simplex's first share is then always the same one. */
#define TH_ESTIMATOR_POSTERIOR 256u
/* It can do without a Hessian, and so takes 100,000 parameters and not 2,000. */
#define TH_ESTIMATOR_MANY_PARAMETERS 512u
/* Its parameters are the user's. Otherwise an intercept is that of centred covariates. */
#define TH_ESTIMATOR_UNCENTRED 1024u
/* Its model must be normal, with a linear mean, and the log likelihood is the restricted one:
 * log p(y) + (p log(2 pi) - log det(X' V^-1 X)) / 2. The host gives the p coefficients the
 * covariance (X' V^-1 X)^-1, and degrees of freedom as th_restricted chooses. */
#define TH_ESTIMATOR_RESTRICTED 2048u
/* It estimates the method's parameters through options that are expressions, without a `model`. Its
 * objective is minus a log likelihood of its own, and its `scores` make any sandwich. */
#define TH_ESTIMATOR_OWN_LIKELIHOOD 4096u
/* Its objective is the model's likelihood with a penalty of its own, so it has no AIC or sandwich,
 * and its default interval is the profile. */
#define TH_ESTIMATOR_PENALISED 8192u
/* Beside either of those: one search is enough, if its expressions are linear in the parameters and
 * one would do for the model. */
#define TH_ESTIMATOR_ONE_OPTIMUM 16384u
/* Its fit is the maximum of the model's likelihood and nothing more, from the closed form wherever
 * that answers. A study may then find the maximum without a call to `fit`: by that closed form or,
 * unless the method chooses an optimizer or its options, by Newton's method. */
#define TH_ESTIMATOR_PLAIN_MLE 32768u

typedef struct th_estimator {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* summary;
  const th_option* const* options;
  uint32_t option_count;
  /* Once for many data sets. Allocate here. A failure refuses the experiment. */
  th_status (*prepare)(const th_estimator_setup* setup, void** state, th_error* error);
  /* A failure costs this one fit, whose status th_result's `failure` gives. */
  th_status (*fit)(void* state, th_result* result, th_error* error);
  void (*destroy)(void* state); /* only after a `prepare` that succeeded */
  /* The optimizer that it uses unless the method names another. NULL if it uses none. */
  const char* optimizer;
  /* Optional: the last word on an optimum. After it, the objective is what a profile follows, so it
   * must cover every coordinate and rise by 0.5 in one standard error. */
  th_status (*conclude)(void* state, th_conclusion* conclusion, th_error* error);
  /* Optional: it predicts for itself, from its last fit, and so needs a [predict] target. */
  th_status (*predict)(void* state, const th_query* query, th_error* error);

  /* The fields from here on are not in version 1. */
  /* Optional, with TH_ESTIMATOR_OWN_LIKELIHOOD. After a fit, it writes `dimension` numbers for each
   * row in turn: that row's part, with its weight, of the log likelihood's gradient at `point`. */
  th_status (*scores)(void* state, const double* point, double* scores, th_error* error);
} th_estimator;

#endif
