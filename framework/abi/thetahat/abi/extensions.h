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

#endif
