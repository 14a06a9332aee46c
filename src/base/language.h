/* The few words in which C, C++, CUDA and OpenCL C differ. */
#ifndef TEALEAF_SRC_BASE_LANGUAGE_H
#define TEALEAF_SRC_BASE_LANGUAGE_H

/* Each caller gets a copy of a kernel that is compiled for its own constants. With -DALWAYS_INLINE=
 * they share one, which builds several times sooner and runs slower. */
#ifndef ALWAYS_INLINE
#define ALWAYS_INLINE __attribute__((always_inline))
#endif

#ifdef __OPENCL_VERSION__
#define GLOBAL __global
#define RESTRICT restrict
#define fmaf fma
typedef long Index;
typedef ulong Bits;
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#define GLOBAL
#define RESTRICT __restrict__
typedef int64_t Index;
typedef uint64_t Bits;
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define CELL_FUNCTION static inline __host__ __device__ ALWAYS_INLINE
#else
#define CELL_FUNCTION static inline ALWAYS_INLINE
#endif

/* Portable kernels are compiled without contraction, since a compiler may fuse a cell's arithmetic
 * one way in a vector loop and another in its remainder. They say where to fuse instead. */
#if defined(TEALEAF_HOST_ONLY) && defined(__x86_64__) && !defined(__FMA__)
#define FMA(a, b, c) ((a) * (b) + (c))
#define FMAF(a, b, c) ((a) * (b) + (c))
#else
#define FMA fma
#define FMAF fmaf
#endif

/* Before a short loop within a cell, which gcc would leave rolled and so not vectorise around. */
#if defined(TEALEAF_HOST_ONLY) && !defined(__NVCOMPILER)
#define UNROLLED _Pragma("GCC unroll 4")
#else
#define UNROLLED
#endif

#ifdef TEALEAF_HOST_ONLY
#define PRAGMA_OF(...) _Pragma(#__VA_ARGS__)
#define IN_VECTORS(...) PRAGMA_OF(omp simd __VA_ARGS__)
#else
#define IN_VECTORS(...)
#endif

#define MAYBE_UNUSED __attribute__((unused))

/* A field that a kernel only reads, and one that it writes. */
#define READS(type) GLOBAL const type *RESTRICT
#define WRITES(type) GLOBAL type *RESTRICT

#endif
