#include "library/library.h"
#include "library/maths/loops.h"

#include <string.h>

acsim_tmp_size acsim_cumsum_tmp_size(uint32_t element_size, uint32_t rows, uint32_t columns, bool along_rows)
{
    if (!along_rows) {
        uint64_t widened = element_size == 2 ? (uint64_t)rows * columns * sizeof(float) : 0;
        return (acsim_tmp_size){widened, widened};
    }
    /* The device transposes 16 rows at a time, there and back, and widens halves. */
    uint64_t per_row = (uint64_t)columns * element_size * (element_size == 2 ? 3 : 2);
    return (acsim_tmp_size){16 * per_row, round_up(rows, 16) * per_row};
}

void acsim_cumsum(acsim_dtype type, acsim_local dst, const acsim_local *last_row, acsim_local src,
                  const acsim_local *tmp, uint32_t rows, uint32_t columns, bool along_rows)
{
    struct core *core = CORE_ENTER("CumSum");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_FLOAT_TYPES);
    check_range(core, "outter", rows, 1, INT32_MAX);
    check_range(core, "inner", columns, 1, INT32_MAX);
    if (columns % (BLOCK_SIZE / size))
        core_fail(core, FINDING_MISALIGNED, "inner is %u, which is not a multiple of %u", columns, BLOCK_SIZE / size);
    uint64_t count = (uint64_t)rows * columns;
    acsim_tmp_size used = on_2201(core) ? acsim_cumsum_tmp_size(size, rows, columns, along_rows) : (acsim_tmp_size){0};
    struct operand operands[] = {
        library_elements("dst", ACCESS_WRITE, dst, count, size),
        library_elements("src", ACCESS_READ, src, count, size),
        library_tmp_if_used(core, tmp, used),
        library_elements("lastRowTensor", ACCESS_WRITE, last_row ? *last_row : dst, columns, size),
    };
    /* A sum depends on more than its own lane, but not on the padding after it, as a coarser flow would have it. */
    issue_vector(core, FLOW_LANES, operands, last_row ? 4 : 3);
    if (operands[0].data != operands[1].data)
        check_apart(core, &operands[0], &operands[1]);
    check_apart(core, &operands[0], &operands[2]);
    check_apart(core, &operands[1], &operands[2]);

    struct cumsum_job job = {type, core->vector.saturating, along_rows, rows, columns};
    SIMD_ACTIVE(cumsum_loop)(&job, operands[0].data, operands[1].data);
    if (last_row)
        memmove(operands[3].data, operands[0].data + (count - columns) * size, columns * size);
    library_leave(core);
}
