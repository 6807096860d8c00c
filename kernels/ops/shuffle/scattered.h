/* The footprint of pieces of UB that lie anywhere: their span, and a mask of the lanes that they cover. */
#ifndef OPS_SHUFFLE_SCATTERED_H
#define OPS_SHUFFLE_SCATTERED_H

#include "core/launch.h"
#include "ops/reduce/checks.h"

#include <string.h>

/* A bit for each byte of any UB. */
typedef uint64_t scattered_mask[(256 << 10) / 64];

/* Turns an operand into the bytes from `first` to `end` of its memory. Returns whether the caller is to mark the
 * pieces: bounds depend only on the span, so the mask is made only for an observer. */
static inline bool scattered_begin(const struct core *core, struct operand *operand, scattered_mask mask,
                                   uint32_t first, uint64_t end, uint32_t piece_size)
{
    uint32_t lane_size = smaller(piece_size, sizeof(uint64_t));
    operand->local.offset = first;
    operand->alignment = 0;
    operand->footprint.run_size = end - first;
    operand->footprint.lane_bits = lane_size * 8;
    if (!core->launch->observer || end > core->chip->memory_size[ACSIM_UB])
        return false;
    memset(mask, 0, round_up((end - first) / lane_size, 64) / 8);
    operand->footprint.lane_mask = mask;
    return true;
}

static inline void scattered_mark(const struct operand *operand, scattered_mask mask, uint32_t address, uint32_t size)
{
    uint32_t shift = __builtin_ctz(operand->footprint.lane_bits / 8),
             first = (address - operand->local.offset) >> shift;
    for (uint32_t lane = first; lane < first + (size >> shift); lane++)
        mask[lane / 64] |= UINT64_C(1) << lane % 64;
}

#endif
