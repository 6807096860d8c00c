/* Compare, Select and the register between them. */
#include "ops/vector/driver.h"

#include <inttypes.h>
#include <string.h>

enum { REGISTER_SIZE = sizeof((struct vector_state){0}).compare_register };

static unsigned orderings_of(struct core *core, acsim_dtype type, acsim_relation relation)
{
    static const unsigned ORDERINGS[] = {[ACSIM_LT] = ORDER_LESS,
                                         [ACSIM_GT] = ORDER_GREATER,
                                         [ACSIM_EQ] = ORDER_EQUAL,
                                         [ACSIM_LE] = ORDER_LESS | ORDER_EQUAL,
                                         [ACSIM_GE] = ORDER_GREATER | ORDER_EQUAL,
                                         [ACSIM_NE] = ORDER_LESS | ORDER_GREATER};
    if ((unsigned)relation > ACSIM_NE)
        core_fail(core, FINDING_BAD_ARGUMENT, "cmpMode is %d, outside 0..%d", (int)relation, ACSIM_NE);
    if (on_2201(core) && type == ACSIM_I32 && relation != ACSIM_EQ)
        core_fail(core, FINDING_BAD_ARGUMENT, "dav-2201 compares int32_t only with CMPMODE::EQ");
    /* On dav-2201 a NaN is not even unequal. */
    return ORDERINGS[relation] | (relation == ACSIM_NE && !on_2201(core) ? ORDER_NONE : 0);
}

/* dav-2201 takes whole repeats, whatever the mask and its mode, and leaves those alone. */
static void begin_compare(struct instruction *instruction, struct core *core, acsim_dtype type, acsim_relation relation,
                          acsim_lanes lanes)
{
    require_type(core, type, COMPARE_ON_2201, COMPARE_ON_3510);
    int64_t per_repeat = REPEAT_BITS / acsim_dtype_bits(type);
    if (lanes.form == ACSIM_LANES_COUNT && lanes.count > 0 && lanes.count % per_repeat && on_2201(core)) {
        core_error(core, FINDING_BAD_ARGUMENT,
                   "count is %" PRId64 ", not a multiple of %" PRId64 " (256 bytes); the device compares %" PRId64,
                   lanes.count, per_repeat, lanes.count / per_repeat * per_repeat);
        lanes.count -= lanes.count % per_repeat;
    }
    struct vector_state before = core->vector;
    if (on_2201(core) && lanes.form != ACSIM_LANES_COUNT) {
        core->vector.counter_mode = false;
        lanes = (acsim_lanes){ACSIM_LANES_FIRST, lanes.repeats, {per_repeat}};
    }
    instruction_begin(instruction, core, type, type, lanes);
    if (on_2201(core))
        core->vector = before;
    instruction->args.dst_bits = 1;
    instruction->args.orderings = orderings_of(core, type, relation);
}

/* Lanes that are not selected give 0. */
static void compare_repeat(struct instruction *instruction, uint32_t repeat, uint8_t *dst, size_t size)
{
    const struct lanes *lanes = &instruction->lanes;
    uint8_t spare[2][REPEAT_SIZE];
    uint64_t results[MASK_WORDS] = {0};
    uint32_t span = lanes_span(lanes, repeat);
    instruction_load(instruction, repeat, spare);
    instruction->args.dst = (uint8_t *)results;
    loop_run(SIMD_ACTIVE(compare_loops)[instruction->args.from], &instruction->args, span);
    if (span % 64)
        results[span / 64] &= (UINT64_C(1) << span % 64) - 1;
    for (int word = 0; word < MASK_WORDS; word++)
        results[word] &= lanes->mask[word];
    memcpy(dst, results, size);
}

static struct operand bits_operand(const char *role, unsigned access, acsim_local view, uint64_t count)
{
    struct operand operand = local_operand(role, access, view, (count + 7) / 8);
    operand.footprint.lane_bits = 1;
    return operand;
}

static void finish_compare(struct instruction *instruction, acsim_local dst)
{
    const struct lanes *lanes = &instruction->lanes;
    uint64_t count = lanes->dense ? lanes_length(lanes) : (uint64_t)lanes->repeats * lanes->per_repeat;
    const struct operand *bits = instruction_add(instruction, bits_operand("dst", ACCESS_WRITE, dst, count));
    instruction_issue(instruction);

    const struct operand *a = instruction->a, *b = instruction->b;
    if (count % 8 == 0 && count == lanes_length(lanes) && (!a || lanes_are_one_run(a)) &&
        (!b || lanes_are_one_run(b))) {
        instruction_load(instruction, 0, NULL);
        instruction->args.dst = bits->data;
        loop_run(SIMD_ACTIVE(compare_loops)[instruction->args.from], &instruction->args, count);
        return;
    }
    size_t each = lanes->per_repeat / 8, size = bits->footprint.run_size;
    for (uint32_t repeat = 0; repeat < lanes->repeats; repeat++, size -= each)
        compare_repeat(instruction, repeat, bits->data + repeat * each, size < each ? size : each);
}

void acsim_compare(acsim_dtype type, acsim_relation relation, acsim_local dst, acsim_strided src0, acsim_strided src1,
                   acsim_lanes lanes)
{
    struct core *core = CORE_ENTER("Compare");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    struct instruction instruction;
    begin_compare(&instruction, core, type, relation, lanes);
    instruction.max_block_stride = MAX_STRIDE;
    instruction.a = instruction_add_source(&instruction, "src0", src0);
    instruction.b = instruction_add_source(&instruction, "src1", src1);
    finish_compare(&instruction, dst);
}

void acsim_compare_scalar(acsim_dtype type, acsim_relation relation, acsim_local dst, acsim_strided src,
                          uint64_t scalar, bool scalar_first, acsim_lanes lanes)
{
    struct core *core = CORE_ENTER("Compares");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    struct instruction instruction;
    begin_compare(&instruction, core, type, relation, lanes);
    instruction_set_scalar(&instruction, scalar);
    *(scalar_first ? &instruction.b : &instruction.a) = instruction_add_source(&instruction, "src", src);
    finish_compare(&instruction, dst);
}

void acsim_compare_to_register(acsim_dtype type, acsim_relation relation, acsim_strided src0, acsim_strided src1,
                               acsim_lanes lanes)
{
    struct core *core = CORE_ENTER("Compare");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    require_type(core, type, T_REAL, T_REAL);
    struct instruction instruction;
    lanes.repeats = 1;
    instruction_begin(&instruction, core, type, type, lanes);
    instruction.args.dst_bits = 1;
    instruction.args.orderings = orderings_of(core, type, relation);
    instruction.a = instruction_add_source(&instruction, "src0", src0);
    instruction.b = instruction_add_source(&instruction, "src1", src1);
    instruction_issue(&instruction);
    if (instruction.lanes.repeats)
        compare_repeat(&instruction, instruction.lanes.repeats - 1, core->vector.compare_register, REGISTER_SIZE);
}

static uint8_t *issue_register_move(struct core *core, const char *role, unsigned access, acsim_local view)
{
    if (view.memory != ACSIM_UB)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s is not a tensor in UB", role);
    struct operand operands[] = {local_operand(role, access, view, REGISTER_SIZE)};
    operands[0].alignment = REGISTER_SIZE;
    CORE_ISSUE(core, ACSIM_PIPE_V, FLOW_MIXED, operands);
    return operands[0].data;
}

void acsim_get_cmp_mask(acsim_local dst)
{
    struct core *core = CORE_ENTER("GetCmpMask");
    if (core_kind() != ACSIM_CORE_CUBE)
        memcpy(issue_register_move(core, "dst", ACCESS_WRITE, dst), core->vector.compare_register, REGISTER_SIZE);
}

void acsim_set_cmp_mask(acsim_local src)
{
    struct core *core = CORE_ENTER("SetCmpMask");
    if (core_kind() != ACSIM_CORE_CUBE)
        memcpy(core->vector.compare_register, issue_register_move(core, "src", ACCESS_READ, src), REGISTER_SIZE);
}

static void begin_select(struct instruction *instruction, struct core *core, acsim_dtype type, acsim_strided dst,
                         acsim_lanes lanes)
{
    require_type(core, type, SELECT_ON_2201, SELECT_ON_3510);
    instruction_begin(instruction, core, type, type, lanes);
    instruction->max_block_stride = MAX_STRIDE;
    instruction->flow = FLOW_SELECT;
    instruction->dst = instruction_add_dst(instruction, "dst", ACCESS_WRITE, dst);
}

/* `bits` is NULL if the register holds them. */
static void finish_select(struct instruction *instruction, const acsim_local *bits, bool same_bits, bool uses_scratch)
{
    enum { SCRATCH_SIZE = 128 };
    const struct lanes *lanes = &instruction->lanes;
    uint64_t count = same_bits && lanes->repeats > 1 ? lanes->span : lanes_length(lanes);
    const struct operand *selector =
        bits ? instruction_add(instruction, bits_operand("selMask", ACCESS_READ | ACCESS_CONTROL, *bits, count)) : NULL;
    if (uses_scratch)
        instruction_add_scratch(instruction, SCRATCH_SIZE);
    instruction_issue(instruction);

    uint8_t first_bits[REPEAT_SIZE / 8] = {0};
    if (!selector)
        memcpy(first_bits, instruction->core->vector.compare_register, REGISTER_SIZE);
    else if (same_bits)
        memcpy(first_bits, selector->data, selector->footprint.run_size);
    instruction->args.selector = same_bits || !selector ? first_bits : selector->data;
    instruction->selector_stride = same_bits ? 0 : lanes->per_repeat / 8;
    instruction_run(instruction, SIMD_ACTIVE(select_loops)[unsigned_type(instruction->args.dst_bits)]);
}

/* Programs pass an offset, or a pointer that they may have cut to 32 bits. */
static acsim_local bits_at_register(struct core *core)
{
    uint32_t address, size = core->chip->memory_size[ACSIM_UB];
    memcpy(&address, core->vector.compare_register, sizeof address);
    uint32_t from_base = address - (uint32_t)(uintptr_t)core->memory[ACSIM_UB];
    if (from_base >= size && address >= size)
        core_fail(core, FINDING_BAD_ARGUMENT, "SetCmpMask gave %#x, which is not the address of selMask in UB",
                  address);
    uint32_t offset = from_base < size ? from_base : address;
    return (acsim_local){offset, size - offset, 0, ACSIM_UB};
}

void acsim_select(acsim_dtype type, acsim_select_mode mode, acsim_strided dst, const acsim_local *bits,
                  acsim_strided src0, acsim_strided src1, acsim_lanes lanes)
{
    struct core *core = CORE_ENTER("Select");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    if (mode != ACSIM_SELECT_SAME_BITS && mode != ACSIM_SELECT_TENSOR)
        core_fail(core, FINDING_BAD_ARGUMENT, "two tensors need VSEL_CMPMASK_SPR or VSEL_TENSOR_TENSOR_MODE");
    struct instruction instruction;
    begin_select(&instruction, core, type, dst, lanes);
    instruction.a = instruction_add_source(&instruction, "src0", src0);
    instruction.b = instruction_add_source(&instruction, "src1", src1);
    if (mode == ACSIM_SELECT_TENSOR && !bits) {
        acsim_local addressed = bits_at_register(core);
        finish_select(&instruction, &addressed, false, false);
    } else {
        finish_select(&instruction, bits, mode == ACSIM_SELECT_SAME_BITS, mode == ACSIM_SELECT_TENSOR);
    }
}

void acsim_select_scalar(acsim_dtype type, acsim_select_mode mode, acsim_strided dst, acsim_local bits,
                         acsim_strided src, const uint64_t *scalar, bool scalar_first, acsim_lanes lanes)
{
    struct core *core = CORE_ENTER("Select");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    if (mode != ACSIM_SELECT_SCALAR)
        core_fail(core, FINDING_BAD_ARGUMENT, "a tensor and a scalar need VSEL_TENSOR_SCALAR_MODE");
    struct instruction instruction;
    begin_select(&instruction, core, type, dst, lanes);
    uint64_t value;
    memcpy(&value, scalar ? (const void *)scalar : core->vector.compare_register, sizeof value);
    instruction_set_scalar(&instruction, value);
    *(scalar_first ? &instruction.b : &instruction.a) = instruction_add_source(&instruction, "src0", src);
    finish_select(&instruction, &bits, false, scalar != NULL);
}
