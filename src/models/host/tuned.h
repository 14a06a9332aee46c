/* The CPU's hand-tuned kernels. Each reads memory once, and keeps recent layers in the cache. */
#ifndef TEALEAF_SRC_MODELS_HOST_TUNED_H
#define TEALEAF_SRC_MODELS_HOST_TUNED_H

#include "src/models/host/bands.h"

/* Whether one-pass CG is cg_pass, and not cg_lean. The lean one saves a field by applying A twice,
 * which in 3D takes a core longer than the field takes to move. */
#define KEEPS_Z(variant) (((variant)&DEEP) != 0)

Sums host_cg_pass(const Launch *launch, Band band);
Sums host_cg_two_steps(const Launch *launch, Band band);
Sums host_cheby_steps(const Launch *launch, Band band);
Sums host_cycle_down_float(const Launch *launch, Band band);
Sums host_cycle_up_float(const Launch *launch, Band band);
Sums host_cycle_down_double(const Launch *launch, Band band);
Sums host_cycle_up_double(const Launch *launch, Band band);

/* Runs a kernel on all of a band, but drops the sums of the cells that are not `counted`. */
Sums sum_only_over(Box counted, BandKernel kernel, const Launch *launch, Band band);

/* What the list says of a kernel. */
int host_variant_of(const Launch *launch);
bool host_has_sums(const Launch *launch);

/* A function that is compiled anew for each caller's constants. */
#define SPECIALISED static inline ALWAYS_INLINE

#define OPERATOR_NUMBER(variant) (((variant)&DEEP ? 1 : 0) + ((variant)&STORED ? 2 : 0))
#define INSTANCE_OF(table, function, flags, OP, V, ...)                                            \
  static Sums table##_for##OP(const Launch *launch, Band band) {                                   \
    return function(launch, band, (V) | (flags));                                                  \
  }
#define INSTANCE_ENTRY(table, OP, V, ...) [OPERATOR_NUMBER(V)] = table##_for##OP,

/* Compiles `function` for each operator, with a constant variant that lets the compiler drop what
 * it does not need. OPERATOR_NUMBER indexes the table. */
#define FOR_EACH_OPERATOR(table, function, flags) FOR_EACH_OF(OPERATORS, table, function, flags)
#define FOR_EACH_FLAT_OPERATOR(table, function, flags)                                             \
  FOR_EACH_OF(FLAT_OPERATORS, table, function, flags)
#define FOR_EACH_OF(LIST, table, function, flags)                                                  \
  LIST(INSTANCE_OF, table, function, flags)                                                        \
  static const BandKernel table[] = {LIST(INSTANCE_ENTRY, table)}

#endif
