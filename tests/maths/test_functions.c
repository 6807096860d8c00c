#include "reduce/reference.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(maths, .timeout = 60);

enum { SRC0 = 0, SRC1 = 16 << 10, DST = 32 << 10, LAST_ROW = 48 << 10, TMP = 64 << 10, COUNT = 1003 };

struct call {
    acsim_maths function;
    uint32_t count;
    bool binary;
    double scalar;
    uint32_t dst;
    uint32_t tmp_size;
    bool saturating;
};

static struct call call_of(acsim_maths_id id, acsim_dtype type, uint32_t count)
{
    return (struct call){{id, type}, count, .dst = DST, .tmp_size = 32 << 10};
}

static void apply(const void *args)
{
    const struct call *c = args;
    acsim_local src0 = ub_at(SRC0), src1 = ub_at(SRC1), tmp = {TMP, c->tmp_size, 0, ACSIM_UB};
    test_saturate(c->saturating);
    acsim_maths_apply(c->function, ub_at(c->dst), &src0, c->binary ? &src1 : NULL, c->scalar, &tmp, c->count);
    test_saturate(false);
}

/* Leaves the results in `ub`. Plain and SIMD loops must agree to the bit, and write nothing else. */
static void run(const char *chip, const struct call *call)
{
    static uint8_t before[TEST_UB_SIZE];
    memcpy(before, ub, sizeof before);
    struct run_result result = run_in_ub(chip, apply, call);
    expect_clean(result);
    memcpy(expected, before, sizeof before);
    memcpy(expected + DST, ub + DST, call->count * size_of(call->function.type));
    memcpy(ub, before, sizeof before);
    expect_ub(chip, apply, call, "function %d", call->function.id);
    memcpy(ub, expected, sizeof before);
}

static double digamma(double x)
{
    long double h = 1e-6L;
    return (double)((lgammal(x + h) - lgammal(x - h)) / (2 * h));
}

static double gelu(double x)
{
    return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

static double fast_gelu_v2(double x)
{
    return x * (copysign(1, x) * (-0.1444 * pow(fmin(fabs(0.7071 * x), 1.769) - 1.769, 2) + 0.5) + 0.5);
}

#define SCALAR 1.5

/* Sources are drawn from low..high. A float result may be off by `ulps` of itself plus `absolute`. A half result may be
 * off by a further half ulp of its own, or by `half_ulps` where the steps are in half. */
// clang-format off
#define REFERENCES(X)                                                                                                  \
    /*              sources low   high   ulps absolute half_ulps */                                                    \
    X(ACOS,         1,      -1,   1,     4,   0,       0,  acos(x))                                                    \
    X(ACOSH,        1,      1.01, 100,   2,   5e-7,    0,  acosh(x))                                                   \
    X(ASIN,         1,      -1,   1,     4,   0,       0,  asin(x))                                                    \
    X(ASINH,        1,      -50,  50,    2,   2e-7,    0,  asinh(x))                                                   \
    X(ATAN,         1,      -50,  50,    4,   0,       0,  atan(x))                                                    \
    X(ATANH,        1,      -.99, .99,   2,   1e-7,    0,  atanh(x))                                                   \
    X(CEIL,         1,      -99,  99,    0,   0,       0,  ceil(x))                                                    \
    X(CLAMP_MAX,    1,      -9,   9,     0,   0,       0,  fmin(x, SCALAR))                                            \
    X(CLAMP_MIN,    1,      -9,   9,     0,   0,       0,  fmax(x, SCALAR))                                            \
    X(COS,          1,      -6e4, 6e4,   4,   0,       0,  cos(x))                                                     \
    X(COSH,         1,      -10,  10,    8,   0,       0,  cosh(x))                                                    \
    X(DIGAMMA,      1,      .1,   50,    4,   5e-7,    0,  digamma(x))                                                 \
    X(DIGAMMA,      1,      -2.9, -2.1,  8,   2e-6,    0,  digamma(x))                                                 \
    X(ERF,          1,      -5,   5,     4,   3e-7,    0,  erf(x))                                                     \
    X(ERFC,         1,      -5,   9,     4,   0,       0,  erfc(x))                                                    \
    X(FLOOR,        1,      -99,  99,    0,   0,       0,  floor(x))                                                   \
    X(FMOD,         2,      -9,   9,     1,   1e-6,    0,  fmod(x, y))                                                 \
    X(FRAC,         1,      -99,  99,    0,   0,       0,  x - trunc(x))                                               \
    X(LGAMMA,       1,      -5.5, 50,    2,   1e-7,    0,  lgamma(x))                                                  \
    X(LOG,          1,      .001, 1000,  1,   0,       0,  log(x))                                                     \
    X(LOG2,         1,      .001, 1000,  2,   0,       0,  log2(x))                                                    \
    X(LOG10,        1,      .001, 1000,  2,   0,       2,  log10(x))                                                   \
    X(POWER,        2,      .1,   5,     12,  0,       0,  pow(x, y))                                                  \
    X(POWER,        1,      .1,   50,    8,   0,       0,  pow(x, SCALAR))                                             \
    X(ROUND,        1,      -999, 999,   0,   0,       0,  rint(x))                                                    \
    X(SIGN,         1,      -9,   9,     0,   0,       0,  (x > 0) - (x < 0))                                          \
    X(SIN,          1,      -6e4, 6e4,   4,   0,       0,  sin(x))                                                     \
    X(SINH,         1,      -10,  10,    8,   1e-7,    0,  sinh(x))                                                    \
    X(TAN,          1,      -6e4, 6e4,   4,   0,       0,  tan(x))                                                     \
    X(TANH,         1,      -12,  12,    2,   1e-7,    0,  tanh(x))                                                    \
    X(TRUNC,        1,      -99,  99,    0,   0,       0,  trunc(x))                                                   \
    X(GELU,         1,      -9,   9,     4,   1e-7,    3,  gelu(x))                                                    \
    X(FAST_GELU,    1,      -6,   9,     4,   1e-7,    3,  x / (1 + exp(-1.702 * x)))                                  \
    X(FAST_GELU_V2, 1,      -9,   9,     4,   3e-7,    3,  fast_gelu_v2(x))                                            \
    X(GEGLU,        2,      -9,   9,     4,   1e-6,    0,  x * gelu(y))                                                \
    X(REGLU,        2,      -9,   9,     1,   0,       0,  x * fmax(y, 0))                                             \
    X(SIGMOID,      1,      -9,   9,     2,   0,       2,  1 / (1 + exp(-x)))                                          \
    X(SILU,         1,      -9,   9,     2,   0,       2,  x / (1 + exp(-x)))                                          \
    X(SWIGLU,       2,      -9,   9,     8,   0,       0,  x * y / (1 + exp(-SCALAR * y)))                             \
    X(SWISH,        1,      -6,   9,     8,   0,       3,  x / (1 + exp(-SCALAR * x)))
// clang-format on

#define AS_ROW(id, sources, low, high, ulps, absolute, half_ulps, formula)                                             \
    {#id, ACSIM_MATHS_##id, sources, low, high, ulps, absolute, half_ulps},
static const struct row {
    const char *name;
    acsim_maths_id id;
    int sources;
    double low, high, ulps, absolute, half_ulps;
} ROWS[] = {REFERENCES(AS_ROW)};

static double reference(const struct row *row, double x, double y)
{
    const struct row *at = ROWS;
#define AS_CASE(id, sources, low, high, ulps, absolute, half_ulps, formula)                                            \
    if (row == at++)                                                                                                   \
        return formula;
    REFERENCES(AS_CASE)
    return NAN;
}

static double tolerance(const struct row *row, acsim_dtype type, double wanted)
{
    double size = fabs(wanted), in_float = row->ulps * 0x1p-23 * size + row->absolute;
    if (type == ACSIM_F32)
        return in_float;
    return in_float + (row->half_ulps ? row->half_ulps * 0x1p-10 * fmax(size, 0.25) : 0x1p-11 * size + 0x1p-25);
}

static void fill(uint64_t *seed, acsim_dtype type, uint32_t offset, double low, double high)
{
    for (size_t i = 0; i < COUNT; i++)
        set_element(type, ub + offset, i, low + (high - low) * 0x1p-53 * (double)(test_random(seed) >> 11));
}

static void check_row(uint64_t *seed, const struct row *row, acsim_dtype type, const char *chip, uint32_t count)
{
    struct call call = call_of(row->id, type, count);
    call.binary = row->sources == 2;
    call.scalar = SCALAR;
    fill(seed, type, SRC0, row->low, row->high);
    fill(seed, type, SRC1, row->low, row->high);
    run(chip, &call);
    for (size_t i = 0; i < count; i++) {
        double x = element(type, ub + SRC0, i), y = element(type, ub + SRC1, i), got = element(type, ub + DST, i);
        double wanted = reference(row, x, y);
        if (got != round_to(type, wanted) && !(fabs(got - wanted) <= tolerance(row, type, wanted))) {
            cr_expect_fail("%s(%.9g, %.9g) in %s is %.9g, not %.9g", row->name, x, y, acsim_dtype_name(type), got,
                           wanted);
            return;
        }
    }
}

Test(maths, each_function_is_near_its_double_reference)
{
    uint64_t seed = 1;
    ub_randomise(&seed);
    for (const struct row *row = ROWS; row < ROWS + sizeof ROWS / sizeof ROWS[0]; row++) {
        for (int i = 0; i < 2; i++) {
            check_row(&seed, row, i ? ACSIM_F16 : ACSIM_F32, CHIPS[0], COUNT);
            check_row(&seed, row, i ? ACSIM_F16 : ACSIM_F32, CHIPS[1], pick(&seed, 1, 300));
        }
    }
}

static double one(const char *chip, struct call call, double x, double y)
{
    set_element(call.function.type, ub + SRC0, 0, x);
    set_element(call.function.type, ub + SRC1, 0, y);
    call.binary = true;
    run(chip, &call);
    return element(call.function.type, ub + DST, 0);
}

static bool same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

Test(maths, special_values)
{
    static const struct {
        acsim_maths_id id;
        double x, wanted;
    } CASES[] = {
        {ACSIM_MATHS_ACOS, 2, NAN},          {ACSIM_MATHS_ACOSH, 1, 0},          {ACSIM_MATHS_ACOSH, 0.5, NAN},
        {ACSIM_MATHS_ATANH, 1, INFINITY},    {ACSIM_MATHS_CEIL, -0.5, 0},        {ACSIM_MATHS_CLAMP_MAX, NAN, NAN},
        {ACSIM_MATHS_COS, INFINITY, NAN},    {ACSIM_MATHS_COSH, -200, INFINITY}, {ACSIM_MATHS_DIGAMMA, -3, NAN},
        {ACSIM_MATHS_DIGAMMA, 0, -INFINITY}, {ACSIM_MATHS_ERF, -0.0, -0.0},      {ACSIM_MATHS_ERFC, INFINITY, 0},
        {ACSIM_MATHS_FLOOR, NAN, NAN},       {ACSIM_MATHS_LGAMMA, -2, INFINITY}, {ACSIM_MATHS_LGAMMA, 1, 0},
        {ACSIM_MATHS_LOG, 0, -INFINITY},     {ACSIM_MATHS_LOG2, -1, NAN},        {ACSIM_MATHS_ROUND, 2.5, 2},
        {ACSIM_MATHS_SIGN, NAN, 0},          {ACSIM_MATHS_SIGN, -0.0, 0},        {ACSIM_MATHS_SINH, -200, -INFINITY},
        {ACSIM_MATHS_TANH, INFINITY, 1},     {ACSIM_MATHS_TANH, NAN, NAN},       {ACSIM_MATHS_GELU, 6e4, 6e4},
        {ACSIM_MATHS_GELU, -6e4, -0.0},      {ACSIM_MATHS_SIGMOID, -200, 0},     {ACSIM_MATHS_SIGMOID, INFINITY, 1},
        {ACSIM_MATHS_SILU, -200, -0.0},      {ACSIM_MATHS_ERF, NAN, NAN},        {ACSIM_MATHS_SIN, -0.0, -0.0},
    };
    for (size_t i = 0; i < 2 * sizeof CASES / sizeof CASES[0]; i++) {
        double x = CASES[i / 2].x,
               got = one(CHIPS[0], call_of(CASES[i / 2].id, i % 2 ? ACSIM_F16 : ACSIM_F32, 1), x, x);
        cr_expect(same(got, CASES[i / 2].wanted), "case %zu gives %g", i / 2, got);
    }
}

Test(maths, power_has_the_special_cases_of_c)
{
    static const double VALUES[] = {0, -0.0, 1, -1, 2, -3, -0.5, INFINITY, -INFINITY, NAN};
    enum { N = sizeof VALUES / sizeof VALUES[0] };
    struct call call = call_of(ACSIM_MATHS_POWER, ACSIM_F16, N * N);
    call.binary = true;
    for (size_t i = 0; i < call.count; i++) {
        set_element(ACSIM_F16, ub + SRC0, i, VALUES[i / N]);
        set_element(ACSIM_F16, ub + SRC1, i, VALUES[i % N]);
    }
    run(CHIPS[0], &call);
    for (size_t i = 0; i < call.count; i++)
        cr_expect(same(element(ACSIM_F16, ub + DST, i), round_to(ACSIM_F16, pow(VALUES[i / N], VALUES[i % N]))),
                  "%g to the power %g", VALUES[i / N], VALUES[i % N]);
}

Test(maths, integers)
{
    static const int32_t POWERS[][3] = {{3, 4, 81}, {-2, 5, -32}, {0, 0, 1},
                                        {2, 32, 0}, {2, -1, 0},   {-1, -3, -1},
                                        {1, -8, 1}, {0, -2, 0},   {3, 21, (int32_t)(10460353203 % (1LL << 32))}};
    for (size_t i = 0; i < sizeof POWERS / sizeof POWERS[0]; i++)
        cr_expect_eq(one(CHIPS[0], call_of(ACSIM_MATHS_POWER, ACSIM_I32, 1), POWERS[i][0], POWERS[i][1]), POWERS[i][2]);
    cr_expect_eq(one(CHIPS[1], call_of(ACSIM_MATHS_POWER, ACSIM_I8, 1), 3, 5), 243 - 256);
    cr_expect_eq(one(CHIPS[0], call_of(ACSIM_MATHS_XOR, ACSIM_I16, 1), -3, 5), -3 ^ 5);
    cr_expect_eq(one(CHIPS[0], call_of(ACSIM_MATHS_XOR, ACSIM_U16, 1), 0xf00f, 0xff), 0xf0f0);
}

Test(maths, half_steps_round_as_the_device_does)
{
    struct call sigmoid = call_of(ACSIM_MATHS_SIGMOID, ACSIM_F16, 1),
                fast = call_of(ACSIM_MATHS_FAST_GELU, ACSIM_F16, 1);
    cr_expect_eq(one(CHIPS[0], sigmoid, -12, 0), 0, "e^12 is infinite in half");
    cr_expect_eq(one(CHIPS[1], sigmoid, -12, 0), round_to(ACSIM_F16, 1 / (1 + exp(12))));
    sigmoid.saturating = true;
    cr_expect_eq(one(CHIPS[0], sigmoid, -12, 0), round_to(ACSIM_F16, 1.0 / 65504));
    cr_expect_eq(one(CHIPS[0], fast, -7, 0), 0);
    fast.function.options = ACSIM_MATHS_PRECISE;
    cr_expect_eq(one(CHIPS[0], fast, -7, 0), round_to(ACSIM_F16, -7 / (1 + exp(1.702 * 7))));

    struct call quick = call_of(ACSIM_MATHS_GELU, ACSIM_F32, 1);
    quick.function.options = ACSIM_MATHS_RECIPROCAL;
    double error = fabs(one(CHIPS[0], quick, 1, 0) / gelu(1) - 1);
    cr_expect(error > 1e-5 && error < 0x1p-8, "%g", error);
}

static void apply_often(const void *args)
{
    for (int i = 0; i < 300; i++)
        apply(args);
}

Test(maths, halves_keep_their_results_once_they_come_from_a_table)
{
    uint64_t seed = 3;
    for (int i = 0; i < 4; i++) {
        struct call call = call_of(i < 2 ? ACSIM_MATHS_GELU : ACSIM_MATHS_SWISH, ACSIM_F16, COUNT);
        call.function.options = i == 1 ? ACSIM_MATHS_PRECISE : 0;
        call.scalar = i;
        ub_randomise(&seed);
        run(CHIPS[0], &call);
        run_in_ub(CHIPS[0], apply_often, &call);
        cr_expect(memcmp(ub, expected, sizeof ub) == 0, "case %d", i);
    }
}

Test(maths, the_precise_algorithms_of_3510)
{
    struct call call = call_of(ACSIM_MATHS_FMOD, ACSIM_F32, 1);
    call.function.options = ACSIM_MATHS_PRECISE;
    cr_expect_eq(one(CHIPS[1], call, 0x1p100, 7), 2);
    call.function.id = ACSIM_MATHS_TANH;
    cr_expect_float_eq(one(CHIPS[1], call, 0x1p-30, 0), 0x1p-30, 0x1p-53);
    call.function.id = ACSIM_MATHS_POWER;
    cr_expect_float_eq(one(CHIPS[1], call, 3, 70) / pow(3, 70), 1, 0x1p-23);
}

Test(maths, axpy_rounds_halves_once)
{
    struct call call = call_of(ACSIM_MATHS_AXPY, ACSIM_F16, 1);
    call.scalar = 1 + 0x1p-10;
    set_element(ACSIM_F16, ub + SRC0, 0, call.scalar);
    set_element(ACSIM_F16, ub + DST, 0, -1 - 0x1p-9);
    run(CHIPS[0], &call);
    cr_expect_eq(element(ACSIM_F16, ub + DST, 0), 0x1p-20);
}

Test(maths, misuse_is_reported)
{
    struct call call = call_of(ACSIM_MATHS_TANH, ACSIM_F16, 64);
    call.tmp_size = 1024 - 32;
    struct run_result result = run_in_ub(CHIPS[0], apply, &call);
    expect_finding(result, "local-overflow", "needs 1024");
    result = run_in_ub(CHIPS[1], apply, &call);
    expect_clean(result);

    call.tmp_size = 1024;
    call.dst = SRC0 + 32;
    result = run_in_ub(CHIPS[0], apply, &call);
    expect_finding(result, "overlap", "dst and src share");
    call.dst = TMP;
    result = run_in_ub(CHIPS[0], apply, &call);
    expect_finding(result, "overlap", "dst and sharedTmpBuffer share");

    call.dst = SRC0;
    result = run_in_ub(CHIPS[0], apply, &call);
    cr_expect(result.errors == 0 && result.warnings == 1);
    call.function.id = ACSIM_MATHS_SILU;
    result = run_in_ub(CHIPS[0], apply, &call);
    cr_expect_eq(result.errors, 1);
    call.function.id = ACSIM_MATHS_GELU;
    result = run_in_ub(CHIPS[0], apply, &call);
    expect_clean(result);
    call.function.type = ACSIM_I32;
    result = run_in_ub(CHIPS[0], apply, &call);
    expect_finding(result, "bad-argument", "int32_t");
}

struct sums {
    acsim_dtype type;
    uint32_t rows, columns;
    bool along_rows;
};

static void cumsum(const void *args)
{
    const struct sums *s = args;
    acsim_local last_row = ub_at(LAST_ROW), tmp = ub_at(TMP);
    acsim_cumsum(s->type, ub_at(DST), &last_row, ub_at(SRC0), &tmp, s->rows, s->columns, s->along_rows);
}

Test(maths, cumsum_adds_in_order_and_in_float)
{
    uint64_t seed = 2;
    for (int i = 0; i < 16; i++) {
        struct sums s = {i % 2 ? ACSIM_F16 : ACSIM_F32, pick(&seed, 1, 10), 16 * pick(&seed, 1, 24), i & 2};
        ub_randomise(&seed);
        ub_numbers(&seed, s.type, SRC0, s.rows * s.columns);
        float sums[384] = {0};
        for (size_t at = 0; at < s.rows * s.columns; at++) {
            float *sum = &sums[s.along_rows ? at / s.columns : at % s.columns];
            *sum += (float)element(s.type, ub + SRC0, at);
            set_element(s.type, expected + DST, at, *sum);
            set_element(s.type, expected + LAST_ROW, at % s.columns, *sum);
        }
        expect_ub(CHIPS[i / 8], cumsum, &s, "%u x %u", s.rows, s.columns);
    }
    struct run_result result = run_in_ub(CHIPS[0], cumsum, &(struct sums){ACSIM_F16, 2, 8});
    expect_finding(result, "misaligned", "inner is 8");
}
