#include "builtin/builtin.h"
#include "library/formulas.h"

#include <acsim/builtin.h>
#include <criterion/criterion.h>
#include <string.h>

enum { SIZE = 5 << 20, UNTOUCHED = 0xa5 };

static uint8_t *src, *dst, *want, *entries;
static uint64_t seed = 1;

static void allocate(void)
{
    src = test_gm_alloc(SIZE);
    dst = test_gm_alloc(SIZE);
    want = test_gm_alloc(SIZE);
    entries = test_gm_alloc(SIZE);
}

TestSuite(builtin, .init = allocate, .timeout = 60);

static struct run_result launch(const char *name, const void *args)
{
    struct run_options options = {CHIPS[pick(&seed, 0, 1)], pick(&seed, 1, 7), .check_gm = true};
    return run_kernel(builtin_kernel_find(name)->entry, args, options);
}

static void fill(acsim_dtype type, uint8_t *array, size_t count)
{
    for (size_t i = 0; i < count; i++)
        set_element(type, array, i, random_number(&seed, type));
}

static void clear_results(void)
{
    memset(dst, UNTOUCHED, SIZE);
    memset(want, UNTOUCHED, SIZE);
}

static void expect_launch(const char *name, const void *args, size_t row)
{
    struct run_result result = launch(name, args);
    expect_clean(result);
    cr_expect(memcmp(dst, want, SIZE) == 0, "%s is wrong in case %zu", name, row);
}

Test(builtin, quant_takes_any_count_and_any_number_of_channels)
{
    const uint32_t shapes[][2] = {{0, 0},    {1, 0},      {20011, 0},    {20011, 1},    {9001, 3},
                                  {5, 1000}, {8192, 256}, {20011, 1500}, {23000, 4099}, {20011, 9000}};
    for (size_t i = 0; i < 2 * sizeof shapes / sizeof shapes[0]; i++) {
        acsim_dtype type = i % 2 ? ACSIM_F16 : ACSIM_F32;
        uint32_t count = shapes[i / 2][0], channels = shapes[i / 2][1];
        acsim_quant_args args = {(uintptr_t)dst + 1, (uintptr_t)src, count, type, 2, 0.9F, channels};
        args.scales = channels ? (uintptr_t)entries : 0;
        args.offsets = channels && i % 3 ? args.scales + channels * size_of(type) : 0;
        fill(type, src, count);
        fill(type, entries, 2 * channels);
        clear_results();
        for (uint32_t k = 0; k < count; k++) {
            double scale = channels ? element(type, entries, k % channels) : args.scale;
            double offset = args.offsets ? element(type, entries, channels + k % channels) : args.offset;
            set_element(ACSIM_I8, want + 1, k, quant_of(element(type, src, k), scale, offset));
        }
        expect_launch("quant", &args, i);
    }
}

Test(builtin, sum_is_one_tree_over_a_row_of_any_length)
{
    const uint32_t shapes[][3] = {{0, 4, 0},    {1, 1, 0},       {3000, 3, 0},  {700, 5, 9},    {21, 1024, 0},
                                  {5, 2049, 0}, {3, 9001, 9100}, {2, 70001, 0}, {1, 1100001, 0}};
    for (size_t i = 0; i < 2 * sizeof shapes / sizeof shapes[0]; i++) {
        acsim_dtype type = i % 2 ? ACSIM_F16 : ACSIM_F32;
        const uint32_t *shape = shapes[i / 2], stride = shape[2] ? shape[2] : shape[1];
        acsim_sum_args args = {(uintptr_t)dst, (uintptr_t)src, shape[0], shape[1], shape[2], type};
        fill(type, src, args.rows * stride);
        clear_results();
        for (uint32_t row = 0; row < args.rows; row++)
            set_element(type, want, row, sum_of(type, src, row * stride, args.length));
        expect_launch("sum", &args, i);
    }
}

Test(builtin, exp_takes_any_count_and_works_in_place)
{
    const uint32_t counts[] = {0, 1, 4096, 20011};
    for (size_t i = 0; i < 2 * sizeof counts / sizeof counts[0]; i++) {
        acsim_dtype type = i % 2 ? ACSIM_F16 : ACSIM_F32;
        uint8_t *input = i % 3 ? src : dst;
        acsim_exp_args args = {(uintptr_t)dst, (uintptr_t)input, counts[i / 2], type, pick(&seed, 1, 15)};
        clear_results();
        fill(type, input, args.count);
        for (uint32_t k = 0; k < args.count; k++)
            set_element(type, want, k, exp_of((float)element(type, input, k), (int)args.level, false));
        expect_launch("exp", &args, i);
    }
}

Test(builtin, bad_arguments_are_refused_before_anything_is_written)
{
    const uint64_t to = (uintptr_t)dst, from = (uintptr_t)src;
    const struct {
        const char *name;
        const void *args;
        const char *kind, *text;
    } cases[] = {
        {"exp", &(acsim_exp_args){to, from, 8, 999, 9}, "bad-argument", "does not have it"},
        {"exp", &(acsim_exp_args){to, from, 8, ACSIM_F32, 256}, "bad-argument", "level is 256"},
        {"exp", &(acsim_exp_args){to, from, SIZE / 4 + 1, ACSIM_F32, 9}, "gm-out-of-bounds", "room for 1310720"},
        {"exp", &(acsim_exp_args){to, from, 1ULL << 62, ACSIM_F32, 9}, "gm-out-of-bounds", "src needs"},
        {"exp", &(acsim_exp_args){to, 64, 8, ACSIM_F32, 9}, "gm-out-of-bounds", "no live device allocation"},
        {"exp", &(acsim_exp_args){to + 2, from, 8, ACSIM_F32, 9}, "misaligned", "dst"},
        {"exp", &(acsim_exp_args){to + 4, to, 8, ACSIM_F32, 9}, "overlap", "dst and src"},
        {"sum", &(acsim_sum_args){to, from, 1, 0, 0, ACSIM_F32}, "bad-argument", "length is 0"},
        {"sum", &(acsim_sum_args){to, from, 2, 8, 7, ACSIM_F32}, "bad-argument", "stride is 7"},
        {"sum", &(acsim_sum_args){to, from, 5, 8, 1ULL << 62, ACSIM_F32}, "gm-out-of-bounds", "src needs"},
        {"quant", &(acsim_quant_args){to, from, 8, ACSIM_F16, 1, 0, 4}, "gm-out-of-bounds", "scales is 0"},
        {"quant", &(acsim_quant_args){to, from, 8, ACSIM_F16, 1, 0, 0, from}, "bad-argument", "channels is 0"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct run_result result = launch(cases[i].name, cases[i].args);
        expect_finding(result, cases[i].kind, cases[i].text);
    }
    cr_expect(memcmp(dst, want, SIZE) == 0);
    cr_expect(builtin_kernel_find("quantise") == NULL);
}

Test(builtin, no_mix_of_extreme_arguments_faults_or_stalls)
{
    const uint64_t numbers[] = {0, 1, 3, 4097, UINT32_MAX, 1ULL << 32, 1ULL << 62, INT64_MAX, 1ULL << 63, UINT64_MAX};
    const uint64_t places[] = {(uintptr_t)src, (uintptr_t)dst, (uintptr_t)entries, (uintptr_t)dst + SIZE - 4, 0, -4};
    for (int round = 0; round < 1500; round++) {
        uint64_t n[3], at[4];
        for (int i = 0; i < 3; i++)
            n[i] = numbers[pick(&seed, 0, pick(&seed, 0, 1) ? 3 : 9)];
        for (int i = 0; i < 4; i++)
            at[i] = places[pick(&seed, 0, pick(&seed, 0, 1) ? 2 : 5)];
        uint32_t type = pick(&seed, 0, 1);
        const void *args[] = {&(acsim_quant_args){at[0], at[1], n[0], type, NAN, 1, n[1], at[2], at[3]},
                              &(acsim_sum_args){at[0], at[1], n[0], n[1], n[2], type},
                              &(acsim_exp_args){at[0], at[1], n[0], type, n[1]}};
        const char *name = (const char *[]){"quant", "sum", "exp"}[round % 3];
        uint32_t blocks = builtin_kernel_find(name)->blocks(args[round % 3], 48);
        struct run_result result = launch(name, args[round % 3]);
        /* A refusal is the kernel's own, never that of an instruction which it went on to issue. */
        if (blocks < 1 || blocks > 48 || (result.message[0] && strncmp(result.message, name, strlen(name)) != 0))
            cr_assert_fail("%s on %u blocks: %s", name, blocks, result.message);
    }
}
