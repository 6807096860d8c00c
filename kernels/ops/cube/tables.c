/* Copies from L1 to the bias table and to the Fixpipe buffer. */
#include "ops/cube/cube.h"

enum { MAX_FIELD = 65535, HALF_SIZE = 2 };

static void widen_bursts(struct core *core, struct operand *operands)
{
    const struct operand *dst = &operands[TRANSFER_DST], *src = &operands[TRANSFER_SRC];
    operands[TRANSFER_DST].footprint.lane_bits = 32;
    operands[TRANSFER_SRC].footprint.lane_bits = 16;
    core_issue(core, &(struct operation){ACSIM_PIPE_MTE1, FLOW_LANES, false, 2, operands});
    SIMD_ACTIVE(cube_widen)
    ((struct rows){dst->data, dst->footprint.run_stride}, (struct rows){src->data, src->footprint.run_stride},
     src->footprint.runs, src->footprint.run_size / HALF_SIZE, ACSIM_F16, HF32_OFF);
}

void copy_to_table(struct core *core, acsim_local dst, acsim_local src, acsim_bursts bursts, bool widening)
{
    if (!cube_runs_here(core))
        return;
    require_in(core, "src", src, ACSIM_L1);
    require_range(core, "blockCount", bursts.count, 0, MAX_BURSTS);
    require_range(core, "blockLen", bursts.length, 0, MAX_FIELD);
    if (bursts.count > 1) {
        require_range(core, "srcGap", bursts.src_gap, 0, MAX_FIELD);
        require_range(core, "dstGap", bursts.dst_gap, 0, MAX_FIELD);
    }
    if (!bursts.count || !bursts.length)
        return;
    int64_t block = table_block_size(dst.memory), read = bursts.length * block, written = widening ? 2 * read : read;
    struct operand operands[] = {
        with_runs(aligned_to(local_operand("dst", ACCESS_WRITE, dst, written), block), bursts.count,
                  written + bursts.dst_gap * block),
        with_runs(local_operand("src", ACCESS_READ, src, read), bursts.count, read + bursts.src_gap * BLOCK_SIZE),
    };
    if (widening)
        widen_bursts(core, operands);
    else
        transfer(core, operands, 2);
}

void copy_counted_to_table(struct core *core, acsim_local dst, acsim_local src, uint64_t size)
{
    uint32_t block = table_block_size(dst.memory);
    if (cube_runs_here(core) && size % block)
        core_warn(core, FINDING_LOST_TAIL, "only whole blocks of %u bytes move to %s, so the last %u bytes are dropped",
                  block, memory_name(dst.memory), (uint32_t)(size % block));
    copy_to_table(core, dst, src, (acsim_bursts){1, size / block}, false);
}

void acsim_copy_widening(acsim_local dst, acsim_local src, acsim_bursts bursts)
{
    struct core *core = CORE_ENTER("DataCopy");
    if (!cube_runs_here(core))
        return;
    require_in(core, "dst", dst, ACSIM_BT);
    copy_to_table(core, dst, src, bursts, true);
}
