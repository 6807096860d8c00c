#include "library/library.h"
#include "ops/reduce/tree.h"

#include <string.h>

enum { PARTIAL_SUMS_SIZE = LONGEST_ROW / 8 };

/* Sums each eight neighbours of a row of `size` bytes, padded with zeros to `padded_size`. */
static void start_row(const struct tree *tree, uint8_t *sums, const uint8_t *row, size_t size, size_t padded_size)
{
    size_t done = size / REPEAT_SIZE * REPEAT_SIZE;
    tree->of_eight(sums, row, done / 8 / tree->element_size);
    if (done < size) {
        uint8_t last[REPEAT_SIZE] = {0};
        memcpy(last, row + done, size - done);
        tree->of_eight(sums + done / 8, last, REPEAT_SIZE / 8 / tree->element_size);
        done += REPEAT_SIZE;
    }
    if (done < padded_size)
        memset(sums + done / 8, 0, (padded_size - done) / 8);
}

/* The upper levels of many rows are taken together, so that short rows fill the lanes too. */
void sum_rows(const struct core *core, acsim_dtype type, uint8_t *dst, const struct operand *src)
{
    const struct tree *tree = tree_find(ACSIM_REDUCE_SUM, type, core->vector.saturating);
    const struct footprint *rows = &src->footprint;
    _Alignas(64) uint8_t sums[PARTIAL_SUMS_SIZE + TREE_SLACK];
    size_t padded_size = tree_width(larger(rows->run_size, REPEAT_SIZE)), sums_size = padded_size / 8;
    for (size_t first = 0, count; first < rows->repeats; first += count) {
        count = smaller(rows->repeats - first, PARTIAL_SUMS_SIZE / sums_size);
        for (size_t i = 0; i < count; i++)
            start_row(tree, sums + i * sums_size, src->data + (first + i) * rows->repeat_stride, rows->run_size,
                      padded_size);
        tree_collapse(tree, sums, count, sums_size / tree->element_size);
        memcpy(dst + first * tree->element_size, sums, count * tree->element_size);
    }
}

acsim_tmp_size acsim_sum_tmp_size(uint32_t length, uint32_t size)
{
    uint64_t repeats = round_up((uint64_t)length * size, REPEAT_SIZE) / REPEAT_SIZE;
    return (acsim_tmp_size){round_up(repeats * size, BLOCK_SIZE), round_up(repeats * size, BLOCK_SIZE)};
}

void acsim_sum(acsim_dtype type, acsim_local dst, acsim_local src, const acsim_local *tmp, uint32_t rows,
               uint32_t stride, uint32_t length)
{
    struct core *core = CORE_ENTER("Sum");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint64_t size = checked_size(core, type, ACSIM_FLOAT_TYPES);
    if (stride * size % BLOCK_SIZE)
        core_error(core, FINDING_MISALIGNED, "inner is %u, and %u elements of %s are not a multiple of 32 bytes",
                   stride, stride, acsim_dtype_name(type));
    check_range(core, "n", length, 1, stride);
    if (rows == 0)
        return;

    uint64_t tmp_size = length * size > REPEAT_SIZE ? acsim_sum_tmp_size(length, size).least : 0;
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, size),
                                 local_operand("src", ACCESS_READ, src, length * size),
                                 library_scratch(core, tmp, tmp_size, tmp_size)};
    operands[0].footprint.repeats = operands[1].footprint.repeats = rows;
    operands[0].footprint.repeat_stride = (int64_t)size;
    operands[1].footprint.repeat_stride = (int64_t)(stride * size);
    ISSUE_VECTOR(core, FLOW_REPEATS, operands);
    check_apart(core, &operands[0], &operands[1]);
    check_apart(core, &operands[0], &operands[2]);
    check_apart(core, &operands[1], &operands[2]);

    sum_rows(core, type, operands[0].data, &operands[1]);
    library_leave(core);
}
