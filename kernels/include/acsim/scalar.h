/* The scalar unit: its cache, its system registers and its bit counts. */
#ifndef ACSIM_SCALAR_H
#define ACSIM_SCALAR_H

#include <acsim/vector.h>

ACSIM_BEGIN_C

/* Puts the mask, the atomic mode and the other modes back to their defaults. */
ACSIM_API void acsim_init_soc_state(void);

/* Cleans and invalidates the line of the data cache that holds `address`, or with NULL all lines. */
ACSIM_API void acsim_cache_flush(const volatile void *address);
/* An integer of 1, 2, 4 or 8 bytes in GM, past the data cache. */
ACSIM_API uint64_t acsim_gm_load_uncached(const volatile void *address, uint32_t size);
ACSIM_API void acsim_gm_store_uncached(volatile void *address, uint32_t size, uint64_t value);

/* The host's clock, in ticks of the chip's system counter. */
ACSIM_API int64_t acsim_system_cycle(void);
ACSIM_API int64_t acsim_program_counter(void);

/* Each core has its own pointer, which starts NULL. */
ACSIM_API void acsim_set_system_workspace(void *workspace);
ACSIM_API uint8_t *acsim_system_workspace(void);

/* Saturates, and NaN gives 0. */
ACSIM_API int32_t acsim_scalar_to_int32(float value, acsim_rounding rounding);
/* The bits of the half that is `value` truncated, with its last bit set if that was inexact. */
ACSIM_API uint16_t acsim_scalar_to_odd_half(float value);

static inline int64_t acsim_leading_zeros(uint64_t value)
{
    return value ? __builtin_clzll(value) : 64;
}

/* How many bits after the sign equal it; -1 if all do. */
static inline int64_t acsim_leading_sign_bits(int64_t value)
{
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

/* The lowest set bit's position; -1 if there is none. */
static inline int64_t acsim_first_set_bit(uint64_t value)
{
    return __builtin_ffsll((long long)value) - 1;
}

ACSIM_END_C

#endif
