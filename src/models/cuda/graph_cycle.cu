/* The V-cycle on levels of aggregates. Most are too small to fill the GPU, so a kernel takes as
 * long as its chain of dependent loads. These load the matrix while the kernel before is still
 * running, and then have one load left to wait for. src/kernels/graph_cycle.inc has the arithmetic.
 */
#include "src/base/box.h"
#include "src/models/cuda/cluster.cuh"
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

/* A block takes a node for each thread, and holds so many entries of their rows on the chip. */
constexpr int NODE_THREADS = 256, ENTRIES_PER_THREAD = 10;
constexpr int HELD_ENTRIES = NODE_THREADS * ENTRIES_PER_THREAD;

#define EACH_HELD(n, entry)                                                                        \
  _Pragma("unroll") for (int n = 0, entry = (int)threadIdx.x; n < ENTRIES_PER_THREAD;              \
                         n++, entry += NODE_THREADS)

__device__ __forceinline__ int own_node() { return (int)(blockIdx.x * NODE_THREADS + threadIdx.x); }

/* A block's rows of a sparse matrix. Rows differ much in length, so the threads share out the
 * fetching of entries evenly. Then each adds up its own row from shared memory. */
template <typename Real> struct SparseRows {
  int start = 0, count = 0; /* the block's entries */
  int first = 0, end = 0;   /* this thread's row, counted from `start` */
  const int *columns;
  int held[ENTRIES_PER_THREAD];

  /* If `given_columns` is NULL, the rows are empty. */
  __device__ __forceinline__ SparseRows(const int *rows, const int *given_columns, int nodes)
      : columns(given_columns) {
    if (columns) {
      start = rows[min((int)blockIdx.x * NODE_THREADS, nodes)];
      count = rows[min(((int)blockIdx.x + 1) * NODE_THREADS, nodes)] - start;
      first = rows[min(own_node(), nodes)] - start;
      end = rows[min(own_node() + 1, nodes)] - start;
    }
    EACH_HELD(n, entry) held[n] = entry < count ? columns[start + entry] : 0;
  }

  /* The whole block must call each of these. This keeps the weights in `shared`, and returns the
   * sum of those in the thread's row. */
  __device__ __forceinline__ Real hold_weights(const float *weights, float *shared) const {
    float own[ENTRIES_PER_THREAD];
    EACH_HELD(n, entry) own[n] = entry < count ? weights[start + entry] : 0;
    EACH_HELD(n, entry) shared[entry] = own[n];
    __syncthreads();
    Real total = 0;
    for (int entry = first; entry < end; entry++)
      total += entry < HELD_ENTRIES ? shared[entry] : weights[start + entry];
    return total;
  }

  /* Visits the entries of the thread's row, each with the value at place(its column): first those
   * that are held, and then any beyond. */
  template <typename Place, typename Visit, typename VisitBeyond>
  __device__ __forceinline__ void along_row(Real *shared, Place place, Visit visit,
                                            VisitBeyond visit_beyond) const {
    Real values[ENTRIES_PER_THREAD];
    EACH_HELD(n, entry) {
      const Real *value = place(held[n]);
      values[n] = entry < count ? *value : 0;
    }
    EACH_HELD(n, entry) shared[entry] = values[n];
    __syncthreads();
#pragma unroll 4
    for (int entry = first; entry < min(end, HELD_ENTRIES); entry++)
      visit(entry, shared[entry]);
#pragma unroll 1
    for (int entry = max(first, HELD_ENTRIES); entry < end; entry++)
      visit_beyond(start + entry, *place(columns[start + entry]));
  }

  __device__ __forceinline__ Real sum(Real *shared, const Real *vector) const {
    Real total = 0;
    auto add = [&](int, Real value) { total += value; };
    along_row(
        shared, [&](int column) { return vector + column; }, add, add);
    return total;
  }
};

/* A node's row of the level's matrix. */
template <typename Real> struct Node {
  SparseRows<Real> edges;
  const float *weights;
  float *held_weights;
  Real mass, inverse_diagonal;

  template <typename Arguments>
  __device__ __forceinline__ Node(const Arguments &a, float *shared)
      : edges(a.rows, a.links, a.nodes), weights(a.weights), held_weights(shared),
        mass(a.mass[min(own_node(), a.nodes - 1)]),
        inverse_diagonal(1 / (mass + edges.hold_weights(weights, shared))) {}

  template <typename Place>
  __device__ __forceinline__ Real residual(Real *shared, Real rhs, Real z, Place place) const {
    Real total = rhs - mass * z;
    edges.along_row(
        shared, place, [&](int entry, Real other) { total += held_weights[entry] * (other - z); },
        [&](int edge, Real other) { total += weights[edge] * (other - z); });
    return total;
  }
};

template <typename Real>
__global__ void __launch_bounds__(NODE_THREADS)
    node_sweep(Common common, typename Precision<Real>::Sweep a) {
  __shared__ float weights[HELD_ENTRIES];
  __shared__ Real values[HELD_ENTRIES];
  const Node<Real> node(a, weights);
  const int n = min(own_node(), a.nodes - 1);
  await_earlier_kernels();
  const bool is_running = common.state->scalars.progress == RUNNING;
  const Real z = a.z[n];
  const Real residual = node.residual(values, a.rhs[n], z, [&](int other) { return a.z + other; });
  if (is_running && n == own_node())
    a.result[n] = common.parameters.variant & RESIDUAL
                      ? residual
                      : z + a.step * node.inverse_diagonal * residual;
}

template <typename Real>
__global__ void __launch_bounds__(NODE_THREADS)
    node_restrict(Common common, typename Precision<Real>::Restrict a) {
  __shared__ Real values[HELD_ENTRIES];
  const SparseRows<Real> members(a.member_rows, a.members, a.nodes);
  const int n = min(own_node(), a.nodes - 1);
  const Real step = (Real)a.step / a.diagonal[n];
  await_earlier_kernels();
  const bool is_running = common.state->scalars.progress == RUNNING;
  const Real total = members.sum(values, a.residual);
  if (is_running && n == own_node()) {
    a.rhs[n] = total;
    a.z[n] = step * total;
  }
}

/* One cluster of blocks, which keep z in their shared memory. */
template <typename Real>
__global__ void __launch_bounds__(NODE_THREADS)
    node_sweeps(Common common, typename Precision<Real>::Sweeps a) {
  __shared__ float weights[HELD_ENTRIES];
  __shared__ Real values[HELD_ENTRIES], shared_z[2][NODE_THREADS];
  const SparseRows<Real> members(a.member_rows, a.members, a.nodes);
  const int n = min(own_node(), a.nodes - 1), parent = a.parents ? a.parents[n] : 0;
  const Node<Real> node(a, weights);
  await_earlier_kernels();
  const bool is_running = common.state->scalars.progress == RUNNING;
  Real rhs, z;
  if (a.members) {
    rhs = members.sum(values, a.other);
    z = a.steps.of[0] * node.inverse_diagonal * rhs;
  } else {
    rhs = a.rhs[n];
    z = a.parents ? a.z[n] + a.other[parent] : a.z[n];
  }
  if (!is_running)
    return;

  /* Two buffers in turn need only one meeting of the cluster for each sweep. */
  Real residual = 0;
#pragma unroll 1
  for (int step = a.members != nullptr; step < a.steps.count + (a.residual != nullptr); step++) {
    Real *all_z = shared_z[step & 1];
    all_z[threadIdx.x] = z;
    await_cluster();
    residual = node.residual(values, rhs, z, [&](unsigned other) {
      return in_block((int)(other / NODE_THREADS), all_z + other % NODE_THREADS);
    });
    if (step < a.steps.count)
      z += a.steps.of[step] * node.inverse_diagonal * residual;
  }
  if (n == own_node()) {
    a.rhs[n] = rhs;
    a.z[n] = z;
    if (a.residual)
      a.residual[n] = residual;
  }
  await_cluster(); /* no block may end while another reads its memory */
}

template <auto FUNCTION, bool IS_CLUSTER = false>
void launch_nodes(Backend *backend, const Launch *launch) {
  const int blocks = divide_up((int)launch->cells, NODE_THREADS);
  enqueue(backend, (const void *)FUNCTION, *launch,
          {blocks, NODE_THREADS, 0, 0, IS_CLUSTER && blocks > 1});
}

/* A level that fills the GPU is bound by memory, and there the portable kernel is faster. */
template <auto FUNCTION> void launch_sweep(Backend *backend, const Launch *launch) {
  static const int resident = resident_blocks((const void *)FUNCTION, NODE_THREADS);
  if (launch->cells > (int64_t)resident * multiprocessors(backend) * NODE_THREADS)
    backend->model->launch(backend, launch);
  else
    launch_nodes<FUNCTION>(backend, launch);
}

} // namespace

bool cluster_holds(Box nodes) {
  const int blocks = min_int(most_cluster_blocks<node_sweeps<float>, NODE_THREADS>(),
                             most_cluster_blocks<node_sweeps<double>, NODE_THREADS>());
  return box_cells(nodes) <= (int64_t)blocks * NODE_THREADS;
}

Launcher graph_cycle_launcher(CopyId copy) {
  switch (copy) {
  case COPY_node_sweep_float:
  case COPY_node_sweep_float_general:
    return launch_sweep<node_sweep<float>>;
  case COPY_node_sweep_double:
  case COPY_node_sweep_double_general:
    return launch_sweep<node_sweep<double>>;
  case COPY_node_restrict_float:
    return launch_nodes<node_restrict<float>>;
  case COPY_node_restrict_double:
    return launch_nodes<node_restrict<double>>;
  case COPY_node_sweeps_float:
    return launch_nodes<node_sweeps<float>, true>;
  case COPY_node_sweeps_double:
    return launch_nodes<node_sweeps<double>, true>;
  default:
    return nullptr;
  }
}
