/* Select with a mask of whole elements, and DropOut. */
#include "library/shapes/filter_loops.h"
#include "library/shapes/rows.h"

#include <string.h>

enum { LEAST_FOR_SELECT = 1024, LEAST_FOR_DROP_OUT = 512 };

/* Room for `count` mask elements as halves, and for the bits that they turn into. */
static uint64_t select_room(uint64_t count)
{
    return larger(LEAST_FOR_SELECT, round_up(count, 32) * 2 + 512);
}

acsim_tmp_size acsim_select_tmp_size(acsim_shape src0, acsim_shape src1, acsim_shape mask, uint32_t mask_size,
                                     bool reuse_mask)
{
    const acsim_shape src = acsim_shape_elements(src0) > 1 ? src0 : src1;
    const int64_t count = acsim_shape_elements(src);
    if (count <= 0 || mask.rank == 0)
        return (acsim_tmp_size){LEAST_FOR_SELECT, LEAST_FOR_SELECT};
    const int64_t mask_width = mask.dims[mask.rank - 1];
    bool copies = !reuse_mask && mask_width > 1 && mask_width != src.dims[src.rank - 1];
    uint64_t copy = copies ? round_up(count * mask_size, BLOCK_SIZE) : 0;
    return (acsim_tmp_size){select_room(smaller(count, 4096)) + copy, select_room(count) + copy};
}

acsim_tmp_size acsim_drop_out_tmp_size(acsim_shape shape)
{
    const int64_t count = acsim_shape_elements(shape);
    return (acsim_tmp_size){LEAST_FOR_DROP_OUT, larger(LEAST_FOR_DROP_OUT, count > 0 ? count * 2 * sizeof(float) : 0)};
}

struct filtering {
    struct filter filter;
    filter_loop *loop;
    enum flow flow;
    acsim_row_mask mask;
    bool padded;   /* the mask's rows are longer than what is used of them */
    bool compacts; /* dav-2201 first closes those gaps, in place */
};

static void filter_row(const struct filtering *job, uint8_t *dst, const uint8_t *src, const uint8_t *mask, size_t count)
{
    const size_t size = acsim_dtype_bits(job->filter.type) / 8, bits = job->filter.mask_bits;
    const size_t whole = count / FILTER_STEP * FILTER_STEP, rest = count - whole;
    job->loop(job->filter, dst, src, mask, whole);
    if (rest == 0)
        return;
    uint8_t values[FILTER_STEP * 4] = {0}, flags[FILTER_STEP * 4] = {0};
    memcpy(values, src + whole * size, rest * size);
    memcpy(flags, mask + whole * bits / 8, round_up(rest * bits, 8) / 8);
    job->loop(job->filter, values, values, flags, FILTER_STEP);
    memcpy(dst + whole * size, values, rest * size);
}

static void run_filter(struct core *core, const struct filtering *job, acsim_local dst, acsim_local src,
                       struct operand tmp)
{
    const acsim_row_mask *mask = &job->mask;
    const uint32_t size = acsim_dtype_bits(job->filter.type) / 8, mask_size = acsim_dtype_bits(mask->type) / 8;
    const size_t rows = job->padded ? mask->rows : 1, width = (size_t)mask->rows * mask->src_width / rows;
    const size_t used = round_up(width * job->filter.mask_bits, 8) / 8, stride = (size_t)mask->width * mask_size;
    if (rows > 1) {
        check_range(core, "maskLastAxis", mask->width, (int64_t)(used / mask_size), UINT32_MAX);
        require_whole_blocks(core, "maskLastAxis", mask->width, mask_size);
        if (width * job->filter.mask_bits % 16 && on_2201(core))
            core_fail(core, FINDING_BAD_ARGUMENT, "srcLastAxis is %zu, and must use an even number of the mask's bytes",
                      width);
    }
    const bool compacts = job->compacts && on_2201(core) && rows > 1 && used != stride;
    const unsigned steers = job->flow == FLOW_LANES ? 0 : ACCESS_CONTROL;
    struct operand operands[] = {
        strided_rows("dst", ACCESS_WRITE, dst, rows, width, width, size),
        strided_rows("src", ACCESS_READ, src, rows, width, width, size),
        strided_rows("mask", ACCESS_READ | steers, mask->view, rows, used, stride, 1), tmp,
        local_operand("mask", ACCESS_WRITE | ACCESS_SCRATCH, mask->view, compacts ? rows * used : 0)};
    ISSUE_VECTOR(core, job->flow, operands);
    if (dst.offset != src.offset)
        check_apart(core, &operands[0], &operands[1]);
    for (int i = 0; i < 3; i++)
        check_apart(core, &operands[i], &operands[3]);

    for (size_t row = 0; row < rows; row++) {
        uint8_t *flags = operands[2].data + row * stride;
        filter_row(job, operands[0].data + row * width * size, operands[1].data + row * width * size, flags, width);
        if (compacts)
            memmove(operands[2].data + row * used, flags, used);
    }
    library_leave(core);
}

void acsim_select_bytes(acsim_dtype type, acsim_local dst, acsim_local src, uint64_t scalar, bool scalar_first,
                        acsim_row_mask mask, bool reuse_mask, acsim_local tmp)
{
    struct core *core = CORE_ENTER("Select");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_FLOAT_TYPES);
    uint32_t mask_size = checked_size(core, mask.type, ACSIM_MASK_TYPES);
    const acsim_shape shape = SHAPE_OF(mask.rows, mask.src_width);
    uint64_t count = count_in_ub(core, "info", shape);
    check_range(core, "maskLastAxis", mask.width, mask.src_width, UINT32_MAX);
    acsim_tmp_size tmp_size = {0};
    if (on_2201(core)) {
        tmp_size = acsim_select_tmp_size(shape, SHAPE_OF(1), SHAPE_OF(mask.rows, mask.width), mask_size, reuse_mask);
        /* The device makes do with less than the host advises. */
        tmp_size.least = tmp_size.most - select_room(count) + LEAST_FOR_SELECT;
    }
    const struct filtering job = {{type, mask_size * 8, size == 2 ? (uint16_t)scalar : (uint32_t)scalar, scalar_first},
                                  SIMD_ACTIVE(select_by_mask),
                                  FLOW_SELECT,
                                  mask,
                                  .padded = mask.width != mask.src_width,
                                  .compacts = reuse_mask};
    run_filter(core, &job, dst, src, library_tmp(core, &tmp, tmp_size));
}

static acsim_drop_out_mode mode_for(acsim_row_mask mask)
{
    if (mask.src_width <= mask.width)
        return mask.src_width == mask.width ? ACSIM_DROP_BYTES : ACSIM_DROP_PADDED_BYTES;
    return mask.src_width == (uint64_t)mask.width * 8 ? ACSIM_DROP_BITS : ACSIM_DROP_PADDED_BITS;
}

void acsim_drop_out(acsim_dtype type, acsim_local dst, acsim_local src, acsim_row_mask mask, const acsim_local *tmp,
                    float keep, uint32_t mode)
{
    struct core *core = CORE_ENTER("DropOut");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    require_type(core, type, ACSIM_DROP_OUT_TYPES);
    require_type(core, mask.type, 1 << ACSIM_U8, 1 << ACSIM_U8);
    check_range(core, "dropOutMode", mode, ACSIM_DROP_BY_SHAPE, ACSIM_DROP_PADDED_BITS);
    if (!(keep > 0 && keep <= 1))
        core_fail(core, FINDING_BAD_ARGUMENT, "keepProb is %g, and must be above 0 and at most 1", keep);
    const acsim_shape shape = SHAPE_OF(mask.rows, mask.src_width);
    count_in_ub(core, "info", shape);
    mode = mode == ACSIM_DROP_BY_SHAPE ? mode_for(mask) : mode;
    const bool bits = mode >= ACSIM_DROP_BITS;
    const struct filtering job = {{type, bits ? 1 : 8, .scale = 1 / keep, .saturating = core->vector.saturating},
                                  SIMD_ACTIVE(drop_by_mask),
                                  bits ? FLOW_SELECT : FLOW_LANES,
                                  mask,
                                  .padded = mode == ACSIM_DROP_PADDED_BYTES || mode == ACSIM_DROP_PADDED_BITS,
                                  .compacts = true};
    acsim_tmp_size tmp_size = on_2201(core) ? acsim_drop_out_tmp_size(shape) : (acsim_tmp_size){0};
    if (bits)
        tmp_size.most = tmp_size.least;
    run_filter(core, &job, dst, src, library_tmp(core, tmp, tmp_size));
}
