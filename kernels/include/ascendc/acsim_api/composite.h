// Calls of the tensors and the scalar unit that are spelt with vector instructions or their types.
#pragma once

#include "pipes.h"
#include "vector.h"

namespace acsim
{
// `dst = a + b` is one instruction over all of dst. The operators are found through LocalTensor's base class.
#define ACSIM_TENSOR_OPERATOR(op, name, ...)                                                                           \
    template <class T> struct name##_expression {                                                                      \
        using is_tensor_expression = void;                                                                             \
        AscendC::LocalTensor<T> a, b;                                                                                  \
        template <class U> ACSIM_FORWARD void evaluate(const AscendC::LocalTensor<U> &dst) const { __VA_ARGS__; }      \
    };                                                                                                                 \
    template <class T>                                                                                                 \
    ACSIM_FORWARD name##_expression<T> operator op(const AscendC::LocalTensor<T> &a, const AscendC::LocalTensor<T> &b) \
    {                                                                                                                  \
        return {a, b};                                                                                                 \
    }
#define ACSIM_ARITHMETIC(op, Name) ACSIM_TENSOR_OPERATOR(op, Name, AscendC::Name(dst, a, b, dst.GetSize()))
#define ACSIM_LOGIC(op, Name)                                                                                          \
    ACSIM_TENSOR_OPERATOR(op, Name, AscendC::Name(as_words(dst), as_words(a), as_words(b), as_words(dst).GetSize()))
#define ACSIM_COMPARISON(op, MODE)                                                                                     \
    ACSIM_TENSOR_OPERATOR(op, MODE, AscendC::Compare(dst, a, b, AscendC::CMPMODE::MODE, a.GetSize()))

template <class T> ACSIM_FORWARD AscendC::LocalTensor<uint16_t> as_words(const AscendC::LocalTensor<T> &tensor)
{
    return tensor.template ReinterpretCast<uint16_t>();
}

// clang-format off
ACSIM_ARITHMETIC(+, Add) ACSIM_ARITHMETIC(-, Sub) ACSIM_ARITHMETIC(*, Mul) ACSIM_ARITHMETIC(/, Div)
ACSIM_LOGIC(&, And) ACSIM_LOGIC(|, Or)
ACSIM_COMPARISON(<, LT) ACSIM_COMPARISON(>, GT) ACSIM_COMPARISON(==, EQ)
ACSIM_COMPARISON(<=, LE) ACSIM_COMPARISON(>=, GE) ACSIM_COMPARISON(!=, NE)
#undef ACSIM_TENSOR_OPERATOR
#undef ACSIM_ARITHMETIC
#undef ACSIM_LOGIC
#undef ACSIM_COMPARISON
} // namespace acsim
// clang-format on

namespace AscendC
{
template <class T, class U, RoundMode mode> ACSIM_FORWARD U Cast(T value)
{
    constexpr bool to_half = std::is_same_v<U, half> && mode == RoundMode::CAST_ODD;
    constexpr bool to_integer =
        std::is_same_v<U, int32_t> && mode >= RoundMode::CAST_RINT && mode <= RoundMode::CAST_ROUND;
    static_assert(
        std::is_same_v<T, float> && (to_half || to_integer),
        "a scalar Cast takes float to half with CAST_ODD, or to int32_t with CAST_RINT, _FLOOR, _CEIL or _ROUND");
    if constexpr (to_half)
        return __builtin_bit_cast(half, acsim_scalar_to_odd_half(value));
    else
        return acsim_scalar_to_int32(value, acsim_rounding(mode));
}
template <class T, class U, RoundMode mode> ACSIM_FORWARD U ScalarCast(T value)
{
    return Cast<T, U, mode>(value);
}

// clang-format off
ACSIM_FORWARD bfloat16_t Cast(const float &value) { return value; }
ACSIM_FORWARD float Cast(const bfloat16_t &value) { return value; }
ACSIM_FORWARD bfloat16_t ToBfloat16(const float &value) { return value; }
ACSIM_FORWARD float ToFloat(const bfloat16_t &value) { return value; }
// clang-format on

template <class T> struct NumericLimits {
    static_assert(acsim::on_3510<T>, "NumericLimits needs dav-3510");

private:
    using Bits = std::conditional_t<sizeof(T) == 1, uint8_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>;
    static constexpr bool integer = std::is_integral_v<T>;
    static constexpr uint32_t sign = 1U << (8 * sizeof(T) - 1);
    // The exponent's lowest bit.
    static constexpr uint32_t unit = 1U << (std::is_same_v<T, half> ? 10 : std::is_same_v<T, float> ? 23 : 7);
    static constexpr uint32_t infinity = sign - unit, lowest_integer = std::is_signed_v<T> ? sign : 0;

public:
#define ACSIM_LIMIT(Name, exists, bits)                                                                                \
    static constexpr T Name()                                                                                          \
    {                                                                                                                  \
        static_assert(exists, #Name " needs a floating-point type");                                                   \
        return __builtin_bit_cast(T, static_cast<Bits>(bits));                                                         \
    }                                                                                                                  \
    static ACSIM_FORWARD void Name(const LocalTensor<T> &dst, uint32_t count)                                          \
    {                                                                                                                  \
        Duplicate(dst, Name(), count);                                                                                 \
    }
    ACSIM_LIMIT(Max, true, integer ? lowest_integer - 1 : infinity - 1)
    ACSIM_LIMIT(Lowest, true, integer ? lowest_integer : sign | (infinity - 1))
    ACSIM_LIMIT(Min, true, integer ? lowest_integer : unit)
    ACSIM_LIMIT(Infinity, !integer, infinity)
    ACSIM_LIMIT(NegativeInfinity, !integer, sign | infinity)
    ACSIM_LIMIT(QuietNaN, !integer, infinity | unit / 2)
    ACSIM_LIMIT(SignalingNaN, !integer, infinity | unit / 4)
    ACSIM_LIMIT(DeNormMin, !integer, 1)
#undef ACSIM_LIMIT
};
} // namespace AscendC
