// The overloads of each row of ACSIM_VECTOR_OPS, and Duplicate.
#pragma once

#include "vector_types.h"

namespace AscendC
{
#if __NPU_ARCH__ == 3510
// Every algorithm gives acsim's one result; the choice decides only whether subnormals are flushed.
#define ACSIM_ALGORITHMS(Name, ID, keeping, ...)                                                                       \
    enum class Name##Algo{INTRINSIC, __VA_ARGS__};                                                                     \
    struct Name##Config {                                                                                              \
        Name##Algo algo = Name##Algo::INTRINSIC;                                                                       \
        constexpr uint32_t acsimOptions() const { return (keeping) >> int(algo) & 1 ? ACSIM_KEEP_SUBNORMALS : 0; }     \
    };                                                                                                                 \
    inline constexpr Name##Config DEFAULT_##ID##_CONFIG = {};
ACSIM_ALGORITHMS(Exp, EXP, 0b100, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ACSIM_ALGORITHMS(Ln, LN, 0b100, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ACSIM_ALGORITHMS(Reciprocal, RECIPROCAL, 0b100, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ACSIM_ALGORITHMS(Sqrt, SQRT, 0b11010, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
                 PRECISION_1ULP_FTZ_FALSE)
ACSIM_ALGORITHMS(Rsqrt, RSQRT, 0b11010, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
                 PRECISION_1ULP_FTZ_FALSE)
ACSIM_ALGORITHMS(Div, DIV, 0b110000, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE,
                 PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
#undef ACSIM_ALGORITHMS
#define ACSIM_CONFIG(Name, ID) , const Name##Config &config = DEFAULT_##ID##_CONFIG
#define ACSIM_CONFIG_OPTIONS config.acsimOptions()
#else
#define ACSIM_CONFIG(Name, ID)
#define ACSIM_CONFIG_OPTIONS 0
#endif

// Declares `op`, and refuses types that the chip lacks.
#define ACSIM_OP(id, Name, To, From, options)                                                                          \
    ACSIM_REQUIRE(acsim::has_op(id, acsim::dtype_of<To>, acsim::dtype_of<From>), Name);                                \
    const acsim_op op = {id, acsim::dtype_of<To>, acsim::dtype_of<From>, options}

// Each of these is one overload, less its template header. T is dst's type, and U the sources'.
#define ACSIM_UNARY_COUNT(id, Name, options)                                                                           \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t count)                       \
    {                                                                                                                  \
        ACSIM_OP(id, Name, T, T, options);                                                                             \
        acsim_vector_unary(op, acsim::strided(dst), acsim::strided(src), acsim::counted(count));                       \
    }
#define ACSIM_UNARY_MASK(id, Name, options)                                                                            \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, acsim::mask mask,                    \
                            int32_t repeatTime, const UnaryRepeatParams &repeatParams)                                 \
    {                                                                                                                  \
        ACSIM_OP(id, Name, T, T, options);                                                                             \
        ACSIM_REQUIRE_MASKABLE(T, Name);                                                                               \
        acsim_vector_unary(op, ACSIM_STRIDED(dst), ACSIM_STRIDED(src), acsim::lanes<isSetMask>(mask, repeatTime));     \
    }
#define ACSIM_BINARY_COUNT(id, Name, U, options)                                                                       \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,         \
                            int32_t count)                                                                             \
    {                                                                                                                  \
        ACSIM_OP(id, Name, T, U, options);                                                                             \
        acsim_vector_binary(op, acsim::strided(dst), acsim::strided(src0), acsim::strided(src1),                       \
                            acsim::counted(count));                                                                    \
    }
#define ACSIM_BINARY_MASK(id, Name, U, options)                                                                        \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src0, const LocalTensor<U> &src1,         \
                            acsim::mask mask, int32_t repeatTime, const BinaryRepeatParams &repeatParams)              \
    {                                                                                                                  \
        ACSIM_OP(id, Name, T, U, options);                                                                             \
        static_assert(acsim::has_mask_form<T, U>(id), #Name ": this type has only the form that takes a count");       \
        acsim_vector_binary(op, ACSIM_STRIDED(dst), ACSIM_STRIDED(src0), ACSIM_STRIDED(src1),                          \
                            acsim::lanes<isSetMask>(mask, repeatTime));                                                \
    }
#define ACSIM_SCALAR_COUNT(id, Name, U, Scalar, isSetMask)                                                             \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, const Scalar &scalarValue,           \
                            int32_t count)                                                                             \
    {                                                                                                                  \
        ACSIM_OP(id, Name, T, U, 0);                                                                                   \
        acsim_vector_scalar(op, acsim::strided(dst), acsim::strided(src), acsim::raw_bits(scalarValue),                \
                            acsim::counted<isSetMask>(count));                                                         \
    }
#define ACSIM_SCALAR_MASK(id, Name, U, Scalar, options, ...)                                                           \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, const Scalar &scalarValue,           \
                            acsim::mask mask, int32_t repeatTime, const UnaryRepeatParams &repeatParams __VA_ARGS__)   \
    {                                                                                                                  \
        ACSIM_OP(id, Name, T, U, options);                                                                             \
        ACSIM_REQUIRE_MASKABLE(T, Name);                                                                               \
        acsim_vector_scalar(op, ACSIM_STRIDED(dst), ACSIM_STRIDED(src), acsim::raw_bits(scalarValue),                  \
                            acsim::lanes<isSetMask>(mask, repeatTime));                                                \
    }

// clang-format off
// The `overloads` of the table's rows. A scalar's type may be named apart from its tensors', for TensorTrait.
#define ACSIM_SAME_SCALAR class S, bool isSetMask = true, acsim::require<std::is_same_v<PrimT<T>, S>> = 0
#define ACSIM_UNARY_OWN(id, Name, ID)
#define ACSIM_UNARY_COUNTED(id, Name, ID) template <class T> ACSIM_UNARY_COUNT(id, Name, 0)
#define ACSIM_UNARY_USUAL(id, Name, ID)                                                                                \
    template <class T> ACSIM_UNARY_COUNT(id, Name, 0)                                                                  \
    template <class T, bool isSetMask = true> ACSIM_UNARY_MASK(id, Name, 0)
#define ACSIM_UNARY_TUNED(id, Name, ID)                                                                                \
    template <class T ACSIM_CONFIG(Name, ID)> ACSIM_UNARY_COUNT(id, Name, ACSIM_CONFIG_OPTIONS)                        \
    template <class T, bool isSetMask = true ACSIM_CONFIG(Name, ID)> ACSIM_UNARY_MASK(id, Name, ACSIM_CONFIG_OPTIONS)
#define ACSIM_BINARY_OWN(id, Name, ID)
#define ACSIM_BINARY_COUNTED(id, Name, ID) template <class T> ACSIM_BINARY_COUNT(id, Name, T, 0)
#define ACSIM_BINARY_USUAL(id, Name, ID)                                                                               \
    template <class T> ACSIM_BINARY_COUNT(id, Name, T, 0)                                                              \
    template <class T, bool isSetMask = true> ACSIM_BINARY_MASK(id, Name, T, 0)
#define ACSIM_BINARY_TUNED(id, Name, ID)                                                                               \
    template <class T ACSIM_CONFIG(Name, ID)> ACSIM_BINARY_COUNT(id, Name, T, ACSIM_CONFIG_OPTIONS)                    \
    template <class T, bool isSetMask = true ACSIM_CONFIG(Name, ID)>                                                   \
    ACSIM_BINARY_MASK(id, Name, T, ACSIM_CONFIG_OPTIONS)
#define ACSIM_BINARY_MIXED(id, Name, ID)                                                                               \
    template <class T, class U> ACSIM_BINARY_COUNT(id, Name, U, 0)                                                     \
    template <class T, class U, bool isSetMask = true> ACSIM_BINARY_MASK(id, Name, U, 0)
#define ACSIM_SCALAR_OWN(id, Name, ID)
#define ACSIM_SCALAR_USUAL(id, Name, ID)                                                                               \
    template <class T, bool isSetMask = true> ACSIM_SCALAR_COUNT(id, Name, T, T, isSetMask)                            \
    template <class T, ACSIM_SAME_SCALAR> ACSIM_SCALAR_COUNT(id, Name, T, S, isSetMask)                                \
    template <class T, bool isSetMask = true> ACSIM_SCALAR_MASK(id, Name, T, T, 0, )                                   \
    template <class T, ACSIM_SAME_SCALAR> ACSIM_SCALAR_MASK(id, Name, T, S, 0, )
#if __NPU_ARCH__ == 3510
#define ACSIM_SCALAR_FREE(id, Name, ID) ACSIM_SCALAR_USUAL(id, Name, ID) ACSIM_SCALAR_NEW(id, Name, ID)
#else
#define ACSIM_SCALAR_FREE ACSIM_SCALAR_USUAL
#endif
// clang-format on

// The scalar is either operand.
#define ACSIM_FREE_TEMPLATE(...)                                                                                       \
    template <class = BinaryDefaultType, __VA_ARGS__, const BinaryConfig &config = DEFAULT_BINARY_CONFIG, class T,     \
              class A, class B>
#define ACSIM_FREE_OP(id, Name)                                                                                        \
    ACSIM_FREE_SOURCES;                                                                                                \
    ACSIM_OP(id, Name, T, typename Sources::type, Sources::reversed ? ACSIM_SCALAR_FIRST : 0)
#define ACSIM_FREE_COUNT(id, Name)                                                                                     \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const A &src0, const B &src1, int32_t count)                    \
    {                                                                                                                  \
        ACSIM_FREE_OP(id, Name);                                                                                       \
        acsim_vector_scalar(op, acsim::strided(dst), {sources.tensor, 1, 8}, sources.scalar, acsim::counted(count));   \
    }
#define ACSIM_SCALAR_NEW(id, Name, ID)                                                                                 \
    ACSIM_FREE_TEMPLATE(bool isSetMask = true)                                                                         \
    ACSIM_FREE_COUNT(id, Name)                                                                                         \
    ACSIM_FREE_TEMPLATE(bool isSetMask = true)                                                                         \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const A &src0, const B &src1, acsim::mask mask,                 \
                            int32_t repeatTime, const UnaryRepeatParams &repeatParams)                                 \
    {                                                                                                                  \
        ACSIM_FREE_OP(id, Name);                                                                                       \
        ACSIM_REQUIRE_MASKABLE(T, Name);                                                                               \
        acsim_vector_scalar(op, ACSIM_STRIDED(dst),                                                                    \
                            {sources.tensor, repeatParams.srcBlkStride, repeatParams.srcRepStride}, sources.scalar,    \
                            acsim::lanes<isSetMask>(mask, repeatTime));                                                \
    }

#define ACSIM_AS_OVERLOADS(ID, Name, sources, overloads, ...) ACSIM_##sources##_##overloads(ACSIM_OP_##ID, Name, ID)
ACSIM_VECTOR_OPS(ACSIM_AS_OVERLOADS)
#undef ACSIM_AS_OVERLOADS

// clang-format off
// Older names.
ACSIM_BINARY_USUAL(ACSIM_OP_MUL_ADD_RELU, FusedMulAddRelu, )
ACSIM_BINARY_COUNTED(ACSIM_OP_ABS_SUB, FusedAbsSub, )
template <class T, class U> ACSIM_BINARY_COUNT(ACSIM_OP_EXP_SUB, FusedExpSub, U, 0)
ACSIM_FREE_TEMPLATE(class = BinaryDefaultType) ACSIM_FREE_COUNT(ACSIM_OP_MULS_CAST, FusedMulsCast)

template <class T, class U> ACSIM_BINARY_COUNT(ACSIM_OP_EXP_SUB, ExpSub, U, 0)
ACSIM_FREE_TEMPLATE(class = BinaryDefaultType) ACSIM_FREE_COUNT(ACSIM_OP_MULS_CAST, MulsCast)

template <class T, class U> ACSIM_SCALAR_COUNT(ACSIM_OP_AXPY, Axpy, U, U, true)
template <class T, class U, bool isSetMask = true> ACSIM_SCALAR_MASK(ACSIM_OP_AXPY, Axpy, U, U, 0, )

template <class T, bool isSetMask = true>
ACSIM_SCALAR_MASK(ACSIM_OP_SHIFT_RIGHT, ShiftRight, T, T, uint32_t(roundEn) * ACSIM_SHIFT_AND_ROUND, , bool roundEn)
template <class T, ACSIM_SAME_SCALAR>
ACSIM_SCALAR_MASK(ACSIM_OP_SHIFT_RIGHT, ShiftRight, T, S, uint32_t(roundEn) * ACSIM_SHIFT_AND_ROUND, , bool roundEn)

template <bool isSetMask, class T, class U> ACSIM_BINARY_MASK(ACSIM_OP_ADD_DEQ_RELU, AddDeqRelu, U, 0)
// clang-format on

#define ACSIM_SHIFT_BY_TENSOR(id, Name)                                                                                \
    template <class T, class U>                                                                                        \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<U> &src1,         \
                            int32_t count)                                                                             \
    {                                                                                                                  \
        ACSIM_OP(id, Name, T, T, 0);                                                                                   \
        static_assert(acsim::bits_of<U> == acsim::bits_of<T> && std::is_integral_v<PrimT<U>>,                          \
                      #Name ": the shifts must be integers as wide as the values");                                    \
        acsim_vector_binary(op, acsim::strided(dst), acsim::strided(src0), acsim::strided(src1),                       \
                            acsim::counted(count));                                                                    \
    }
        ACSIM_SHIFT_BY_TENSOR(ACSIM_OP_SHIFT_LEFT_BY, ShiftLeft)
            ACSIM_SHIFT_BY_TENSOR(ACSIM_OP_SHIFT_RIGHT_BY, ShiftRight)

                template <class T>
                ACSIM_FORWARD void Mull(const LocalTensor<T> &dst0, const LocalTensor<T> &dst1,
                                        const LocalTensor<T> &src0, const LocalTensor<T> &src1, uint32_t count)
{
    ACSIM_REQUIRE(acsim::is_in<T>(acsim::MULL_types), Mull);
    acsim_mull(acsim::dtype_of<T>, acsim::view(dst0), acsim::view(dst1), acsim::view(src0), acsim::view(src1), count);
}

template <class T> ACSIM_FORWARD void Duplicate(const LocalTensor<T> &dst, const T &scalarValue, int32_t count)
{
    ACSIM_REQUIRE(acsim::is_in<T>(acsim::DUPLICATE_types), Duplicate);
    acsim_duplicate(acsim::dtype_of<T>, acsim::strided(dst), acsim::raw_bits(scalarValue), acsim::counted(count));
}

template <class T> ACSIM_FORWARD void Duplicate(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t count)
{
    static_assert(acsim::on_3510<T>, "Duplicate: dav-2201 does not take the value from a tensor");
    ACSIM_REQUIRE(acsim::is_in<T>(acsim::DUPLICATE_types), Duplicate);
    acsim_duplicate(acsim::dtype_of<T>, acsim::strided(dst), acsim::scalar_bits<T>(src), acsim::counted(count));
}

template <class T, bool isSetMask = true>
ACSIM_FORWARD void Duplicate(const LocalTensor<T> &dst, const T &scalarValue, acsim::mask mask, int32_t repeatTime,
                             int32_t dstBlockStride, int32_t dstRepeatStride)
{
    ACSIM_REQUIRE(acsim::is_in<T>(acsim::DUPLICATE_types), Duplicate);
    ACSIM_REQUIRE_MASKABLE(T, Duplicate);
    acsim_duplicate(acsim::dtype_of<T>, acsim::strided(dst, dstBlockStride, dstRepeatStride),
                    acsim::raw_bits(scalarValue), acsim::lanes<isSetMask>(mask, repeatTime));
}
} // namespace AscendC
