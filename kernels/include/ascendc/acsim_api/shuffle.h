// Gathers, fills and transposes.
#pragma once

#include "vector_types.h"

#include <acsim/shuffle.h>

namespace acsim
{
template <class T> constexpr bool chip_takes(unsigned types_2201, unsigned types_3510)
{
    return is_in<T>(on_3510<> ? types_3510 : types_2201);
}
} // namespace acsim

// The last arguments are the sets of types for dav-2201 and dav-3510.
#define ACSIM_TAKES(Name, T, ...) ACSIM_REQUIRE(acsim::chip_takes<T>(__VA_ARGS__), Name)
#define ACSIM_TAKES_WITH_MASK(Name, T, ...)                                                                            \
    static_assert(acsim::chip_takes<T>(__VA_ARGS__), #Name ": " ACSIM_CHIP " does not have a mask form for this type")

namespace AscendC
{
// As in UnaryRepeatParams, counts and strides have room for a value that is too large. Only the first two members of
// this structure mean anything.
struct BrcbRepeatParams {
    constexpr BrcbRepeatParams() = default;
    ACSIM_FORWARD constexpr BrcbRepeatParams(uint16_t dstBlk, uint16_t dstRep)
        : dstBlkStride(dstBlk), dstRepStride(dstRep)
    {
    }

    uint16_t dstBlkStride = 1, dstRepStride = 8;
    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct GatherRepeatParams : BrcbRepeatParams {
    using BrcbRepeatParams::BrcbRepeatParams;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = static_cast<GatherMaskMode>(__NPU_ARCH__ == 2201);
constexpr GatherMaskMode defaultGahterMaskMode = defaultGatherMaskMode; // the vendor has both spellings

struct GatherMaskParams {
    constexpr GatherMaskParams() = default;
    ACSIM_FORWARD constexpr GatherMaskParams(uint16_t src0Block, uint16_t repeats, uint16_t src0Repeat,
                                             uint16_t src1Repeat)
        : src0BlockStride(src0Block), repeatTimes(repeats), src0RepeatStride(src0Repeat), src1RepeatStride(src1Repeat)
    {
    }

    uint16_t src0BlockStride = 1, repeatTimes = 0, src0RepeatStride = 8, src1RepeatStride = 8;
};

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE = ACSIM_TRANSPOSE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16 = ACSIM_TRANSPOSE_SQUARE,
    TRANSPOSE_NCHW2NHWC = ACSIM_NCHW_TO_NHWC,
    TRANSPOSE_NHWC2NCHW = ACSIM_NHWC_TO_NCHW,
};

struct TransposeParamsExt {
    constexpr TransposeParamsExt() = default;
    ACSIM_FORWARD constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type)
    {
    }

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() = default;
    ACSIM_FORWARD constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint16_t repeats, uint16_t dstRep,
                                                 uint16_t srcRep)
        : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeats), dstRepStride(dstRep), srcRepStride(srcRep)
    {
    }
    ACSIM_FORWARD operator acsim_block_lists() const
    {
        return {dstHighHalf, srcHighHalf, repeatTimes, dstRepStride, srcRepStride};
    }

    bool dstHighHalf = false, srcHighHalf = false;
    uint16_t repeatTimes = 1, dstRepStride = 0, srcRepStride = 0;
};

template <class T>
ACSIM_FORWARD void Gather(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &srcOffset,
                          uint32_t srcBaseAddr, uint32_t count)
{
    ACSIM_TAKES(Gather, T, ACSIM_GATHER_TYPES);
    acsim_gather(acsim::dtype_of<T>, acsim::view(dst), DEFAULT_REPEAT_STRIDE, acsim::view(src), acsim::view(srcOffset),
                 srcBaseAddr, acsim::counted(count));
}

template <class T>
ACSIM_FORWARD void Gather(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &srcOffset,
                          uint32_t srcBaseAddr, acsim::mask mask, int32_t repeatTime, int32_t dstRepStride)
{
    ACSIM_TAKES_WITH_MASK(Gather, T, ACSIM_GATHER_TYPES & ~ACSIM_TYPES_INT8);
    acsim_gather(acsim::dtype_of<T>, acsim::view(dst), dstRepStride, acsim::view(src), acsim::view(srcOffset),
                 srcBaseAddr, acsim::lanes(mask, repeatTime));
}

template <class T>
ACSIM_FORWARD void Scatter(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &dstOffset,
                           uint32_t dstBaseAddr, uint32_t count)
{
    ACSIM_TAKES(Scatter, T, ACSIM_SCATTER_TYPES);
    acsim_scatter(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), DEFAULT_REPEAT_STRIDE, acsim::view(dstOffset),
                  dstBaseAddr, acsim::counted(count));
}

template <class T>
ACSIM_FORWARD void Scatter(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &dstOffset,
                           uint32_t dstBaseAddr, acsim::mask mask, int32_t repeatTime, int32_t srcRepStride)
{
    ACSIM_TAKES_WITH_MASK(Scatter, T, ACSIM_SCATTER_TYPES & ~ACSIM_TYPES_INT8);
    acsim_scatter(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), srcRepStride, acsim::view(dstOffset),
                  dstBaseAddr, acsim::lanes(mask, repeatTime));
}

template <class T>
ACSIM_FORWARD void Gatherb(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint32_t> &offset,
                           int32_t repeatTime, const GatherRepeatParams &repeatParams)
{
    ACSIM_TAKES(Gatherb, T, ACSIM_GATHER_BLOCKS_TYPES);
    acsim_gather_blocks(acsim::dtype_of<T>, ACSIM_STRIDED(dst), acsim::view(src), acsim::view(offset), repeatTime);
}

template <class T, class U, GatherMaskMode = defaultGatherMaskMode>
ACSIM_FORWARD void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<U> &src1Pattern,
                              bool reduceMode, uint32_t mask, const GatherMaskParams &params, uint64_t &rsvdCnt)
{
    ACSIM_TAKES(GatherMask, T, ACSIM_GATHER_MASK_TYPES);
    const acsim_selection selection = {0, acsim::strided(src1Pattern, 1, params.src1RepeatStride), params.repeatTimes,
                                       reduceMode, mask};
    rsvdCnt = acsim_gather_mask(acsim::dtype_of<T>, acsim::view(dst),
                                acsim::strided(src0, params.src0BlockStride, params.src0RepeatStride), &selection);
}

template <class T, GatherMaskMode = defaultGatherMaskMode>
ACSIM_FORWARD void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src0, uint8_t src1Pattern,
                              bool reduceMode, uint32_t mask, const GatherMaskParams &params, uint64_t &rsvdCnt)
{
    ACSIM_TAKES(GatherMask, T, ACSIM_GATHER_MASK_TYPES);
    const acsim_selection selection = {src1Pattern, {}, params.repeatTimes, reduceMode, mask};
    rsvdCnt = acsim_gather_mask(acsim::dtype_of<T>, acsim::view(dst),
                                acsim::strided(src0, params.src0BlockStride, params.src0RepeatStride), &selection);
}

template <class T>
ACSIM_FORWARD void BilinearInterpolation(const LocalTensor<T> &dst, const LocalTensor<T> &src0,
                                         const LocalTensor<uint32_t> &src0Offset, const LocalTensor<T> &src1,
                                         acsim::mask mask, int32_t hRepeat, bool repeatMode, int32_t dstBlkStride,
                                         int32_t vROffset, int32_t vRepeat, const LocalTensor<uint8_t> &sharedTmpBuffer)
{
    static_assert(acsim::dtype_of<T> == ACSIM_F16, "BilinearInterpolation: the device has it only for half");
    const acsim_interpolation job = {
        acsim::view(src0), acsim::view(src0Offset), acsim::view(src1), repeatMode, hRepeat, vRepeat, dstBlkStride,
        vROffset};
    acsim_interpolate(acsim::view(dst), &job, acsim::view(sharedTmpBuffer), acsim::lanes(mask, vRepeat));
}

template <class T>
ACSIM_FORWARD void Brcb(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t repeatTime,
                        const BrcbRepeatParams &repeatParams)
{
    ACSIM_TAKES(Brcb, T, ACSIM_BROADCAST_TYPES);
    acsim_broadcast_blocks(acsim::dtype_of<T>, ACSIM_STRIDED(dst), acsim::view(src), repeatTime);
}

template <class T> ACSIM_FORWARD void CreateVecIndex(const LocalTensor<T> &dst, const T &firstValue, uint32_t count)
{
    ACSIM_TAKES(CreateVecIndex, T, ACSIM_INDEX_TYPES);
    acsim_create_index(acsim::dtype_of<T>, acsim::strided(dst), &firstValue, acsim::counted(count));
}

template <class T>
ACSIM_FORWARD void CreateVecIndex(const LocalTensor<T> &dst, const T &firstValue, acsim::mask mask, int32_t repeatTime,
                                  int32_t dstBlkStride, int32_t dstRepStride)
{
    ACSIM_TAKES_WITH_MASK(CreateVecIndex, T, ACSIM_TYPES_INDEX, ACSIM_TYPES_INDEX);
    acsim_create_index(acsim::dtype_of<T>, acsim::strided(dst, dstBlkStride, dstRepStride), &firstValue,
                       acsim::lanes(mask, repeatTime));
}

template <class T>
ACSIM_FORWARD void Interleave(const LocalTensor<T> &dst0, const LocalTensor<T> &dst1, const LocalTensor<T> &src0,
                              const LocalTensor<T> &src1, int32_t count)
{
    ACSIM_TAKES(Interleave, T, ACSIM_INTERLEAVE_TYPES);
    acsim_interleave(acsim::dtype_of<T>, acsim::view(dst0), acsim::view(dst1), acsim::view(src0), acsim::view(src1),
                     count);
}

template <class T>
ACSIM_FORWARD void DeInterleave(const LocalTensor<T> &dst0, const LocalTensor<T> &dst1, const LocalTensor<T> &src0,
                                const LocalTensor<T> &src1, int32_t count)
{
    ACSIM_TAKES(DeInterleave, T, ACSIM_INTERLEAVE_TYPES);
    const acsim_local second = acsim::view(src1);
    acsim_deinterleave(acsim::dtype_of<T>, acsim::view(dst0), acsim::view(dst1), acsim::view(src0), &second, count);
}

template <class T>
ACSIM_FORWARD void DeInterleave(const LocalTensor<T> &dst0, const LocalTensor<T> &dst1, const LocalTensor<T> &src,
                                int32_t srcCount)
{
    ACSIM_TAKES(DeInterleave, T, ACSIM_INTERLEAVE_TYPES);
    acsim_deinterleave(acsim::dtype_of<T>, acsim::view(dst0), acsim::view(dst1), acsim::view(src), nullptr, srcCount);
}

template <class T> ACSIM_FORWARD void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src)
{
    ACSIM_TAKES(Transpose, T, ACSIM_SQUARE_TYPES);
    acsim_transpose(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src));
}

template <class T>
ACSIM_FORWARD void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                             const LocalTensor<uint8_t> &sharedTmpBuffer, const TransposeParamsExt &params)
{
    ACSIM_TAKES(Transpose, T, ACSIM_TRANSPOSE_TYPES);
    acsim_transpose_images(
        acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), acsim::view(sharedTmpBuffer),
        {static_cast<uint32_t>(params.transposeType), params.nSize, params.cSize, params.hSize, params.wSize});
}

template <class T>
ACSIM_FORWARD void TransDataTo5HD(const LocalTensor<T> (&dstList)[ACSIM_LIST_BLOCKS],
                                  const LocalTensor<T> (&srcList)[ACSIM_LIST_BLOCKS],
                                  const TransDataTo5HDParams &params)
{
    ACSIM_TAKES(TransDataTo5HD, T, ACSIM_TRANSPOSE_TYPES);
    acsim_local dst[ACSIM_LIST_BLOCKS], src[ACSIM_LIST_BLOCKS];
    for (int i = 0; i < ACSIM_LIST_BLOCKS; i++) {
        dst[i] = acsim::view(dstList[i]);
        src[i] = acsim::view(srcList[i]);
    }
    acsim_transpose_views(acsim::dtype_of<T>, dst, src, params);
}

template <class T>
ACSIM_FORWARD void TransDataTo5HD(const uint64_t *dstList, const uint64_t *srcList, const TransDataTo5HDParams &params)
{
    ACSIM_TAKES(TransDataTo5HD, T, ACSIM_TRANSPOSE_TYPES);
    acsim_transpose_addresses(acsim::dtype_of<T>, dstList, srcList, params);
}

template <class T>
ACSIM_FORWARD void TransDataTo5HD(const LocalTensor<uint64_t> &dst, const LocalTensor<uint64_t> &src,
                                  const TransDataTo5HDParams &params)
{
    ACSIM_TAKES(TransDataTo5HD, T, ACSIM_TRANSPOSE_TYPES);
    acsim_transpose_listed(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src), params);
}
} // namespace AscendC
