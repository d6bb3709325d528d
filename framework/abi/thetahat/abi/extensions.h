/* What a host may offer beyond th_model, through its `get_extension`. Each extension is a struct
 * with an id. The struct grows by the usual rules; one that must change gets a new id. */
#ifndef THETAHAT_ABI_EXTENSIONS_H
#define THETAHAT_ABI_EXTENSIONS_H

#include <stdint.h>

#define TH_EXTENSION_WEIGHTS "thetahat.weights/1"

/* What the model's `weights` mean. Without this extension they are counts. */
typedef struct th_weights {
  uint32_t size;
  /* 1 if a row of weight w stands for w rows. If 0, only the weights' ratios have a meaning. */
  uint32_t are_counts;
  void* context;
  /* Only during a fit. How many rows of the sample each row stands for, or NULL if all stand for
   * one. For counts these are the weights. Otherwise they are 0 for a weight of 0 and else 1, or
   * in a resample the number of times that the row was drawn, which its weight includes. */
  const double* (*frequencies)(void* context);
} th_weights;

#define TH_EXTENSION_EXPRESSIONS "thetahat.expressions/1"

/* The estimator's options of the type TH_OPTION_EXPRESSION. */
typedef struct th_expressions {
  uint32_t size;
  void* context;
  /* At any time. NULL if that option is not set. */
  const struct th_quantity* (*find)(void* context, const char* option);
} th_expressions;

#define TH_EXTENSION_RESTRICTED "thetahat.restricted/1"

#define TH_DF_SATTERTHWAITE 0u
#define TH_DF_KENWARD_ROGER 1u /* with their adjusted covariance */
#define TH_DF_NONE 2u

/* For TH_ESTIMATOR_RESTRICTED. */
typedef struct th_restricted {
  uint32_t size;
  void* context;
  /* Takes a TH_DF for all later fits. Until then it is Satterthwaite's. */
  void (*choose_degrees_of_freedom)(void* context, uint32_t kind);
} th_restricted;

#define TH_EXTENSION_PRIOR "thetahat.prior/1"

#define TH_PRIOR_FLAT 0u   /* no statement gives it one */
#define TH_PRIOR_STATED 1u /* one does */
#define TH_PRIOR_NESTED 2u /* one does, whose spread is estimated: `decouple` changes it */

/* For TH_ESTIMATOR_POSTERIOR: what a search for modes needs beyond the density. */
typedef struct th_prior {
  uint32_t size;
  const uint8_t* kinds; /* a TH_PRIOR for each coordinate */
  void* context;
  /* Only during a fit. Values of one coordinate near which the posterior may have a narrow peak,
   * when the others are those of `point`: quantiles of its prior, or of each component of that, and
   * then data that its parameter is compared with. It writes at most `room`, and gives how many. */
  uint32_t (*trial_values)(void* context, const double* point, uint32_t coordinate, uint32_t room,
                           double* values);
} th_prior;

#endif
