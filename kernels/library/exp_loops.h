#ifndef LIBRARY_EXP_LOOPS_H
#define LIBRARY_EXP_LOOPS_H

#include "ops/simd/dispatch.h"

/* In float, e^x is 0 from the first of these down, and infinite from the second up. */
enum { EXP_LOWEST = -104, EXP_HIGHEST = 89 };

struct exp_job {
    acsim_dtype type;
    uint32_t level; /* at least 1 */
    bool saturating;
    bool infinities_are_whole; /* otherwise their fraction, and so the result, is NaN */
    const float *powers;       /* e^n for each whole n from EXP_LOWEST to EXP_HIGHEST */
    const float *reciprocals;  /* 1/n for each n up to `level` */
};

/* `dst` may be `src`. So may `fractions`, which is for floats and may be NULL. */
SIMD_DECLARE(exp_loop, void,
             (const struct exp_job *job, uint8_t *dst, const uint8_t *src, uint8_t *fractions, size_t count));

#endif
