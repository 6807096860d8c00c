#include "ops/reduce/checks.h"

#include "core/pipes/flags.h"

#include "core/launch.h"

#include <inttypes.h>

uint32_t checked_size(struct core *core, acsim_dtype type, uint32_t types_2201, uint32_t types_3510)
{
    require_type(core, type, types_2201, types_3510);
    return acsim_dtype_bits(type) / 8;
}

void check_range(struct core *core, const char *name, int64_t value, int64_t low, int64_t high)
{
    if (value < low || value > high)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s is %" PRId64 ", outside %" PRId64 "..%" PRId64, name, value, low,
                  high);
}

struct operand scratch_operand(struct core *core, acsim_local tmp, uint64_t least, uint64_t most)
{
    if (tmp.size < least)
        core_error(core, FINDING_LOCAL_OVERFLOW, "sharedTmpBuffer holds %u bytes, and the device needs %" PRIu64,
                   tmp.size, least);
    return local_operand("sharedTmpBuffer", ACCESS_WRITE | ACCESS_SCRATCH, tmp, smaller(tmp.size, most));
}

void check_counted(struct core *core, acsim_dtype type, acsim_lanes lanes, uint32_t size)
{
    if (acsim_dtype_bits(type) == size * 8 && lanes.form != ACSIM_LANES_COUNT)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s takes %s only with a count", core->chip->name,
                  acsim_dtype_name(type));
}

struct operand packed_operand(const struct lanes *lanes, const char *role, unsigned access, acsim_local view,
                              uint32_t size, int64_t stride)
{
    struct operand operand = local_operand(role, access, view, lanes->repeats ? lanes->span * size : 0);
    struct footprint *shape = &operand.footprint;
    shape->repeats = lanes->repeats;
    shape->run_stride = BLOCK_SIZE;
    shape->repeat_stride = stride;
    shape->lane_bits = size * 8;
    shape->lane_mask = lanes->has_gaps ? lanes->mask : NULL;
    if (lanes->last_span != lanes->span)
        shape->byte_limit = lanes_length(lanes) * size;
    return operand;
}

void pass_through_scalar(struct core *core, bool stores)
{
    chain_pipes(core, ACSIM_PIPE_V, ACSIM_PIPE_S);
    if (stores) {
        chain_pipes(core, ACSIM_PIPE_S, ACSIM_PIPE_V);
        chain_pipes(core, ACSIM_PIPE_S, ACSIM_PIPE_MTE3);
    }
}

uint64_t read_register(struct core *core, uint64_t value)
{
    if (!core->launch->kernel.manual_sync)
        pass_through_scalar(core, false);
    return value;
}

void issue_vector(struct core *core, enum flow flow, struct operand *operands, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].footprint.run_size && operands[i].local.memory != ACSIM_UB)
            core_fail(core, FINDING_BAD_ARGUMENT, "%s is not a tensor in UB", operands[i].role);
    core_issue(core,
               &(struct operation){.pipe = ACSIM_PIPE_V, .flow = flow, .operand_count = count, .operands = operands});
}

static struct extent span_of(const struct operand *operand)
{
    struct extent extent = footprint_extent(&operand->footprint);
    return (struct extent){operand->local.offset + extent.first, operand->local.offset + extent.end};
}

bool check_apart(struct core *core, const struct operand *a, const struct operand *b)
{
    struct extent one = span_of(a), other = span_of(b);
    int64_t first = (int64_t)larger(one.first, other.first), end = (int64_t)smaller(one.end, other.end);
    if (first < end)
        core_error(core, FINDING_OVERLAP, "%s and %s share bytes %" PRId64 "..%" PRId64 " of UB", a->role, b->role,
                   first, end);
    return first >= end;
}
