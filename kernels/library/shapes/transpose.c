/* The tiled Transpose: a matrix, or attention heads between layouts. */
#include "library/shapes/rows.h"
#include "ops/shuffle/zip.h"

#include <string.h>

enum { SIDE = FRACTAL_SIDE, FRACTAL = SIDE * SIDE };

static bool swaps(uint32_t kind)
{
    return kind == ACSIM_SWAP_TO_ND || kind == ACSIM_SWAP_TO_NZ;
}

static bool describes(acsim_shape shape, uint32_t size, uint32_t kind)
{
    return kind >= ACSIM_SWAP_TO_ND && kind <= ACSIM_TRANSPOSE_MATRIX && size != 0 &&
           shape.rank == (kind == ACSIM_TRANSPOSE_MATRIX ? 2 : 4) && acsim_shape_elements(shape) > 0;
}

acsim_tmp_size acsim_transpose_tmp_size(acsim_shape shape, uint32_t size, uint32_t kind)
{
    if (!describes(shape, size, kind) || kind == ACSIM_TRANSPOSE_MATRIX)
        return (acsim_tmp_size){0};
    uint64_t fractal = (uint64_t)FRACTAL * size;
    if (swaps(kind))
        return (acsim_tmp_size){fractal, round_up(shape.dims[2], SIDE) / SIDE * fractal};
    return (acsim_tmp_size){2 * fractal, 2 * fractal};
}

acsim_transpose_tiling acsim_transpose_tile(acsim_shape shape, uint32_t tmp_size, uint32_t size, uint32_t kind)
{
    if (!describes(shape, size, kind))
        return (acsim_transpose_tiling){0};
    acsim_transpose_tiling tiling = {BLOCK_SIZE / size, shape.dims[0], shape.dims[1]};
    if (swaps(kind)) {
        tiling.param3 = round_up(shape.dims[3], SIDE);
        tiling.param4 = round_up(shape.dims[2], SIDE);
        tiling.param6 = tmp_size / size / FRACTAL * FRACTAL;
    } else if (kind != ACSIM_TRANSPOSE_MATRIX) {
        tiling.param3 = shape.dims[3];
        *(kind == ACSIM_SPLIT_TO_NZ ? &tiling.param7 : &tiling.param6) = round_up(shape.dims[2], SIDE) / SIDE;
    }
    return tiling;
}

struct heads {
    int64_t batches, count, rows, columns;
};

static struct heads heads_of(uint32_t kind, const acsim_transpose_tiling *tiling)
{
    int64_t fractals = kind == ACSIM_SPLIT_TO_NZ ? tiling->param7 : tiling->param6;
    return (struct heads){tiling->param1, tiling->param2, swaps(kind) ? tiling->param4 : fractals * SIDE,
                          tiling->param3};
}

/* Elements from one batch, head, group of 16 columns and row to the next. With no head stride, the columns of all
 * heads adjoin. */
struct layout {
    size_t batch, head, group, row;
};

static struct layout layout_of(struct heads heads, uint32_t kind, bool is_dst)
{
    const size_t rows = heads.rows, count = heads.count, width = round_up(heads.columns, SIDE),
                 joined = round_up(count * heads.columns, SIDE), batch = count * rows * width;
    const struct layout split_nz = {batch, rows * width, rows * SIDE, SIDE},
                        joined_nz = {rows * joined, 0, rows * SIDE, SIDE};
    if (!is_dst)
        return kind == ACSIM_SPLIT_TO_NZ || kind == ACSIM_SPLIT_TO_ND ? joined_nz : split_nz;
    const struct layout results[] = {[ACSIM_SWAP_TO_ND] = {batch, width, SIDE, count * width},
                                     [ACSIM_SWAP_TO_NZ] = {batch, SIDE, count * SIDE, count * width},
                                     [ACSIM_SPLIT_TO_NZ] = split_nz,
                                     [ACSIM_SPLIT_TO_ND] = {batch, rows * width, SIDE, width},
                                     [ACSIM_JOIN_TO_ND] = {rows * joined, 0, SIDE, joined},
                                     [ACSIM_JOIN_TO_NZ] = joined_nz};
    return results[kind];
}

static size_t place(struct layout layout, size_t head, size_t column, size_t joined_column)
{
    column = layout.head ? column : joined_column;
    return head * layout.head + column / SIDE * layout.group + column % SIDE;
}

static void copy_strip(uint8_t *dst, size_t dst_stride, const uint8_t *src, size_t src_stride, size_t rows, size_t size)
{
    for (size_t row = 0; row < rows; row++) {
        if (size == BLOCK_SIZE)
            memmove(dst + row * dst_stride, src + row * src_stride, BLOCK_SIZE);
        else
            memmove(dst + row * dst_stride, src + row * src_stride, size);
    }
}

/* Goes by strips of columns that lie in one group on both sides. */
static void move_batch(uint8_t *dst, struct layout to, const uint8_t *src, struct layout from, struct heads heads,
                       size_t size)
{
    for (size_t joined = 0, width; joined < (size_t)(heads.count * heads.columns); joined += width) {
        size_t head = joined / heads.columns, column = joined % heads.columns;
        width = smaller(heads.columns - column, SIDE - larger(column % SIDE, joined % SIDE));
        copy_strip(dst + place(to, head, column, joined) * size, to.row * size,
                   src + place(from, head, column, joined) * size, from.row * size, heads.rows, width * size);
    }
}

static void move_heads(struct core *core, acsim_local dst, acsim_local src, const acsim_local *tmp, uint32_t kind,
                       const acsim_transpose_tiling *tiling, uint32_t size)
{
    const struct heads heads = heads_of(kind, tiling);
    const acsim_shape shape = SHAPE_OF(heads.batches, heads.count, heads.rows, heads.columns);
    count_in_ub(core, "the tiling's shape", shape);
    acsim_tmp_size tmp_size = acsim_transpose_tmp_size(shape, size, kind);
    if (swaps(kind)) {
        check_range(core, "the tiling's stackBufferSize, in elements,", tiling->param6, FRACTAL, UINT32_MAX);
        tmp_size.least = tmp_size.most = smaller(tmp_size.most, (uint64_t)tiling->param6 * size);
    }
    const struct layout to = layout_of(heads, kind, true), from = layout_of(heads, kind, false);
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, heads.batches * to.batch * size),
                                 local_operand("src", ACCESS_READ, src, heads.batches * from.batch * size),
                                 library_tmp(core, tmp, tmp_size)};
    issue_apart(core, FLOW_SHUFFLE, operands);
    if (heads.columns % SIDE)
        memset(operands[0].data, 0, operands[0].footprint.run_size);
    for (int64_t batch = 0; batch < heads.batches; batch++)
        move_batch(operands[0].data + batch * to.batch * size, to, operands[1].data + batch * from.batch * size, from,
                   heads, size);
}

static void turn_matrix(struct core *core, acsim_local dst, acsim_local src, uint32_t rows, uint32_t columns,
                        uint32_t size)
{
    uint64_t count = count_in_ub(core, "the tiling's shape", SHAPE_OF(rows, columns));
    require_whole_blocks(core, "the tiling's height", rows, BLOCK_SIZE / SIDE);
    require_whole_blocks(core, "the tiling's width", columns, size);
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, count * size),
                                 local_operand("src", ACCESS_READ, src, count * size)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    /* One instruction turns a single square of halves, and reads it before it writes. */
    uint8_t square[FRACTAL * 2];
    const uint8_t *from = operands[1].data;
    if (count * size == sizeof square && dst.offset == src.offset)
        from = memcpy(square, from, sizeof square);
    else
        check_apart(core, &operands[0], &operands[1]);
    transpose_matrix(operands[0].data, from, rows, columns, size);
}

void acsim_transpose_tiled(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp, uint32_t kind,
                           const acsim_transpose_tiling *tiling)
{
    struct core *core = CORE_ENTER("Transpose");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_PAD_TYPES);
    check_range(core, "transposeType", kind, ACSIM_SWAP_TO_ND, ACSIM_TRANSPOSE_MATRIX);
    if (tiling->param0 != BLOCK_SIZE / size)
        core_fail(core, FINDING_BAD_ARGUMENT, "the tiling was not made for elements of %u bytes", size);
    if (kind == ACSIM_TRANSPOSE_MATRIX)
        turn_matrix(core, dst, src, tiling->param1, tiling->param2, size);
    else
        move_heads(core, dst, src, tmp, kind, tiling, size);
}
