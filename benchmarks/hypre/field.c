/* Any medium, in 2D or 3D, solved on a CPU or a GPU by hypre's CG with PFMG or BoomerAMG.
 *
 *   mpirun -np 2 ./field FIELD.h5 DT_OVER_H2 STEPS pfmg [RAP_TYPE RELAX_TYPE]
 *   mpirun -np 2 ./field FIELD.h5 DT_OVER_H2 STEPS amg [AGGRESSIVE_LEVELS RELAX_TYPE]
 *
 * FIELD.h5 holds a density and an energy, as for --initial. Cells are cubes. Each step solves for
 * the change in temperature, to 1e-15 of the first residual. Only hypre's set-up and solve calls
 * are timed: building the matrix and moving vectors are left out, in hypre's favour. */
#include <HYPRE.h>
#include <HYPRE_krylov.h>
#include <HYPRE_parcsr_ls.h>
#include <HYPRE_struct_ls.h>
#include <_hypre_utilities.h>
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int dims, size[3] = {1, 1, 1}, low[3], high[3];
static int choice[2];               /* the last two arguments */
static int stride[3], first, cells; /* this rank owns cells first .. first + cells - 1 */
static double dt_over_h2, *density, *u;

static double *read_field(hid_t file, const char *name) {
  hsize_t shape[3];
  const hid_t set = H5Dopen2(file, name, H5P_DEFAULT);
  dims = H5Sget_simple_extent_dims(H5Dget_space(set), shape, NULL);
  if (dims < 2 || dims > 3) {
    fprintf(stderr, "the file has no dataset /%s in 2D or 3D\n", name);
    exit(2);
  }
  for (int a = 0; a < dims; a++)
    size[a] = (int)shape[dims - 1 - a];
  double *field = malloc(sizeof *field * size[0] * size[1] * size[2]);
  H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, field);
  return field;
}

static double face(int k, int axis, int side) {
  const int place = k / stride[axis] % size[axis] + side;
  if (place < 0 || place >= size[axis])
    return 0;
  return dt_over_h2 * (1 / density[k] + 1 / density[k + side * stride[axis]]) / 2;
}

static double diagonal(int k) {
  double sum = 1;
  for (int a = 0; a < dims; a++)
    sum += face(k, a, -1) + face(k, a, 1);
  return sum;
}

static void *to_device(const void *host, size_t bytes) {
  char *copy = hypre_TAlloc(char, bytes, HYPRE_MEMORY_DEVICE);
  hypre_TMemcpy(copy, host, char, bytes, HYPRE_MEMORY_DEVICE, HYPRE_MEMORY_HOST);
  return copy;
}

/* Both kinds of matrix share hypre's CG. */
static void set_stopping_rule(HYPRE_Solver cg) {
  HYPRE_PCGSetTol(cg, 1e-15);
  HYPRE_PCGSetTwoNorm(cg, 1);
  HYPRE_PCGSetMaxIter(cg, 2000);
}

/* ---- PFMG, on a structured grid ---- */

static struct {
  HYPRE_StructMatrix a;
  HYPRE_StructVector b, x;
  HYPRE_StructSolver cg, mg;
} box;

static void build_pfmg(void) {
  HYPRE_StructGrid grid;
  HYPRE_StructGridCreate(MPI_COMM_WORLD, dims, &grid);
  HYPRE_StructGridSetExtents(grid, low, high);
  HYPRE_StructGridAssemble(grid);
  HYPRE_StructStencil stencil;
  HYPRE_StructStencilCreate(dims, dims + 1, &stencil);
  for (int e = 0; e <= dims; e++)
    HYPRE_StructStencilSetElement(stencil, e, (int[]){-(e == 1), -(e == 2), -(e == 3)});
  const size_t bytes = sizeof(double) * cells * (dims + 1);
  double *values = malloc(bytes), *next = values;
  for (int k = first; k < first + cells; k++) {
    *next++ = diagonal(k);
    for (int a = 0; a < dims; a++)
      *next++ = -face(k, a, -1);
  }
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &box.a);
  HYPRE_StructMatrixSetSymmetric(box.a, 1);
  HYPRE_StructMatrixInitialize(box.a);
  HYPRE_StructMatrixSetBoxValues(box.a, low, high, dims + 1, (int[]){0, 1, 2, 3},
                                 to_device(values, bytes));
  free(values);
  HYPRE_StructMatrixAssemble(box.a);
  for (int v = 0; v < 2; v++) {
    HYPRE_StructVector *vector = v ? &box.x : &box.b;
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, vector);
    HYPRE_StructVectorInitialize(*vector);
    HYPRE_StructVectorAssemble(*vector);
  }
  HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &box.mg);
  HYPRE_StructPFMGSetMaxIter(box.mg, 1);
  HYPRE_StructPFMGSetTol(box.mg, 0);
  HYPRE_StructPFMGSetZeroGuess(box.mg);
  HYPRE_StructPFMGSetRAPType(box.mg, choice[0]);
  HYPRE_StructPFMGSetRelaxType(box.mg, choice[1]);
  HYPRE_StructPCGCreate(MPI_COMM_WORLD, &box.cg);
  set_stopping_rule((HYPRE_Solver)box.cg);
  HYPRE_StructPCGSetPrecond(box.cg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, box.mg);
}

/* ---- BoomerAMG, on a sparse matrix ---- */

static struct {
  HYPRE_IJVector ij_b, ij_x;
  HYPRE_ParCSRMatrix a;
  HYPRE_ParVector b, x;
  HYPRE_Solver cg, mg;
  int *rows;
} csr;

static void build_amg(void) {
  int *rows = malloc(sizeof(int) * cells), *counts = malloc(sizeof(int) * cells);
  int *columns = malloc(sizeof(int) * 7 * cells);
  double *values = malloc(sizeof(double) * 7 * cells);
  int used = 0;
  for (int i = 0, k = first; i < cells; i++, k++) {
    const int start = used;
    columns[used] = rows[i] = k, values[used++] = diagonal(k);
    for (int a = 0; a < dims; a++)
      for (int side = -1; side < 2; side += 2)
        if (face(k, a, side))
          columns[used] = k + side * stride[a], values[used++] = -face(k, a, side);
    counts[i] = used - start;
  }
  HYPRE_IJMatrix a;
  const int last = first + cells - 1;
  HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &a);
  HYPRE_IJMatrixSetObjectType(a, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(a);
  csr.rows = to_device(rows, sizeof(int) * cells);
  HYPRE_IJMatrixSetValues(a, cells, to_device(counts, sizeof(int) * cells), csr.rows,
                          to_device(columns, sizeof(int) * used),
                          to_device(values, sizeof(double) * used));
  free(rows), free(counts), free(columns), free(values);
  HYPRE_IJMatrixAssemble(a);
  HYPRE_IJMatrixGetObject(a, (void **)&csr.a);
  for (int v = 0; v < 2; v++) {
    HYPRE_IJVector *vector = v ? &csr.ij_x : &csr.ij_b;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, vector);
    HYPRE_IJVectorSetObjectType(*vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(*vector);
    HYPRE_IJVectorAssemble(*vector);
    HYPRE_IJVectorGetObject(*vector, (void **)(v ? &csr.x : &csr.b));
  }
  HYPRE_BoomerAMGCreate(&csr.mg);
  HYPRE_BoomerAMGSetMaxIter(csr.mg, 1);
  HYPRE_BoomerAMGSetTol(csr.mg, 0);
  HYPRE_BoomerAMGSetKeepTranspose(csr.mg, 1);
  HYPRE_BoomerAMGSetAggNumLevels(csr.mg, choice[0]);
  if (choice[0])
    HYPRE_BoomerAMGSetAggInterpType(csr.mg, 5);
  if (choice[1])
    HYPRE_BoomerAMGSetRelaxType(csr.mg, choice[1]);
  HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &csr.cg);
  set_stopping_rule(csr.cg);
  HYPRE_ParCSRPCGSetPrecond(csr.cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, csr.mg);
}

/* ---- Stepping ---- */

/* Replaces a residual, in device memory, by the change that it calls for. Returns the seconds. */
static double solve(int amg, double *vector, int *iterations) {
  if (amg) {
    HYPRE_IJVectorSetValues(csr.ij_b, cells, csr.rows, vector);
    HYPRE_IJVectorAssemble(csr.ij_b);
    HYPRE_ParVectorSetConstantValues(csr.x, 0);
  } else {
    HYPRE_StructVectorSetBoxValues(box.b, low, high, vector);
    HYPRE_StructVectorSetConstantValues(box.x, 0);
  }
  const double start = MPI_Wtime();
  if (amg)
    HYPRE_ParCSRPCGSolve(csr.cg, csr.a, csr.b, csr.x);
  else
    HYPRE_StructPCGSolve(box.cg, box.a, box.b, box.x);
  const double seconds = MPI_Wtime() - start;
  if (amg) {
    HYPRE_ParCSRPCGGetNumIterations(csr.cg, iterations);
    HYPRE_IJVectorGetValues(csr.ij_x, cells, csr.rows, vector);
  } else {
    HYPRE_StructPCGGetNumIterations(box.cg, iterations);
    HYPRE_StructVectorGetBoxValues(box.x, low, high, vector);
  }
  return seconds;
}

int main(int argc, char **argv) {
  if (argc < 5)
    return fputs("usage: FIELD.h5 DT_OVER_H2 STEPS pfmg|amg [A B]\n", stderr), 2;
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const hid_t file = H5Fopen(argv[1], H5F_ACC_RDONLY, H5P_DEFAULT);
  density = read_field(file, "density"), u = read_field(file, "energy");
  dt_over_h2 = atof(argv[2]);
  const int steps = atoi(argv[3]), amg = !strcmp(argv[4], "amg"), top = dims - 1;
  choice[0] = argc > 5 ? atoi(argv[5]) : !amg, choice[1] = argc > 6 ? atoi(argv[6]) : 2 * !amg;
  for (int a = 0; a < 3; a++)
    high[a] = size[a] - 1, stride[a] = a ? stride[a - 1] * size[a - 1] : 1;
  const int all = stride[2] * size[2];
  for (int k = 0; k < all; k++)
    u[k] *= density[k];
  int counts[ranks], starts[ranks];
  for (int r = 0; r < ranks; r++) {
    starts[r] = size[top] * r / ranks * stride[top];
    counts[r] = size[top] * (r + 1) / ranks * stride[top] - starts[r];
  }
  first = starts[rank], cells = counts[rank];
  low[top] = first / stride[top], high[top] = (first + cells) / stride[top] - 1;

  if (amg)
    build_amg();
  else
    build_pfmg();
  MPI_Barrier(MPI_COMM_WORLD);
  double set_up = -MPI_Wtime(), solving = 0;
  if (amg)
    HYPRE_ParCSRPCGSetup(csr.cg, csr.a, csr.b, csr.x);
  else
    HYPRE_StructPCGSetup(box.cg, box.a, box.b, box.x);
  set_up += MPI_Wtime();

  double *host = calloc(cells, sizeof *host), *device = to_device(host, cells * sizeof *host);
  int total = 0;
  for (int step = 0, iterations; step < steps; step++, total += iterations) {
    for (int i = 0, k = first; i < cells; i++, k++) {
      host[i] = 0;
      for (int a = 0; a < dims; a++)
        for (int side = -1; side < 2; side += 2)
          if (face(k, a, side))
            host[i] += face(k, a, side) * (u[k + side * stride[a]] - u[k]);
    }
    hypre_TMemcpy(device, host, double, cells, HYPRE_MEMORY_DEVICE, HYPRE_MEMORY_HOST);
    MPI_Barrier(MPI_COMM_WORLD);
    solving += solve(amg, device, &iterations);
    hypre_TMemcpy(host, device, double, cells, HYPRE_MEMORY_HOST, HYPRE_MEMORY_DEVICE);
    for (int i = 0; i < cells; i++)
      u[first + i] += host[i];
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, u, counts, starts, MPI_DOUBLE, MPI_COMM_WORLD);
  }
  long double sum = 0;
  for (int k = 0; k < all; k++)
    sum += density[k] * u[k];
  if (rank == 0)
    printf("iterations %d mean_rho_u %.13Lg set_up %.3f solving %.3f seconds %.3f\n", total,
           sum / all, set_up, solving, set_up + solving);
  free(host);
  HYPRE_Finalize();
  return MPI_Finalize();
}
