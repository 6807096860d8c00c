#include "library/shapes/rows.h"

#include <inttypes.h>
#include <string.h>

struct operand strided_rows(const char *role, unsigned access, acsim_local view, uint32_t rows, uint64_t width,
                            uint64_t stride, uint32_t size)
{
    struct operand operand = local_operand(role, access, view, rows ? width * size : 0);
    operand.footprint.repeats = rows;
    operand.footprint.repeat_stride = (int64_t)(stride * size);
    operand.footprint.lane_bits = size * 8;
    return operand;
}

uint64_t count_in_ub(struct core *core, const char *what, acsim_shape shape)
{
    int64_t count = acsim_shape_elements(shape);
    if (count == 0)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s has a dimension of 0", what);
    if (count < 0 || count > core->chip->memory_size[ACSIM_UB])
        core_fail(core, FINDING_LOCAL_OVERFLOW, "%s has more elements than UB has bytes", what);
    return count;
}

void require_whole_blocks(struct core *core, const char *name, uint64_t width, uint32_t size)
{
    if (width * size % BLOCK_SIZE)
        core_fail(core, FINDING_MISALIGNED, "%s is %" PRIu64 ", and must be a multiple of %u", name, width,
                  BLOCK_SIZE / size);
}

void issue_apart(struct core *core, enum flow flow, struct operand operands[3])
{
    issue_vector(core, flow, operands, 3);
    check_apart(core, &operands[0], &operands[1]);
    check_apart(core, &operands[0], &operands[2]);
    check_apart(core, &operands[1], &operands[2]);
}

void fill_elements(uint8_t *dst, uint64_t bits, size_t count, uint32_t size)
{
    for (uint32_t filled = size; filled < sizeof bits; filled *= 2)
        bits = (bits & ((UINT64_C(1) << 8 * filled) - 1)) | bits << 8 * filled;
    const uint64_t pattern __attribute__((vector_size(16))) = {bits, bits};
    size_t at = 0, end = count * size;
    for (; at + sizeof pattern <= end; at += sizeof pattern)
        memcpy(dst + at, &pattern, sizeof pattern);
    for (; at < end; at++)
        dst[at] = bits >> at % sizeof bits * 8;
}
