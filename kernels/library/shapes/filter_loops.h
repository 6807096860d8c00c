#ifndef LIBRARY_SHAPES_FILTER_LOOPS_H
#define LIBRARY_SHAPES_FILTER_LOOPS_H

#include "ops/simd/dispatch.h"

#include <acsim/base.h>

/* A loop takes a multiple of this many elements. */
enum { FILTER_STEP = 8 };

struct filter {
    acsim_dtype type;
    uint32_t mask_bits; /* for each element */
    uint32_t scalar;    /* Select */
    bool scalar_first;
    float scale; /* DropOut */
    bool saturating;
};

typedef void filter_loop(struct filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *mask, size_t count);

SIMD_DECLARE(select_by_mask, void,
             (struct filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *mask, size_t count));
SIMD_DECLARE(drop_by_mask, void,
             (struct filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *mask, size_t count));

#endif
