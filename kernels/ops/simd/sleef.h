/* Calls to SLEEF from loops. Its "cinz" functions give the same bits for every width and instruction set. */
#ifndef OPS_SIMD_SLEEF_H
#define OPS_SIMD_SLEEF_H

#include "ops/simd/simd.h"

/* `routine` comes from sleef_find. A vector of one lane is not passed as a float is. */
SIMD_INLINE f32v simd_sleef(sleef_routine routine, f32v x)
{
#if SIMD_LANES == 1
    return (f32v){((float (*)(float))routine)(x[0])};
#else
    return ((f32v(*)(f32v))routine)(x);
#endif
}

SIMD_INLINE f32v simd_sleef_pair(sleef_routine routine, f32v x, f32v y)
{
#if SIMD_LANES == 1
    return (f32v){((float (*)(float, float))routine)(x[0], y[0])};
#else
    return ((f32v(*)(f32v, f32v))routine)(x, y);
#endif
}

#endif
