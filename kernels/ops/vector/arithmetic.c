/* The instructions of ACSIM_VECTOR_OPS, and Duplicate. */
#include "ops/vector/driver.h"

#include <inttypes.h>
#include <string.h>

enum sources { SOURCES_UNARY, SOURCES_BINARY, SOURCES_SCALAR };

static const struct op_info {
    const char *name;
    enum sources sources;
    enum arithmetic arithmetic;
    unsigned types_on_2201, types_on_3510;
} OPS[ACSIM_OP_COUNT] = {
#define AS_INFO(id, name, sources, overloads, arithmetic, on_2201, added_on_3510)                                      \
    {#name, SOURCES_##sources, ARITH_##arithmetic, on_2201, (on_2201) | (added_on_3510)},
    ACSIM_VECTOR_OPS(AS_INFO) /* NOLINT(misc-redundant-expression) */
};

static const char *name_of(acsim_op op)
{
    return (unsigned)op.id < ACSIM_OP_COUNT ? OPS[op.id].name : "vector instruction";
}

static bool has_mixed(const struct core *core, acsim_op op)
{
#define AS_MATCH(ID, FROM, TO, chip_number)                                                                            \
    if (op.id == ACSIM_OP_##ID && op.from == ACSIM_##FROM && op.to == ACSIM_##TO)                                      \
        return core->chip->arch >= (chip_number);
    ACSIM_MIXED_OPS(AS_MATCH)
    return false;
}

static void check_op(struct core *core, acsim_op op, enum sources sources)
{
    if ((unsigned)op.id >= ACSIM_OP_COUNT || OPS[op.id].sources != sources)
        core_fail(core, FINDING_BAD_ARGUMENT, "operation %d does not take these operands", (int)op.id);
    if (op.to == op.from)
        require_type(core, op.to, OPS[op.id].types_on_2201, OPS[op.id].types_on_3510);
    else if (!has_mixed(core, op))
        core_fail(core, FINDING_BAD_ARGUMENT, "%s does not have it from %s to %s", core->chip->name,
                  acsim_dtype_name(op.from), acsim_dtype_name(op.to));
}

static enum arithmetic arithmetic_of(const struct core *core, acsim_op op)
{
    if (op.id == ACSIM_OP_RECIPROCAL && on_2201(core))
        return ARITH_RECIPROCAL_ESTIMATE;
    if (op.id == ACSIM_OP_RSQRT && on_2201(core))
        return ARITH_RSQRT_ESTIMATE;
    if (op.id == ACSIM_OP_SHIFT_RIGHT && op.options & ACSIM_SHIFT_AND_ROUND && type_in(op.to, T_INT))
        return ARITH_RIGHT_ROUNDED;
    return OPS[op.id].arithmetic;
}

static void begin(struct instruction *instruction, struct core *core, acsim_op op, enum sources sources,
                  acsim_strided dst, acsim_lanes lanes)
{
    check_op(core, op, sources);
    instruction_begin(instruction, core, op.to, op.from, lanes);
    struct loop_args *args = &instruction->args;
    args->arithmetic = arithmetic_of(core, op);
    args->flush = !on_2201(core) && !(op.options & ACSIM_KEEP_SUBNORMALS);
    if (sources == SOURCES_BINARY)
        instruction->max_block_stride = MAX_STRIDE;
    unsigned access = args->arithmetic >= ARITH_ACCUMULATE ? ACCESS_UPDATE : ACCESS_WRITE;
    instruction->dst = instruction_add_dst(instruction, "dst", access, dst);
}

static void finish(struct instruction *instruction)
{
    const struct loop_args *args = &instruction->args;
    bool saturates = instruction->core->vector.ctrl_changed >> ACSIM_CTRL_SATURATE_INTEGERS & 1 &&
                     args->arithmetic >= ARITH_ADD && args->arithmetic <= ARITH_MUL && args->to == args->from &&
                     type_in(args->to, T_8 | T_16 | T_32 | T_64);
    instruction_issue(instruction);
    instruction_run(instruction,
                    saturates ? saturate_elements : arithmetic_loop(args->arithmetic, args->to, args->from));
}

void acsim_vector_unary(acsim_op op, acsim_strided dst, acsim_strided src, acsim_lanes lanes)
{
    struct core *core = CORE_ENTER(name_of(op));
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    struct instruction instruction;
    begin(&instruction, core, op, SOURCES_UNARY, dst, lanes);
    instruction.args.rounding = op.options & ACSIM_ROUNDING_BITS;
    instruction.a = instruction_add_source(&instruction, "src", src);
    finish(&instruction);
}

/* dav-2201's And and Or know only 16-bit lanes, and count those. */
static acsim_op narrow_logic(struct core *core, acsim_op op, acsim_lanes lanes)
{
    if ((op.id != ACSIM_OP_AND && op.id != ACSIM_OP_OR) || !on_2201(core) || !type_in(op.to, T_32))
        return op;
    if (lanes.form != ACSIM_LANES_COUNT)
        require_type(core, op.to, T_16, T_16);
    core_warn(core, FINDING_BAD_ARGUMENT,
              "dav-2201 counts 16-bit halves here, so count %" PRId64 " covers %" PRId64
              " elements of %s; reinterpret the tensors as uint16_t to say so",
              lanes.count, lanes.count / 2, acsim_dtype_name(op.to));
    return acsim_op_on(op.id, ACSIM_U16);
}

static bool may_accumulate(acsim_op op)
{
    const uint64_t ops = 1ULL << ACSIM_OP_ADD | 1ULL << ACSIM_OP_SUB | 1ULL << ACSIM_OP_MUL | 1ULL << ACSIM_OP_MAX |
                         1ULL << ACSIM_OP_MIN | 1ULL << ACSIM_OP_ADD_RELU | 1ULL << ACSIM_OP_SUB_RELU;
    return ops >> op.id & 1 && type_in(op.to, T_REAL | T_I32);
}

void acsim_vector_binary(acsim_op op, acsim_strided dst, acsim_strided src0, acsim_strided src1, acsim_lanes lanes)
{
    enum { SCRATCH_SIZE = 8 << 10 };
    struct core *core = CORE_ENTER(name_of(op));
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    struct instruction instruction;
    begin(&instruction, core, narrow_logic(core, op, lanes), SOURCES_BINARY, dst, lanes);
    instruction.may_accumulate = may_accumulate(op);
    instruction.a = instruction_add_source(&instruction, "src0", src0);
    instruction.b = instruction_add_source(&instruction, "src1", src1);
    if (op.id == ACSIM_OP_ADD_DEQ_RELU) {
        uint64_t size = lanes_length(&instruction.lanes) * sizeof(int32_t);
        instruction_add_scratch(&instruction, size < SCRATCH_SIZE ? size : SCRATCH_SIZE);
    }
    finish(&instruction);
}

static void check_shift(struct instruction *instruction, uint64_t scalar)
{
    struct core *core = instruction->core;
    uint32_t width = instruction->args.source_bits, unused = 64 - width;
    bool is_signed = type_in(instruction->args.from, T_I8 | T_INT | T_I64);
    int64_t amount = is_signed ? (int64_t)(scalar << unused) >> unused : (int64_t)(scalar << unused >> unused);
    if ((is_signed && amount < 0) || (on_2201(core) && amount > width))
        core_error(core, FINDING_BAD_ARGUMENT, "the shift is %" PRId64 ", outside 0..%u", amount, width);
    if (instruction->args.arithmetic != ARITH_RIGHT_ROUNDED)
        return;
    if (!on_2201(core))
        core_error(core, FINDING_BAD_ARGUMENT, "%s does not have roundEn", core->chip->name);
    if (amount == 0)
        instruction->args.arithmetic = ARITH_RIGHT;
}

void acsim_vector_scalar(acsim_op op, acsim_strided dst, acsim_strided src, uint64_t scalar, acsim_lanes lanes)
{
    struct core *core = CORE_ENTER(name_of(op));
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    struct instruction instruction;
    begin(&instruction, core, op, SOURCES_SCALAR, dst, lanes);
    bool shifts = op.id == ACSIM_OP_SHIFT_LEFT || op.id == ACSIM_OP_SHIFT_RIGHT;
    if (shifts)
        check_shift(&instruction, scalar);
    instruction_set_scalar(&instruction, scalar);
    struct operand **tensor = op.options & ACSIM_SCALAR_FIRST && !shifts ? &instruction.b : &instruction.a;
    *tensor = instruction_add_source(&instruction, "src", src);
    finish(&instruction);
}

void acsim_duplicate(acsim_dtype type, acsim_strided dst, uint64_t scalar, acsim_lanes lanes)
{
    struct core *core = CORE_ENTER("Duplicate");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    require_type(core, type, DUPLICATE_ON_2201, DUPLICATE_ON_3510);
    struct instruction instruction;
    instruction_begin(&instruction, core, type, type, lanes);
    instruction_set_scalar(&instruction, scalar);
    instruction.dst = instruction_add_dst(&instruction, "dst", ACCESS_WRITE, dst);
    finish(&instruction);
}

void acsim_mull(acsim_dtype type, acsim_local low, acsim_local high, acsim_local src0, acsim_local src1, int64_t count)
{
    struct core *core = CORE_ENTER("Mull");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    require_type(core, type, MULL_ON_2201, MULL_ON_3510);
    struct instruction instruction;
    instruction_begin(&instruction, core, type, type, acsim_count(count));
    struct operand *lows = instruction_add_dst(&instruction, "dst0", ACCESS_WRITE, acsim_dense(low));
    struct operand *highs = instruction_add_dst(&instruction, "dst1", ACCESS_WRITE, acsim_dense(high));
    instruction.a = instruction_add_source(&instruction, "src0", acsim_dense(src0));
    instruction.b = instruction_add_source(&instruction, "src1", acsim_dense(src1));
    instruction_issue(&instruction);

    /* Either result may replace a source. */
    uint8_t spare[2][REPEAT_SIZE], results[2][REPEAT_SIZE];
    for (uint32_t repeat = 0; repeat < instruction.lanes.repeats; repeat++) {
        instruction_load(&instruction, repeat, spare);
        for (int half = 0; half < 2; half++) {
            instruction.args.dst = results[half];
            loop_run(arithmetic_loop(half ? ARITH_MUL_HIGH : ARITH_MUL, type, type), &instruction.args,
                     lanes_span(&instruction.lanes, repeat));
        }
        lanes_store(&instruction.lanes, lows, repeat, results[0]);
        lanes_store(&instruction.lanes, highs, repeat, results[1]);
    }
}

uint64_t acsim_vector_element(acsim_dtype type, acsim_local view)
{
    struct core *core = CORE_ENTER("scalar operand");
    uint32_t size = acsim_dtype_bits(type) / 8;
    if (core_kind() == ACSIM_CORE_CUBE)
        return 0;
    if (view.memory != ACSIM_UB)
        core_fail(core, FINDING_BAD_ARGUMENT, "src is not a tensor in UB");
    struct operand operands[] = {local_operand("src", ACCESS_READ, view, size)};
    operands[0].alignment = size;
    CORE_ISSUE(core, ACSIM_PIPE_V, FLOW_CONSUME, operands);
    uint64_t bits = 0;
    memcpy(&bits, operands[0].data, size);
    return bits;
}
