/* Copy: the vector unit's move, under a mask. */
#include "ops/move/move.h"
#include "ops/vector/overlap.h"

#include <string.h>

enum { MAX_REPEAT_STRIDE = 4095 };

static struct operand counted_operand(const char *role, unsigned access, acsim_strided where, uint32_t blocks,
                                      uint32_t repeats)
{
    struct operand operand = local_operand(role, access, where.view, BLOCK_SIZE);
    return with_repeats(with_runs(operand, blocks, (int64_t)where.block_stride * BLOCK_SIZE), repeats,
                        (int64_t)where.repeat_stride * BLOCK_SIZE);
}

/* Unlike other instructions, Copy keeps its repeats in counter mode, and moves `size` bytes in each. */
static void copy_counted_repeats(struct core *core, acsim_strided dst, acsim_strided src, uint64_t size,
                                 int32_t repeats)
{
    require_range(core, "repeatTime", repeats, 0, MAX_REPEATS);
    uint32_t blocks = size / BLOCK_SIZE;
    struct operand operands[] = {counted_operand("dst", ACCESS_WRITE, dst, blocks, repeats),
                                 counted_operand("src", ACCESS_READ, src, blocks, repeats)};
    if (repeats && blocks)
        transfer(core, operands, 2);
    if (!repeats || size % BLOCK_SIZE == 0)
        return;
    for (int i = 0; i < 2; i++) {
        operands[i] = with_runs(operand_advanced(core, operands[i], blocks * operands[i].footprint.run_stride), 1, 0);
        operands[i].footprint.run_size = size % BLOCK_SIZE;
    }
    transfer(core, operands, 2);
}

void acsim_copy_lanes(acsim_strided dst, acsim_strided src, uint32_t element_size, acsim_lanes given)
{
    struct core *core = CORE_ENTER("Copy");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    if (dst.view.memory != ACSIM_UB || src.view.memory != ACSIM_UB)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s is not in UB", dst.view.memory != ACSIM_UB ? "dst" : "src");
    require_element_size(core, element_size);
    if (element_size != 2 && element_size != 4)
        require_dav_3510(core, "Copy of 8-bit and 64-bit types");
    require_range(core, "dstStride", dst.block_stride, 0, UINT16_MAX);
    require_range(core, "srcStride", src.block_stride, 0, UINT16_MAX);
    require_range(core, "dstRepeatSize", dst.repeat_stride, 0, MAX_REPEAT_STRIDE);
    require_range(core, "srcRepeatSize", src.repeat_stride, 0, MAX_REPEAT_STRIDE);

    struct lanes lanes = lanes_resolve(core, given, element_size * 8, MAX_REPEATS);
    if (!lanes.repeats)
        return;
    if (!lanes.dense && core->vector.counter_mode) {
        copy_counted_repeats(core, dst, src, lanes_length(&lanes) * element_size, given.repeats);
        return;
    }
    struct operand operands[] = {lanes_operand(&lanes, "dst", ACCESS_WRITE, dst, element_size * 8),
                                 lanes_operand(&lanes, "src", ACCESS_READ, src, element_size * 8)};
    CORE_ISSUE(core, ACSIM_PIPE_V, FLOW_LANES, operands);
    check_overlap(core, &lanes, &operands[0], &operands[1], false);
    if (lanes_are_one_run(&operands[0]) && lanes_are_one_run(&operands[1])) {
        memmove(operands[0].data, operands[1].data, operands[0].footprint.run_size);
        return;
    }
    for (uint32_t repeat = 0; repeat < lanes.repeats; repeat++) {
        uint8_t spare[REPEAT_SIZE];
        lanes_store(&lanes, &operands[0], repeat, lanes_load(&lanes, &operands[1], repeat, spare));
    }
}
