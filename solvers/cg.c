/* Conjugate gradients, as in a textbook and in every TeaLeaf: `--cg-form original`.
 *
 * An iteration has three kernels, which are in src/kernels/cg.h, and two global sums. For each cell
 * of the standard problem it moves 104 bytes:
 *
 *   cg_calc_w    reads p and two faces, writes w     32
 *   cg_calc_ur   reads p, w, u and r, writes u and r  48
 *   cg_calc_p    reads r and p, writes p              24
 *
 * The forms in fused/ find the same iterates with as few as 24. */
#include "solvers/fused/choice.h"
#include "solvers/linear/solve.h"
#include "solvers/linear/vectors.h"
#include "src/base/memory.h"
#include "src/device/profile.h"

/* The work fields. Without a preconditioner, z is r. */
enum { R, P, W, Z_IF_PRECONDITIONED };

static double calc_w(const Operator *a, double *p, double *w) {
  Context *context = a->grid.context;
  launch_overlapped(&a->grid, a->halo, (FieldPair){DOUBLES, p, NULL}, 1,
                    LAUNCH(&a->grid, cg_calc_w, a->variant, OPERATOR_OF(a), .p = p, .w = w), 0);
  context->profile->work.operator_applications += 1;
  return device_scalars(context).sums.of[0];
}

static double calc_ur(const Operator *a, double alpha, const double *p, const double *w, double *u,
                      double *r) {
  const Launch launch =
      LAUNCH(&a->grid, cg_calc_ur, 0, .alpha = alpha, .p = p, .w = w, .u = u, .r = r);
  return global_sums(a->grid.context, launch).of[0];
}

static void calc_p(const Operator *a, double beta, const double *z, double *p) {
  vector_xpay(a, z, beta, p); /* whose kernel is cg_calc_p */
}

static void iterate(const Operator *a, Solve *solve) {
  double *const *work = solve->system->work;
  const PreconditionerKind m = solve->system->settings.preconditioner;
  const bool has_m = m != PRECONDITIONER_NONE;
  double *u = solve->x, *r = work[R], *p = work[P], *w = work[W],
         *z = has_m ? work[Z_IF_PRECONDITIONED] : r;

  double rz = has_m ? operator_precondition(a, m, r, z) : solve->initial_rr; /* z = M^-1 r */
  vector_copy(a, z, p);                                                      /* p = z */
  while (solve_goes_on(solve, rz)) {
    const double alpha = ratio(rz, calc_w(a, p, w)); /* w = A p;  alpha = r.z / p.w */
    double next_rz = calc_ur(a, alpha, p, w, u, r);  /* u += alpha p;  r -= alpha w */
    if (has_m)
      next_rz = operator_precondition(a, m, r, z); /* z = M^-1 r */
    calc_p(a, ratio(next_rz, rz), z, p);           /* p = z + beta p, beta = new r.z / old */
    rz = next_rz;
  }
}

/* ---- Setting up ---- */

/* The standard problem's operator makes its faces as it needs them, but this form stores them. */
typedef struct {
  double *faces[AXES];
  bool are_current;
} StoredFaces;

static int plan(System *system) {
  const PreconditionerKind m = system->settings.preconditioner;
  system->work_fields = Z_IF_PRECONDITIONED + (m != PRECONDITIONER_NONE);
  system->settings.halo_depth = 1;
  return m == PRECONDITIONER_BLOCK ? BLOCK_ROWS : 1;
}

static int faces_to_store(const Operator *a) { return operator_is_stored(a) ? 0 : a->axes; }

static double extra_bytes(const System *system) {
  return faces_to_store(&system->a) * field_bytes(&system->a.grid, DOUBLES);
}

static void *create(System *system) {
  StoredFaces *stored = allocate(system->context, 1, sizeof *stored);
  for (int axis = 0; axis < AXES && axis < faces_to_store(&system->a); axis++)
    stored->faces[axis] = field_create(&system->a.grid, DOUBLES);
  return stored;
}

static void refresh(void *self, MAYBE_UNUSED System *system) {
  ((StoredFaces *)self)->are_current = false;
}

static void run(void *self, Solve *solve) {
  StoredFaces *stored = self;
  Operator a = solve->system->a;
  if (faces_to_store(&a) > 0) {
    if (!stored->are_current)
      launch_over(a.grid.context,
                  LAUNCH(&a.grid, copy_faces, a.variant, OPERATOR_OF(&a), .to_kx = stored->faces[X],
                         .to_ky = stored->faces[Y], .to_kz = stored->faces[Z], .factor = 1),
                  grid_around(&a.grid, 1));
    stored->are_current = true;
    memcpy(a.faces, stored->faces, sizeof a.faces);
  }
  iterate(&a, solve);
}

const Method CONJUGATE_GRADIENTS = {.plan = plan,
                                    .extra_bytes = extra_bytes,
                                    .create = create,
                                    .refresh = refresh,
                                    .solve = run,
                                    .fused = &FUSED_CG,
                                    .formulas = {"sqrt(r.z) < eps * norm(r0)", "sqrt(r.z) < eps"},
                                    .takes_preconditioner = true};
