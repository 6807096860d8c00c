#include "reduce/reference.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(dequant, .timeout = 60);

enum { SRC = 0, DST = 32 << 10, SCALES = 64 << 10, OFFSETS = 72 << 10, TMP = 80 << 10 };

struct call {
    acsim_dtype type;
    acsim_dtype other_type; /* of AscendDequant's scales, and of AscendAntiQuant's source */
    bool scalar;
    acsim_dequant_shape rows;
    acsim_antiquant_shape groups;
    uint32_t tmp_size; /* 0 for plenty */
};

static const float SCALE = 0.375F, OFFSET = -2.5F;

static void dequant(const void *args)
{
    const struct call *c = args;
    acsim_local scales = ub_at(SCALES), tmp = {TMP, c->tmp_size ? c->tmp_size : 64 << 10, 0, ACSIM_UB};
    acsim_factor scale = {c->scalar ? NULL : &scales, SCALE};
    acsim_dequant(c->type, c->other_type, ub_at(DST), ub_at(SRC), scale, &tmp, c->rows);
}

static void antiquant(const void *args)
{
    const struct call *c = args;
    acsim_local scales = ub_at(SCALES), offsets = ub_at(OFFSETS), tmp = ub_at(TMP);
    acsim_factor scale = {c->scalar ? NULL : &scales, SCALE}, offset = {c->scalar ? NULL : &offsets, OFFSET};
    acsim_antiquant(c->type, c->other_type, ub_at(DST), ub_at(SRC), offset, scale, &tmp, c->groups);
}

/* The first `count` of the elements in use, for rows of that length. */
static void expect_dequant(uint64_t *seed, const struct call *c, size_t columns, size_t count)
{
    bool packed = c->other_type == ACSIM_U64;
    acsim_dtype scale_type = packed ? ACSIM_F32 : c->other_type;
    size_t per_block = 32 / size_of(c->type), stride = (columns + per_block - 1) / per_block * per_block;
    ub_randomise(seed);
    ub_numbers(seed, scale_type, SCALES, 2 * columns);
    for (size_t i = 0; i < count; i++) {
        size_t row = i / c->rows.used, column = i % c->rows.used;
        set_element(ACSIM_I32, ub + SRC, row * columns + column, (int32_t)test_random(seed) >> pick(seed, 0, 30));
        double scale = c->scalar ? SCALE : element(scale_type, ub + SCALES, packed ? 2 * column : column);
        double x = round_to(ACSIM_F32, element(ACSIM_I32, ub + SRC, row * columns + column));
        set_element(c->type, expected + DST, row * stride + column, round_to(ACSIM_F32, x * scale));
    }
    memcpy(expected, ub, DST);
    expect_ub(CHIPS[pick(seed, 0, 1)], dequant, c, "%u x %u, %u used", c->rows.rows, c->rows.columns, c->rows.used);
}

Test(dequant, scales_the_used_part_of_each_row)
{
    static const acsim_dtype TYPES[][2] = {{ACSIM_F16, ACSIM_U64},
                                           {ACSIM_F32, ACSIM_F32},
                                           {ACSIM_F32, ACSIM_BF16},
                                           {ACSIM_BF16, ACSIM_BF16},
                                           {ACSIM_BF16, ACSIM_F32}};
    uint64_t seed = 1;
    for (int i = 0; i < 20; i++) {
        uint32_t rows = pick(&seed, 1, 9), columns = 8 * pick(&seed, 1, 40), used = pick(&seed, 1, columns);
        struct call call = {TYPES[i % 5][0], TYPES[i % 5][1], i % 5 && i >= 15, {rows, columns, used, false, -1}};
        expect_dequant(&seed, &call, columns, rows * used);
    }
    expect_dequant(&seed, &(struct call){ACSIM_F32, ACSIM_F32, false, {1, 48, 16, true, -1}}, 16, 48);
    expect_dequant(&seed, &(struct call){ACSIM_F32, ACSIM_F32, false, {1, 48, 16, false, -1}}, 48, 16);
    expect_dequant(&seed, &(struct call){ACSIM_F16, ACSIM_U64, false, {5, 16, 16, false, 37}}, 16, 37);
}

static double quantised(acsim_dtype type, size_t index)
{
    if (type == ACSIM_I8)
        return (int8_t)ub[SRC + index];
    return ((ub[SRC + index / 2] >> index % 2 * 4 & 15) ^ 8) - 8;
}

Test(dequant, antiquant_by_tensor_channel_and_group)
{
    uint64_t seed = 2;
    for (int i = 0; i < 24; i++) {
        bool transposed = i & 2, scalar = i >= 16;
        uint32_t groups = pick(&seed, 1, 3), group = transposed ? 64 : pick(&seed, 1, 5), k = groups * group;
        uint32_t n = transposed ? pick(&seed, 1, 9) : 64 * pick(&seed, 1, 5);
        struct call call = {i % 2 ? ACSIM_F16 : ACSIM_BF16, i & 4 ? ACSIM_I4 : ACSIM_I8, scalar,
                            .groups = {k * n, k, groups, transposed}};
        acsim_dtype steps = call.type == ACSIM_F16 ? ACSIM_F16 : ACSIM_F32;
        ub_randomise(&seed);
        ub_numbers(&seed, call.type, SCALES, groups * n);
        ub_numbers(&seed, call.type, OFFSETS, groups * n);
        for (size_t at = 0; at < k * n; at++) {
            size_t entry = transposed ? at / k * groups + at % k / group : at / n / group * n + at % n;
            double offset = scalar ? OFFSET : element(call.type, ub + OFFSETS, entry);
            double scale = scalar ? SCALE : element(call.type, ub + SCALES, entry);
            double shifted = round_to(steps, quantised(call.other_type, at) + offset);
            set_element(call.type, expected + DST, at, round_to(steps, shifted * scale));
        }
        expect_ub(CHIPS[0], antiquant, &call, "case %d", i);
    }
}

Test(dequant, misuse_is_reported)
{
    struct call call = {ACSIM_F32, ACSIM_F32, false, {2, 16, 16, false, -1}, .tmp_size = 384};
    struct run_result result = run_in_ub(CHIPS[0], dequant, &call);
    expect_finding(result, "local-overflow", "needs 416");
    call.rows.used = 17;
    result = run_in_ub(CHIPS[0], dequant, &call);
    expect_finding(result, "bad-argument", "calCount is 17");
    result = run_in_ub(CHIPS[0], antiquant, &(struct call){ACSIM_F16, ACSIM_I8, .groups = {64, 4, 1}});
    expect_finding(result, "misaligned", "16 elements");
    result = run_in_ub(CHIPS[0], antiquant, &(struct call){ACSIM_F16, ACSIM_I8, .groups = {128, 4, 3}});
    expect_finding(result, "bad-argument", "height of scale, 3");
}
