#ifndef LIBRARY_QUANT_LOOPS_H
#define LIBRARY_QUANT_LOOPS_H

#include "ops/simd/dispatch.h"

struct quant_job {
    acsim_dtype type;
    bool saturating;
    const uint8_t *scales; /* one for each element, of `type`; or NULL for `scale` */
    const uint8_t *offsets;
    float scale;
    float offset;
};

/* `dst` may be `src`. */
SIMD_DECLARE(quant_loop, void, (const struct quant_job *job, uint8_t *dst, const uint8_t *src, size_t count));

/* Replaces floats by their half values, side by side from the start. */
SIMD_DECLARE(narrow_in_place, void, (uint8_t * values, size_t count));

#endif
