/* SIMD vectors of the CPU's width, with masks and streaming stores. */
#ifndef TEALEAF_SRC_MODELS_HOST_VECTOR_H
#define TEALEAF_SRC_MODELS_HOST_VECTOR_H

#include <stdint.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

/* BLEND is written out because compilers make several instructions of the portable form. */
#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define STREAM(to, v) _mm512_stream_pd(to, v)
#define BLEND(mask, v, otherwise)                                                                  \
  _mm512_mask_blend_ps(_mm512_test_epi32_mask((__m512i)(mask), (__m512i)(mask)),                   \
                       (__m512)(otherwise), (__m512)(v))
#define SHIFTED(before, v) _mm512_alignr_epi64((__m512i)(v), (__m512i)(before), 7)
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#define STREAM(to, v) _mm256_stream_pd(to, v)
#define BLEND(mask, v, otherwise) _mm256_blendv_ps((__m256)(otherwise), (__m256)(v), (__m256)(mask))
#define SHIFTED(before, v) _mm256_shuffle_pd(_mm256_permute2f128_pd(before, v, 0x21), v, 5)
#else
#define VECTOR_BYTES 16
#ifdef __SSE2__
#define STREAM(to, v) _mm_stream_pd(to, v)
#else
#define STREAM(to, v) (DOUBLES_AT(to) = (v))
#endif
#define BLEND(mask, v, otherwise) (((mask) & (Mask)(v)) | (~(mask) & (Mask)(otherwise)))
#define SHIFTED(before, v) ((Doubles){(before)[1], (v)[0]})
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
#define BLENDED(mask, v, otherwise) ((__typeof__(v))BLEND(mask, v, otherwise))

/* The vector that starts one cell before `v`, from the one that ends there. */
INLINE Doubles shifted_west(Doubles before, Doubles v) { return (Doubles)SHIFTED(before, v); }

INLINE double total_of(Doubles v) {
  double total = 0;
  for (int lane = 0; lane < DOUBLE_LANES; lane++)
    total += v[lane];
  return total;
}

#endif
