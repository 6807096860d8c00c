/* Scalar conversions of half and bfloat16, held as their bits. Narrowing rounds once, to nearest even, and keeps
 * subnormals; NaNs come out quiet with the top of their payload. C++ can use these in constant expressions. */
#ifndef ACSIM_HALF_H
#define ACSIM_HALF_H

#include <stdint.h>

#ifdef __cplusplus
#define ACSIM_CONSTEXPR constexpr
#define ACSIM_BIT_CAST(From, To, value) __builtin_bit_cast(To, static_cast<From>(value))
#else
#define ACSIM_CONSTEXPR static inline
#define ACSIM_BIT_CAST(From, To, value)                                                                                \
    ((union {                                                                                                          \
         From from;                                                                                                    \
         To to;                                                                                                        \
     }){value}                                                                                                         \
         .to)
#endif

/* To a 16-bit format with a sign, `fraction_bits` and the rest for the exponent. */
ACSIM_CONSTEXPR uint16_t acsim_narrow_double(double value, int fraction_bits)
{
    const uint64_t bits = ACSIM_BIT_CAST(double, uint64_t, value);
    const uint64_t sign = bits >> 48 & 0x8000;
    const uint64_t infinity = (uint64_t)0x7fff >> fraction_bits << fraction_bits;
    const uint64_t fraction = bits & 0xfffffffffffff;
    const int wide_exponent = (int)(bits >> 52 & 0x7ff);
    if (wide_exponent == 0x7ff && fraction)
        return (uint16_t)(sign | infinity | 1U << (fraction_bits - 1) | fraction >> (52 - fraction_bits));

    const int exponent = wide_exponent - 1023 + (0x3fff >> fraction_bits);
    const int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53)
        return (uint16_t)sign;
    const uint64_t significand = fraction | 1ULL << 52;
    const uint64_t rounded = (significand + (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    /* The leading bit, and a carry out of the rounding, add to the exponent. */
    const uint64_t magnitude = rounded + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction_bits);
    return (uint16_t)(sign | (magnitude < infinity ? magnitude : infinity));
}

ACSIM_CONSTEXPR uint16_t acsim_double_to_half(double value)
{
    return acsim_narrow_double(value, 10);
}

ACSIM_CONSTEXPR uint16_t acsim_double_to_bfloat16(double value)
{
    return acsim_narrow_double(value, 7);
}

ACSIM_CONSTEXPR uint16_t acsim_float_to_half(float value)
{
    return acsim_double_to_half(value);
}

ACSIM_CONSTEXPR uint16_t acsim_float_to_bfloat16(float value)
{
    return acsim_double_to_bfloat16(value);
}

ACSIM_CONSTEXPR float acsim_half_to_float(uint16_t bits)
{
    const uint32_t sign = (bits & 0x8000U) << 16;
    const uint32_t magnitude = bits & 0x7fffU;
    uint32_t wide = (magnitude << 13) + ((127 - 15) << 23);
    if (magnitude < 0x400)
        wide = ACSIM_BIT_CAST(float, uint32_t, (float)magnitude / (1 << 24));
    else if (magnitude >= 0x7c00)
        wide = magnitude << 13 | (magnitude == 0x7c00 ? 0x7f800000 : 0x7fc00000);
    return ACSIM_BIT_CAST(uint32_t, float, sign | wide);
}

ACSIM_CONSTEXPR float acsim_bfloat16_to_float(uint16_t bits)
{
    return ACSIM_BIT_CAST(uint32_t, float, (uint32_t)bits << 16);
}

#endif
