// The library's sorts, tensor transforms, filters and Arange.
#pragma once

#include "layout.h"
#include "library_base.h"
#include "shapes_types.h"
#include "sort.h"

#include <acsim/shapes.h>

namespace AscendC
{
inline constexpr TopKConfig defaultTopKConfig = {};

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;
    int32_t n;
};

struct PadParams {
    constexpr PadParams() = default;
    ACSIM_FORWARD constexpr PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value)
    {
    }

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
    int32_t padValue = 0;
};

struct UnPadParams {
    constexpr UnPadParams() = default;
    ACSIM_FORWARD constexpr UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
};

template <class T, class U> struct TransDataParams {
    T srcLayout;
    U dstLayout;
};

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};
} // namespace AscendC

namespace acsim
{
template <size_t rank> struct dimensions {
    int64_t dims[rank];
    ACSIM_FORWARD operator acsim_shape() const { return {dims, rank}; }
};

template <class Shape, size_t... i>
ACSIM_FORWARD dimensions<sizeof...(i)> dimensions_of(const Shape &shape, sequence<size_t, i...>)
{
    return {{static_cast<int64_t>(AscendC::Std::get<i>(shape))...}};
}

template <class Shape, class Stride> ACSIM_FORWARD auto dimensions_of(const AscendC::Layout<Shape, Stride> &layout)
{
    return dimensions_of(layout.GetShape(), indices_of<Shape>{});
}

template <class U, class Info>
ACSIM_FORWARD acsim_row_mask row_mask(const AscendC::LocalTensor<U> &mask, const Info &info)
{
    ACSIM_TAKES(the mask, U, ACSIM_MASK_TYPES);
    return {view(mask), dtype_of<U>, info.firstAxis, info.srcLastAxis, info.maskLastAxis};
}
} // namespace acsim

// Each of these defines a call, given the parameter and the argument for its temporary, or nothing.
#define ACSIM_WITH_AND_WITHOUT_TMP(define, ...)                                                                        \
    define(__VA_ARGS__, (, const LocalTensor<uint8_t> &sharedTmpBuffer), acsim::optional_view(sharedTmpBuffer))        \
        define(__VA_ARGS__, (), nullptr)

#define ACSIM_TOP_K(Name, tmp_parameter, tmp)                                                                          \
    template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,                    \
              TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig &config = defaultTopKConfig>                 \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dstValue, const LocalTensor<int32_t> &dstIndex,                      \
                            const LocalTensor<T> &src, const LocalTensor<int32_t> &srcIndex,                           \
                            const LocalTensor<bool> &finish ACSIM_UNWRAP tmp_parameter, int32_t k,                     \
                            const tiling::TopkTiling &tiling, const TopKInfo &info, bool isLargest = true)             \
    {                                                                                                                  \
        static_assert(config.algo == TopKAlgo::MERGE_SORT && config.order == TopKOrder::UNSET,                         \
                      "TopK: acsim has only the default TopKConfig");                                                  \
        const acsim_top_k_operands operands = {acsim::view(dstValue),                                                  \
                                               acsim::view(dstIndex),                                                  \
                                               acsim::view(src),                                                       \
                                               acsim::view(srcIndex),                                                  \
                                               acsim::view(finish),                                                    \
                                               isHasfinish,                                                            \
                                               info.n};                                                                \
        acsim_top_k(acsim::half_or_float<T>(), &operands, tmp,                                                         \
                    {info.outter, info.inner, k, topkMode == TopKMode::TOPK_NSMALL, isInitIndex, isLargest},           \
                    acsim::twin(tiling));                                                                              \
    }

#define ACSIM_TILED_TRANSPOSE(Name, tmp_parameter, tmp)                                                                \
    template <class T>                                                                                                 \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src ACSIM_UNWRAP tmp_parameter,           \
                            TransposeType transposeType, const tiling::ConfusionTransposeTiling &tiling)               \
    {                                                                                                                  \
        ACSIM_TAKES(Name, T, ACSIM_PAD_TYPES);                                                                         \
        acsim_transpose_tiled(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), tmp,                             \
                              static_cast<uint32_t>(transposeType), acsim::twin(tiling));                              \
    }

#define ACSIM_TRANS_DATA(Name, tmp_parameter, tmp)                                                                     \
    template <const TransDataConfig &config, class T, class U, class S>                                                \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src ACSIM_UNWRAP tmp_parameter,           \
                            const TransDataParams<U, S> &params)                                                       \
    {                                                                                                                  \
        ACSIM_TAKES(Name, T, ACSIM_TRANS_DATA_TYPES);                                                                  \
        acsim_trans_data(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), tmp,                                  \
                         {static_cast<uint32_t>(config.dstFormat), acsim::dimensions_of(params.dstLayout)},            \
                         {static_cast<uint32_t>(config.srcFormat), acsim::dimensions_of(params.srcLayout)});           \
    }

#define ACSIM_EXPAND(Name, tmp_parameter, tmp)                                                                         \
    template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                                          \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t *dstShape,            \
                            const uint32_t *srcShape ACSIM_UNWRAP tmp_parameter)                                       \
    {                                                                                                                  \
        ACSIM_TAKES(Name, T, ACSIM_EXPAND_TYPES);                                                                      \
        acsim_expand(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), tmp, dim, axis, dstShape, srcShape);      \
    }

#define ACSIM_PAD(Name, tmp_parameter, tmp)                                                                            \
    template <class T>                                                                                                 \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src,                                      \
                            const PadParams &params ACSIM_UNWRAP tmp_parameter, const tiling::PadTiling &tiling)       \
    {                                                                                                                  \
        ACSIM_TAKES(Name, T, ACSIM_PAD_TYPES);                                                                         \
        acsim_pad(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), tmp, params.leftPad, params.rightPad,        \
                  acsim::scalar_bits<T>(params.padValue), acsim::twin(tiling));                                        \
    }

#define ACSIM_DROP_OUT(Name, tmp_parameter, tmp)                                                                       \
    template <class T, bool isInitBitMode = false, uint32_t dropOutMode = 0>                                           \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src,                                      \
                            const LocalTensor<uint8_t> &mask ACSIM_UNWRAP tmp_parameter, float keepProb,               \
                            const DropOutShapeInfo &info)                                                              \
    {                                                                                                                  \
        ACSIM_TAKES(Name, T, ACSIM_DROP_OUT_TYPES);                                                                    \
        acsim_drop_out(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), acsim::row_mask(mask, info), tmp,       \
                       keepProb, dropOutMode);                                                                         \
    }

// `sources` are the tensor `src` and the `scalar`, in either order.
#define ACSIM_SELECT_BYTES(Name, sources, scalar_first)                                                                \
    template <class T, class U, bool isReuseMask = true>                                                               \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst, ACSIM_UNWRAP sources, const LocalTensor<U> &mask,               \
                            const LocalTensor<uint8_t> &sharedTmpBuffer, const SelectWithBytesMaskShapeInfo &info)     \
    {                                                                                                                  \
        acsim_select_bytes(acsim::half_or_float<T>(), acsim::view(dst), acsim::view(src), acsim::raw_bits(scalar),     \
                           scalar_first, acsim::row_mask(mask, info), isReuseMask, acsim::view(sharedTmpBuffer));      \
    }

namespace AscendC
{
ACSIM_WITH_AND_WITHOUT_TMP(ACSIM_TOP_K, TopK)
ACSIM_WITH_AND_WITHOUT_TMP(ACSIM_TILED_TRANSPOSE, Transpose)
ACSIM_WITH_AND_WITHOUT_TMP(ACSIM_TILED_TRANSPOSE, ConfusionTranspose)
ACSIM_WITH_AND_WITHOUT_TMP(ACSIM_TRANS_DATA, TransData)
ACSIM_WITH_AND_WITHOUT_TMP(ACSIM_EXPAND, Broadcast)
ACSIM_WITH_AND_WITHOUT_TMP(ACSIM_EXPAND, BroadCast)
ACSIM_WITH_AND_WITHOUT_TMP(ACSIM_PAD, Pad)
ACSIM_WITH_AND_WITHOUT_TMP(ACSIM_DROP_OUT, DropOut)
ACSIM_SELECT_BYTES(Select, (const LocalTensor<T> &src, T scalar), false)
ACSIM_SELECT_BYTES(Select, (T scalar, const LocalTensor<T> &src), true)
ACSIM_SELECT_BYTES(SelectWithBytesMask, (const LocalTensor<T> &src, T scalar), false)
ACSIM_SELECT_BYTES(SelectWithBytesMask, (T scalar, const LocalTensor<T> &src), true)

template <class T>
ACSIM_FORWARD void UnPad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const UnPadParams &params,
                         const tiling::UnPadTiling &tiling)
{
    ACSIM_TAKES(UnPad, T, ACSIM_PAD_TYPES);
    acsim_unpad(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), params.rightPad, acsim::twin(tiling));
}

// Neither chip uses the temporary.
template <class T>
ACSIM_FORWARD void UnPad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const UnPadParams &params,
                         const LocalTensor<uint8_t> &, const tiling::UnPadTiling &tiling)
{
    UnPad(dst, src, params, tiling);
}

// Both chips sort plain scores, so there is nothing to join.
template <class T>
ACSIM_FORWARD void Concat(LocalTensor<T> &concat, const LocalTensor<T> &src, const LocalTensor<T> &, int32_t)
{
    ACSIM_TAKES(Concat, T, ACSIM_FLOAT_TYPES);
    concat = src;
}

template <class T, bool isFullSort>
ACSIM_FORWARD void Sort(const LocalTensor<T> &dst, const LocalTensor<T> &concat, const LocalTensor<uint32_t> &index,
                        const LocalTensor<T> &tmp, int32_t repeatTime)
{
    acsim_sort(acsim::half_or_float<T>(), acsim::view(dst), acsim::view(concat), acsim::view(index), acsim::view(tmp),
               repeatTime, isFullSort);
}

template <class T>
ACSIM_FORWARD void Extract(const LocalTensor<T> &dstValue, const LocalTensor<uint32_t> &dstIndex,
                           const LocalTensor<T> &sorted, int32_t repeatTime)
{
    acsim_extract(acsim::half_or_float<T>(), acsim::view(dstValue), acsim::view(dstIndex), acsim::view(sorted),
                  repeatTime);
}

template <class T, bool isExhaustedSuspension = false>
ACSIM_FORWARD void MrgSort(const LocalTensor<T> &dst, const MrgSortSrcList<T> &sortList,
                           const uint16_t elementCountList[4], uint32_t sortedNum[4], uint16_t validBit,
                           int32_t repeatTime)
{
    MrgSort(dst, sortList, {elementCountList, isExhaustedSuspension, validBit, static_cast<uint16_t>(repeatTime)});
    if constexpr (isExhaustedSuspension) {
        uint16_t taken[4];
        GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
        sortedNum[0] = taken[0];
        sortedNum[1] = taken[1];
        sortedNum[2] = taken[2];
        sortedNum[3] = taken[3];
    }
}

template <class T> ACSIM_FORWARD void Arange(const LocalTensor<T> &dst, T firstValue, T diffValue, int32_t count)
{
    ACSIM_TAKES(Arange, T, ACSIM_ARANGE_TYPES);
    acsim_arange(acsim::dtype_of<T>, acsim::view(dst), acsim::raw_bits(firstValue), acsim::raw_bits(diffValue), count);
}

template <class T>
ACSIM_FORWARD void ArithProgression(const LocalTensor<T> &dst, T firstValue, T diffValue, int32_t count)
{
    Arange(dst, firstValue, diffValue, count);
}
} // namespace AscendC

#undef ACSIM_WITH_AND_WITHOUT_TMP
#undef ACSIM_TOP_K
#undef ACSIM_TILED_TRANSPOSE
#undef ACSIM_TRANS_DATA
#undef ACSIM_EXPAND
#undef ACSIM_PAD
#undef ACSIM_DROP_OUT
#undef ACSIM_SELECT_BYTES
