/* A cosine along x is an eigenvector of A, so each step shrinks it by a known factor.
 *
 *   mpicc cosine.c $(pkg-config --cflags --libs tealeaf) -lm && mpirun -np 3 ./a.out */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tealeaf.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  Tealeaf *run = tealeaf_create(MPI_COMM_WORLD);
  tealeaf_deck_text(run, "*tea x_cells=60 y_cells=35 xmax=60 ymax=35 initial_timestep=20 end_step=5"
                         " end_time=1000 tl_solver=mg tl_eps=1e-14 *endtea");
  tealeaf_plan(run);

  const TealeafBox tile = tealeaf_info(run)->tile;
  const size_t width = tile.hi[0] - tile.lo[0], cells = width * (tile.hi[1] - tile.lo[1]);
  double *density = malloc((cells + 1) * sizeof *density), *u = malloc((cells + 1) * sizeof *u);
  for (size_t n = 0; n < cells; n++) {
    density[n] = 1;
    u[n] = cos(acos(-1) * (tile.lo[0] + (int)(n % width) + 0.5) / 60);
  }
  tealeaf_give(run, TEALEAF_DENSITY, density);
  tealeaf_give(run, TEALEAF_TEMPERATURE, u);
  tealeaf_start(run);

  double first = cells ? u[0] : 1;
  while (!tealeaf_is_over(run))
    tealeaf_step(run);
  TealeafStatus status = tealeaf_read(run, TEALEAF_TEMPERATURE, tile, u);
  for (const char *notice; (notice = tealeaf_next_notice(run, NULL));)
    fprintf(stderr, "%s\n", notice);
  if (status != TEALEAF_OK)
    fprintf(stderr, "%s\n", tealeaf_error(run));
  else if (cells && tile.lo[0] == 0 && tile.lo[1] == 0)
    printf("The cosine has shrunk to %.12f\n", u[0] / first);

  free(density);
  free(u);
  tealeaf_destroy(run);
  MPI_Finalize();
  return (int)status;
}
