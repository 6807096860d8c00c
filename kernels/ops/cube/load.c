/* The instructions that move or fill whole fractals. */
#include "ops/cube/cube.h"

#include <string.h>

enum { MAX_FIELD = 65535, MAX_FILL_FIELD = 32767, INDEX_FRACTAL_SIZE = FRACTAL_SIZE / SPARSE_INDEX_SHARE };

static struct operand destination(acsim_local dst, uint64_t size)
{
    return aligned_to(local_operand("dst", ACCESS_WRITE, dst, size),
                      dst.memory == ACSIM_L1 ? BLOCK_SIZE : FRACTAL_SIZE);
}

static bool accept_fractals(struct core *core, const acsim_fractals *fractals)
{
    require_range(core, "startIndex", fractals->start, 0, MAX_FIELD);
    require_range(core, "repeatTimes", fractals->repeats, 0, UINT8_MAX);
    if (fractals->repeats > 1) {
        require_range(core, "srcStride", fractals->src_stride, 0, MAX_FIELD);
        require_range(core, "dstGap", fractals->dst_gap, 0, MAX_FIELD);
    }
    if (fractals->descending && fractals->repeats > 1 &&
        (fractals->repeats - 1) * fractals->src_stride > fractals->start)
        core_fail(core, FINDING_BAD_ARGUMENT, "%u repeats step back by %u from startIndex %u, to below 0",
                  fractals->repeats, fractals->src_stride, fractals->start);
    return fractals->repeats > 0;
}

/* A run of each operand is one repeat, or in dst one fractal of it. */
static void describe(struct core *core, struct operand operands[2], acsim_local dst, struct operand src,
                     const acsim_fractals *fractals, uint32_t per_unit)
{
    int64_t unit = per_unit * FRACTAL_SIZE, step = fractals->src_stride * unit;
    src.footprint.run_size = unit;
    operands[TRANSFER_SRC] = with_runs(operand_advanced(core, src, fractals->start * unit), fractals->repeats,
                                       fractals->descending ? -step : step);
    operands[TRANSFER_DST] =
        with_runs(destination(dst, FRACTAL_SIZE), fractals->repeats, (fractals->dst_gap + INT64_C(1)) * FRACTAL_SIZE);
    if (per_unit > 1)
        operands[TRANSFER_DST] =
            with_repeats(operands[TRANSFER_DST], per_unit, (fractals->fractal_gap + INT64_C(1)) * FRACTAL_SIZE);
}

static void copy_fractals(struct core *core, acsim_local dst, struct operand src, const acsim_fractals *fractals)
{
    struct operand operands[2];
    describe(core, operands, dst, src, fractals, 1);
    transfer(core, operands, 2);
}

static void transpose_squares(struct core *core, acsim_local dst, acsim_local src, uint32_t element_bits,
                              const acsim_fractals *fractals)
{
    struct operand operands[2];
    describe(core, operands, dst, local_operand("src", ACCESS_READ, src, 0), fractals,
             fractals_per_square(element_bits));
    CORE_ISSUE(core, ACSIM_PIPE_MTE1, FLOW_PADDED, operands);
    const struct operand *to = &operands[TRANSFER_DST], *from = &operands[TRANSFER_SRC];
    for (int64_t i = 0; i < fractals->repeats; i++)
        transpose_square(to->data + i * to->footprint.run_stride, to->footprint.repeat_stride,
                         from->data + i * from->footprint.run_stride, element_bits);
}

static bool accept_load(struct core *core, acsim_local dst, acsim_local src, const acsim_fractals *fractals)
{
    if (!cube_runs_here(core))
        return false;
    require_in_l0(core, dst, ACSIM_GM);
    require_in(core, "src", src, ACSIM_L1);
    return accept_fractals(core, fractals);
}

void acsim_load_2d(acsim_local dst, acsim_local src, uint32_t element_bits, acsim_fractals fractals, bool transpose)
{
    struct core *core = CORE_ENTER("LoadData");
    if (!accept_load(core, dst, src, &fractals))
        return;
    if (transpose && element_bits != 16)
        core_fail(core, FINDING_BAD_ARGUMENT,
                  "ifTranspose is for 16-bit elements, and these have %u bits: use LoadDataWithTranspose",
                  element_bits);
    if (transpose)
        transpose_squares(core, dst, src, element_bits, &fractals);
    else
        copy_fractals(core, dst, local_operand("src", ACCESS_READ, src, 0), &fractals);
}

void acsim_load_2d_gm(acsim_local dst, const void *src, acsim_fractals fractals)
{
    struct core *core = CORE_ENTER("LoadData");
    if (!cube_runs_here(core))
        return;
    require_in_l0(core, dst, ACSIM_L1);
    if (accept_fractals(core, &fractals))
        copy_fractals(core, dst, gm_operand("src", ACCESS_READ, src, 0), &fractals);
}

static void require_distinct_fractals(struct core *core, const acsim_fractals *fractals, uint32_t per_square)
{
    uint64_t repeat_step = fractals->dst_gap + UINT64_C(1);
    for (uint64_t apart = 1; apart < per_square; apart++) {
        uint64_t distance = apart * (fractals->fractal_gap + 1);
        if (distance % repeat_step == 0 && distance / repeat_step < fractals->repeats)
            core_fail(core, FINDING_OVERLAP, "with dstGap %u and dstFracGap %u, two repeats write the same fractal",
                      fractals->dst_gap, fractals->fractal_gap);
    }
}

void acsim_load_transposed(acsim_local dst, acsim_local src, uint32_t element_bits, acsim_fractals fractals)
{
    struct core *core = CORE_ENTER("LoadDataWithTranspose");
    if (!accept_load(core, dst, src, &fractals))
        return;
    require_load_bits(core, element_bits);
    if (element_bits == 4)
        require_in(core, "a dst of int4b_t", dst, ACSIM_L0B);
    if (element_bits != 16)
        require_range(core, "dstFracGap", fractals.fractal_gap, 0, MAX_FIELD);
    require_distinct_fractals(core, &fractals, fractals_per_square(element_bits));
    transpose_squares(core, dst, src, element_bits, &fractals);
}

void acsim_load_sparse(acsim_local dst, acsim_local src, acsim_local index, uint32_t start, uint32_t repeats)
{
    struct core *core = CORE_ENTER("LoadDataWithSparse");
    if (!accept_load(core, dst, src, &(acsim_fractals){start, repeats}))
        return;
    require_in(core, "dst", dst, ACSIM_L0B);
    require_in(core, "idx", index, ACSIM_L1);
    size_t size = repeats * FRACTAL_SIZE, index_size = repeats * INDEX_FRACTAL_SIZE;
    struct operand operands[] = {
        destination(dst, size),
        operand_advanced(core, local_operand("src", ACCESS_READ, src, size), start * FRACTAL_SIZE),
        operand_advanced(core, local_operand("idx", ACCESS_READ, index, index_size), start * INDEX_FRACTAL_SIZE),
    };
    CORE_ISSUE(core, ACSIM_PIPE_MTE1, FLOW_PADDED, operands);
    memcpy(operands[0].data, operands[1].data, size);
    memcpy(cube_scratch(core)->sparse_index + dst.offset / SPARSE_INDEX_SHARE, operands[2].data, index_size);
}

void acsim_fill_blocks(acsim_local dst, uint32_t repeats, uint32_t blocks, uint32_t gap, uint32_t element_size,
                       uint64_t bits)
{
    struct core *core = CORE_ENTER("Fill");
    if (!cube_runs_here(core))
        return;
    require_in_l0(core, dst, ACSIM_L1);
    require_element_size(core, element_size);
    require_range(core, "repeatTimes", repeats, 0, MAX_FILL_FIELD);
    require_range(core, "blockNum", blocks, 0, MAX_FILL_FIELD);
    if (repeats > 1)
        require_range(core, "dstGap", gap, 0, MAX_FILL_FIELD);
    if (!repeats || !blocks)
        return;
    bool in_l1 = dst.memory == ACSIM_L1;
    int64_t block = in_l1 ? BLOCK_SIZE : FRACTAL_SIZE;
    struct operand operands[] = {with_runs(destination(dst, blocks * block), repeats, blocks * block + gap * block)};
    CORE_ISSUE(core, in_l1 ? ACSIM_PIPE_MTE2 : ACSIM_PIPE_MTE1, FLOW_COPY, operands);
    fill_operand(operands, element_size, bits);
}
