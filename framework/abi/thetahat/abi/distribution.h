/* A family of distributions: its arguments and its formulas. */
#ifndef THETAHAT_ABI_DISTRIBUTION_H
#define THETAHAT_ABI_DISTRIBUTION_H

#include <thetahat/abi/formula.h>

#define TH_DOMAIN_REAL 0u
#define TH_DOMAIN_POSITIVE 1u    /* above 0 */
#define TH_DOMAIN_NONNEGATIVE 2u /* 0 or above */
#define TH_DOMAIN_PROBABILITY 3u /* from 0 to 1 */
#define TH_DOMAIN_COUNT 4u       /* 0, 1, 2, ...; never estimated */
/* Arrays. All those of one distribution have one length: that of its outcome, if it is a vector. */
#define TH_DOMAIN_SIMPLEX 5u /* shares that sum to 1; of 0, 1, ... for a single outcome */
#define TH_DOMAIN_REAL_VECTOR 6u
#define TH_DOMAIN_POSITIVE_VECTOR 7u
/* A symmetric positive definite matrix, as its lower triangle: [0,0], [1,0], [1,1], [2,0], ... */
#define TH_DOMAIN_COVARIANCE 8u

/* What a log density is as a function of one argument t, or of the outcome, for some a and b that
 * are free of t. Where a likelihood's form is its prior's, the posterior has it too. */
#define TH_FORM_OTHER 0u
#define TH_FORM_CONSTANT 1u      /* t plays no part, within the support */
#define TH_FORM_NORMAL 2u        /* quadratic, in all that have this form together */
#define TH_FORM_BETA 3u          /* a log(t) + b log(1 - t) */
#define TH_FORM_DIRICHLET 4u     /* the sum of a[k] log(t[k]), for shares */
#define TH_FORM_GAMMA 5u         /* a log(t) - b t */
#define TH_FORM_INVERSE_GAMMA 6u /* a log(t) - b / t */
#define TH_FORM_DEVIATION 7u     /* a log(t) - b / t^2 */

/* Links: functions of an argument in which the log density is concave. */
#define TH_LINK_IDENTITY 1u
#define TH_LINK_LOG 2u
/* Of a probability: any quantile function of a log-concave density, such as the logit or probit. */
#define TH_LINK_QUANTILE 4u

typedef struct th_argument {
  uint32_t size;
  uint32_t domain;
  uint32_t form; /* a TH_FORM */
  const char* name;
  /* What an estimate on that end of the domain says of the data, or NULL. It is a clause to follow
   * "size is infinite: ", such as "these counts are no more spread than a Poisson". */
  const char* at_lower_edge;
  const char* at_upper_edge;

  /* The fields from here on are not in version 1. */
  uint64_t links; /* TH_LINKs, joined by |: see TH_DISTRIBUTION_ONE_OPTIMUM */
} th_argument;

/* Outcomes are whole numbers. */
#define TH_DISTRIBUTION_DISCRETE 1u
/* Data on that end of the support cannot be fitted, as the density there is 0 or infinite. */
#define TH_DISTRIBUTION_OPEN_BELOW 2u
#define TH_DISTRIBUTION_OPEN_ABOVE 4u
/* An outcome is a vector. At least one argument must be an array, to give its length. */
#define TH_DISTRIBUTION_VECTOR 8u
/* A sample's likelihood has no local maximum but the highest, whichever arguments are known. Nor
 * has a regression in which one of an argument's `links` is linear. The host then searches once. */
#define TH_DISTRIBUTION_ONE_OPTIMUM 16u
/* That holds for censored outcomes too, as for a log-concave density with a location and a scale.
 */
#define TH_DISTRIBUTION_ONE_OPTIMUM_IF_CENSORED 32u
/* Its TH_DOMAIN_REAL_VECTOR has an element for each of the outcomes 1, 2, ..., beside the outcome
 * 0. The host sizes it by the outcome's levels, and gives those as their places. */
#define TH_DISTRIBUTION_CATEGORIES 64u
/* With that: the levels are in order, and the elements are the rising cuts between them. */
#define TH_DISTRIBUTION_ORDINAL 128u

typedef struct th_distribution {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* summary;
  uint32_t outcome_form; /* a TH_FORM, for its use as a prior */
  uint32_t argument_count;
  const th_argument* const* arguments;
  uint32_t formula_count;
  const th_formula* const* formulas;
} th_distribution;

#endif
