#include "ops/vector/driver.h"

#include "ops/vector/overlap.h"

#include <acsim/half.h>

#include <string.h>

void require_type(struct core *core, acsim_dtype type, unsigned types_on_2201, unsigned types_on_3510)
{
    if (!type_in(type, on_2201(core) ? types_on_2201 : types_on_3510))
        core_fail(core, FINDING_BAD_ARGUMENT, "%s does not have it for %s", core->chip->name, acsim_dtype_name(type));
}

void instruction_begin(struct instruction *instruction, struct core *core, acsim_dtype to, acsim_dtype from,
                       acsim_lanes lanes)
{
    uint32_t dst_bits = acsim_dtype_bits(to), source_bits = acsim_dtype_bits(from);
    struct loop_source scalar = {(const uint8_t *)instruction->scalar, 0};
    /* Member by member: clearing the operands would cost as much as a short instruction. */
    instruction->core = core;
    instruction->flow = FLOW_LANES;
    instruction->lanes = lanes_resolve(core, lanes, dst_bits > source_bits ? dst_bits : source_bits, MAX_REPEATS);
    instruction->args = (struct loop_args){.a = scalar,
                                           .b = scalar,
                                           .dst_bits = dst_bits,
                                           .source_bits = source_bits,
                                           .to = to,
                                           .from = from,
                                           .saturate = core->vector.saturating,
                                           .wrap = core->vector.ctrl_changed >> ACSIM_CTRL_WRAP_CASTS & 1};
    if (to == ACSIM_F16 && from == ACSIM_I32)
        instruction->args.scale = acsim_half_to_float((uint16_t)core->vector.deq_scale);
    instruction->max_block_stride = MAX_WIDE_STRIDE;
    instruction->may_accumulate = false;
    instruction->dst = instruction->a = instruction->b = NULL;
    instruction->operand_count = 0;
    memset(instruction->scalar, 0, sizeof instruction->scalar);
}

static struct operand *next_operand(struct instruction *instruction, const char *role, uint32_t memory)
{
    if (memory != ACSIM_UB)
        core_fail(instruction->core, FINDING_BAD_ARGUMENT, "%s is not a tensor in UB", role);
    return &instruction->operands[instruction->operand_count++];
}

struct operand *instruction_add(struct instruction *instruction, struct operand operand)
{
    struct operand *added = next_operand(instruction, operand.role, operand.local.memory);
    *added = operand;
    return added;
}

static void check_stride(struct core *core, const char *role, const char *kind, int32_t stride, int32_t largest)
{
    if (stride < 0 || stride > largest)
        core_fail(core, FINDING_BAD_ARGUMENT, "the %s stride of %s is %d, outside 0..%d; the device would use %d", kind,
                  role, stride, largest, stride & largest);
}

/* A stride that the instruction never steps by may be anything. */
struct operand *instruction_add_lanes(struct instruction *instruction, const char *role, unsigned access,
                                      const acsim_strided *where, uint32_t bits)
{
    const struct lanes *lanes = &instruction->lanes;
    if (!lanes->dense && lanes->repeats > 1)
        check_stride(instruction->core, role, "repeat", where->repeat_stride, MAX_STRIDE);
    if (!lanes->dense && lanes->repeats && lanes->span * bits > BLOCK_BITS) {
        check_stride(instruction->core, role, "block", where->block_stride, instruction->max_block_stride);
        if (access & ACCESS_WRITE && where->block_stride == 0)
            core_warn(instruction->core, FINDING_BAD_ARGUMENT,
                      "the block stride of %s is 0, which leaves the device's result undefined", role);
    }
    struct operand *added = next_operand(instruction, role, where->view.memory);
    lanes_describe(lanes, added, role, access, where, bits);
    return added;
}

void instruction_set_scalar(struct instruction *instruction, uint64_t bits)
{
    uint32_t width = instruction->args.source_bits;
    bits &= UINT64_MAX >> (64 - width);
    for (; width < 64; width *= 2)
        bits |= bits << width;
    for (size_t i = 0; i < LOOP_STEP_SIZE / 8; i++)
        instruction->scalar[i] = bits;
}

void instruction_add_scratch(struct instruction *instruction, uint64_t size)
{
    struct core *core = instruction->core;
    if (!on_2201(core) || instruction->lanes.repeats == 0)
        return;
    int64_t start = core->chip->ub_scratch_start;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const struct operand *operand = &instruction->operands[i];
        if (operand->local.offset < start + size &&
            operand->local.offset + footprint_extent(&operand->footprint).end > start)
            core_error(core, FINDING_LOCAL_OVERFLOW, "%s reaches offset %u of UB, where this call keeps a temporary",
                       operand->role, core->chip->ub_scratch_start);
    }
    acsim_local scratch = {(uint32_t)start, (uint32_t)size, 0, ACSIM_UB};
    instruction_add(instruction, local_operand("the reserved area", ACCESS_WRITE | ACCESS_SCRATCH, scratch, size));
}

void instruction_issue(struct instruction *instruction)
{
    core_issue(instruction->core, &(struct operation){.pipe = ACSIM_PIPE_V,
                                                      .flow = instruction->flow,
                                                      .operand_count = instruction->operand_count,
                                                      .operands = instruction->operands});
}

static void load_source(struct loop_source *source, const struct lanes *lanes, const struct operand *operand,
                        uint32_t repeat, uint8_t *spare)
{
    if (operand)
        *source = (struct loop_source){spare ? lanes_load(lanes, operand, repeat, spare) : operand->data, SIZE_MAX};
}

void instruction_load(struct instruction *instruction, uint32_t repeat, uint8_t spare[2][REPEAT_SIZE])
{
    load_source(&instruction->args.a, &instruction->lanes, instruction->a, repeat, spare ? spare[0] : NULL);
    load_source(&instruction->args.b, &instruction->lanes, instruction->b, repeat, spare ? spare[1] : NULL);
}

/* A repeat reads all of its sources before it writes. */
static void run_repeats(struct instruction *instruction, vector_loop *loop, bool entangled)
{
    const struct lanes *lanes = &instruction->lanes;
    const struct operand *dst = instruction->dst;
    struct loop_args *args = &instruction->args;
    bool in_place = !entangled && !lanes->has_gaps && dst->footprint.runs <= 1;
    uint8_t spare[2][REPEAT_SIZE], results[REPEAT_SIZE];
    for (uint32_t repeat = 0; repeat < lanes->repeats; repeat++) {
        uint32_t span = lanes_span(lanes, repeat);
        instruction_load(instruction, repeat, spare);
        args->dst = in_place ? dst->data + repeat * dst->footprint.repeat_stride : results;
        if (!in_place && dst->access & ACCESS_READ)
            memmove(results, lanes_load(lanes, dst, repeat, results), span * args->dst_bits / 8);
        loop_run(loop, args, span);
        if (!in_place)
            lanes_store(lanes, dst, repeat, results);
        if (args->selector)
            args->selector += instruction->selector_stride;
    }
}

void instruction_run(struct instruction *instruction, vector_loop *loop)
{
    const struct lanes *lanes = &instruction->lanes;
    if (lanes->repeats == 0)
        return;
    const struct operand *dst = instruction->dst, *a = instruction->a, *b = instruction->b;
    struct core *core = instruction->core;
    bool accumulates = instruction->may_accumulate;
    bool entangled =
        a && check_overlap(core, lanes, dst, a, accumulates ? ACCUMULATION_UNPROMISED : ACCUMULATION_WRONG);
    entangled |= b && check_overlap(core, lanes, dst, b, accumulates ? ACCUMULATION_LEGAL : ACCUMULATION_WRONG);

    bool one_run = lanes_are_one_run(dst) && (!a || lanes_are_one_run(a)) && (!b || lanes_are_one_run(b));
    if (entangled || !one_run || (instruction->args.selector && !instruction->selector_stride)) {
        run_repeats(instruction, loop, entangled);
        return;
    }
    instruction_load(instruction, 0, NULL);
    instruction->args.dst = dst->data;
    loop_run(loop, &instruction->args, lanes_length(lanes));
}
