/* How the serial and omp models run a launch: each thread takes a band of its rows. */
#ifndef TEALEAF_SRC_MODELS_HOST_BANDS_H
#define TEALEAF_SRC_MODELS_HOST_BANDS_H

#include "src/box.h"
#include "src/kernels/kernels.h"
#include "src/models/model.h"

/* Visits the rows of `band`, which is the launch's box or a part of it. */
typedef Sums (*BandKernel)(const Launch *launch, Box band);

/* Bands meet at even rows, so that no coarse cell is split between threads. */
void run_in_bands(const Launch *launch, BandKernel kernel, bool has_sums);

/* The calling thread's own work space, aligned for vectors. It lasts until the next call. */
void *band_scratch(size_t bytes);

Launcher host_tuned_launcher(KernelId kernel);

#endif
