/* The options of optimizers and estimators. */
#ifndef THETAHAT_ABI_OPTION_H
#define THETAHAT_ABI_OPTION_H

#include <stdint.h>

#define TH_OPTION_NUMBER 0u
#define TH_OPTION_INTEGER 1u
/* Lists of text, empty by default. */
#define TH_OPTION_TEXTS 2u
#define TH_OPTION_COLUMNS 3u /* the host lends the columns of these names: see th_data */
/* A program and its arguments. The user must allow it, and the files that they name count as part
 * of the method. */
#define TH_OPTION_PROGRAM 4u
#define TH_OPTION_FLAG 5u   /* true or false, as 1 or 0 */
#define TH_OPTION_CHOICE 6u /* one of `choices`, as its place from 0 */
#define TH_OPTION_COLUMN 7u /* as TH_OPTION_COLUMNS, but at most one. It is not in version 1 */
/* An expression of the data and the parameters, with a value for each row: see th_expressions. Its
 * value has the code as its one text, if it is set. It is not in version 1. */
#define TH_OPTION_EXPRESSION 8u

typedef struct th_option {
  uint32_t size;
  uint32_t type;
  const char* name;
  const char* summary;
  double default_value;
  double minimum; /* inclusive, and checked by the host */
  double maximum;
  const char* const* choices; /* `maximum` + 1 of them, with a `minimum` of 0; else NULL */
} th_option;

/* Values come in the order of the component's options, defaults filled in. A list has `texts`, and
 * any other type a `number`. */
typedef struct th_option_value {
  uint32_t size;
  uint32_t text_count;
  double number;
  const char* const* texts;
} th_option_value;

#endif
