#include "ops/shuffle/shuffle_loops.h"

#include "ops/simd/simd.h"

#include <acsim/half.h>

void SIMD_NAME(include_addresses)(struct address_range *range, uint32_t base, const uint8_t *offsets, size_t count)
{
    u32v any_bits = {0}, highest = {0}, lowest = ~highest;
    size_t done = 0;
    for (; done + SIMD_LANES <= count; done += SIMD_LANES) {
        u32v addresses = (u32v)simd_load_i32(offsets + done * 4) + base;
        lowest = (u32v)simd_select_i32(addresses < lowest, (i32v)addresses, (i32v)lowest);
        highest = (u32v)simd_select_i32(addresses > highest, (i32v)addresses, (i32v)highest);
        any_bits |= addresses;
    }
    for (int lane = 0; done && lane < SIMD_LANES; lane++) {
        address_range_include(range, lowest[lane]);
        address_range_include(range, highest[lane]);
        range->any_bits |= any_bits[lane];
    }
    for (; done < count; done++) {
        uint32_t offset;
        memcpy(&offset, offsets + done * 4, sizeof offset);
        address_range_include(range, base + offset);
    }
}

void SIMD_NAME(rank_keys)(int32_t ranks[SORTED_TOGETHER], const int32_t keys[SORTED_TOGETHER])
{
    for (int32_t first = 0; first < SORTED_TOGETHER; first += SIMD_LANES) {
        i32v own = simd_load_i32(keys + first), places = simd_lane_numbers() + first, rank = {0};
        /* An earlier key goes ahead if it is at least as large, which is to be larger than one less. */
#pragma GCC unroll 8
        for (int32_t other = 0; other < SORTED_TOGETHER; other++)
            rank -= keys[other] > own + (other < places);
        simd_store_i32(ranks + first, rank);
    }
}

void SIMD_NAME(add_weighted_block)(uint8_t *sums, const uint8_t *block, const uint8_t *weight, bool saturating)
{
    uint16_t bits;
    memcpy(&bits, weight, sizeof bits);
    for (size_t at = 0; at < 32; at += SIMD_LANES * 2) {
        f32v product = simd_load_f16(block + at) * acsim_half_to_float(bits);
        f32v sum = simd_load_f16(sums + at) + simd_round_f16(saturating ? simd_saturate(product, 65504) : product);
        simd_store_f16(sums + at, saturating ? simd_saturate(sum, 65504) : sum);
    }
}
