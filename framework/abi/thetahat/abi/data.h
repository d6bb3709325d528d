/* The columns that an estimator is lent, and the new rows that it may be asked to predict. */
#ifndef THETAHAT_ABI_DATA_H
#define THETAHAT_ABI_DATA_H

#include <stdint.h>

typedef struct th_column {
  uint32_t size;
  uint32_t level_count; /* if it is not 0, the values are places among `levels` */
  const char* name;
  const char* const* levels;
  const double* values; /* one for each row; NaN, for a missing one, only with TH_OPTION_PROGRAM */
  /* The fields from here on are not in version 1. */
  uint64_t has_ordered_levels; /* 1 if the user gave their order; otherwise they are sorted */
} th_column;

/* A constant, factor or drawn value. Each element is a column of one row. */
typedef struct th_value {
  uint32_t size;
  uint32_t is_array;
  const char* name;
  uint32_t element_count;
  const th_column* const* elements;
} th_value;

/* Lent as the model is. During a fit, its numbers are those of the current data set. */
typedef struct th_data {
  uint32_t size;
  uint32_t column_count;
  const th_column* const* columns; /* an array column gives one for each element */
  /* For an estimator with `predict`: what it is to predict. Text and 0/1 columns have levels. */
  const th_column* target;
  const th_value* const* values; /* for TH_ESTIMATOR_VALUES */
  uint32_t value_count;
  double level;       /* of intervals */
  const char* folder; /* the experiment's, as an absolute path */
  void* context;
  uint64_t (*seed)(void* context); /* of the current data set: the only source of randomness */
  /* The fields from here on are not in version 1. */
  /* Says, during `fit`, that the results depend on a file, whose path is absolute or from `folder`.
   * They are then reused only while it is unchanged. Once for each `state` is enough. */
  void (*depend_on_file)(void* context, const char* path);
  /* During a fit: number `index` of a stream of independent draws, each strictly between 0 and 1.
   * It depends only on `seed` and on these two. */
  double (*uniform)(void* context, uint32_t stream, uint32_t index);
} th_data;

/* Questions about the distribution of the target in a new row. */
#define TH_PREDICT_LOG_DENSITY 1u /* at `at`; with levels, the log probability of that one */
#define TH_PREDICT_MEAN 2u
#define TH_PREDICT_VARIANCE 4u
#define TH_PREDICT_QUANTILE 8u /* at the probability `at` */

typedef struct th_query {
  uint32_t size;
  uint32_t question;
  uint32_t is_repeat; /* 1 if the fit and the rows are those of the last query */
  uint64_t rows;
  const double* const* columns; /* the new rows of each of th_data's columns */
  const double* at;             /* for each row, if the question has one */
  double* answers;              /* out: for each row */
} th_query;

#endif
