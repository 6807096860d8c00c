/* dav-2201's Reciprocal and Rsqrt are estimates of 9 bits. They read the first 8 or 7 bits of the fraction, take the
 * middle of the interval that these select, and round the result. */
#ifndef OPS_SIMD_ESTIMATES_H
#define OPS_SIMD_ESTIMATES_H

#include "ops/simd/simd.h"

#include <math.h>

SIMD_INLINE f32v middle_of_interval(f32v x, int fraction_bits)
{
    int32_t half_step = 1 << (22 - fraction_bits);
    i32v ordinary = (x != 0) & (simd_abs(x) < INFINITY);
    return simd_select(ordinary, (f32v)(((i32v)x & -half_step) | half_step), x);
}

SIMD_INLINE f32v nine_bits(f32v x)
{
    return simd_select(simd_is_nan(x), x, (f32v)(((u32v)x + 0x4000) & ~0x7fffU));
}

/* A factor that keeps x and its reciprocal clear of the subnormals. */
SIMD_INLINE f32v range_factor(f32v x)
{
    return simd_select(simd_abs(x) < 1, simd_splat(0x1p32F), simd_splat(0x1p-32F));
}

SIMD_INLINE f32v reciprocal_estimate(f32v x)
{
    f32v factor = range_factor(x);
    return nine_bits(1 / middle_of_interval(x * factor, 8)) * factor;
}

SIMD_INLINE f32v rsqrt_estimate(f32v x)
{
    f32v factor = range_factor(x);
    return nine_bits(1 / simd_sqrt(middle_of_interval(x * factor * factor, 7))) * factor;
}

#endif
