/* Printed examples, special values, the state that calls leave, and findings beside their legal look-alikes. */
#include "vector/calls.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(vector_rules, .timeout = 60);

static const acsim_op ADD_FLOATS = {ACSIM_OP_ADD, ACSIM_F32, ACSIM_F32};

static struct run_result run_on(int chip, struct call call)
{
    return run_in_ub(CHIPS[chip], run_call, &call);
}

#define expect_silent(chip, call)                                                                                      \
    do {                                                                                                               \
        struct run_result result = run_on(chip, call);                                                                 \
        expect_clean(result);                                                                                          \
    } while (0)

#define expect_report(chip, call, name, fragment)                                                                      \
    do {                                                                                                               \
        struct run_result result = run_on(chip, call);                                                                 \
        expect_finding(result, name, fragment);                                                                        \
    } while (0)

Test(vector_rules, the_printed_examples_agree_to_the_bit)
{
#define SAME(id, type)                                                                                                 \
    {                                                                                                                  \
        ACSIM_OP_##id, ACSIM_##type, ACSIM_##type                                                                      \
    }
    /* clang-format off */
    static const struct {
        const char *id;
        enum kind kind;
        acsim_op op;
        int mode;
    } CASES[] = {
        {"add", BINARY, SAME(ADD, F16)}, {"sub", BINARY, SAME(SUB, F16)}, {"mul", BINARY, SAME(MUL, F16)},
        {"div", BINARY, SAME(DIV, F16)}, {"max", BINARY, SAME(MAX, F16)}, {"min", BINARY, SAME(MIN, F16)},
        {"adds", SCALAR, SAME(ADDS, I16)}, {"muls", SCALAR, SAME(MULS, I16)}, {"not", UNARY, SAME(NOT, I16)},
        {"exp_basic", UNARY, SAME(EXP, F16)}, {"ln", UNARY, SAME(LN, F16)}, {"sqrt", UNARY, SAME(SQRT, F16)},
        {"reciprocal", UNARY, SAME(RECIPROCAL, F16)}, {"rsqrt", UNARY, SAME(RSQRT, F16)},
        {"relu", UNARY, SAME(RELU, F16)}, {"addrelucast", BINARY, {ACSIM_OP_ADD_RELU_CAST, ACSIM_I8, ACSIM_F16}},
        {"fusedmuladd", BINARY, SAME(FUSED_MUL_ADD, F16)}, {"muladdrelu", BINARY, SAME(MUL_ADD_RELU, F16)},
        {"muladddst", BINARY, {ACSIM_OP_MUL_ADD_DST, ACSIM_F32, ACSIM_F16}},
        {"cast_ceil", CAST, {0, ACSIM_I32, ACSIM_F16}, ACSIM_ROUND_CEIL},
        {"cast_rint", CAST, {0, ACSIM_I32, ACSIM_F16}, ACSIM_ROUND_RINT},
        {"cast_floor", CAST, {0, ACSIM_I32, ACSIM_F16}, ACSIM_ROUND_FLOOR},
        {"cast_round", CAST, {0, ACSIM_I32, ACSIM_F16}, ACSIM_ROUND_AWAY},
        {"cast_trunc", CAST, {0, ACSIM_I32, ACSIM_F16}, ACSIM_ROUND_TRUNC},
        {"compares_lt", COMPARE_SCALAR, SAME(ABS, F32), ACSIM_LT},
        {"select_tensor", SELECT, SAME(ABS, F32), ACSIM_SELECT_TENSOR},
        {"select_scalar", SELECT_SCALAR, SAME(ABS, F32), ACSIM_SELECT_SCALAR},
        {"select_cmpmask", SELECT, SAME(ABS, F32), ACSIM_SELECT_SAME_BITS},
    };
    /* clang-format on */
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        json_t *answer = known_answer(CASES[i].id);
        acsim_op op = CASES[i].op;
        struct call call = counted_call(CASES[i].kind, op, (int64_t)known_parameter(answer, "count"));
        call.mode = CASES[i].mode;
        call.scalar = bits_of(op.from, known_parameter(answer, "scalar"), ACSIM_ROUND_RINT);
        known_input(answer, "src", op.from, SRC0);
        known_input(answer, "src0", op.from, SRC0);
        known_input(answer, "src1", op.from, SRC1);
        known_input(answer, "dst", op.to, DST);
        known_input(answer, "sel", ACSIM_U8, BITS);
        /* The file allows for an exact reciprocal; ours is the device's estimate. Ln is printed to few digits. */
        if (op.id != ACSIM_OP_LN)
            json_object_del(answer, "compare");
        expect_silent(0, call);
        expect_known_output(answer, call.kind == COMPARE_SCALAR ? ACSIM_U8 : op.to, DST);
    }
}

Test(vector_rules, special_values_are_the_documented_ones)
{
    const struct modes usual = {0}, floats = {.saturate_floats = true}, integers = {.saturate_integers = true};
    /* clang-format off */
    const struct {
        enum kind kind;
        acsim_op op;
        struct modes modes;
        number a, b, d, result;
    } cases[] = {
        {BINARY, SAME(MAX, F32), usual, -0.0, 0, 0, 0},            {BINARY, SAME(MIN, F16), usual, 0, -0.0, 0, -0.0},
        {BINARY, SAME(MAX, F16), usual, 1, NAN, 0, NAN},           {BINARY, SAME(MAX, F16), floats, 1, NAN, 0, 0},
        {UNARY, SAME(RELU, F32), usual, NAN, 0, 0, NAN},           {UNARY, SAME(RELU, F16), usual, -0.0, 0, 0, 0},
        {BINARY, SAME(ADD, F16), usual, 65504, 65504, 0, INFINITY}, {BINARY, SAME(ADD, F16), floats, 65504, 16, 0, 65504},
        {BINARY, SAME(DIV, F32), floats, 1, 0, 0, INFINITY},       {UNARY, SAME(LN, F16), floats, -0.0, 0, 0, -65504},
        {BINARY, SAME(ADD, I16), usual, 32767, 32767, 0, -2},      {BINARY, SAME(MUL, I16), integers, -32768, -32768, 0, 32767},
        {SCALAR, SAME(LEAKY_RELU, F16), usual, -0.0, -1, 0, 0},    {SCALAR, SAME(LEAKY_RELU, F32), usual, 0, NAN, 0, 0},
        {UNARY, SAME(RECIPROCAL, F32), usual, 0x1.fffffep127, 0, 0, 0x1p-128},
        {UNARY, SAME(RSQRT, F32), usual, 0x1.fffffep127, 0, 0, 0x1p-64},
        {UNARY, SAME(RSQRT, F16), usual, -0.0, 0, 0, -INFINITY},   {UNARY, SAME(EXP, F32), usual, -INFINITY, 0, 0, 0},
        {BINARY, SAME(FUSED_MUL_ADD, F16), usual, 65504, -65504, 65504, INFINITY},
        {BINARY, SAME(FUSED_MUL_ADD, F16), floats, 65504, -65504, 65504, 0},
        {BINARY, {ACSIM_OP_ADD_RELU_CAST, ACSIM_I8, ACSIM_I16}, usual, 32767, 32767, 0, 127},
        {CAST, {0, ACSIM_I32, ACSIM_F32}, usual, INFINITY, 0, 0, INT32_MAX}, {CAST, {0, ACSIM_I8, ACSIM_F16}, usual, NAN, 0, 0, 0},
        {CAST, SAME(ABS, F32), usual, -0.0, 0, 0, 0},
        {SCALAR, SAME(SHIFT_LEFT, I16), usual, (int16_t)0xaaaa, 3, 0, (int16_t)0xd550},
        {SCALAR, {ACSIM_OP_SHIFT_RIGHT, ACSIM_I16, ACSIM_I16, ACSIM_SHIFT_AND_ROUND}, usual, 17, 5, 0, 1},
    };
    /* clang-format on */
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        acsim_op op = cases[i].op;
        struct call call = counted_call(cases[i].kind, op, 1);
        call.modes = cases[i].modes;
        call.mode = ACSIM_ROUND_RINT;
        call.scalar = bits_of(op.from, cases[i].b, ACSIM_ROUND_RINT);
        set_bits_at(ub, SRC0 * 8, 64, bits_of(op.from, cases[i].a, ACSIM_ROUND_RINT));
        set_bits_at(ub, SRC1 * 8, 64, call.scalar);
        set_bits_at(ub, DST * 8, 64, bits_of(op.to, cases[i].d, ACSIM_ROUND_RINT));
        expect_silent(0, call);
        uint64_t got = bits_at(ub, DST * 8, acsim_dtype_bits(op.to));
        cr_expect(got == bits_of(op.to, cases[i].result, ACSIM_ROUND_RINT), "case %zu gives %Lg", i,
                  value_of(op.to, got));
    }
}

static struct call masked_call(enum kind kind, acsim_op op, int64_t mask, int32_t repeats)
{
    struct call call = counted_call(kind, op, mask);
    call.form = ACSIM_LANES_FIRST;
    call.repeats = repeats;
    return call;
}

Test(vector_rules, arguments_too_wide_for_their_fields_are_reported)
{
    struct call call = masked_call(BINARY, ADD_FLOATS, 8, 255);
    call.dst.repeat_stride = call.src0.repeat_stride = call.src1.repeat_stride = 1;
    expect_silent(0, call);
    call.repeats = 256;
    expect_report(0, call, "bad-argument", "repeatTime is 256, outside 0..255; the device would run 0 repeats");
    call.counter_mode = true;
    expect_silent(0, call);

    call = masked_call(BINARY, ADD_FLOATS, 8, 1);
    call.src1.repeat_stride = call.src1.block_stride = 256;
    call.dst.block_stride = 0;
    expect_silent(0, call);
    call.repeats = 2;
    expect_report(0, call, "bad-argument", "the repeat stride of src1 is 256, outside 0..255");
    call.repeats = 1;
    call.count = 9;
    expect_report(0, call, "bad-argument", "the block stride of src1 is 256");
    call.src1.block_stride = 1;
    expect_report(0, call, "bad-argument", "the block stride of dst is 0");

    expect_report(0, masked_call(BINARY, ADD_FLOATS, 65, 1), "bad-argument", "mask is 65, outside 0..64");
    expect_report(0, counted_call(BINARY, ADD_FLOATS, -1), "bad-argument", "count is -1");
    expect_report(0, counted_call(BINARY, ADD_FLOATS, INT32_MAX), "local-overflow", "dst writes");
}

Test(vector_rules, what_a_chip_lacks_is_refused)
{
    struct call call = counted_call(BINARY, acsim_op_on(ACSIM_OP_ADD, ACSIM_BF16), 16);
    expect_report(0, call, "bad-argument", "Add: dav-2201 does not have it for bfloat16_t");
    expect_silent(1, call);
    call.op.id = ACSIM_OP_EXP;
    expect_report(1, call, "bad-argument", "does not take these operands");

    call = counted_call(CAST, (acsim_op){0, ACSIM_I8, ACSIM_F32}, 16);
    expect_report(0, call, "bad-argument", "does not have it from float to int8_t");
    call.op.to = ACSIM_BF16;
    expect_report(0, call, "bad-argument", "does not have CAST_NONE, only CAST_RINT, CAST_FLOOR");
    expect_report(0, counted_call(CAST, ((acsim_op){0, ACSIM_I4, ACSIM_F16}), 15), "bad-argument", "splits a byte");

    call = counted_call(COMPARE, acsim_op_on(0, ACSIM_I32), 64);
    expect_report(0, call, "bad-argument", "only with CMPMODE::EQ");
    call = counted_call(COMPARE, acsim_op_on(0, ACSIM_F32), 100);
    expect_report(0, call, "bad-argument", "count is 100, not a multiple of 64 (256 bytes); the device compares 64");

    call = counted_call(SCALAR, acsim_op_on(ACSIM_OP_SHIFT_LEFT, ACSIM_U16), 16);
    call.scalar = 17;
    expect_report(0, call, "bad-argument", "the shift is 17, outside 0..16");
    expect_silent(1, call);
    expect_report(0, counted_call(SELECT_SCALAR, ADD_FLOATS, 8), "bad-argument", "need VSEL_TENSOR_SCALAR_MODE");
}

Test(vector_rules, and_counts_halves_of_32_bit_elements_on_dav_2201)
{
    memset(ub, 0xff, sizeof ub);
    memset(ub + SRC0, 0, 64);
    expect_report(0, counted_call(BINARY, acsim_op_on(ACSIM_OP_AND, ACSIM_U32), 16), "bad-argument",
                  "covers 8 elements");
    cr_expect(ub[DST + 31] == 0 && ub[DST + 32] == 0xff);
}

Test(vector_rules, operands_are_aligned_and_in_ub)
{
    struct call call = counted_call(BINARY, ADD_FLOATS, 64);
    call.src1.view = ub_at(SRC1 + 4);
    expect_report(0, call, "misaligned", "src1");
    call.src1.view = (acsim_local){0, 256, 0, ACSIM_L1};
    expect_report(0, call, "bad-argument", "src1 is not a tensor in UB");

    /* Lanes past the end of UB may be masked off. */
    call = masked_call(BINARY, ADD_FLOATS, 8, 1);
    call.dst.view = (acsim_local){(192 << 10) - 32, 32, 0, ACSIM_UB};
    expect_silent(0, call);
    call.count = 9;
    expect_report(0, call, "local-overflow", "dst writes");

    call = counted_call(SELECT, ADD_FLOATS, 64);
    call.dst.view = (acsim_local){184 << 10, 256, 0, ACSIM_UB};
    expect_silent(0, call);
    call.mode = ACSIM_SELECT_TENSOR;
    expect_report(0, call, "local-overflow", "dst reaches offset 188416 of UB, where this call keeps a temporary");
}

enum overlap { NO_FINDING, PARTIAL, STALE };

/* By the rule itself: byte by byte, a repeat at a time. Also works out the values. */
static enum overlap walk_repeats(const struct call *call)
{
    static uint32_t writer[TEST_UB_SIZE]; /* 1 + the lane that wrote last */
    memset(writer, 0, sizeof writer);
    acsim_dtype to = call->op.to, from = call->op.from;
    uint32_t per_repeat = lanes_per_repeat(call);
    bool accumulates = call->kind == BINARY && call->form != ACSIM_LANES_COUNT &&
                       (call->dst.repeat_stride == 0 || call->src1.repeat_stride == 0);
    for (uint32_t first = 0; first < lane_limit(call); first += per_repeat) {
        uint64_t results[128];
        bool stale = false;
        for (uint32_t lane = first; lane < first + per_repeat; lane++) {
            uint64_t at = position_of(call, call->src1, from, lane) / 8,
                     b = bits_at(expected, at * 8, size_of(from) * 8);
            for (uint32_t byte = 0; byte < size_of(from) && is_selected(call, lane); byte++)
                stale |= writer[at + byte] && !accumulates;
            results[lane - first] = call->kind == CAST ? expected_cast(to, from, 0, call->modes, b)
                                                       : expected_op(call->op, true, call->modes,
                                                                     lane_in(ub, call, call->src0, from, lane), b, 0);
        }
        for (uint32_t lane = first; lane < first + per_repeat; lane++) {
            uint64_t at = position_of(call, call->dst, to, lane) / 8;
            for (uint32_t byte = 0; byte < size_of(to) && is_selected(call, lane); byte++) {
                writer[at + byte] = lane + 1;
                expected[at + byte] = (uint8_t)(results[lane - first] >> 8 * byte);
            }
        }
        for (uint32_t lane = first; lane < first + per_repeat && to == from; lane++) {
            uint32_t other = writer[position_of(call, call->src1, from, lane) / 8];
            if (is_selected(call, lane) && other > first && other != lane + 1)
                return PARTIAL;
        }
        if (stale)
            return STALE;
    }
    return NO_FINDING;
}

Test(vector_rules, overlap_is_reported_exactly_when_the_rule_is_broken)
{
    static const acsim_op OPS[] = {
        SAME(ADD, F32), SAME(MAX, F16), {0, ACSIM_F16, ACSIM_F32}, {0, ACSIM_F32, ACSIM_F16}};
    uint64_t seed = 9;
    int seen[3] = {0};
    for (int draw = 0; draw < 1200; draw++) {
        struct call call = random_call(&seed, draw % 4 < 2 ? BINARY : CAST, OPS[draw % 4]);
        call.dst.view = ub_at(SRC1 + 32 * pick(&seed, 0, 12));
        if (pick(&seed, 0, 2) == 0)
            call.src1 = (acsim_strided){pick(&seed, 0, 1) ? call.dst.view : call.src1.view, call.dst.block_stride,
                                        call.dst.repeat_stride};
        if (call.kind == CAST)
            call.src0 = call.src1;
        fill_operands(&seed, &call);
        enum overlap verdict = walk_repeats(&call);
        seen[verdict]++;
        if (verdict == NO_FINDING)
            expect_ub(CHIPS[0], run_call, &call, "draw %d", draw);
        else
            expect_report(0, call, "overlap", verdict == PARTIAL ? "overlap in part" : "which an earlier repeat wrote");
    }
    cr_expect(seen[NO_FINDING] > 50 && seen[PARTIAL] > 50 && seen[STALE] > 50);
}

Test(vector_rules, only_src1_of_some_instructions_may_accumulate)
{
    struct call call = masked_call(BINARY, ADD_FLOATS, 64, 4);
    call.dst.repeat_stride = 0;
    call.src1 = call.dst;
    expect_silent(0, call);
    call.op.id = ACSIM_OP_DIV;
    expect_report(0, call, "overlap", "repeat 1 reads src1");
    call.op.id = ACSIM_OP_ADD;
    call.src1 = call.src0;
    call.src0 = call.dst;
    expect_report(0, call, "overlap", "through src0, what the one before wrote");
    cr_expect(run_on(0, call).errors == 0);
}

static void fill_with_current_mask(uint32_t offset)
{
    acsim_duplicate(ACSIM_U32, acsim_dense(ub_at(offset)), UINT32_MAX, (acsim_lanes){ACSIM_LANES_CURRENT, 1});
}

static void leave_masks(const void *args)
{
    (void)args;
    acsim_duplicate(ACSIM_U32, acsim_dense(ub_at(SRC0)), 0, (acsim_lanes){ACSIM_LANES_FIRST, 1, {5}});
    fill_with_current_mask(0);
    acsim_set_mask_count();
    acsim_set_vector_mask(0, 70);
    acsim_duplicate(ACSIM_U32, acsim_dense(ub_at(SRC0)), 0, acsim_count(3));
    fill_with_current_mask(1024);
}

Test(vector_rules, a_mask_outlives_its_call_and_a_count_resets_it_on_dav_2201)
{
    for (int chip = 0; chip < 2; chip++) {
        memset(ub, 0, sizeof ub);
        run_in_ub(CHIPS[chip], leave_masks, NULL);
        cr_expect(strlen((const char *)ub) == 5 * 4);
        cr_expect(strlen((const char *)ub + 1024) == (chip == 0 ? 64 : 70) * 4);
    }
}
