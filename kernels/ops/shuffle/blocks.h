/* The destination of Gatherb and Brcb, which write whole blocks whatever the mask. */
#ifndef OPS_SHUFFLE_BLOCKS_H
#define OPS_SHUFFLE_BLOCKS_H

#include "ops/reduce/checks.h"

/* Checks the arguments. On dav-2201 these calls also leave a full mask. */
static inline struct operand whole_repeats(struct core *core, acsim_strided dst, int32_t repeats)
{
    check_range(core, "repeatTime", repeats, 0, MAX_REPEATS);
    check_range(core, "dstBlkStride", dst.block_stride, 1, UINT16_MAX);
    check_range(core, "dstRepStride", dst.repeat_stride, 0, UINT16_MAX);
    if (on_2201(core))
        core->vector.masked_off[0] = core->vector.masked_off[1] = 0;
    struct operand operand = local_operand("dst", ACCESS_WRITE, dst.view, 0);
    operand.footprint = (struct footprint){BLOCK_SIZE, REPEAT_BLOCKS, repeats, dst.block_stride * BLOCK_SIZE,
                                           dst.repeat_stride * BLOCK_SIZE};
    return operand;
}

static inline uint8_t *block_at(const struct operand *operand, size_t block)
{
    return operand->data + block / REPEAT_BLOCKS * operand->footprint.repeat_stride +
           block % REPEAT_BLOCKS * operand->footprint.run_stride;
}

/* Whether the device has read an element before it overwrites it is not documented. */
static inline void warn_in_place(struct core *core, acsim_local dst, acsim_local src)
{
    if (dst.offset == src.offset)
        core_warn(core, FINDING_OVERLAP, "dst and src are the same bytes, which the device does not support");
}

#endif
