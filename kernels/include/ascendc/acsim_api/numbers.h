// The element types that C++ lacks, and what the C API calls each type.
#pragma once

#include "dialect.h"

#include <acsim/half.h>
#include <type_traits>

namespace acsim
{
template <bool condition> using require = std::enable_if_t<condition, int>;
// For a static_assert that fires only when the template is used.
template <class...> constexpr bool on_3510 = __NPU_ARCH__ == 3510;

// A 16-bit floating-point number, for the formats that the compiler does not have. Mixed arithmetic goes through float.
template <acsim_dtype format> struct float16 {
    uint16_t bits;

    float16() = default;
    template <class T, class = decltype(static_cast<double>(*static_cast<T *>(nullptr)))>
    constexpr float16(T value)
        : bits(format == ACSIM_F16 ? acsim_double_to_half(static_cast<double>(value))
                                   : acsim_double_to_bfloat16(static_cast<double>(value)))
    {
    }
    constexpr operator float() const
    {
        return format == ACSIM_F16 ? acsim_half_to_float(bits) : acsim_bfloat16_to_float(bits);
    }
    constexpr float16 operator-() const { return -float(*this); }
};

#define ACSIM_FLOAT16_OPERATOR(op)                                                                                     \
    template <acsim_dtype format> constexpr float16<format> operator op(float16<format> a, float16<format> b)          \
    {                                                                                                                  \
        return float(a) op float(b);                                                                                   \
    }                                                                                                                  \
    template <acsim_dtype format, class T> constexpr float16<format> &operator op##=(float16<format> &a, T b)          \
    {                                                                                                                  \
        return a = float(a) op b;                                                                                      \
    }
ACSIM_FLOAT16_OPERATOR(+)
ACSIM_FLOAT16_OPERATOR(-)
ACSIM_FLOAT16_OPERATOR(*)
ACSIM_FLOAT16_OPERATOR(/)
#undef ACSIM_FLOAT16_OPERATOR

// Tensors pack two of these into a byte.
struct int4 {
    uint8_t storage;

    int4() = default;
    constexpr int4(int64_t value) : storage(static_cast<uint8_t>(value & 15)) {}
    constexpr operator int8_t() const { return static_cast<int8_t>((storage ^ 8) - 8); }
};
} // namespace acsim

// On aarch64, g++ before 13 defines the macro and has the type only in C.
#if defined(__FLT16_MANT_DIG__) && (defined(__x86_64__) || defined(__clang__) || __GNUC__ >= 13)
using half = _Float16;

// Streams have no overload for _Float16.
template <class Stream, class T, acsim::require<std::is_same_v<T, half>> = 0>
auto operator<<(Stream &&stream, T value) -> decltype(stream.flush())
{
    return stream << static_cast<float>(value);
}

// The device's half promotes to float, so host code that checks results passes it to <cmath>. _Float16 does not.
namespace std
{
#define ACSIM_PROMOTING(name, builtin)                                                                                 \
    template <class T, acsim::require<is_same_v<T, half>> = 0> auto name(T value)                                      \
    {                                                                                                                  \
        return __builtin_##builtin(static_cast<float>(value));                                                         \
    }
// clang-format off
ACSIM_PROMOTING(abs, fabsf) ACSIM_PROMOTING(fabs, fabsf) ACSIM_PROMOTING(sqrt, sqrtf) ACSIM_PROMOTING(exp, expf)
ACSIM_PROMOTING(log, logf) ACSIM_PROMOTING(isnan, isnan) ACSIM_PROMOTING(isinf, isinf) ACSIM_PROMOTING(isfinite, isfinite)
#undef ACSIM_PROMOTING
} // namespace std
// clang-format on
#else
using half = acsim::float16<ACSIM_F16>;
#endif
using bfloat16_t = acsim::float16<ACSIM_BF16>;
using int4b_t = acsim::int4;

namespace AscendC
{
using ::int4b_t;
}

namespace acsim
{
// Looks through TensorTrait, which specialises it.
template <class T> struct element_type {
    using type = T;
};

template <class T> constexpr acsim_dtype find_dtype()
{
    constexpr bool is_signed = std::is_signed_v<T>;
    if (std::is_same_v<T, bool>)
        return ACSIM_BOOL;
    if (std::is_integral_v<T>)
        return sizeof(T) == 1   ? (is_signed ? ACSIM_I8 : ACSIM_U8)
               : sizeof(T) == 2 ? (is_signed ? ACSIM_I16 : ACSIM_U16)
               : sizeof(T) == 4 ? (is_signed ? ACSIM_I32 : ACSIM_U32)
                                : (is_signed ? ACSIM_I64 : ACSIM_U64);
    return std::is_same_v<T, half>         ? ACSIM_F16
           : std::is_same_v<T, float>      ? ACSIM_F32
           : std::is_same_v<T, bfloat16_t> ? ACSIM_BF16
           : std::is_same_v<T, double>     ? ACSIM_F64
           : std::is_same_v<T, int4b_t>    ? ACSIM_I4
                                           : ACSIM_DTYPE_COUNT;
}

// ACSIM_DTYPE_COUNT for a type that is none of the device's.
template <class T> constexpr acsim_dtype dtype_of = find_dtype<std::remove_cv_t<typename element_type<T>::type>>();
template <class T>
constexpr uint32_t bits_of = dtype_of<T> == ACSIM_I4 ? 4 : 8 * sizeof(typename element_type<T>::type);

// The size of `count` elements.
template <class T> ACSIM_FORWARD constexpr uint64_t bytes_of(uint64_t count)
{
    return bits_of<T> == 4 ? count / 2 : count * (bits_of<T> / 8);
}

template <class T> ACSIM_FORWARD uint64_t raw_bits(const T &value)
{
    static_assert(sizeof value <= sizeof(uint64_t), "a scalar has at most 64 bits");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}
} // namespace acsim
