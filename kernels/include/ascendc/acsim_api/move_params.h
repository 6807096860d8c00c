// The parameter blocks of data movement.
#pragma once

#include "tensor.h"

#include <acsim/move.h>

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

namespace acsim
{
// dav-3510 widened several fields.
#if __NPU_ARCH__ == 3510
using byte_gap = int64_t;
using nz_size = uint32_t;
using nz_stride = uint64_t;
#else
using byte_gap = uint32_t;
using nz_size = uint16_t;
using nz_stride = uint16_t;
#endif
} // namespace acsim

namespace AscendC
{
enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };
enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};

// The device's fields have 16 bits. These have 32, so that a value too large is reported and not cut short.
struct DataCopyParams {
    DataCopyParams() = default;
    constexpr DataCopyParams(uint32_t count, uint32_t length, uint32_t src_gap, uint32_t dst_gap)
        : blockCount(count), blockLen(length), srcGap(src_gap), dstGap(dst_gap)
    {
    }
    uint32_t blockCount = 1;
    uint32_t blockLen = 0;
    union {
        uint32_t srcGap = 0;
        uint32_t srcStride;
    };
    union {
        uint32_t dstGap = 0;
        uint32_t dstStride;
    };
};

struct DataCopyExtParams {
    uint32_t blockCount = 1;
    uint32_t blockLen = 0;
    acsim::byte_gap srcStride = 0;
    acsim::byte_gap dstStride = 0;
    uint32_t rsv = 0;
    DataCopyExtParams() = default;
    constexpr DataCopyExtParams(uint32_t count, uint32_t length, acsim::byte_gap src_gap, acsim::byte_gap dst_gap,
                                uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved)
    {
    }
};

template <class T> struct DataCopyPadExtParams {
    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
    DataCopyPadExtParams() = default;
    constexpr DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value)
    {
    }
};

// Its paddingValue holds an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

// These take effect only on paths through L0C.
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;
    DataCopyEnhancedParams() = default;
    constexpr DataCopyEnhancedParams(BlockMode block, DeqScale scale, uint64_t value, uint8_t store, bool relu,
                                     pad_t pad, uint64_t pad_value)
        : blockMode(block), deqScale(scale), deqValue(value), sidStoreMode(store), isRelu(relu), padMode(pad),
          padValue(pad_value)
    {
    }
};

struct SliceInfo {
    uint32_t startIndex = 0;
    uint32_t endIndex = 31;
    uint32_t stride = 0;
    uint32_t burstLen = 32;
    uint32_t shapeValue = 0;
    SliceInfo() = default;
    constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t burst, uint32_t extent = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(burst), shapeValue(extent)
    {
    }
};

struct Nd2NzParams {
    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    acsim::nz_size dValue = 0;
    acsim::nz_stride srcNdMatrixStride = 0;
    acsim::nz_stride srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    acsim::nz_size dstNzMatrixStride = 0;
    Nd2NzParams() = default;
    constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, acsim::nz_size columns, acsim::nz_stride src_matrix,
                          acsim::nz_stride src_row, uint16_t dst_column, uint16_t dst_row, acsim::nz_size dst_matrix)
        : ndNum(matrices), nValue(rows), dValue(columns), srcNdMatrixStride(src_matrix), srcDValue(src_row),
          dstNzC0Stride(dst_column), dstNzNStride(dst_row), dstNzMatrixStride(dst_matrix)
    {
    }
};

struct Nz2NdParamsFull {
    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
    Nz2NdParamsFull() = default;
    constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t src_matrix,
                              uint16_t src_column, uint16_t dst_row, uint16_t dst_matrix)
        : ndNum(matrices), nValue(rows), dValue(columns), srcNdMatrixStride(src_matrix), srcNStride(src_column),
          dstDStride(dst_row), dstNdMatrixStride(dst_matrix)
    {
    }
};

struct CopyRepeatParams {
    uint16_t dstStride = 0;
    uint16_t srcStride = 0;
    uint16_t dstRepeatSize = 8;
    uint16_t srcRepeatSize = 8;
    CopyRepeatParams() = default;
    constexpr CopyRepeatParams(uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat)
        : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat)
    {
    }
};

struct LoopModeParams {
    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;
    LoopModeParams() = default;
    constexpr LoopModeParams(uint32_t size1, uint32_t size2, uint64_t src1, uint64_t dst1, uint64_t src2, uint64_t dst2)
        : loop1Size(size1), loop2Size(size2), loop1SrcStride(src1), loop1DstStride(dst1), loop2SrcStride(src2),
          loop2DstStride(dst2)
    {
    }
};

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = ACSIM_NDDMA_UNSET;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;
};

template <uint8_t dim> struct NdDmaLoopInfo {
    static_assert(dim >= 1 && dim <= ACSIM_NDDMA_MAX_DIMENSIONS, "NDDMA takes 1 to 5 dimensions");
    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {};
    uint32_t loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {};
    uint8_t loopRpSize[dim] = {};
};

template <class T, uint8_t dim> struct NdDmaParams {
    NdDmaLoopInfo<dim> loopInfo;
    T constantValue;
};

inline constexpr NdDmaConfig kDefaultNdDmaConfig{}, kDefaultMultiCopyConfig{};
using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim> using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <class T, uint8_t dim> using MultiCopyParams = NdDmaParams<T, dim>;
} // namespace AscendC
