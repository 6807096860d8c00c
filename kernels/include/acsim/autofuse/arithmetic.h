/* The arithmetic behind utils.h. Within 1e-6 of an integer, a float counts as that integer. */
#ifndef ACSIM_AUTOFUSE_ARITHMETIC_H
#define ACSIM_AUTOFUSE_ARITHMETIC_H

#include <acsim/base.h>

ACSIM_BEGIN_C

/* Meant for sizes: a negative fraction goes up from its truncation, as in the kernels that were written for it. */
ACSIM_API uint32_t acsim_autofuse_ceiling(float value);
ACSIM_API int64_t acsim_autofuse_floor(float value);

/* Remainders with the sign of `a`. A divisor of 0 is a finding. */
ACSIM_API float acsim_autofuse_mod_float(float a, float b);
ACSIM_API int64_t acsim_autofuse_mod_signed(int64_t a, int64_t b);
ACSIM_API uint64_t acsim_autofuse_mod_unsigned(uint64_t a, uint64_t b);

/* The largest power of two below `value`; 0 and 1 give themselves. */
ACSIM_API uint64_t acsim_autofuse_power_below(uint64_t value);
/* Rounded down; 0 gives 0. */
ACSIM_API uint64_t acsim_autofuse_log2(uint64_t value);

ACSIM_END_C

#endif
