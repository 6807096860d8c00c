// The scalar helpers that automatically fused kernels use. They are not part of Ascend C.
#pragma once

#include "arithmetic.h"

#include <kernel_operator.h>

ACSIM_FORWARD float Rational(float a, float b)
{
    return a / b;
}

ACSIM_FORWARD unsigned Ceiling(float value)
{
    return acsim_autofuse_ceiling(value);
}

ACSIM_FORWARD int64_t Floor(float value)
{
    return acsim_autofuse_floor(value);
}

#define ACSIM_INTEGER_ROUNDING(Integer, CeilingResult)                                                                 \
    ACSIM_FORWARD CeilingResult Ceiling(Integer value)                                                                 \
    {                                                                                                                  \
        return static_cast<CeilingResult>(value);                                                                      \
    }                                                                                                                  \
    ACSIM_FORWARD Integer Floor(Integer value)                                                                         \
    {                                                                                                                  \
        return value;                                                                                                  \
    }
ACSIM_INTEGER_ROUNDING(int, unsigned)
ACSIM_INTEGER_ROUNDING(unsigned, unsigned)
ACSIM_INTEGER_ROUNDING(int64_t, int64_t)
#undef ACSIM_INTEGER_ROUNDING

template <class A, class B> ACSIM_FORWARD B Mod(A a, B b)
{
    constexpr int unsigned_64s = std::is_same_v<A, uint64_t> + std::is_same_v<B, uint64_t>;
    if constexpr (std::is_same_v<A, float> || std::is_same_v<B, float>)
        return static_cast<B>(static_cast<A>(acsim_autofuse_mod_float(a, b)));
    else if constexpr (unsigned_64s == 2)
        return acsim_autofuse_mod_unsigned(a, b);
    else if constexpr (unsigned_64s == 1)
        return 0; // as on the device
    else
        return static_cast<B>(static_cast<A>(acsim_autofuse_mod_signed(a, b)));
}

template <class T> ACSIM_FORWARD T AfInfinity()
{
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, half>, "AfInfinity takes float or half");
    return static_cast<T>(__builtin_inff());
}

namespace KernelUtils
{
ACSIM_FORWARD uint64_t FindNearestPower2(uint64_t value)
{
    return acsim_autofuse_power_below(value);
}

ACSIM_FORWARD uint64_t CalLog2(uint64_t value)
{
    return acsim_autofuse_log2(value);
}
} // namespace KernelUtils
