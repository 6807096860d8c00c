// DataCopy and DataCopyPad.
#pragma once

#include "lanes.h"
#include "move_params.h"

namespace acsim
{

// Copies see packed four-bit elements as bytes.
template <class T> constexpr uint32_t unit_size = bits_of<T> < 8 ? 1 : bits_of<T> / 8;
template <class T> constexpr uint32_t per_unit = bits_of<T> < 8 ? 2 : 1;

template <class T> ACSIM_FORWARD T from_raw_bits(uint64_t bits)
{
    T value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

template <class Params> ACSIM_FORWARD acsim_bursts bursts_of(const Params &params)
{
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride,
            std::is_same_v<Params, AscendC::DataCopyParams>};
}

template <class T, AscendC::PaddingMode mode> constexpr bool is_compact()
{
    static_assert(mode == AscendC::PaddingMode::Normal || on_3510<T>, "dav-2201 has no PaddingMode::Compact");
    return mode == AscendC::PaddingMode::Compact;
}

template <class Tensor> ACSIM_FORWARD acsim_slicing slicing_of(const Tensor &tensor, const AscendC::SliceInfo *slices)
{
    static_assert(sizeof *slices == sizeof(acsim_slice));
    return {reinterpret_cast<const acsim_slice *>(slices),
            tensor.shapeInfo_.shapeDim ? tensor.shapeInfo_.shape : nullptr};
}
} // namespace acsim

namespace AscendC
{
template <class T> ACSIM_FORWARD void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, uint32_t count)
{
    acsim_copy_in(acsim::view(dst), src.address_, acsim::unit_size<T>, count / acsim::per_unit<T>);
}

template <class T> ACSIM_FORWARD void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, uint32_t count)
{
    acsim_copy_out(dst.address_, acsim::view(src), acsim::unit_size<T>, count / acsim::per_unit<T>);
}

template <class T> ACSIM_FORWARD void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src, uint32_t count)
{
    acsim_copy_local(acsim::view(dst), acsim::view(src), acsim::unit_size<T>, count / acsim::per_unit<T>);
}

template <class T>
ACSIM_FORWARD void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const DataCopyParams &params)
{
    acsim_copy_in_blocks(acsim::view(dst), src.address_, acsim::unit_size<T>, acsim::bursts_of(params));
}

template <class T>
ACSIM_FORWARD void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &params)
{
    acsim_copy_out_blocks(dst.address_, acsim::view(src), acsim::unit_size<T>, acsim::bursts_of(params));
}

template <class T>
ACSIM_FORWARD void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &params)
{
    acsim_copy_local_blocks(acsim::view(dst), acsim::view(src), acsim::bursts_of(params));
}

template <class T, template <class> class Dst, template <class> class Src>
ACSIM_FORWARD void DataCopy(const Dst<T> &dst, const Src<T> &src, const DataCopyParams &params,
                            const DataCopyEnhancedParams &)
{
    DataCopy(dst, src, params);
}

template <class T>
ACSIM_FORWARD void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const SliceInfo dstSliceInfo[],
                            const SliceInfo srcSliceInfo[], uint32_t dimValue = 1)
{
    acsim_copy_in_slices(acsim::view(dst), src.address_, acsim::unit_size<T>, acsim::slicing_of(dst, dstSliceInfo),
                         acsim::slicing_of(src, srcSliceInfo), dimValue);
}

template <class T>
ACSIM_FORWARD void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const SliceInfo dstSliceInfo[],
                            const SliceInfo srcSliceInfo[], uint32_t dimValue = 1)
{
    acsim_copy_out_slices(dst.address_, acsim::view(src), acsim::unit_size<T>, acsim::slicing_of(dst, dstSliceInfo),
                          acsim::slicing_of(src, srcSliceInfo), dimValue);
}

template <class T, bool enableSmallC0 = false>
ACSIM_FORWARD void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const Nd2NzParams &p)
{
    static_assert(!enableSmallC0, "acsim does not implement enableSmallC0");
    const bool sixteen_columns = !acsim::on_3510<T> && acsim::dtype_of<T> == ACSIM_F32;
    const acsim_nd_to_nz layout = {p.ndNum,        p.nValue,        p.dValue,       p.srcNdMatrixStride,
                                   p.srcDValue,    p.dstNzC0Stride, p.dstNzNStride, p.dstNzMatrixStride,
                                   sixteen_columns};
    acsim_copy_in_nz(acsim::view(dst), src.address_, acsim::unit_size<T>, &layout);
}

template <class T>
ACSIM_FORWARD void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const Nz2NdParamsFull &p)
{
    static_assert(acsim::on_3510<T> || acsim::bits_of<T> == 16 || acsim::bits_of<T> == 32,
                  "dav-2201 converts Nz to ND only for 16-bit and 32-bit types");
    const acsim_nz_to_nd layout = {p.ndNum,      p.nValue,     p.dValue,           p.srcNdMatrixStride,
                                   p.srcNStride, p.dstDStride, p.dstNdMatrixStride};
    acsim_copy_out_nd(dst.address_, acsim::view(src), acsim::unit_size<T>, &layout);
}

template <class T, uint8_t dim, const NdDmaConfig &config = kDefaultNdDmaConfig>
ACSIM_FORWARD void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const NdDmaParams<T, dim> &params)
{
    static_assert(acsim::on_3510<T>, "dav-2201 has no NDDMA");
    const NdDmaLoopInfo<dim> &loops = params.loopInfo;
    const acsim_nddma layout = {dim,
                                loops.loopSrcStride,
                                loops.loopDstStride,
                                loops.loopSize,
                                loops.loopLpSize,
                                loops.loopRpSize,
                                config.loopLpSize,
                                config.loopRpSize,
                                config.isNearestValueMode,
                                acsim::raw_bits(params.constantValue)};
    acsim_copy_in_nddma(acsim::view(dst), src.address_, acsim::unit_size<T>, &layout);
}

// acsim's NDDMA has no cache.
ACSIM_FORWARD void NdDmaDci() {}

#define ACSIM_DATA_COPY_PAD(Params, PadParams)                                                                         \
    template <class T, PaddingMode mode = PaddingMode::Normal>                                                         \
    ACSIM_FORWARD void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const Params &params,        \
                                   const PadParams &pad)                                                               \
    {                                                                                                                  \
        acsim_copy_in_bytes(acsim::view(dst), src.address_, acsim::unit_size<T>, acsim::bursts_of(params),             \
                            {pad.leftPadding, pad.rightPadding, pad.isPad, acsim::is_compact<T, mode>(),               \
                             acsim::raw_bits(pad.paddingValue)});                                                      \
    }                                                                                                                  \
    template <class T, PaddingMode mode = PaddingMode::Normal>                                                         \
    ACSIM_FORWARD void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const Params &params)        \
    {                                                                                                                  \
        acsim_copy_out_bytes(dst.address_, acsim::view(src), acsim::unit_size<T>, acsim::bursts_of(params),            \
                             acsim::is_compact<T, mode>());                                                            \
    }
ACSIM_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
ACSIM_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<PrimT<T>>)
#undef ACSIM_DATA_COPY_PAD

template <class T, bool isSetMask = true>
ACSIM_FORWARD void Copy(const LocalTensor<T> &dst, const LocalTensor<T> &src, acsim::mask mask, int32_t repeatTime,
                        const CopyRepeatParams &params)
{
    static_assert(acsim::on_3510<T> || acsim::bits_of<T> == 16 || acsim::bits_of<T> == 32,
                  "dav-2201 has Copy only for 16-bit and 32-bit types");
    acsim_copy_lanes(acsim::strided(dst, params.dstStride, params.dstRepeatSize),
                     acsim::strided(src, params.srcStride, params.srcRepeatSize), acsim::unit_size<T>,
                     acsim::lanes<isSetMask>(mask, repeatTime));
}

template <class T, bool = true>
ACSIM_FORWARD void Copy(const LocalTensor<T> &dst, const LocalTensor<T> &src, uint32_t count)
{
    static_assert(acsim::on_3510<T>, "dav-2201 has no Copy with a count");
    acsim_copy_lanes(acsim::strided(dst), acsim::strided(src), acsim::unit_size<T>,
                     acsim_count(count / acsim::per_unit<T>));
}

template <class T, TPosition = TPosition::MAX> ACSIM_FORWARD void SetPadValue(T paddingValue)
{
    acsim_set_pad_value(acsim::raw_bits(paddingValue));
}

template <class T> ACSIM_FORWARD void Fill(const GlobalTensor<T> &dst, uint64_t size, T value)
{
    acsim_fill_gm(dst.address_, sizeof(T), size, acsim::raw_bits(value), false);
}

template <class T> ACSIM_FORWARD void InitGlobalMemory(const GlobalTensor<T> &dst, uint64_t size, T value)
{
    Fill(dst, size, value);
}

template <class T> ACSIM_FORWARD void InitOutput(const GlobalTensor<T> &dst, uint32_t size, T value = 0)
{
    acsim_fill_gm(dst.address_, sizeof(T), size, acsim::raw_bits(value), true);
}

template <class Chip = void> ACSIM_FORWARD void SetLoopModePara(const LoopModeParams &p, DataCopyMVType type)
{
    static_assert(acsim::on_3510<Chip>, "dav-2201 has no loop mode");
    const acsim_copy_loops loops = {
        {p.loop1Size, p.loop2Size}, {p.loop1SrcStride, p.loop2SrcStride}, {p.loop1DstStride, p.loop2DstStride}};
    acsim_set_copy_loops(type == DataCopyMVType::OUT_TO_UB, &loops);
}

template <class Chip = void> ACSIM_FORWARD void ResetLoopModePara(DataCopyMVType type)
{
    static_assert(acsim::on_3510<Chip>, "dav-2201 has no loop mode");
    acsim_set_copy_loops(type == DataCopyMVType::OUT_TO_UB, nullptr);
}
} // namespace AscendC
