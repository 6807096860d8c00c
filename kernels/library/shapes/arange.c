#include "library/shapes/rows.h"
#include "ops/reduce/tree.h"
#include "ops/vector/combine.h"

#include <acsim/half.h>
#include <string.h>

static float as_float(acsim_dtype type, uint64_t bits)
{
    return type == ACSIM_F16 ? acsim_half_to_float(bits) : ACSIM_BIT_CAST(uint32_t, float, (uint32_t)bits);
}

static uint64_t term(acsim_dtype type, uint64_t first, uint64_t step, uint32_t index)
{
    if (!(ACSIM_TYPES_FLOAT >> type & 1))
        return first + step * index;
    float distance = as_float(type, step) * (float)index, value = as_float(type, first) + distance;
    return type == ACSIM_F16 ? acsim_float_to_half(value) : ACSIM_BIT_CAST(float, uint32_t, value);
}

/* Goes on to `count` elements. Each is the one `period` before it plus that many steps, rounded. */
static void extend(const struct core *core, acsim_dtype type, uint8_t *dst, uint64_t step, size_t period, size_t count)
{
    const uint32_t size = acsim_dtype_bits(type) / 8;
    const struct tree *saturating =
        type == ACSIM_F16 && core->vector.saturating ? tree_find(ACSIM_REDUCE_SUM, type, true) : NULL;
    uint8_t steps[REPEAT_SIZE], terms[REPEAT_SIZE];
    fill_elements(steps, term(type, 0, step, period), period, size);
    memcpy(terms, dst, smaller(period, count) * size);
    for (size_t at = period; at < count; at += period) {
        if (saturating)
            saturating->lane_by_lane(terms, steps, period);
        else
            vector_combine(COMBINE_SUM, type, terms, terms, steps, period);
        memcpy(dst + at * size, terms, smaller(period, count - at) * size);
    }
}

void acsim_arange(acsim_dtype type, acsim_local dst, uint64_t first, uint64_t step, int32_t count)
{
    struct core *core = CORE_ENTER("Arange");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    uint32_t size = checked_size(core, type, ACSIM_ARANGE_TYPES), block = BLOCK_SIZE / size;
    check_range(core, "count", count, 0, INT32_MAX);
    /* dav-2201's scalar unit writes the first block, and whole blocks follow. */
    bool all_scalar = on_2201(core) && (uint32_t)count <= block;
    uint64_t written = on_2201(core) && !all_scalar ? round_up(count, block) : (uint64_t)count;
    struct operand operands[] = {local_operand("dst", ACCESS_WRITE, dst, written * size)};
    if (all_scalar)
        operands[0].alignment = size;
    ISSUE_VECTOR(core, FLOW_MIXED, operands);
    if (count == 0)
        return;

    for (uint32_t i = 0; i < smaller(block, written); i++)
        fill_elements(operands[0].data + i * size, term(type, first, step, i), 1, size);
    extend(core, type, operands[0].data, step, block, smaller(written, REPEAT_SIZE / size));
    extend(core, type, operands[0].data, step, REPEAT_SIZE / size, written);
    if (all_scalar)
        pass_through_scalar(core, false);
    else
        library_leave(core);
}
