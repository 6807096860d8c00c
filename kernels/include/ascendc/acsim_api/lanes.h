// Masks, repeats and strides.
#pragma once

#include "tensor.h"

#include <acsim/lanes.h>

namespace AscendC
{
enum class MaskMode : uint8_t { NORMAL, COUNTER };

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

// Strides that have 8 bits on the device have 16 here, so that one too large is reported and not cut short.
struct UnaryRepeatParams {
    constexpr UnaryRepeatParams() = default;
    ACSIM_FORWARD constexpr UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep,
                                              bool inHalves = false)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep), halfBlock(inHalves)
    {
    }

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint16_t dstRepStride = 8, srcRepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct BinaryRepeatParams {
    constexpr BinaryRepeatParams() = default;
    ACSIM_FORWARD constexpr BinaryRepeatParams(uint16_t dstBlk, uint16_t src0Blk, uint16_t src1Blk, uint16_t dstRep,
                                               uint16_t src0Rep, uint16_t src1Rep)
        : dstBlkStride(dstBlk), src0BlkStride(src0Blk), src1BlkStride(src1Blk), dstRepStride(dstRep),
          src0RepStride(src0Rep), src1RepStride(src1Rep)
    {
    }

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint16_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

ACSIM_FORWARD void SetMaskCount()
{
    acsim_set_mask_count();
}

ACSIM_FORWARD void SetMaskNorm()
{
    acsim_set_mask_norm();
}

ACSIM_FORWARD void ResetMask()
{
    acsim_reset_mask();
}

template <class T, MaskMode mode = MaskMode::NORMAL>
ACSIM_FORWARD void SetVectorMask(uint64_t maskHigh, uint64_t maskLow)
{
    acsim_set_vector_mask(maskHigh, maskLow);
}

template <class T, MaskMode mode = MaskMode::NORMAL> ACSIM_FORWARD void SetVectorMask(int32_t len)
{
    if constexpr (mode == MaskMode::COUNTER)
        acsim_set_vector_mask(0, len);
    else
        acsim_set_vector_mask_first(len, acsim::bits_of<T>);
}
} // namespace AscendC

namespace acsim
{
// A mask parameter of either kind: a number of lanes, or an array of bits.
struct mask {
    acsim_lanes selection;

    ACSIM_FORWARD mask(uint64_t count) : selection{ACSIM_LANES_FIRST, 0, {static_cast<int64_t>(count)}} {}
    template <class Word, require<sizeof(Word) == sizeof(uint64_t)> = 0>
    ACSIM_FORWARD mask(const Word *bits) : selection{ACSIM_LANES_BITS, 0, {}}
    {
        selection.bits = reinterpret_cast<const uint64_t *>(bits);
    }
};

template <bool isSetMask = true> ACSIM_FORWARD acsim_lanes lanes(mask given, int32_t repeats)
{
    given.selection.repeats = repeats;
    if (!isSetMask)
        given.selection.form = ACSIM_LANES_CURRENT;
    return given.selection;
}

// Only dav-2201 lets the core's mask stand in for a count.
template <bool isSetMask = true> ACSIM_FORWARD acsim_lanes counted(int64_t count)
{
    return {isSetMask || on_3510<> ? ACSIM_LANES_COUNT : ACSIM_LANES_CURRENT, 1, {count}};
}

template <class T>
ACSIM_FORWARD acsim_strided strided(const AscendC::LocalTensor<T> &tensor, int32_t block_stride = 1,
                                    int32_t repeat_stride = 8)
{
    return {view(tensor), block_stride, repeat_stride};
}
} // namespace acsim

// The operand called `name`, with its strides from `repeatParams`.
#define ACSIM_STRIDED(name) acsim::strided(name, repeatParams.name##BlkStride, repeatParams.name##RepStride)
