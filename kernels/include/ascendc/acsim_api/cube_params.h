// The parameter blocks of the cube unit. Counts and strides are wider than the device's fields, so that a value too
// large is reported and not cut short.
#pragma once

#include "tensor.h"

#include <acsim/cube.h>

#define ACSIM_AS_QUANT_MODE(name, value, from, to, parameter) name = ACSIM_##name,
enum QuantMode_t { NoQuant, ACSIM_QUANT_MODES(ACSIM_AS_QUANT_MODE) };
#undef ACSIM_AS_QUANT_MODE

namespace AscendC
{
constexpr int32_t PAD_SIZE = 4;

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };
enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct LoadData2DParams {
    uint32_t startIndex = 0, repeatTimes = 0, srcStride = 0;
    uint8_t sid = 0;
    uint32_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;
    LoadData2DParams() = default;
    constexpr LoadData2DParams(uint32_t start, uint32_t repeats, uint32_t src_stride, uint8_t stream, uint32_t dst_gap,
                               bool transpose, uint8_t descending)
        : startIndex(start), repeatTimes(repeats), srcStride(src_stride), sid(stream), dstGap(dst_gap),
          ifTranspose(transpose), addrMode(descending)
    {
    }
};
using LoadData2dParams = LoadData2DParams;

// For dav-3510. Programs for both chips name it in code that dav-2201 never runs.
struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
    uint32_t startIndex = 0, repeatTimes = 0, srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
    LoadData2dTransposeParams() = default;
    constexpr LoadData2dTransposeParams(uint32_t start, uint32_t repeats, uint32_t src_stride, uint32_t dst_gap,
                                        uint32_t fractal_gap, uint8_t descending = 0)
        : startIndex(start), repeatTimes(repeats), srcStride(src_stride), dstGap(dst_gap), dstFracGap(fractal_gap),
          addrMode(descending)
    {
    }
};

template <class T> struct LoadData3DParamsV1 {
    static_assert(sizeof(T) == 0, "only older chips have LoadData3DParamsV1; use LoadData3DParamsV2");
};

template <class T> struct LoadData3DParamsV2 {
    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0;
    uint32_t channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue = 0;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    LoadData3DParamsV2() = default;
    constexpr LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint32_t channels,
                                 uint32_t columns, uint32_t rows, uint32_t first_column, uint32_t first_row,
                                 uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h,
                                 uint8_t dilation_w, uint8_t dilation_h, bool transpose, bool small_k, T padding,
                                 bool wider = false, bool higher = false, bool second_map = false)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(height), l1W(width), channelSize(channels),
          kExtension(columns), mExtension(rows), kStartPt(first_column), mStartPt(first_row), strideW(stride_w),
          strideH(stride_h), filterW(filter_w), filterH(filter_h), dilationFilterW(dilation_w),
          dilationFilterH(dilation_h), enTranspose(transpose), enSmallK(small_k), padValue(padding), filterSizeW(wider),
          filterSizeH(higher), fMatrixCtrl(second_map)
    {
    }
};

struct LoadData3DParamsV2Pro {
    uint32_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x10101010101;
    LoadData3DParamsV2Pro() = default;
    constexpr LoadData3DParamsV2Pro(uint32_t channels, bool transpose, bool small_k, bool wider, bool higher,
                                    bool second_map, uint64_t part, uint64_t filter)
        : channelSize(channels), enTranspose(transpose), enSmallK(small_k), filterSizeW(wider), filterSizeH(higher),
          fMatrixCtrl(second_map), extConfig(part), filterConfig(filter)
    {
    }
};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
    constexpr IsResetLoad3dConfig(bool map, bool padding) : isSetFMatrix(map), isSetPadding(padding) {}
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

struct LoadDataRepeatParam {
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0, reserved = 0;
    LoadDataRepeatParam() = default;
    constexpr LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode)
    {
    }
};

template <class T> struct InitConstValueParams {
    uint32_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
    InitConstValueParams() = default;
    constexpr InitConstValueParams(uint32_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
    constexpr InitConstValueParams(uint32_t repeats, uint32_t blocks, uint32_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value)
    {
    }
};

struct MmadParams {
    uint32_t m = 0, n = 0, k = 0;
    bool isBias = false;
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
    MmadParams() = default;
    // The chip ignores the last four.
    constexpr MmadParams(uint32_t rows, uint32_t columns, uint32_t depth, bool accumulate, int32_t, bool, bool, bool)
        : m(rows), n(columns), k(depth), isBias(accumulate)
    {
    }
    constexpr MmadParams(uint32_t rows, uint32_t columns, uint32_t depth, uint8_t flag, bool from_bias, bool from_zero)
        : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixSource(from_bias), cmatrixInitVal(from_zero)
    {
    }
};

struct FixpipeConfig {
    CO2Layout format;
    constexpr FixpipeConfig(CO2Layout layout, bool = false, bool = false) : format(layout) {}
};
inline constexpr FixpipeConfig CFG_NZ = CO2Layout::NZ, CFG_ROW_MAJOR = CO2Layout::ROW_MAJOR,
                               CFG_COLUMN_MAJOR = CO2Layout::COLUMN_MAJOR;

struct FixpipeParamsV220 {
    uint32_t nSize = 0, mSize = 0, srcStride = 0, dstStride = 0;
    bool reluEn = false;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint32_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
    FixpipeParamsV220() = default;
    constexpr FixpipeParamsV220(uint32_t columns, uint32_t rows, uint32_t src_stride, uint32_t dst_stride, bool relu)
        : nSize(columns), mSize(rows), srcStride(src_stride), dstStride(dst_stride), reluEn(relu)
    {
    }
    constexpr FixpipeParamsV220(uint32_t columns, uint32_t rows, uint32_t src_stride, uint32_t dst_stride, bool relu,
                                QuantMode_t mode, int64_t scalar, uint32_t matrices, uint32_t src_matrix,
                                uint32_t dst_matrix, uint8_t flag, bool split = false)
        : nSize(columns), mSize(rows), srcStride(src_stride), dstStride(dst_stride), reluEn(relu), quantPre(mode),
          deqScalar(scalar), ndNum(matrices), srcNdStride(src_matrix), dstNdStride(dst_matrix), unitFlag(flag),
          isChannelSplit(split)
    {
    }
};
using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct DataCopyCO12DstParams {
    uint8_t sid = 0;
    uint32_t nSize = 0, mSize = 0, dstStride = 0, srcStride = 0;
    uint8_t unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
    DataCopyCO12DstParams() = default;
    constexpr DataCopyCO12DstParams(uint32_t columns, uint32_t rows, uint32_t dst_stride, uint32_t src_stride,
                                    QuantMode_t mode, uint8_t relu, bool split, bool row_major)
        : nSize(columns), mSize(rows), dstStride(dst_stride), srcStride(src_stride), quantPre(mode), reluPre(relu),
          channelSplit(split), nz2ndEn(row_major)
    {
    }
};

// Fixpipe's older parameters, which describe bursts.
struct QuantParams {
    QuantMode_t quantPre;
    uint64_t deqScalar;
    constexpr QuantParams(QuantMode_t mode = NoQuant, uint64_t scalar = 0) : quantPre(mode), deqScalar(scalar) {}
};

struct Nz2NdParams {
    bool nz2ndEn = false;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
    Nz2NdParams() = default;
    constexpr Nz2NdParams(bool on, uint16_t matrices, uint16_t src_matrix, uint16_t dst_matrix, uint16_t columns)
        : nz2ndEn(on), ndNum(matrices), srcNdStride(src_matrix), dstNdStride(dst_matrix), originalNSize(columns)
    {
    }
};

template <class T = int32_t> struct FixpipeParams {
    uint16_t cburstNum = 1, burstLen = 1, srcStride = 0;
    uint32_t dstStride = 0;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
    FixpipeParams() = default;
    constexpr FixpipeParams(uint16_t count, uint16_t length, uint16_t src_gap, uint32_t dst_gap)
        : cburstNum(count), burstLen(length), srcStride(src_gap), dstStride(dst_gap)
    {
    }
};
} // namespace AscendC
