/* Chooses, at run time, between the two builds of every file listed in Meson's `simd_sources`: plain C, and this
 * architecture's SIMD (AVX2 with F16C and FMA, or NEON). Both give the same bits.
 *
 *     sum_loops.h   SIMD_DECLARE(sum_row, float, (const float *row, size_t count));
 *     sum_loops.c   float SIMD_NAME(sum_row)(const float *row, size_t count) { ...ops/simd/simd.h... }
 *     a caller      SIMD_ACTIVE(sum_row)(row, count)
 *
 * Tables work alike: SIMD_DECLARE(loops, const struct loops, ) and SIMD_ACTIVE(loops).member. */
#ifndef OPS_SIMD_DISPATCH_H
#define OPS_SIMD_DISPATCH_H

#include <acsim/base.h>

#define SIMD_DECLARE(name, before, after)                                                                              \
    extern before name##_plain after;                                                                                  \
    extern before name##_native after

#define SIMD_ACTIVE(name) (*(simd_native ? &name##_native : &name##_plain))

ACSIM_BEGIN_C

extern bool simd_native;

/* For tests and benchmarks, while no kernel runs. Returns whether native loops are now in use. */
bool simd_use_native(bool wanted);

/* "AVX2", "NEON" or "plain C". */
const char *simd_name(void);

/* SLEEF's function of floats with that name and error bound, for the loops now in use: see sleef.h. If it gives NULL,
 * dlerror says why. */
typedef void (*sleef_routine)(void);
sleef_routine sleef_find(const char *name, int tenths_of_ulp);

ACSIM_END_C

#endif
