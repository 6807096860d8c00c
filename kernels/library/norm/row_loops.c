#include "library/norm/row_loops.h"

#include "ops/simd/maths.h"

enum { REPEAT = 64, REPEAT_VECTORS = REPEAT / SIMD_LANES };

#define EACH_VECTOR(i, count) for (size_t i = 0; i < (count); i += SIMD_LANES)

SIMD_INLINE f32v get(const float *from)
{
    return simd_load_f32(from);
}

/* Only the store to UB has to settle a NaN's bits. */
SIMD_INLINE void put(float *to, f32v x)
{
    simd_store_i32(to, (i32v)x);
}

SIMD_INLINE size_t size_of(acsim_dtype type)
{
    return type == ACSIM_F16 || type == ACSIM_BF16 ? 2 : 4;
}

static void load_vectors(acsim_dtype type, float *dst, const uint8_t *src, size_t count)
{
    if (type == ACSIM_F32) {
        memcpy(dst, src, count * 4);
    } else if (type == ACSIM_F16) {
        EACH_VECTOR(i, count)
            put(dst + i, simd_load_f16(src + i * 2));
    } else {
        EACH_VECTOR(i, count)
            put(dst + i, type == ACSIM_BF16 ? simd_load_bf16(src + i * 2) : simd_to_f32(simd_load_i32(src + i * 4)));
    }
}

static void load(acsim_dtype type, float *dst, const uint8_t *src, size_t count)
{
    size_t whole = count / ROW_STEP * ROW_STEP;
    load_vectors(type, dst, src, whole);
    if (whole < count) {
        uint8_t last[ROW_STEP * 4] = {0};
        memcpy(last, src + whole * size_of(type), (count - whole) * size_of(type));
        load_vectors(type, dst + whole, last, ROW_STEP);
    }
}

static void store_vectors(acsim_dtype type, bool saturating, uint8_t *dst, const float *src, size_t count)
{
    if (type == ACSIM_F32) {
        EACH_VECTOR(i, count)
            simd_store_f32(dst + i * 4, get(src + i));
    } else if (type == ACSIM_F16) {
        EACH_VECTOR(i, count)
            simd_store_f16(dst + i * 2, saturating ? simd_saturate(get(src + i), 65504) : get(src + i));
    } else {
        EACH_VECTOR(i, count)
            simd_store_bf16(dst + i * 2, saturating ? simd_saturate(get(src + i), 0x1.fep127F) : get(src + i));
    }
}

static void store(acsim_dtype type, bool saturating, uint8_t *dst, const float *src, size_t count)
{
    size_t whole = count / ROW_STEP * ROW_STEP;
    store_vectors(type, saturating, dst, src, whole);
    if (whole < count) {
        uint8_t last[ROW_STEP * 4];
        store_vectors(type, saturating, last, src + whole, ROW_STEP);
        memcpy(dst + whole * size_of(type), last, (count - whole) * size_of(type));
    }
}

#define ROW_LOOP(name, second, result)                                                                                 \
    static void name(float *dst, const float *a, second, size_t count)                                                 \
    {                                                                                                                  \
        EACH_VECTOR(i, count)                                                                                          \
            put(dst + i, result);                                                                                      \
    }

ROW_LOOP(add, const float *b, get(a + i) + get(b + i))
ROW_LOOP(subtract, const float *b, get(a + i) - get(b + i))
ROW_LOOP(multiply, const float *b, get(a + i) * get(b + i))
ROW_LOOP(plus, float scalar, get(a + i) + scalar)
ROW_LOOP(times, float scalar, get(a + i) * scalar)
ROW_LOOP(over, float scalar, get(a + i) / scalar)
ROW_LOOP(scaled_log, float scalar, simd_ln(get(a + i)) * scalar)
ROW_LOOP(inverse_root, float scalar, 1 / simd_sqrt(get(a + i) + scalar))

static void exp_less(float *dst, const float *a, float scalar, size_t count)
{
    size_t i = 0;
    for (; i + SIMD_LANES < count; i += 2 * SIMD_LANES) {
        f32v pair[] = {get(a + i) - scalar, get(a + i + SIMD_LANES) - scalar};
        simd_exp_each(pair, 2);
        put(dst + i, pair[0]);
        put(dst + i + SIMD_LANES, pair[1]);
    }
    if (i < count)
        put(dst + i, simd_exp(get(a + i) - scalar));
}

static void affine(float *dst, const float *a, float scalar, const float *gamma, const float *beta, size_t count)
{
    EACH_VECTOR(i, count) {
        f32v x = get(a + i) * scalar;
        x = gamma ? x * get(gamma + i) : x;
        put(dst + i, beta ? x + get(beta + i) : x);
    }
}

enum fold { FOLD_MAX, FOLD_SUM, FOLD_DOT };

SIMD_INLINE f32v term(enum fold fold, const float *a, const float *b, float factor, size_t i)
{
    return fold == FOLD_MAX ? get(a + i) : fold == FOLD_SUM ? get(a + i) * factor : get(a + i) * get(b + i) * factor;
}

SIMD_INLINE f32v join(enum fold fold, f32v a, f32v b)
{
    return fold == FOLD_MAX ? simd_max(a, b) : a + b;
}

SIMD_INLINE float fold_row(enum fold fold, const float *a, const float *b, float factor, size_t count)
{
    const f32v nothing = simd_splat(fold == FOLD_MAX ? -INFINITY : -0.0F);
    f32v lanes[REPEAT_VECTORS];
    for (size_t v = 0; v < REPEAT_VECTORS; v++)
        lanes[v] = nothing;
    size_t i = 0;
    for (; i + REPEAT <= count; i += REPEAT) {
#pragma GCC unroll 8
        for (size_t v = 0; v < REPEAT_VECTORS; v++)
            lanes[v] = join(fold, lanes[v], term(fold, a, b, factor, i + v * SIMD_LANES));
    }
#pragma GCC unroll 8
    for (size_t v = 0; v < REPEAT_VECTORS; v++, i += SIMD_LANES) {
        if (i >= count)
            break;
        i32v counts = simd_lane_numbers() < (int32_t)(count - i);
        lanes[v] = join(fold, lanes[v], simd_select(counts, term(fold, a, b, factor, i), nothing));
    }
#pragma GCC unroll 3
    for (size_t left = REPEAT_VECTORS / 2; left; left /= 2) {
#pragma GCC unroll 4
        for (size_t v = 0; v < left; v++)
            lanes[v] =
                join(fold, simd_evens(lanes[2 * v], lanes[2 * v + 1]), simd_odds(lanes[2 * v], lanes[2 * v + 1]));
    }
    f32v last = lanes[0];
    for (size_t left = SIMD_LANES / 2; left; left /= 2)
        last = join(fold, simd_evens(last, last), simd_odds(last, last));
    return last[0];
}

static float max(const float *a, size_t count)
{
    return fold_row(FOLD_MAX, a, a, 1, count);
}

static float sum(const float *a, float factor, size_t count)
{
    return fold_row(FOLD_SUM, a, a, factor, count);
}

static float dot(const float *a, const float *b, float factor, size_t count)
{
    return fold_row(FOLD_DOT, a, b, factor, count);
}

const struct row_loops SIMD_NAME(row_loops) = {
    load, store, add, subtract, multiply, plus, times, over, exp_less, scaled_log, inverse_root, affine, max, sum, dot,
};
