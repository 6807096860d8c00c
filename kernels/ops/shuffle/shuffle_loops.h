#ifndef OPS_SHUFFLE_SHUFFLE_LOOPS_H
#define OPS_SHUFFLE_SHUFFLE_LOOPS_H

#include "ops/simd/dispatch.h"

struct address_range {
    uint32_t lowest;
    uint32_t highest;
    uint32_t any_bits; /* those set in any address */
};

static inline void address_range_include(struct address_range *range, uint32_t address)
{
    range->lowest = address < range->lowest ? address : range->lowest;
    range->highest = address > range->highest ? address : range->highest;
    range->any_bits |= address;
}

/* Includes `base` plus each of `count` uint32_t offsets. */
SIMD_DECLARE(include_addresses, void,
             (struct address_range * range, uint32_t base, const uint8_t *offsets, size_t count));

enum { SORTED_TOGETHER = 32 };

/* The place of each key in falling order. Equal keys keep their order. */
SIMD_DECLARE(rank_keys, void, (int32_t ranks[SORTED_TOGETHER], const int32_t keys[SORTED_TOGETHER]));

/* Adds a block of halves, times the half at `weight`, to the block `sums`. Both steps round. */
SIMD_DECLARE(add_weighted_block, void, (uint8_t * sums, const uint8_t *block, const uint8_t *weight, bool saturating));

#endif
