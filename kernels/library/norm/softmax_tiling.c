#include "library/library.h"

#include <acsim/softmax.h>

acsim_softmax_shape acsim_softmax_flatten(const uint32_t *dims, uint32_t rank, const uint32_t *original_dims,
                                          uint32_t original_rank)
{
    if (rank == 0)
        return (acsim_softmax_shape){0};
    uint64_t rows = 1;
    for (uint32_t i = 0; i + 1 < rank; i++)
        rows = smaller(rows * dims[i], UINT32_MAX);
    return (acsim_softmax_shape){rows, dims[rank - 1],
                                 original_rank ? original_dims[original_rank - 1] : dims[rank - 1]};
}

static acsim_softmax_shape as_matrix(acsim_shape shape)
{
    int64_t elements = acsim_shape_elements(shape);
    if (elements <= 0 || elements > UINT32_MAX)
        return (acsim_softmax_shape){0};
    uint32_t stride = shape.dims[shape.rank - 1];
    return (acsim_softmax_shape){elements / stride, stride, stride};
}

acsim_tmp_size acsim_softmax_tmp_size(acsim_softmax_form form, acsim_shape shape)
{
    acsim_softmax_shape matrix = as_matrix(shape);
    if (matrix.rows == 0)
        return (acsim_tmp_size){0};
    bool wants_blocks = form.basic_block && form.kind == ACSIM_SOFTMAX_FLASH_V2;

    form.basic_block = wants_blocks && acsim_softmax_fills_blocks(0, matrix.stride);
    uint64_t fewest = form.compact ? smaller(form.size == 2 ? 16 : 8, matrix.rows) : form.basic_block ? 8 : 1;
    uint64_t least = fewest * acsim_softmax_row_floats(form, matrix.stride);

    form.basic_block = wants_blocks && acsim_softmax_fills_blocks(matrix.rows, matrix.stride);
    uint64_t rows = form.basic_block ? acsim_softmax_fit_repeats(matrix.rows, matrix.stride) : matrix.rows;
    return (acsim_tmp_size){least * sizeof(float),
                            rows * acsim_softmax_row_floats(form, matrix.stride) * sizeof(float)};
}

acsim_softmax_tiling acsim_softmax_tile(acsim_softmax_form form, acsim_shape shape, uint32_t tmp_size)
{
    acsim_softmax_shape matrix = as_matrix(shape);
    return acsim_softmax_split(form, matrix.rows, matrix.stride, tmp_size);
}

bool acsim_softmax_is_basic_block(uint32_t stride, uint32_t tail_rows, uint32_t size)
{
    return tail_rows == 0 && (uint64_t)stride * size >= REPEAT_SIZE && stride < 2048 && stride % 64 == 0;
}
