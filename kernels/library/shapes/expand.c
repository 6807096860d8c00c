/* Broadcast. */
#include "library/shapes/rows.h"

#include <string.h>

struct extents {
    int64_t rows, columns;
};

static struct extents extents_of(acsim_shape shape)
{
    return (struct extents){shape.rank == 2 ? shape.dims[0] : 1, shape.dims[shape.rank - 1]};
}

acsim_tmp_size acsim_expand_tmp_size(acsim_arch arch, acsim_shape dst, acsim_shape src, uint32_t size)
{
    int64_t to = acsim_shape_elements(dst), from = acsim_shape_elements(src);
    if (arch != ACSIM_DAV_2201 || to <= 0 || from <= 0 || dst.rank > 2 || src.rank != dst.rank || size - 1 >= 4)
        return (acsim_tmp_size){0};
    /* Bytes are widened to halves and narrowed again. */
    uint64_t widened = size == 1 ? (round_up(from, 16) + round_up(to, 16)) * 2 : 0;
    if (from == to || from == 1 || extents_of(src).columns != 1)
        return (acsim_tmp_size){widened + BLOCK_SIZE, widened + BLOCK_SIZE};
    /* Each element becomes a block and, if rows are ragged, a padded row. */
    struct extents out = extents_of(dst);
    uint64_t wide = larger(size, 2), row = out.columns * wide,
             padded = row % BLOCK_SIZE ? round_up(row, BLOCK_SIZE) : 0;
    uint64_t least = widened + BLOCK_SIZE / wide * (BLOCK_SIZE + padded);
    return (acsim_tmp_size){least, larger(least, widened + round_up(out.rows, 8) * BLOCK_SIZE + out.rows * padded)};
}

static void check_extents(struct core *core, struct extents to, struct extents from, int32_t axis, uint32_t size)
{
    if ((from.rows != to.rows && from.rows != 1) || (from.columns != to.columns && from.columns != 1))
        core_fail(core, FINDING_BAD_ARGUMENT, "srcShape [%u, %u] does not broadcast to dstShape [%u, %u]",
                  (uint32_t)from.rows, (uint32_t)from.columns, (uint32_t)to.rows, (uint32_t)to.columns);
    bool down = from.rows != to.rows, across = from.columns != to.columns;
    if (!on_2201(core) || from.rows * from.columns == 1 || down == across)
        return;
    if (axis != across)
        core_fail(core, FINDING_BAD_ARGUMENT, "axis is %d, and the shapes differ in dimension %d", axis, across);
    if (down)
        require_whole_blocks(core, "srcShape[1]", from.columns, larger(size, 2));
}

void acsim_expand(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp, int32_t rank,
                  int32_t axis, const uint32_t *dst_shape, const uint32_t *src_shape)
{
    struct core *core = CORE_ENTER("Broadcast");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_EXPAND_TYPES);
    check_range(core, "dim", rank, 1, 2);
    check_range(core, "axis", axis, 0, 1);
    struct extents to = {rank == 2 ? dst_shape[0] : 1, dst_shape[rank - 1]},
                   from = {rank == 2 ? src_shape[0] : 1, src_shape[rank - 1]};
    if (to.rows == 0 || to.columns == 0)
        return;
    uint64_t count = count_in_ub(core, "dstShape", SHAPE_OF(to.rows, to.columns));
    check_extents(core, to, from, axis, size);
    acsim_tmp_size tmp_size =
        acsim_expand_tmp_size(core->chip->arch, SHAPE_OF(to.rows, to.columns), SHAPE_OF(from.rows, from.columns), size);
    bool whole = from.rows * from.columns == 1 || (uint64_t)(from.rows * from.columns) == count;
    if (whole) {
        from = (struct extents){1, from.rows * from.columns};
        to = (struct extents){1, (int64_t)count};
        tmp_size = size == 1 ? tmp_size : (acsim_tmp_size){0};
    }

    bool across = from.columns != to.columns;
    struct operand operands[] = {strided_rows("dst", ACCESS_WRITE, dst, to.rows, to.columns, to.columns, size),
                                 strided_rows("src", ACCESS_READ, src, to.rows, from.columns, across, size),
                                 library_tmp(core, tmp, tmp_size)};
    issue_apart(core, across ? FLOW_REPEATS : FLOW_COPY, operands);
    for (int64_t row = 0; row < to.rows; row++) {
        uint8_t *out = operands[0].data + row * to.columns * size;
        uint64_t bits = 0;
        if (across) {
            memcpy(&bits, operands[1].data + row * size, size);
            fill_elements(out, bits, to.columns, size);
        } else {
            memmove(out, operands[1].data, to.columns * size);
        }
    }
    if (on_2201(core) && whole && across)
        pass_through_scalar(core, false);
    library_leave(core);
}
