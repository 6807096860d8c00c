// Compare and Select.
#pragma once

#include "vector_types.h"

namespace AscendC
{
// The values are those of acsim_relation and acsim_select_mode.
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
} // namespace AscendC

namespace acsim
{
template <class T, class Bits, bool masked> constexpr acsim_dtype compared_type()
{
    ACSIM_REQUIRE(is_in<T>(COMPARE_types), Compare);
    static_assert(is_in<Bits>(T_8), "Compare: dst must hold uint8_t or int8_t");
    static_assert(!masked || is_maskable<T>, "Compare: this type has only the form that takes a count");
    return dtype_of<T>;
}

template <class T, class Bits, bool masked> constexpr acsim_dtype selected_type()
{
    ACSIM_REQUIRE(is_in<T>(SELECT_types), Select);
    static_assert(is_in<Bits>(T_U8 | T_UINT | T_U64), "Select: selMask must hold unsigned integers");
    static_assert(!masked || is_maskable<T>, "Select: this type has only the form that takes a count");
    return dtype_of<T>;
}

template <class T, class Bits, bool masked>
ACSIM_FORWARD void compare(AscendC::CMPMODE mode, acsim_local dst, acsim_strided src, uint64_t scalar,
                           bool scalar_first, acsim_lanes selection)
{
    constexpr acsim_dtype type = compared_type<T, Bits, masked>();
    acsim_compare_scalar(type, acsim_relation(mode), dst, src, scalar, scalar_first, selection);
}

template <class T, class Bits, bool masked>
ACSIM_FORWARD void select(AscendC::SELMODE mode, acsim_strided dst, acsim_local bits, acsim_strided src,
                          uint64_t scalar, bool scalar_first, acsim_lanes selection)
{
    constexpr acsim_dtype type = selected_type<T, Bits, masked>();
    acsim_select_scalar(type, acsim_select_mode(mode), dst, bits, src, &scalar, scalar_first, selection);
}
} // namespace acsim

namespace AscendC
{
template <class T, class U>
ACSIM_FORWARD void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                           CMPMODE cmpMode, uint32_t count)
{
    constexpr acsim_dtype type = acsim::compared_type<T, U, false>();
    acsim_compare(type, acsim_relation(cmpMode), acsim::view(dst), acsim::strided(src0), acsim::strided(src1),
                  acsim::counted(count));
}

template <class T, class U, bool isSetMask = true>
ACSIM_FORWARD void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                           CMPMODE cmpMode, acsim::mask mask, int32_t repeatTime,
                           const BinaryRepeatParams &repeatParams)
{
    constexpr acsim_dtype type = acsim::compared_type<T, U, true>();
    acsim_compare(type, acsim_relation(cmpMode), acsim::view(dst), ACSIM_STRIDED(src0), ACSIM_STRIDED(src1),
                  acsim::lanes<isSetMask>(mask, repeatTime));
}

template <class T, bool isSetMask = true>
ACSIM_FORWARD void Compare(const LocalTensor<T> &src0, const LocalTensor<T> &src1, CMPMODE cmpMode, acsim::mask mask,
                           const BinaryRepeatParams &repeatParams)
{
    ACSIM_REQUIRE(acsim::is_in<T>(acsim::T_REAL), Compare);
    acsim_compare_to_register(acsim::dtype_of<T>, acsim_relation(cmpMode), ACSIM_STRIDED(src0), ACSIM_STRIDED(src1),
                              acsim::lanes<isSetMask>(mask, 1));
}

template <class T> ACSIM_FORWARD void GetCmpMask(const LocalTensor<T> &dst)
{
    acsim_get_cmp_mask(acsim::view(dst));
}

template <class T> ACSIM_FORWARD void SetCmpMask(const LocalTensor<T> &src)
{
    acsim_set_cmp_mask(acsim::view(src));
}

#define ACSIM_COMPARES(Name)                                                                                           \
    template <class T, class U>                                                                                        \
    ACSIM_FORWARD void Name(const LocalTensor<U> &dst, const LocalTensor<T> &src, T src1Scalar, CMPMODE cmpMode,       \
                            uint32_t count)                                                                            \
    {                                                                                                                  \
        acsim::compare<T, U, false>(cmpMode, acsim::view(dst), acsim::strided(src), acsim::raw_bits(src1Scalar),       \
                                    false, acsim::counted(count));                                                     \
    }                                                                                                                  \
    template <class T, class U, bool isSetMask = true>                                                                 \
    ACSIM_FORWARD void Name(const LocalTensor<U> &dst, const LocalTensor<T> &src, T src1Scalar, CMPMODE cmpMode,       \
                            acsim::mask mask, int32_t repeatTime, const UnaryRepeatParams &repeatParams)               \
    {                                                                                                                  \
        acsim::compare<T, U, true>(cmpMode, acsim::view(dst), ACSIM_STRIDED(src), acsim::raw_bits(src1Scalar), false,  \
                                   acsim::lanes<isSetMask>(mask, repeatTime));                                         \
    }
ACSIM_COMPARES(Compares)
ACSIM_COMPARES(CompareScalar)
#undef ACSIM_COMPARES

template <class T, class U>
ACSIM_FORWARD void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
                          const LocalTensor<T> &src1, SELMODE selMode, uint32_t count)
{
    constexpr acsim_dtype type = acsim::selected_type<T, U, false>();
    const acsim_local bits = acsim::view(selMask);
    acsim_select(type, acsim_select_mode(selMode), acsim::strided(dst), &bits, acsim::strided(src0),
                 acsim::strided(src1), acsim::counted(count));
}

template <class T, class U, bool isSetMask = true>
ACSIM_FORWARD void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
                          const LocalTensor<T> &src1, SELMODE selMode, acsim::mask mask, int32_t repeatTime,
                          const BinaryRepeatParams &repeatParams)
{
    constexpr acsim_dtype type = acsim::selected_type<T, U, true>();
    const acsim_local bits = acsim::view(selMask);
    acsim_select(type, acsim_select_mode(selMode), ACSIM_STRIDED(dst), &bits, ACSIM_STRIDED(src0), ACSIM_STRIDED(src1),
                 acsim::lanes<isSetMask>(mask, repeatTime));
}

template <class T, SELMODE selMode>
ACSIM_FORWARD void Select(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1,
                          int32_t repeatTime, const BinaryRepeatParams &repeatParams)
{
    constexpr acsim_dtype type = acsim::selected_type<T, uint8_t, true>();
    acsim_select(type, acsim_select_mode(selMode), ACSIM_STRIDED(dst), nullptr, ACSIM_STRIDED(src0),
                 ACSIM_STRIDED(src1), acsim::lanes<false>(0, repeatTime));
}

template <class T, class U>
ACSIM_FORWARD void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0, T src1,
                          SELMODE selMode, uint32_t count)
{
    acsim::select<T, U, false>(selMode, acsim::strided(dst), acsim::view(selMask), acsim::strided(src0),
                               acsim::raw_bits(src1), false, acsim::counted(count));
}

template <class T, class U, bool isSetMask = true>
ACSIM_FORWARD void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0, T src1,
                          SELMODE selMode, acsim::mask mask, int32_t repeatTime, const BinaryRepeatParams &repeatParams)
{
    acsim::select<T, U, true>(selMode, ACSIM_STRIDED(dst), acsim::view(selMask), ACSIM_STRIDED(src0),
                              acsim::raw_bits(src1), false, acsim::lanes<isSetMask>(mask, repeatTime));
}

template <class T, class U>
ACSIM_FORWARD void Select(const LocalTensor<T> &dst, const LocalTensor<U> &selMask, const LocalTensor<T> &src0,
                          int32_t repeatTime, const BinaryRepeatParams &repeatParams)
{
    constexpr acsim_dtype type = acsim::selected_type<T, U, true>();
    acsim_select_scalar(type, ACSIM_SELECT_SCALAR, ACSIM_STRIDED(dst), acsim::view(selMask), ACSIM_STRIDED(src0),
                        nullptr, false, acsim::lanes<false>(0, repeatTime));
}

// The scalar is either operand.
#if __NPU_ARCH__ == 3510
#define ACSIM_COMPARES(Name)                                                                                           \
    template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,                             \
              const BinaryConfig &config = DEFAULT_BINARY_CONFIG, class U, class A, class B>                           \
    ACSIM_FORWARD void Name(const LocalTensor<U> &dst, const A &src0, const B &src1, CMPMODE cmpMode, uint32_t count)  \
    {                                                                                                                  \
        ACSIM_FREE_SOURCES;                                                                                            \
        acsim::compare<typename Sources::type, U, false>(cmpMode, acsim::view(dst), {sources.tensor, 1, 8},            \
                                                         sources.scalar, Sources::reversed, acsim::counted(count));    \
    }                                                                                                                  \
    template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,                             \
              const BinaryConfig &config = DEFAULT_BINARY_CONFIG, class U, class A, class B>                           \
    ACSIM_FORWARD void Name(const LocalTensor<U> &dst, const A &src0, const B &src1, CMPMODE cmpMode,                  \
                            acsim::mask mask, int32_t repeatTime, const UnaryRepeatParams &repeatParams)               \
    {                                                                                                                  \
        ACSIM_FREE_SOURCES;                                                                                            \
        acsim::compare<typename Sources::type, U, true>(                                                               \
            cmpMode, acsim::view(dst), {sources.tensor, repeatParams.srcBlkStride, repeatParams.srcRepStride},         \
            sources.scalar, Sources::reversed, acsim::lanes<isSetMask>(mask, repeatTime));                             \
    }
ACSIM_COMPARES(Compares)
ACSIM_COMPARES(CompareScalar)
#undef ACSIM_COMPARES

template <class = BinaryDefaultType, class U = BinaryDefaultType, const BinaryConfig &config = DEFAULT_BINARY_CONFIG,
          class Dst, class A, class B>
ACSIM_FORWARD void Select(const Dst &dst, const LocalTensor<U> &selMask, const A &src0, const B &src1, SELMODE selMode,
                          uint32_t count)
{
    ACSIM_FREE_SOURCES;
    acsim::select<typename Dst::PrimType, U, false>(selMode, acsim::strided(dst), acsim::view(selMask),
                                                    {sources.tensor, 1, 8}, sources.scalar, Sources::reversed,
                                                    acsim::counted(count));
}

template <class = BinaryDefaultType, class U = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig &config = DEFAULT_BINARY_CONFIG, class Dst, class A, class B>
ACSIM_FORWARD void Select(const Dst &dst, const LocalTensor<U> &selMask, const A &src0, const B &src1, SELMODE selMode,
                          acsim::mask mask, int32_t repeatTime, const BinaryRepeatParams &repeatParams)
{
    ACSIM_FREE_SOURCES;
    const acsim_strided src = {sources.tensor,
                               Sources::reversed ? repeatParams.src1BlkStride : repeatParams.src0BlkStride,
                               Sources::reversed ? repeatParams.src1RepStride : repeatParams.src0RepStride};
    acsim::select<typename Dst::PrimType, U, true>(selMode, ACSIM_STRIDED(dst), acsim::view(selMask), src,
                                                   sources.scalar, Sources::reversed,
                                                   acsim::lanes<isSetMask>(mask, repeatTime));
}
#endif
} // namespace AscendC
