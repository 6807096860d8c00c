// Conversions between types.
#pragma once

#include "rounding.h"
#include "vector_types.h"

namespace acsim
{
constexpr bool has_cast(acsim_dtype to, acsim_dtype from)
{
#define ACSIM_AS_MATCH(FROM, TO, modes, chip) || (from == ACSIM_##FROM && to == ACSIM_##TO && __NPU_ARCH__ >= (chip))
    return false ACSIM_CASTS(ACSIM_AS_MATCH);
#undef ACSIM_AS_MATCH
}

template <class T, class U>
ACSIM_FORWARD void cast(AscendC::RoundMode mode, acsim_strided dst, acsim_strided src, acsim_lanes selection)
{
    static_assert(has_cast(dtype_of<T>, dtype_of<U>), "Cast: " ACSIM_CHIP " does not have it between these types");
    acsim_cast(dtype_of<T>, dtype_of<U>, static_cast<acsim_rounding>(mode), dst, src, selection);
}

template <class T, class U, bool per_lane, bool upper_half>
ACSIM_FORWARD void cast_dequant(acsim_strided dst, acsim_strided src, acsim_lanes selection)
{
    constexpr bool to_bytes = dtype_of<U> == ACSIM_I16 && is_in<T>(T_8);
    static_assert(to_bytes || (dtype_of<U> == ACSIM_I32 && dtype_of<T> == ACSIM_F16),
                  "CastDequant: the types must be int16_t to int8_t or uint8_t, or int32_t to half");
    if constexpr (to_bytes)
        acsim_cast_dequant(dtype_of<T>, per_lane, upper_half, dst, src, selection);
    else
        acsim_cast(ACSIM_F16, ACSIM_I32, ACSIM_ROUND_RINT, dst, src, selection);
}
} // namespace acsim

namespace AscendC
{
template <class T, class U>
ACSIM_FORWARD void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode roundMode, uint32_t count)
{
    acsim::cast<T, U>(roundMode, acsim::strided(dst), acsim::strided(src), acsim::counted(count));
}

template <class T, class U, bool isSetMask = true>
ACSIM_FORWARD void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode roundMode, acsim::mask mask,
                        int32_t repeatTime, const UnaryRepeatParams &repeatParams)
{
    static_assert(acsim::dtype_of<T> != ACSIM_F64 && acsim::dtype_of<U> != ACSIM_F64,
                  "Cast: double has only the form that takes a count");
    acsim::cast<T, U>(roundMode, ACSIM_STRIDED(dst), ACSIM_STRIDED(src), acsim::lanes<isSetMask>(mask, repeatTime));
}

template <class T, RoundMode roundMode>
ACSIM_FORWARD void Truncate(const LocalTensor<T> &dst, const LocalTensor<T> &src, uint32_t count)
{
    constexpr acsim_dtype type = acsim::dtype_of<T>;
    ACSIM_REQUIRE(acsim::has_op(ACSIM_OP_TRUNCATE, type, type), Truncate);
    static_assert(acsim::R_FIVE >> int(roundMode) & 1, "Truncate: it does not have this rounding mode");
    acsim_vector_unary({ACSIM_OP_TRUNCATE, type, type, uint32_t(roundMode)}, acsim::strided(dst), acsim::strided(src),
                       acsim::counted(count));
}

#define ACSIM_CAST_DEQUANT(Name)                                                                                       \
    template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                                           \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, uint32_t count)                      \
    {                                                                                                                  \
        acsim::cast_dequant<T, U, isVecDeq, halfBlock>(acsim::strided(dst), acsim::strided(src),                       \
                                                       acsim::counted(count));                                         \
    }                                                                                                                  \
    template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>                    \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<U> &src, acsim::mask mask,                    \
                            int32_t repeatTime, const UnaryRepeatParams &repeatParams)                                 \
    {                                                                                                                  \
        acsim::cast_dequant<T, U, isVecDeq, halfBlock>(ACSIM_STRIDED(dst), ACSIM_STRIDED(src),                         \
                                                       acsim::lanes<isSetMask>(mask, repeatTime));                     \
    }
ACSIM_CAST_DEQUANT(CastDequant)
ACSIM_CAST_DEQUANT(CastDeq)
#undef ACSIM_CAST_DEQUANT

constexpr uint8_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    VdeqInfo() = default;
    ACSIM_FORWARD VdeqInfo(const float *scales, const int16_t *offsets, const bool *signModes)
    {
        __builtin_memcpy(vdeqScale, scales, sizeof vdeqScale);
        __builtin_memcpy(vdeqOffset, offsets, sizeof vdeqOffset);
        __builtin_memcpy(vdeqSignMode, signModes, sizeof vdeqSignMode);
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

ACSIM_FORWARD void SetDeqScale(half scale)
{
    acsim_set_deq_scale(acsim::raw_bits(scale));
}

ACSIM_FORWARD void SetDeqScale(float scale, int16_t offset, bool signMode)
{
    acsim_set_deq_scale(acsim_deq_parameters(scale, offset, signMode));
}

template <class T> ACSIM_FORWARD void SetDeqScale(const LocalTensor<T> &vdeq, const VdeqInfo &vdeqInfo)
{
    static_assert(acsim::bits_of<T> == 64, "SetDeqScale: vdeq must hold uint64_t");
    acsim_set_deq_table(acsim::view(vdeq), vdeqInfo.vdeqScale, vdeqInfo.vdeqOffset, vdeqInfo.vdeqSignMode);
}
} // namespace AscendC
