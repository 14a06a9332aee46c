/* How the serial and omp models run a launch: each thread takes a band of its rows and planes. */
#ifndef TEALEAF_SRC_MODELS_HOST_BANDS_H
#define TEALEAF_SRC_MODELS_HOST_BANDS_H

#include "src/base/box.h"
#include "src/models/model.h"

enum { SCRATCH_BYTES = 4 << 20 };

typedef struct {
  Box box;       /* the launch's, or some of its rows in some of its planes */
  void *scratch; /* the thread's own, aligned for vectors */
} Band;

typedef Sums (*BandKernel)(const Launch *launch, Band band);

static inline const Scalars *scalars_of(const Launch *launch) {
  return &((const SolverState *)launch->solver_state)->scalars;
}

/* Bands meet at even rows and planes, so that no coarse cell is split between threads. */
void run_in_bands(Backend *backend, const Launch *launch, BandKernel kernel);

/* Each takes the first plane of its band. */
#define DECLARE_PORTABLE_KERNEL(name, ...) Sums portable_##name(const Launch *launch, Band band);
COPIES(DECLARE_PORTABLE_KERNEL)

void host_launch_portable(Backend *backend, const Launch *launch);
Launcher host_tuned_launcher(CopyId copy);

#endif
