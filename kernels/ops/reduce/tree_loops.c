#include "ops/reduce/tree.h"
#include "ops/simd/simd.h"

/* Integers travel as the bits of an f32v, which is what the shuffles take. */

SIMD_INLINE size_t size_of(enum tree_type type)
{
    return type == TREE_F16 || type == TREE_F16_SATURATING ? 2 : 4;
}

SIMD_INLINE f32v load(enum tree_type type, const uint8_t *src, size_t vector)
{
    src += vector * SIMD_LANES * size_of(type);
    return size_of(type) == 2 ? simd_load_f16(src) : simd_load_f32(src);
}

SIMD_INLINE void store(enum tree_type type, uint8_t *dst, f32v x)
{
    if (size_of(type) == 2)
        simd_store_f16(dst, x);
    else if (type == TREE_F32)
        simd_store_f32(dst, x);
    else
        simd_store_i32(dst, (i32v)x);
}

SIMD_INLINE f32v join_integers(enum tree_type type, acsim_reduction reduction, f32v a, f32v b)
{
    if (reduction == ACSIM_REDUCE_SUM)
        return (f32v)((u32v)a + (u32v)b);
    i32v greater = type == TREE_I32 ? (i32v)a > (i32v)b : (u32v)a > (u32v)b;
    return reduction == ACSIM_REDUCE_MAX ? simd_select(greater, a, b) : simd_select(greater, b, a);
}

/* One level of the tree over the lanes of a and then b. */
SIMD_INLINE f32v join(enum tree_type type, acsim_reduction reduction, f32v a, f32v b)
{
    if (type == TREE_I32 || type == TREE_U32)
        return join_integers(type, reduction, simd_evens(a, b), simd_odds(a, b));
    if (reduction == ACSIM_REDUCE_MAX)
        return simd_max(simd_evens(a, b), simd_odds(a, b));
    if (reduction == ACSIM_REDUCE_MIN)
        return simd_min(simd_evens(a, b), simd_odds(a, b));
    f32v sum = simd_pair_add(a, b);
    if (type == TREE_F16_SATURATING)
        sum = simd_saturate(sum, 65504);
    return type == TREE_F32 ? sum : simd_round_f16(sum);
}

SIMD_INLINE f32v join_four(enum tree_type type, acsim_reduction reduction, const uint8_t *src, size_t vector)
{
    f32v low = join(type, reduction, load(type, src, vector), load(type, src, vector + 1));
    f32v high = join(type, reduction, load(type, src, vector + 2), load(type, src, vector + 3));
    return join(type, reduction, low, high);
}

SIMD_INLINE void fold(enum tree_type type, acsim_reduction reduction, size_t group, uint8_t *dst, const uint8_t *src,
                      size_t count)
{
    for (size_t i = 0; i < count / SIMD_LANES; i++) {
        f32v low = group == 2 ? load(type, src, 2 * i) : join_four(type, reduction, src, 8 * i);
        f32v high = group == 2 ? load(type, src, 2 * i + 1) : join_four(type, reduction, src, 8 * i + 4);
        store(type, dst + i * SIMD_LANES * size_of(type), join(type, reduction, low, high));
    }
}

#define ALL_REDUCTIONS(X, type, size) X(type, SUM, size) X(type, MAX, size) X(type, MIN, size)
#define TREES(X)                                                                                                       \
    ALL_REDUCTIONS(X, F16, 2)                                                                                          \
    X(F16_SATURATING, SUM, 2)                                                                                          \
    ALL_REDUCTIONS(X, F32, 4)                                                                                          \
    ALL_REDUCTIONS(X, I32, 4)                                                                                          \
    ALL_REDUCTIONS(X, U32, 4)

#define AS_LOOP(type, reduction, group)                                                                                \
    static void fold_##type##_##reduction##_##group(uint8_t *dst, const uint8_t *src, size_t count)                    \
    {                                                                                                                  \
        fold(TREE_##type, ACSIM_REDUCE_##reduction, group, dst, src, count);                                           \
    }
#define AS_LOOPS(type, reduction, size) AS_LOOP(type, reduction, 2) AS_LOOP(type, reduction, 8)
TREES(AS_LOOPS)

#define AS_TREE(type, reduction, size)                                                                                 \
    [TREE_##type][ACSIM_REDUCE_##reduction] = {fold_##type##_##reduction##_2, fold_##type##_##reduction##_8, size},
const struct tree SIMD_NAME(trees)[TREE_TYPE_COUNT][ACSIM_REDUCTION_COUNT] = {TREES(AS_TREE)};
