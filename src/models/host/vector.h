/* SIMD vectors of the CPU's width, with masks and streaming stores. */
#ifndef TEALEAF_SRC_MODELS_HOST_VECTOR_H
#define TEALEAF_SRC_MODELS_HOST_VECTOR_H

#include <stdint.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define STREAM(to, v) _mm512_stream_pd(to, v)
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#define STREAM(to, v) _mm256_stream_pd(to, v)
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define STREAM(to, v) _mm_stream_pd(to, v)
#else
#define VECTOR_BYTES 16
#define STREAM(to, v) (DOUBLES_AT(to) = (v))
#endif

#define INLINE static inline __attribute__((always_inline))

typedef double Doubles __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(double))));
typedef float Floats __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(float))));
typedef int64_t DoubleBits __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Mask __attribute__((vector_size(VECTOR_BYTES)));
enum { DOUBLE_LANES = VECTOR_BYTES / sizeof(double), FLOAT_LANES = VECTOR_BYTES / sizeof(float) };

#define DOUBLES_AT(address) (*(Doubles *)(address))

/* Lanes lo <= n < hi of a vector that has `lanes`. */
INLINE Mask lanes_between(int lo, int hi, int lanes) {
  static const int32_t NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Mask lane;
  __builtin_memcpy(&lane, NUMBERS, sizeof lane);
  lane /= FLOAT_LANES / lanes;
  return (lane >= lo) & (lane < hi);
}

#define MASKED(mask, v) ((__typeof__(v))((mask) & (Mask)(v)))
#define BLENDED(mask, v, otherwise)                                                                \
  ((__typeof__(v))(((mask) & (Mask)(v)) | (~(mask) & (Mask)(otherwise))))

INLINE double total_of(Doubles v) {
  double total = 0;
  for (int lane = 0; lane < DOUBLE_LANES; lane++)
    total += v[lane];
  return total;
}

#endif
