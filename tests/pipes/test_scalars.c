/* Scalar conversions and helpers. */
#include "support/device.h"

#include <acsim/autofuse/arithmetic.h>
#include <acsim/pipes.h>
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(scalars, .timeout = 30);

/* The value of a positive pattern by the format's definition, taking infinity's as one more binade. */
static double value_of(uint32_t bits, int fraction_bits)
{
    int exponent = (int)(bits >> fraction_bits), bias = (1 << (14 - fraction_bits)) - 1;
    double fraction = ldexp(bits & ((1U << fraction_bits) - 1), -fraction_bits);
    return exponent ? ldexp(1 + fraction, exponent - bias) : ldexp(fraction, 1 - bias);
}

static void check_format(int fraction_bits, float (*widen)(uint16_t), uint16_t (*narrow)(double))
{
    uint32_t infinity = 0x7fff >> fraction_bits << fraction_bits, wrong = 0;
    for (uint32_t bits = 0; bits < infinity; bits++) {
        double value = value_of(bits, fraction_bits), tie = (value + value_of(bits + 1, fraction_bits)) / 2;
        wrong += widen(bits) != value || widen(bits | 0x8000) != -value;
        wrong += narrow(value) != bits || narrow(-value) != (bits | 0x8000);
        wrong += narrow(nextafter(tie, 0)) != bits || narrow(nextafter(tie, INFINITY)) != bits + 1;
        wrong += narrow(tie) != bits + bits % 2;
    }
    for (uint32_t bits = infinity + 1; bits <= 0x7fff; bits++)
        wrong += !isnan(widen(bits)) || narrow(widen(bits)) != (bits | 1U << (fraction_bits - 1));
    cr_expect_eq(wrong, 0);
    cr_expect(widen(infinity) == INFINITY && narrow(INFINITY) == infinity && narrow(1e300) == infinity);
    cr_expect(narrow(1e-300) == 0 && narrow(-5e-324) == 0x8000);
}

Test(scalars, every_half_and_bfloat16_converts_exactly_and_every_tie_goes_to_even)
{
    check_format(10, acsim_half_to_float, acsim_double_to_half);
    check_format(7, acsim_bfloat16_to_float, acsim_double_to_bfloat16);
}

Test(scalars, casts_round_as_named_and_saturate)
{
    const float values[] = {2.5F, -2.5F, 3.5F, -0.2F, 3e9F, -INFINITY, NAN};
    const int32_t expected[][7] = {
        [ACSIM_ROUND_RINT] = {2, -2, 4, 0, INT32_MAX, INT32_MIN, 0},
        [ACSIM_ROUND_FLOOR] = {2, -3, 3, -1, INT32_MAX, INT32_MIN, 0},
        [ACSIM_ROUND_CEIL] = {3, -2, 4, 0, INT32_MAX, INT32_MIN, 0},
        [ACSIM_ROUND_AWAY] = {3, -3, 4, 0, INT32_MAX, INT32_MIN, 0},
    };
    for (acsim_rounding mode = ACSIM_ROUND_RINT; mode <= ACSIM_ROUND_AWAY; mode++)
        for (int i = 0; i < 7; i++)
            cr_expect_eq(acsim_scalar_to_int32(values[i], mode), expected[mode][i], "mode %d of %g", mode, values[i]);

    uint32_t wrong = 0;
    for (uint32_t bits = 0; bits < 0x7c00; bits++) {
        float value = (float)value_of(bits, 10), next = (float)value_of(bits + 1, 10);
        wrong += acsim_scalar_to_odd_half(value) != bits;
        wrong += acsim_scalar_to_odd_half(nextafterf(value, next)) != (bits | 1);
        wrong += acsim_scalar_to_odd_half(-nextafterf(next, value)) != (bits | 0x8001);
    }
    cr_expect_eq(wrong, 0);
}

Test(scalars, bit_counts_give_the_reference_pages_answers)
{
    cr_expect_eq(acsim_leading_zeros(0x0100000000000020), 7);
    cr_expect_eq(acsim_leading_zeros(0), 64);
    cr_expect_eq(acsim_leading_sign_bits(0x0100000000000020), 6);
    cr_expect_eq(acsim_leading_sign_bits(-2), 62);
    cr_expect(acsim_leading_sign_bits(0) == -1 && acsim_leading_sign_bits(-1) == -1);
    cr_expect_eq(acsim_first_set_bit(0x1000000000000100), 8);
    cr_expect_eq(acsim_first_set_bit(0), -1);
}

Test(scalars, uncached_accesses_touch_exactly_their_bytes)
{
    for (uint32_t size = 1; size <= 8; size *= 2) {
        uint64_t words[2] = {0};
        acsim_gm_store_uncached(words, size, UINT64_MAX);
        cr_expect(words[0] == UINT64_MAX >> (64 - 8 * size) && words[1] == 0);
        words[0] = UINT64_MAX;
        cr_expect_eq(acsim_gm_load_uncached(words, size), UINT64_MAX >> (64 - 8 * size));
    }
}

static void read_element(const void *args)
{
    acsim_gm_element(test_gm_alloc(256), *(const uint64_t *)args, 4, ACSIM_GET_VALUE);
}

Test(scalars, an_element_of_gm_stays_in_its_allocation)
{
    struct run_options options = {.check_gm = true};
    struct run_result last = run_kernel(read_element, &(uint64_t){63}, options);
    expect_clean(last);
    struct run_result beyond = run_kernel(read_element, &(uint64_t){80}, options);
    expect_finding(beyond, "gm-out-of-bounds", "GetValue");
}

static void divide_by_zero(const void *args)
{
    (void)args;
    acsim_autofuse_mod_signed(1, 0);
}

Test(scalars, fusion_helpers_keep_their_tolerance_and_their_quirks)
{
    cr_expect(acsim_autofuse_ceiling(1.1F) == 2 && acsim_autofuse_ceiling(1.0000005F) == 1);
    cr_expect(acsim_autofuse_ceiling(-0.5F) == 1 && acsim_autofuse_ceiling(-1.5F) == 0);
    cr_expect(acsim_autofuse_floor(-2.3F) == -3 && acsim_autofuse_floor(-1e-7F) == 0 &&
              acsim_autofuse_floor(2.9F) == 2);
    cr_expect(acsim_autofuse_mod_signed(-5, 2) == -1 && acsim_autofuse_mod_signed(INT64_MIN, -1) == 0);
    cr_expect_eq(acsim_autofuse_mod_float(-10, -3.5F), -3);
    const uint64_t below[] = {0, 1, 1, 2, 2, 4, 4, 4, 4, 8}, logs[] = {0, 0, 1, 1, 2, 2, 2, 2, 3, 3};
    for (uint64_t i = 0; i < 10; i++)
        cr_expect(acsim_autofuse_power_below(i) == below[i] && acsim_autofuse_log2(i) == logs[i], "at %d", (int)i);
    struct run_result result = run_kernel(divide_by_zero, NULL, (struct run_options){0});
    expect_finding(result, "bad-argument", "the divisor is 0");
}
