/* Pad and UnPad. */
#include "library/shapes/rows.h"

#include <string.h>

/* The device spreads each element over a block, sixteen at a time, in each half of its temporary. */
enum { PIECE_SIZE = FRACTAL_SIDE * BLOCK_SIZE };

acsim_tmp_size acsim_pad_tmp_size(acsim_shape shape)
{
    int64_t count = acsim_shape_elements(shape);
    return (acsim_tmp_size){2 * PIECE_SIZE, 2 * BLOCK_SIZE * round_up(count > 0 ? count : 1, FRACTAL_SIDE)};
}

acsim_pad_tiling acsim_pad_tile(acsim_shape shape, acsim_shape valid, uint32_t tmp_size, uint32_t size)
{
    if (shape.rank != 2 || valid.rank != 2 || size == 0)
        return (acsim_pad_tiling){0};
    uint32_t pieces = tmp_size / (2 * PIECE_SIZE);
    return (acsim_pad_tiling){.srcHeight = shape.dims[0],
                              .srcWidth = shape.dims[1],
                              .srcOriWidth = valid.dims[1],
                              .tmpBuffer1BlockNum = pieces,
                              .tmpBuffer2Offset = pieces * PIECE_SIZE / size};
}

acsim_unpad_tiling acsim_unpad_tile(acsim_shape shape)
{
    return shape.rank == 2 ? (acsim_unpad_tiling){shape.dims[0], shape.dims[1]} : (acsim_unpad_tiling){0};
}

/* Rows are whole blocks already, and columns of their last block are replaced. */
static void replace_columns(struct core *core, acsim_local dst, acsim_local src, uint32_t left, uint32_t right,
                            uint64_t value, const acsim_pad_tiling *tiling, uint32_t size)
{
    const uint32_t width = tiling->srcWidth, valid = tiling->srcOriWidth;
    check_range(core, "leftPad of rows that are whole blocks", left, 0, 0);
    check_range(core, "the width of oriSrcShape", valid, width - BLOCK_SIZE / size, width);
    check_range(core, "rightPad", right, 0, width - valid);
    const size_t total = (size_t)tiling->srcHeight * width * size;
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, total),
                                 local_operand("src", ACCESS_READ, src, total)};
    ISSUE_VECTOR(core, FLOW_SHUFFLE, operands);
    memmove(operands[0].data, operands[1].data, total);
    for (size_t row = 0; row < tiling->srcHeight; row++)
        fill_elements(operands[0].data + (row * width + valid) * size, value, right, size);
}

static void add_columns(struct core *core, acsim_local dst, acsim_local src, const acsim_local *tmp, uint32_t left,
                        uint32_t right, uint64_t value, const acsim_pad_tiling *tiling, uint32_t size)
{
    const size_t rows = tiling->srcHeight, width = tiling->srcWidth, padded = round_up(width, BLOCK_SIZE / size);
    if (left + width + right != padded)
        core_fail(core, FINDING_BAD_ARGUMENT, "leftPad %u and rightPad %u must bring the width of %zu to %zu", left,
                  right, width, padded);
    acsim_tmp_size tmp_size = {0};
    if (on_2201(core)) {
        check_range(core, "the tiling's stackBufferSize, in KiB,", tiling->tmpBuffer1BlockNum, 1, UINT32_MAX);
        uint64_t half = (uint64_t)tiling->tmpBuffer1BlockNum * PIECE_SIZE;
        tmp_size = (acsim_tmp_size){half + PIECE_SIZE, 2 * half};
    }
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, rows * padded * size),
                                 local_operand("src", ACCESS_READ, src, rows * width * size),
                                 library_tmp(core, tmp, tmp_size)};
    issue_apart(core, FLOW_SHUFFLE, operands);
    fill_elements(operands[0].data, value, rows * padded, size);
    for (size_t row = 0; row < rows; row++)
        memmove(operands[0].data + (row * padded + left) * size, operands[1].data + row * width * size, width * size);
}

void acsim_pad(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp, uint32_t left,
               uint32_t right, uint64_t value, const acsim_pad_tiling *tiling)
{
    struct core *core = CORE_ENTER("Pad");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_PAD_TYPES);
    count_in_ub(core, "the tiling's shape", SHAPE_OF(tiling->srcHeight, tiling->srcWidth));
    if (tiling->srcWidth * size % BLOCK_SIZE)
        add_columns(core, dst, src, tmp, left, right, value, tiling, size);
    else
        replace_columns(core, dst, src, left, right, value, tiling, size);
    library_leave(core);
}

void acsim_unpad(acsim_dtype type, acsim_local dst, acsim_local src, uint32_t right, const acsim_unpad_tiling *tiling)
{
    struct core *core = CORE_ENTER("UnPad");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    const size_t size = checked_size(core, type, ACSIM_PAD_TYPES), rows = tiling->srcHeight, width = tiling->srcWidth;
    count_in_ub(core, "the tiling's shape", SHAPE_OF(tiling->srcHeight, tiling->srcWidth));
    require_whole_blocks(core, "the tiling's width", width, size);
    check_range(core, "rightPad", right, 0, tiling->srcWidth - 1);
    const size_t kept = width - right;
    struct operand operands[] = {strided_rows("dst", ACCESS_WRITE, dst, rows, kept, kept, size),
                                 strided_rows("src", ACCESS_READ, src, rows, kept, width, size)};
    ISSUE_VECTOR(core, FLOW_COPY, operands);
    if (dst.offset > src.offset)
        check_apart(core, &operands[0], &operands[1]);
    for (size_t row = 0; row < rows; row++)
        memmove(operands[0].data + row * kept * size, operands[1].data + row * width * size, kept * size);
    library_leave(core);
}
