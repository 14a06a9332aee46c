/* The standard pipe problem, solved on CPUs by hypre's CG with PFMG as its preconditioner.
 *
 *   mpirun -np 2 ./pipe CELLS [STEPS [RAP_TYPE [RELAX_TYPE]]]
 *
 * The defaults are the fastest that were found. Each step solves for the change in temperature, so
 * the tolerance is relative to the first residual, as tl_eps is. The time includes the set-up. */
#include <HYPRE_struct_ls.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* The matrix is symmetric, so hypre is given only the first three. */
enum { CENTRE, STORED_POINTS = 3, POINTS = 5 };
static int OFFSETS[POINTS][2] = {{0, 0}, {-1, 0}, {0, -1}, {1, 0}, {0, 1}};

static const double SIDE = 10, TIMESTEP = 0.004;
static int n; /* cells on a side */

static int covers(int i, int j, double x0, double x1, double y0, double y1) {
  const double x = (i + 0.5) * SIDE / n, y = (j + 0.5) * SIDE / n;
  return x > x0 && x < x1 && y > y0 && y < y1;
}

static int in_pipe(int i, int j) {
  return covers(i, j, 0, 6, 1, 2) || covers(i, j, 5, 6, 1, 8) || covers(i, j, 5, 10, 7, 8);
}

static double density(int i, int j) { return in_pipe(i, j) ? 0.1 : 100; }

static double energy(int i, int j) {
  return covers(i, j, 0, 1, 1, 2) ? 25 : in_pipe(i, j) ? 0.1 : 1e-4;
}

static double face(int i, int j, const int offset[2]) {
  const int p = i + offset[0], q = j + offset[1];
  if (p < 0 || q < 0 || p >= n || q >= n)
    return 0;
  return TIMESTEP * n * n / (SIDE * SIDE) * (1 / density(i, j) + 1 / density(p, q)) / 2;
}

static HYPRE_StructMatrix new_matrix(HYPRE_StructGrid grid, int *low, int *high, double *values) {
  HYPRE_StructStencil stencil;
  HYPRE_StructStencilCreate(2, STORED_POINTS, &stencil);
  for (int point = 0; point < STORED_POINTS; point++)
    HYPRE_StructStencilSetElement(stencil, point, OFFSETS[point]);
  double *row = values;
  for (int j = low[1]; j <= high[1]; j++)
    for (int i = 0; i < n; i++, row += STORED_POINTS) {
      row[CENTRE] = 1;
      for (int point = 1; point < POINTS; point++) {
        const double k = face(i, j, OFFSETS[point]);
        row[CENTRE] += k;
        if (point < STORED_POINTS)
          row[point] = -k;
      }
    }
  HYPRE_StructMatrix a;
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &a);
  HYPRE_StructMatrixSetSymmetric(a, 1);
  HYPRE_StructMatrixInitialize(a);
  HYPRE_StructMatrixSetBoxValues(a, low, high, STORED_POINTS, (int[]){0, 1, 2}, values);
  HYPRE_StructMatrixAssemble(a);
  return a;
}

static HYPRE_StructVector new_vector(HYPRE_StructGrid grid) {
  HYPRE_StructVector v;
  HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, &v);
  HYPRE_StructVectorInitialize(v);
  HYPRE_StructVectorAssemble(v);
  return v;
}

static HYPRE_StructSolver new_solver(int rap_type, int relax_type) {
  HYPRE_StructSolver cg, mg;
  HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &mg);
  HYPRE_StructPFMGSetMaxIter(mg, 1);
  HYPRE_StructPFMGSetTol(mg, 0);
  HYPRE_StructPFMGSetZeroGuess(mg);
  HYPRE_StructPFMGSetRAPType(mg, rap_type);
  HYPRE_StructPFMGSetRelaxType(mg, relax_type);
  HYPRE_StructPCGCreate(MPI_COMM_WORLD, &cg);
  HYPRE_StructPCGSetTol(cg, 1e-15);
  HYPRE_StructPCGSetTwoNorm(cg, 1);
  HYPRE_StructPCGSetMaxIter(cg, 500);
  HYPRE_StructPCGSetPrecond(cg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, mg);
  return cg;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  n = argc > 1 ? atoi(argv[1]) : 1000;
  const int steps = argc > 2 ? atoi(argv[2]) : 10;
  int low[2] = {0, n * rank / ranks}, high[2] = {n - 1, n * (rank + 1) / ranks - 1};
  const size_t cells = (size_t)n * (high[1] - low[1] + 1);
  double *values = calloc(STORED_POINTS * cells, sizeof *values), *u = calloc(cells, sizeof *u);
  const double start = MPI_Wtime();

  HYPRE_StructGrid grid;
  HYPRE_StructGridCreate(MPI_COMM_WORLD, 2, &grid);
  HYPRE_StructGridSetExtents(grid, low, high);
  HYPRE_StructGridAssemble(grid);
  for (size_t k = 0; k < cells; k++) {
    const int i = (int)(k % n), j = low[1] + (int)(k / n);
    u[k] = density(i, j) * energy(i, j);
  }
  HYPRE_StructMatrix a = new_matrix(grid, low, high, values);
  HYPRE_StructVector b = new_vector(grid), x = new_vector(grid);
  HYPRE_StructSolver cg = new_solver(argc > 3 ? atoi(argv[3]) : 1, argc > 4 ? atoi(argv[4]) : 2);
  HYPRE_StructPCGSetup(cg, a, b, x);

  int total = 0;
  for (int step = 0, iterations; step < steps; step++, total += iterations) {
    HYPRE_StructVectorSetBoxValues(x, low, high, u);
    HYPRE_StructVectorSetBoxValues(b, low, high, u);
    HYPRE_StructMatrixMatvec(-1, a, x, 1, b);
    HYPRE_StructVectorSetConstantValues(x, 0);
    HYPRE_StructPCGSolve(cg, a, b, x);
    HYPRE_StructPCGGetNumIterations(cg, &iterations);
    HYPRE_StructVectorGetBoxValues(x, low, high, values);
    for (size_t k = 0; k < cells; k++)
      u[k] += values[k];
  }
  const double seconds = MPI_Wtime() - start;

  double sum = 0;
  for (size_t k = 0; k < cells; k++)
    sum += density((int)(k % n), low[1] + (int)(k / n)) * u[k];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("iterations %d U %.15g seconds %.3f\n", total, sum * SIDE * SIDE / n / n, seconds);
  free(values);
  free(u);
  HYPRE_Finalize();
  return MPI_Finalize();
}
