// Reductions, under their present and their older names, and through the headers below all else that is not
// element-wise.
#pragma once

#include "shuffle.h"
#include "sort.h"

#include <acsim/reduce.h>

namespace AscendC
{
enum class ReduceType { NONE = -1, SUM = ACSIM_REDUCE_SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
} // namespace AscendC

namespace acsim
{
// What a sum of a repeat gives: 16-bit integers widen.
template <class T>
constexpr acsim_dtype sum_dtype = dtype_of<T> == ACSIM_I16   ? ACSIM_I32
                                  : dtype_of<T> == ACSIM_U16 ? ACSIM_U32
                                                             : dtype_of<T>;

template <class T> ACSIM_FORWARD T from_bits(uint64_t bits)
{
    return __builtin_bit_cast(T, static_cast<std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>(bits));
}
} // namespace acsim

namespace AscendC
{
template <ReduceType reduceType, class T, class U, bool isSetMask = true>
ACSIM_FORWARD void ReduceRepeat(const LocalTensor<T> &dst, const LocalTensor<U> &src, acsim::mask mask,
                                int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                                ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)
{
    ACSIM_TAKES(ReduceRepeat, U, ACSIM_TYPES_FLOAT, ACSIM_REPEAT_TYPES_3510);
    static_assert(acsim::dtype_of<T> == (reduceType == ReduceType::SUM ? acsim::sum_dtype<U> : acsim::dtype_of<U>),
                  "ReduceRepeat: dst has the type of src, except that a sum of 16-bit integers has 32 bits");
    acsim_reduce_repeats(static_cast<acsim_lane_reduction>(reduceType), acsim::dtype_of<U>, acsim::view(dst),
                         dstRepStride, acsim::strided(src, srcBlkStride, srcRepStride),
                         acsim::lanes<isSetMask>(mask, repeatTime), static_cast<acsim_reduce_order>(order));
}

template <ReduceType reduceType, class T, class U, bool isSetMask = true>
ACSIM_FORWARD void ReduceDataBlock(const LocalTensor<T> &dst, const LocalTensor<U> &src, acsim::mask mask,
                                   int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    ACSIM_TAKES(ReduceDataBlock, U, ACSIM_FLOAT_TYPES);
    static_assert(acsim::dtype_of<T> == acsim::dtype_of<U>, "ReduceDataBlock: dst has the type of src");
    acsim_reduce_blocks(static_cast<acsim_lane_reduction>(reduceType), acsim::dtype_of<U>, acsim::view(dst),
                        dstRepStride, acsim::strided(src, srcBlkStride, srcRepStride),
                        acsim::lanes<isSetMask>(mask, repeatTime));
}

template <ReduceType reduceType, class T, class U, bool isSetMask = true>
ACSIM_FORWARD void ReducePairElem(const LocalTensor<T> &dst, const LocalTensor<U> &src, acsim::mask mask,
                                  int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    ACSIM_TAKES(ReducePairElem, U, ACSIM_FLOAT_TYPES);
    static_assert(acsim::dtype_of<T> == acsim::dtype_of<U>, "ReducePairElem: dst has the type of src");
    static_assert(reduceType == ReduceType::SUM, "ReducePairElem: the device only adds pairs");
    acsim_reduce_pairs(acsim::dtype_of<U>, acsim::view(dst), dstRepStride,
                       acsim::strided(src, srcBlkStride, srcRepStride), acsim::lanes<isSetMask>(mask, repeatTime));
}

template <class T, bool isSetMask = true>
ACSIM_FORWARD void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                             const LocalTensor<T> &sharedTmpBuffer, int32_t count)
{
    ACSIM_TAKES(ReduceSum, T, ACSIM_TYPES_FLOAT, ACSIM_SUM_TYPES_3510);
    acsim_reduce_all(ACSIM_REDUCE_SUM, acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), DEFAULT_REPEAT_STRIDE,
                     acsim::view(sharedTmpBuffer), acsim::counted<isSetMask>(count), false);
}

template <class T>
ACSIM_FORWARD void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                             const LocalTensor<T> &sharedTmpBuffer, acsim::mask mask, int32_t repeatTime,
                             int32_t srcRepStride)
{
    ACSIM_TAKES_WITH_MASK(ReduceSum, T, ACSIM_TYPES_FLOAT, ACSIM_SUM_TYPES_3510 & ~ACSIM_TYPES_INT64);
    acsim_reduce_all(ACSIM_REDUCE_SUM, acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), srcRepStride,
                     acsim::view(sharedTmpBuffer), acsim::lanes(mask, repeatTime), false);
}

#define ACSIM_EXTREME(Name, TYPE)                                                                                      \
    template <class T>                                                                                                 \
    ACSIM_FORWARD void Reduce##Name(const LocalTensor<T> &dst, const LocalTensor<T> &src,                              \
                                    const LocalTensor<T> &sharedTmpBuffer, int32_t count, bool calIndex = false)       \
    {                                                                                                                  \
        ACSIM_TAKES(Reduce##Name, T, ACSIM_TYPES_FLOAT, ACSIM_EXTREME_TYPES_3510);                                     \
        acsim_reduce_all(ACSIM_REDUCE_##TYPE, acsim::dtype_of<T>, acsim::view(dst), acsim::view(src),                  \
                         DEFAULT_REPEAT_STRIDE, acsim::view(sharedTmpBuffer), acsim::counted(count), calIndex);        \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    ACSIM_FORWARD void Reduce##Name(const LocalTensor<T> &dst, const LocalTensor<T> &src,                              \
                                    const LocalTensor<T> &sharedTmpBuffer, acsim::mask mask, int32_t repeatTime,       \
                                    int32_t srcRepStride, bool calIndex = false)                                       \
    {                                                                                                                  \
        ACSIM_TAKES_WITH_MASK(Reduce##Name, T, ACSIM_TYPES_FLOAT, ACSIM_REPEAT_TYPES_3510);                            \
        acsim_reduce_all(ACSIM_REDUCE_##TYPE, acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), srcRepStride,    \
                         acsim::view(sharedTmpBuffer), acsim::lanes(mask, repeatTime), calIndex);                      \
    }                                                                                                                  \
    template <class T, bool isSetMask = true>                                                                          \
    ACSIM_FORWARD void WholeReduce##Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, acsim::mask mask,       \
                                         int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride,               \
                                         int32_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)     \
    {                                                                                                                  \
        ReduceRepeat<ReduceType::TYPE, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride,        \
                                                        srcRepStride, order);                                          \
    }
ACSIM_EXTREME(Max, MAX)
ACSIM_EXTREME(Min, MIN)
#undef ACSIM_EXTREME

// These older names take the repeats before the mask.
#define ACSIM_OLDER(Name, Present, TYPE)                                                                               \
    template <class T, bool isSetMask = true>                                                                          \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t repeatTime,                  \
                            acsim::mask mask, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)        \
    {                                                                                                                  \
        Present<ReduceType::TYPE, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride,             \
                                                   srcRepStride);                                                      \
    }
ACSIM_OLDER(BlockReduceSum, ReduceDataBlock, SUM)
ACSIM_OLDER(BlockReduceMax, ReduceDataBlock, MAX)
ACSIM_OLDER(BlockReduceMin, ReduceDataBlock, MIN)
ACSIM_OLDER(PairReduceSum, ReducePairElem, SUM)
#undef ACSIM_OLDER

template <class T, bool isSetMask = true, class U = T>
ACSIM_FORWARD void WholeReduceSum(const LocalTensor<U> &dst, const LocalTensor<T> &src, acsim::mask mask,
                                  int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    ReduceRepeat<ReduceType::SUM, U, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                                                   srcRepStride);
}

template <class T, bool isSetMask = true, class U = T>
ACSIM_FORWARD void RepeatReduceSum(const LocalTensor<U> &dst, const LocalTensor<T> &src, int32_t repeatTime,
                                   int32_t mask, int32_t /* dstBlkStride */, int32_t srcBlkStride, int32_t dstRepStride,
                                   int32_t srcRepStride)
{
    WholeReduceSum<T, isSetMask, U>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);
}

template <class T> ACSIM_FORWARD T GetReduceRepeatSumSpr()
{
    ACSIM_TAKES(GetReduceRepeatSumSpr, T, ACSIM_FLOAT_TYPES);
    return acsim::from_bits<T>(acsim_last_sum());
}

template <class T> ACSIM_FORWARD void GetReduceRepeatMaxMinSpr(T &maxMinValue, T &maxMinIndex)
{
    ACSIM_TAKES(GetReduceRepeatMaxMinSpr, T, ACSIM_TYPES_FLOAT, 0);
    const uint64_t bits = acsim_last_extreme();
    maxMinValue = acsim::from_bits<T>(bits);
    maxMinIndex = acsim::from_bits<T>(bits >> 32);
}

template <class T> ACSIM_FORWARD T GetAccVal()
{
    return GetReduceRepeatSumSpr<T>();
}

template <class T> ACSIM_FORWARD void GetReduceMaxMinCount(T &maxMinValue, T &maxMinIndex)
{
    GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex);
}
} // namespace AscendC
