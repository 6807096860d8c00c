#include "core/core.h"

#include <acsim/autofuse/arithmetic.h>
#include <math.h>

static const float tolerance = 1e-6F;

/* As the device converts: NaN gives 0, and what is out of range saturates. */
static int64_t truncate_saturating(float value)
{
    return isnan(value) ? 0 : value >= 0x1p63F ? INT64_MAX : value <= -0x1p63F ? INT64_MIN : (int64_t)value;
}

uint32_t acsim_autofuse_ceiling(float value)
{
    int64_t whole = truncate_saturating(value);
    return (uint32_t)whole + (fabsf(value - (float)whole) >= tolerance);
}

int64_t acsim_autofuse_floor(float value)
{
    int64_t whole = truncate_saturating(value);
    return whole - (whole != INT64_MIN && (float)whole - value >= tolerance);
}

float acsim_autofuse_mod_float(float a, float b)
{
    if (!(fabsf(b) > tolerance))
        core_fail(CORE_ENTER("Mod"), FINDING_BAD_ARGUMENT, "the divisor is %g, within 1e-6 of 0", b);
    return a - (float)truncate_saturating(a / b) * b;
}

int64_t acsim_autofuse_mod_signed(int64_t a, int64_t b)
{
    if (b == 0)
        core_fail(CORE_ENTER("Mod"), FINDING_BAD_ARGUMENT, "the divisor is 0");
    return b == -1 ? 0 : a % b;
}

uint64_t acsim_autofuse_mod_unsigned(uint64_t a, uint64_t b)
{
    if (b == 0)
        core_fail(CORE_ENTER("Mod"), FINDING_BAD_ARGUMENT, "the divisor is 0");
    return a % b;
}

static uint64_t log2_of(uint64_t value)
{
    return value ? 63 - __builtin_clzll(value) : 0;
}

uint64_t acsim_autofuse_power_below(uint64_t value)
{
    return value < 2 ? value : 1ULL << log2_of(value - 1);
}

uint64_t acsim_autofuse_log2(uint64_t value)
{
    return log2_of(value);
}
