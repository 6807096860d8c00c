#include "library/shapes/filter_loops.h"

#include "ops/simd/simd.h"

void SIMD_NAME(select_by_mask)(struct filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *mask,
                               size_t count)
{
    const i32v scalar = simd_splat_i32((int32_t)filter.scalar), reverse = simd_splat_i32(-filter.scalar_first);
    for (size_t i = 0; i < count; i += SIMD_LANES) {
        i32v flags = filter.mask_bits == 8    ? simd_load_u8(mask + i)
                     : filter.mask_bits == 16 ? simd_load_u16(mask + i * 2)
                                              : simd_load_i32(mask + i * 4);
        i32v kept = (flags == 0) ^ reverse;
        if (filter.type == ACSIM_F32)
            simd_store_i32(dst + i * 4, simd_select_i32(kept, simd_load_i32(src + i * 4), scalar));
        else
            simd_store_u16(dst + i * 2, simd_select_i32(kept, simd_load_u16(src + i * 2), scalar));
    }
}

SIMD_INLINE f32v rounded(acsim_dtype type, bool saturating, f32v x)
{
    if (type == ACSIM_F16)
        return simd_round_f16(saturating ? simd_saturate(x, 65504) : x);
    return type == ACSIM_BF16 ? simd_round_bf16(x) : x;
}

/* A bit selects, but a byte multiplies, so it does not clear a NaN or an infinity. */
SIMD_INLINE void drop(struct filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *mask, size_t count,
                      acsim_dtype type)
{
    const f32v scale = rounded(type, false, simd_splat(filter.scale));
    for (size_t i = 0; i < count; i += SIMD_LANES) {
        f32v x = type == ACSIM_F32   ? simd_load_f32(src + i * 4)
                 : type == ACSIM_F16 ? simd_load_f16(src + i * 2)
                                     : simd_load_bf16(src + i * 2);
        if (filter.mask_bits == 1)
            x = simd_select(simd_bits_mask(mask[i / 8] >> i % 8), x, simd_splat(0));
        else
            x = rounded(type, filter.saturating, x * simd_to_f32(simd_load_u8(mask + i)));
        x *= scale;
        if (type == ACSIM_F32)
            simd_store_f32(dst + i * 4, x);
        else if (type == ACSIM_F16)
            simd_store_f16(dst + i * 2, filter.saturating ? simd_saturate(x, 65504) : x);
        else
            simd_store_bf16(dst + i * 2, x);
    }
}

void SIMD_NAME(drop_by_mask)(struct filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *mask, size_t count)
{
    if (filter.type == ACSIM_F32)
        drop(filter, dst, src, mask, count, ACSIM_F32);
    else if (filter.type == ACSIM_F16)
        drop(filter, dst, src, mask, count, ACSIM_F16);
    else
        drop(filter, dst, src, mask, count, ACSIM_BF16);
}
