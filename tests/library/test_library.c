#include "library/formulas.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(library, .timeout = 60);

enum { SRC = 0, DST = 64 << 10, SCALES = 128 << 10, OFFSETS = 136 << 10, TMP = 144 << 10, BATCH = 16384 };

struct call {
    acsim_dtype type;
    uint32_t count;
    uint32_t dst;
    acsim_local tmp; /* of size 0: none */
    float scale, offset;
    uint32_t channels, offset_count;
    uint32_t rows, stride;
    uint8_t level;
    bool reuse;
};

static const acsim_local *tmp_of(const struct call *call)
{
    return call->tmp.size ? &call->tmp : NULL;
}

static acsim_local tmp_sized(uint32_t size)
{
    return (acsim_local){TMP, size, 0, ACSIM_UB};
}

static struct call call_of(acsim_dtype type, uint32_t count)
{
    return (struct call){type, count, DST, tmp_sized(2048)};
}

static void quant(const void *args)
{
    const struct call *c = args;
    acsim_local offsets = ub_at(OFFSETS);
    acsim_channels channels = {ub_at(SCALES), c->channels, c->offset_count ? &offsets : NULL, c->offset_count,
                               c->offset};
    if (c->channels)
        acsim_quant_channels(c->type, ub_at(c->dst), ub_at(SRC), tmp_of(c), &channels, c->count);
    else
        acsim_quant(c->type, ub_at(c->dst), ub_at(SRC), tmp_of(c), c->scale, c->offset, c->count);
}

static void sum(const void *args)
{
    const struct call *c = args;
    acsim_sum(c->type, ub_at(c->dst), ub_at(SRC), tmp_of(c), c->rows, c->stride, c->count);
}

static void taylor(const void *args)
{
    const struct call *c = args;
    acsim_exp_taylor(c->type, ub_at(c->dst), ub_at(SRC), tmp_of(c), c->level, c->reuse, c->count);
}

static void halves_from(uint32_t first)
{
    for (uint32_t i = 0; i < BATCH; i++)
        ((uint16_t *)expected)[i] = ((uint16_t *)ub)[i] = first + i;
}

static void expect_quant(const char *chip, const struct call *c)
{
    for (uint32_t i = 0; i < c->count; i++) {
        double scale = c->channels ? element(c->type, ub + SCALES, i % c->channels) : c->scale;
        double offset = c->offset_count ? element(c->type, ub + OFFSETS, i % c->channels) : c->offset;
        set_element(ACSIM_I8, expected + c->dst, i, quant_of(element(c->type, ub, i), scale, offset));
    }
    for (uint32_t i = 0; chip == CHIPS[0] && c->type == ACSIM_F32 && i < c->channels; i++) {
        set_element(ACSIM_F16, expected + SCALES, i, element(c->type, ub + SCALES, i));
        if (c->offset_count)
            set_element(ACSIM_F16, expected + OFFSETS, i, element(c->type, ub + OFFSETS, i));
    }
    expect_ub(chip, quant, c, "%u of %s in %u channels", c->count, acsim_dtype_name(c->type), c->channels);
}

Test(library, quant_matches_the_formula_for_every_half)
{
    const float parameters[][2] = {{2, 0.9F}, {-0.0173F, -20.3F}, {0, 5}, {1e5F, 0.5F}};
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 4 * 4; i++) {
        struct call call = call_of(ACSIM_F16, BATCH);
        call.scale = parameters[i / 4][0];
        call.offset = parameters[i / 4][1];
        ub_randomise(&seed);
        halves_from(i % 4 * BATCH);
        expect_quant(CHIPS[i / 4 % 2], &call);
    }
}

Test(library, quant_takes_any_count_and_channels_and_may_overlap_its_source)
{
    uint64_t seed = 2;
    for (int round = 0; round < 120; round++) {
        struct call call = call_of(pick(&seed, 0, 1) ? ACSIM_F16 : ACSIM_F32, pick(&seed, 0, 700));
        call.scale = (float)random_number(&seed, ACSIM_F32);
        call.offset = (float)random_number(&seed, ACSIM_F32);
        call.dst = pick(&seed, 0, 1) ? DST : SRC + 32 * pick(&seed, 0, 2);
        if (round % 3) {
            uint32_t rows = pick(&seed, 1, 4);
            call.channels = rows == 1 ? pick(&seed, 1, 200) : 32 * pick(&seed, 1, 5);
            call.offset_count = round % 3 == 1 ? call.channels : 0;
            call.count = rows * call.channels;
        }
        ub_randomise(&seed);
        if (round % 4) /* else any bits at all */
            ub_numbers(&seed, call.type, SRC, call.count);
        ub_numbers(&seed, call.type, SCALES, call.channels);
        ub_numbers(&seed, call.type, OFFSETS, call.channels);
        expect_quant(CHIPS[pick(&seed, 0, 1)], &call);
    }
}

Test(library, sum_is_one_tree_over_each_row)
{
    uint64_t seed = 3;
    for (int round = 0; round < 100; round++) {
        acsim_dtype type = round % 2 ? ACSIM_F16 : ACSIM_F32;
        struct call call = call_of(type, pick(&seed, 1, 1 << pick(&seed, 1, 13)));
        uint32_t block = 32 / size_of(type);
        call.stride = (call.count + block - 1) / block * block + block * pick(&seed, 0, 2);
        call.rows = pick(&seed, 1, round % 10 < 2 ? DST / size_of(type) / call.stride : 1 + 1000 / call.stride);
        ub_randomise(&seed);
        ub_numbers(&seed, type, SRC, call.rows * call.stride);
        for (uint32_t row = 0; row < call.rows; row++)
            set_element(type, expected + DST, row, sum_of(type, ub, row * call.stride, call.count));
        expect_ub(CHIPS[pick(&seed, 0, 1)], sum, &call, "%u rows of %u", call.rows, call.count);
    }
}

static void expect_exp(int chip, const struct call *c)
{
    for (uint32_t i = 0; i < c->count; i++) {
        float x = (float)element(c->type, ub, i);
        set_element(c->type, expected + DST, i, exp_of(x, c->level, chip));
        if (c->reuse && c->type == ACSIM_F32 && chip == 0)
            set_element(c->type, expected, i, x - floorf(x));
    }
    expect_ub(CHIPS[chip], taylor, c, "%u of %s at level %u", c->count, acsim_dtype_name(c->type), c->level);
}

Test(library, exp_matches_the_series_for_every_half)
{
    uint64_t seed = 4;
    /* By the third pass at one level and chip, results come from a table. */
    for (uint32_t i = 0; i < 7 * 4; i++) {
        struct call call = call_of(ACSIM_F16, BATCH);
        call.level = i < 6 * 4 ? 10 : 3;
        ub_randomise(&seed);
        halves_from(i % 4 * BATCH);
        expect_exp((int)i / 4 % 2, &call);
    }
}

Test(library, exp_matches_the_series_for_floats)
{
    const double edges[] = {0, -0.0, 88.72, 88.73, 89, -87, -87.01, -103, -103.5, -1e-10, 1e30, INFINITY, -INFINITY};
    uint64_t seed = 5;
    for (int round = 0; round < 60; round++) {
        struct call call = call_of(ACSIM_F32, pick(&seed, 0, 900));
        call.level = round < 2 ? 255 : pick(&seed, 1, 20);
        call.reuse = pick(&seed, 0, 1);
        ub_randomise(&seed);
        for (uint32_t i = 0; round % 3 && i < call.count; i++)
            set_element(ACSIM_F32, ub, i, i < sizeof edges / 8 ? edges[i] : pick(&seed, 0, 2000000) / 1e4 - 108);
        memcpy(expected, ub, sizeof ub);
        expect_exp(round % 2, &call);
    }
}

Test(library, exp_at_level_zero_is_the_basic_instruction)
{
    uint64_t seed = 6;
    struct call call = call_of(ACSIM_F16, 500);
    call.tmp = tmp_sized(32);
    ub_randomise(&seed);
    ub_numbers(&seed, ACSIM_F16, SRC, call.count);
    for (uint32_t i = 0; i < call.count; i++)
        set_element(ACSIM_F16, expected + DST, i, exp(element(ACSIM_F16, ub, i)));
    expect_ub(CHIPS[0], taylor, &call, "level 0");
}

static void saturated_quant_and_exp(const void *args)
{
    test_saturate(true);
    quant(args);
    acsim_exp_taylor(ACSIM_F16, ub_at(DST + 32), ub_at(SRC), tmp_of(args), 10, false, 2);
    test_saturate(false);
}

Test(library, the_saturating_mode_keeps_each_half_step_finite)
{
    uint64_t seed = 7;
    struct call call = call_of(ACSIM_F16, 2);
    call.scale = 1000;
    call.offset = -65504;
    ub_randomise(&seed);
    set_element(ACSIM_F16, ub, 0, 100);
    set_element(ACSIM_F16, ub, 1, NAN);
    memcpy(expected, ub, 4);
    memcpy(expected + DST, (int8_t[]){0, -128}, 2);
    memcpy(expected + DST + 32, (uint16_t[]){0x7bff, 0}, 4);
    expect_ub(CHIPS[0], saturated_quant_and_exp, &call, "saturating");
}

Test(library, exp_at_level_ten_is_within_five_units_of_the_true_value)
{
    struct call call = call_of(ACSIM_F32, BATCH);
    call.level = 10;
    for (uint32_t i = 0; i < BATCH; i++)
        set_element(ACSIM_F32, ub, i, i * 160.0 / (BATCH - 1) - 80);
    run_in_ub(CHIPS[0], taylor, &call);
    double worst = 0;
    for (uint32_t i = 0; i < BATCH; i++) {
        double truth = exp(element(ACSIM_F32, ub, i));
        worst = fmax(worst, fabs(element(ACSIM_F32, ub + DST, i) - truth) / ldexp(1, ilogb(truth) - 23));
    }
    cr_expect(worst <= 5.5, "%g units", worst);
}

Test(library, misuse_is_reported_with_the_values)
{
    const struct {
        void (*entry)(const void *);
        struct call call;
        const char *kind, *text;
    } cases[] = {
        {quant, {ACSIM_F16, 64, DST, tmp_sized(480)}, "local-overflow", "holds 480 bytes, and the device needs 512"},
        {quant, {ACSIM_I32, 64, DST, tmp_sized(512)}, "bad-argument", "dav-2201 does not have it for int32_t"},
        {quant, {ACSIM_F16, 64, DST + 8, tmp_sized(512)}, "misaligned", "dst"},
        {quant, {ACSIM_F16, 80, DST, tmp_sized(512), .channels = 32}, "bad-argument", "calCount is 80"},
        {quant, {ACSIM_F16, 32, DST, tmp_sized(512), .channels = 16}, "misaligned", "scaleCount is 16"},
        {quant, {ACSIM_F16, 64, DST, tmp_sized(512), 0, 0, 32, 64}, "bad-argument", "offsetCount is 64"},
        {quant, {ACSIM_F32, 1 << 30, DST, tmp_sized(512)}, "local-overflow", "of UB"},
        {sum, {ACSIM_F32, 1024, DST, tmp_sized(32), .rows = 1, .stride = 1024}, "local-overflow", "needs 64"},
        {sum, {ACSIM_F32, 9, DST, tmp_sized(32), .rows = 1, .stride = 8}, "bad-argument", "n is 9, outside 1..8"},
        {sum, {ACSIM_F16, 8, DST, tmp_sized(32), .rows = 2, .stride = 8}, "misaligned", "inner is 8"},
        {sum, {ACSIM_F32, 8, SRC, tmp_sized(32), .rows = 1, .stride = 8}, "overlap", "dst and src"},
        {taylor, {ACSIM_F16, 8, DST, tmp_sized(768), .level = 9}, "local-overflow", "needs 1024"},
        {taylor, {ACSIM_F32, 8, DST, tmp_sized(512), .level = 9}, "local-overflow", "needs 768"},
        {taylor, {ACSIM_F32, 8, DST, tmp_sized(512), .level = 9, .reuse = true}, "", ""},
        {taylor, {ACSIM_F32, 8, SRC, tmp_sized(768), .level = 9}, "overlap", "dst and src"},
        {taylor, {ACSIM_F32, 8, TMP, tmp_sized(768), .level = 9}, "overlap", "dst and sharedTmpBuffer"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct run_result result = run_in_ub(CHIPS[0], cases[i].entry, &cases[i].call);
        expect_finding(result, cases[i].kind, cases[i].text);
    }
}

Test(library, the_printed_examples_agree)
{
    for (int i = 0; i < 4; i++) {
        json_t *answer = known_answer(i < 2 ? "ascendquant_scale2" : "ascendquant_scale002");
        acsim_dtype type = i % 2 ? ACSIM_F16 : ACSIM_F32;
        struct call call = call_of(type, known_input(answer, "src", type, SRC));
        call.scale = (float)known_parameter(answer, "scale");
        call.offset = (float)known_parameter(answer, "offset");
        run_in_ub(CHIPS[0], quant, &call);
        expect_known_output(answer, ACSIM_I8, DST);
    }

    json_t *answer = known_answer("sum_2x3");
    struct call call = call_of(ACSIM_F16, known_parameter(answer, "n"));
    call.rows = known_parameter(answer, "outter");
    call.stride = known_parameter(answer, "inner");
    known_input(answer, "src", ACSIM_F16, SRC);
    run_in_ub(CHIPS[0], sum, &call);
    expect_known_output(answer, ACSIM_F16, DST);

    answer = known_answer("exp_taylor15");
    call = call_of(ACSIM_F32, known_input(answer, "src", ACSIM_F32, SRC));
    call.level = known_parameter(answer, "taylorExpandLevel");
    run_in_ub(CHIPS[0], taylor, &call);
    expect_known_output(answer, ACSIM_F32, DST);
}
