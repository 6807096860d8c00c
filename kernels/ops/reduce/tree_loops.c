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

SIMD_INLINE f32v round_sum(enum tree_type type, f32v sum)
{
    if (type == TREE_F16_SATURATING)
        sum = simd_saturate(sum, 65504);
    return type == TREE_F32 ? sum : simd_round_f16(sum);
}

SIMD_INLINE f32v join_lanes(enum tree_type type, acsim_reduction reduction, f32v a, f32v b)
{
    if (type == TREE_I32 || type == TREE_U32)
        return join_integers(type, reduction, a, b);
    if (reduction == ACSIM_REDUCE_SUM)
        return round_sum(type, a + b);
    return reduction == ACSIM_REDUCE_MAX ? simd_max(a, b) : simd_min(a, b);
}

/* One level of the tree over the lanes of a and then b. */
SIMD_INLINE f32v join(enum tree_type type, acsim_reduction reduction, f32v a, f32v b)
{
    if (reduction == ACSIM_REDUCE_SUM && type != TREE_I32 && type != TREE_U32)
        return round_sum(type, simd_pair_add(a, b));
    return join_lanes(type, reduction, simd_evens(a, b), simd_odds(a, b));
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
        f32v result;
        if (group == 1)
            result = join_lanes(type, reduction, load(type, dst, i), load(type, src, i));
        else if (group == 2)
            result = join(type, reduction, load(type, src, 2 * i), load(type, src, 2 * i + 1));
        else
            result = join(type, reduction, join_four(type, reduction, src, 8 * i),
                          join_four(type, reduction, src, 8 * i + 4));
        store(type, dst + i * SIMD_LANES * size_of(type), result);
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
#define AS_LOOPS(type, reduction, size)                                                                                \
    AS_LOOP(type, reduction, 1) AS_LOOP(type, reduction, 2) AS_LOOP(type, reduction, 8)
TREES(AS_LOOPS)

#define AS_TREE(type, reduction, size)                                                                                 \
    [TREE_##type][ACSIM_REDUCE_##reduction] = {fold_##type##_##reduction##_2, fold_##type##_##reduction##_8,           \
                                               fold_##type##_##reduction##_1, size},
const struct tree SIMD_NAME(trees)[TREE_TYPE_COUNT][ACSIM_REDUCTION_COUNT] = {TREES(AS_TREE)};

uint32_t SIMD_NAME(find_lane)(acsim_dtype type, const uint8_t *repeat, const uint64_t *mask, uint32_t value)
{
    bool narrow = type == ACSIM_F16;
    int32_t magnitude = narrow ? INT16_MAX : INT32_MAX, infinity = narrow              ? 0x7c00
                                                                   : type == ACSIM_F32 ? 0x7f800000
                                                                                       : INT32_MAX;
    for (uint32_t lane = 0;; lane += SIMD_LANES) {
        i32v bits = narrow ? simd_load_u16(repeat + lane * 2) : simd_load_i32(repeat + lane * 4);
        i32v matches = (bits == (int32_t)value) | ((bits & magnitude) > infinity);
        uint32_t found = simd_mask_bits(matches) & (uint32_t)(mask[lane / 64] >> lane % 64);
        if (found)
            return lane + __builtin_ctz(found);
    }
}
