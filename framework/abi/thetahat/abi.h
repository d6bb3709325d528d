/* All that a thetahat plugin and its host share: C99, for 64-bit Linux. Include this file, and read
 * abi/distribution.h, abi/estimator.h or abi/optimizer.h for the kind that you write.
 *
 * A plugin is a shared library that exports thetahat_plugin() and never links the host.
 *
 * Growth    A plugin built for version 1 works with every later host. No field, constant or
 *           formula id changes or goes. Every struct starts with `size`, which its maker sets to
 *           its sizeof, and grows only at its end, so arrays of structs are arrays of pointers. No
 *           struct ends in padding, so `size` tells just which fields are there. Before reading a
 *           field that version 1 lacks, check `size`; one that is not there counts as 0.
 *           A host passes over unknown fields and formulas. It refuses an unknown flag, domain,
 *           form or option type, so what may not be ignored comes with one of those.
 *           What only some estimators need is an extension, asked for by id: see extensions.h.
 * Lifetime  Descriptors and their strings last as long as the library, which is never unloaded.
 *           Anything else is borrowed for the call, unless its comment says otherwise. An array
 *           whose count is 0 may be NULL. A component may have many states at once, and a process
 *           may end without a call of `destroy`.
 * Processes The host has one thread, so a plugin needs no locks. It works in parallel by fork(), at
 *           any time after loading, so a plugin starts no thread, and a `state` may be copied.
 * Errors    A call that fails returns TH_FAILED and says why in its th_error. No exception or
 *           longjmp crosses. An infeasible point is no error.
 * Same bits A result depends on the inputs alone: no clock, no generator of the plugin's own, no
 *           memory of an earlier data set.
 * Layout    Text is UTF-8 and ends in a zero. Matrices are dense, row after row. A name has
 *           letters, digits and _, and a summary is one line.
 */
#ifndef THETAHAT_ABI_H
#define THETAHAT_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <thetahat/abi/distribution.h>
#include <thetahat/abi/estimator.h>
#include <thetahat/abi/optimizer.h>

/* Growth does not change it. A host refuses a version that it does not know. */
#define TH_ABI_VERSION 1u

typedef struct th_plugin {
  uint32_t size;
  uint32_t abi_version; /* TH_ABI_VERSION */
  uint32_t distribution_count;
  uint32_t estimator_count;
  uint32_t optimizer_count;
  const th_distribution* const* distributions;
  const th_estimator* const* estimators;
  const th_optimizer* const* optimizers;
} th_plugin;

/* The one symbol that a library exports. */
__attribute__((visibility("default"))) const th_plugin* thetahat_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
