/* The sets of variants for which a kernel may be compiled. Each calls V(name, bits, ...) for every
 * copy, with a suffix added to the name, and its variant to the bits. */
#ifndef TEALEAF_SRC_KERNELS_VARIANTS_H
#define TEALEAF_SRC_KERNELS_VARIANTS_H

/* clang-format off */
#define GENERAL(V, name, bits, ...) V(name, (bits) | ANY_VARIANT, __VA_ARGS__)

/* The standard problem's operator, which is plain and 2D, and one copy for all others. */
#define STANDARD(V, name, bits, ...) \
  V(name, bits, __VA_ARGS__) \
  GENERAL(V, name##_general, bits, __VA_ARGS__)

#define OPERATORS_IN_2D(V, name, bits, ...) \
  V(name, bits, __VA_ARGS__) \
  V(name##_stored, (bits) | STORED, __VA_ARGS__)

#define OPERATORS(V, name, bits, ...) \
  OPERATORS_IN_2D(V, name, bits, __VA_ARGS__) \
  OPERATORS_IN_2D(V, name##_3d, (bits) | THREE_D, __VA_ARGS__)

/* Each operator, without a preconditioner and with jac_diag. */
#define PRECONDITIONERS(V, name, bits, ...) \
  OPERATORS(V, name, bits, __VA_ARGS__) \
  OPERATORS(V, name##_diag, (bits) | SCALED, __VA_ARGS__)

/* Each operator, as it leaves x alone and as it updates it. */
#define X_UPDATES_IN_2D(V, name, bits, ...) \
  OPERATORS_IN_2D(V, name, bits, __VA_ARGS__) \
  OPERATORS_IN_2D(V, name##_u, (bits) | UPDATES_X, __VA_ARGS__)

#define X_UPDATES(V, name, bits, ...) \
  X_UPDATES_IN_2D(V, name, bits, __VA_ARGS__) \
  X_UPDATES_IN_2D(V, name##_3d, (bits) | THREE_D, __VA_ARGS__)

/* Those, without a preconditioner and with jac_diag. */
#define CG_VARIANTS_IN_2D(V, name, bits, ...) \
  X_UPDATES_IN_2D(V, name, bits, __VA_ARGS__) \
  X_UPDATES_IN_2D(V, name##_diag, (bits) | SCALED, __VA_ARGS__)

#define CG_VARIANTS(V, name, bits, ...) \
  CG_VARIANTS_IN_2D(V, name, bits, __VA_ARGS__) \
  CG_VARIANTS_IN_2D(V, name##_3d, (bits) | THREE_D, __VA_ARGS__)

/* jac_diag has copies of its own only for the standard problem. */
#define USUAL_CG_VARIANTS(V, name, bits, ...) \
  X_UPDATES(V, name, bits, __VA_ARGS__) \
  V(name##_diag, (bits) | SCALED, __VA_ARGS__) \
  V(name##_diag_u, (bits) | SCALED | UPDATES_X, __VA_ARGS__) \
  GENERAL(V, name##_general, bits, __VA_ARGS__)

#define STANDARD_PRECONDITIONERS(V, name, bits, ...) \
  V(name, bits, __VA_ARGS__) \
  V(name##_diag, (bits) | SCALED, __VA_ARGS__)

#define SWEEPS(V, name, bits, ...) \
  OPERATORS(V, name, bits, __VA_ARGS__) \
  OPERATORS(V, name##_first, (bits) | FROM_ZERO, __VA_ARGS__)
/* clang-format on */

#endif
