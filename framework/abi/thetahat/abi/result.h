/* An estimator's answer for one data set. */
#ifndef THETAHAT_ABI_RESULT_H
#define THETAHAT_ABI_RESULT_H

#include <thetahat/abi/optimizer.h>

/* Exact facts of one parameter's posterior. */
#define TH_MARGINAL_MEAN 0u
#define TH_MARGINAL_SD 1u
#define TH_MARGINAL_QUANTILE 2u /* at the probability `at` */
#define TH_MARGINAL_CDF 3u      /* at `at` */

/* A mode of a posterior that has several. The host names one that the answer misses. */
typedef struct th_mode {
  uint32_t size;
  const double* point;
  double log_mass; /* the log of the integral of exp(log_posterior) around it, roughly */
  double coverage; /* the share of the draws, or of the transport, that belongs to it */
} th_mode;

/* Either `transport` or `draws` is NULL. The host finds all that derives from the parameters. */
typedef struct th_posterior {
  uint32_t size;
  uint32_t reports_median; /* as the estimate, in place of the mean */
  double log_evidence;     /* the log of the integral of exp(log_posterior), or NaN */

  void* context;
  /* Turns `dimension` independent standard normals into a point of the posterior, smoothly. */
  void (*transport)(void* context, const double* normals, double* point);
  /* Optional beside `transport`. It gives 0 if it does not know this parameter's answers. */
  int32_t (*marginal)(void* context, uint32_t parameter, uint32_t question, double at,
                      double* answer);

  /* The points of Markov chains, one chain after another. The host judges their convergence. */
  const double* draws;
  uint32_t chain_count;
  uint32_t chain_length;
  uint32_t divergences;
  uint32_t wants_evidence; /* the host is to find it, by bridge sampling */

  /* The fields from here on are not in version 1. */
  const th_mode* const* modes;
  uint32_t mode_count;
  /* `transport` is linear, and only approximates the posterior around a mode. The host checks it by
   * importance sampling. */
  uint32_t is_normal_approximation;
} th_posterior;

/* The status of a fit that fails. */
#define TH_FAILURE_ERROR 0u
#define TH_FAILURE_CRASHED 1u /* a program that the estimator runs has ended */
#define TH_FAILURE_NOT_CONVERGED 2u
#define TH_FAILURE_NO_MAXIMUM 3u /* also for a posterior that is improper */
#define TH_FAILURE_NOT_IDENTIFIED 4u

#define TH_RESULT_VALUES 0u      /* `estimates` and `errors` */
#define TH_RESULT_OPTIMUM 1u     /* `point`, at which `objective` is claimed to be least */
#define TH_RESULT_CLOSED_FORM 2u /* what the model's closed_form found */
#define TH_RESULT_POSTERIOR 3u   /* `posterior` */

/* The host's buffers for one fit. The host then decides the status, and adds standard errors (from
 * the objective's Hessian, for an optimum), intervals and derived estimands. */
typedef struct th_result {
  uint32_t size;
  uint32_t kind;    /* a TH_RESULT; it arrives as TH_RESULT_VALUES */
  uint32_t failure; /* a TH_FAILURE, read only if `fit` fails; it arrives as TH_FAILURE_ERROR */
  double* point;    /* room for the model's `dimension` */
  const th_objective* objective; /* the plugin's; the host calls it until the next `fit` */
  double* estimates;             /* one for each declared estimand; NaN until set */
  double* errors;                /* their standard errors, likewise */
  double* lower_ends; /* their intervals, likewise; with neither end, the host makes one */
  double* upper_ends;
  /* The plugin's, until the next `fit`. Beside an optimum it is read only after `conclude`. */
  const th_posterior* posterior;
  double* diagnostics; /* one for each that is declared; NaN until set, and kept if `fit` fails */
  /* The fields from here on are not in version 1. Each has a number for each declared estimand. */
  double* degrees_of_freedom; /* of a t interval, or of a test; NaN until set */
  double* p_values;           /* NaN until set; without one, the host tests as its interval does */
  const double* null_values;  /* in: what a p-value is to test */
} th_result;

/* An optimum that the host has accepted, as the host would report it. */
typedef struct th_conclusion {
  uint32_t size;
  /* Only the coordinates that were set aside may change. An infinite one is on an edge. */
  double* point;
  /* A square B for which B'B is the coordinates' covariance, NaN for none. It arrives as a
   * triangular root of the inverse Hessian, or some root of (J'J)^-1 if there are residuals, with
   * zeros in the row and column of a coordinate that is on an edge or set aside. */
  double* covariance_root;
  double degrees_of_freedom; /* of the t distribution for intervals; infinity for the normal */
  double log_likelihood;
  double objective; /* for the tables, where it need not be the value that was minimised */
} th_conclusion;

#endif
