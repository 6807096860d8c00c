// The high-level calls. Each comes with and without a temporary of the caller's.
#pragma once

#include "library_base.h"

#include <acsim/library.h>

namespace AscendC
{
// Counts known at compile time. Those left 0 come from the call.
struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t elements, uint32_t offsets, uint32_t scales, uint32_t tmpSize)
        : calcCount(elements), offsetCount(offsets), scaleCount(scales), workLocalSize(tmpSize)
    {
    }

    uint32_t calcCount;
    uint32_t offsetCount;
    uint32_t scaleCount;
    uint32_t workLocalSize;
};

inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};
} // namespace AscendC

namespace acsim
{
template <class T, const AscendC::AscendQuantConfig &config>
ACSIM_FORWARD void quant(acsim_local dst, acsim_local src, optional_view tmp, float scale, float offset, uint32_t count)
{
    constexpr bool fixed = config.calcCount != 0 && (config.workLocalSize != 0 || __NPU_ARCH__ == 3510);
    acsim_quant(half_or_float<T>(), dst, src, tmp, scale, offset, fixed ? config.calcCount : count);
}

template <class T, const AscendC::AscendQuantConfig &config>
ACSIM_FORWARD void quant(acsim_local dst, acsim_local src, optional_view tmp, acsim_channels channels, uint32_t count)
{
    if (config.calcCount != 0 && config.scaleCount != 0 &&
        (config.offsetCount != 0 || !channels.offsets || __NPU_ARCH__ == 2201)) {
        count = config.calcCount;
        channels.count = config.scaleCount;
        channels.offset_count = config.offsetCount != 0 ? config.offsetCount : config.scaleCount;
    }
    acsim_quant_channels(half_or_float<T>(), dst, src, tmp, &channels, count);
}
} // namespace acsim

// `parameters` follow the tensors, and `arguments` are what acsim::quant gets for them.
#define ACSIM_QUANT_WITH(tmp_parameter, tmp, parameters, arguments)                                                    \
    template <class T, bool isReuseSource = false, const AscendQuantConfig &config = ASCEND_QUANT_DEFAULT_CFG>         \
    ACSIM_FORWARD void AscendQuant(const LocalTensor<int8_t> &dst, const LocalTensor<T> &src,                          \
                                   ACSIM_UNWRAP tmp_parameter ACSIM_UNWRAP parameters)                                 \
    {                                                                                                                  \
        acsim::quant<T, config>(acsim::view(dst), acsim::view(src), tmp, ACSIM_UNWRAP arguments);                      \
    }
#define ACSIM_QUANT(parameters, arguments)                                                                             \
    ACSIM_QUANT_WITH((const LocalTensor<uint8_t> &sharedTmpBuffer, ), sharedTmpBuffer, parameters, arguments)          \
    ACSIM_QUANT_WITH((), {}, parameters, arguments)

namespace AscendC
{
ACSIM_QUANT((float scale, float offset, uint32_t calCount), (scale, offset, calCount))
ACSIM_QUANT((float scale, float offset), (scale, offset, src.GetSize()))
ACSIM_QUANT((const LocalTensor<T> &scales, T offset, uint32_t scaleCount, uint32_t calCount),
            ({acsim::view(scales), scaleCount, nullptr, 0, static_cast<float>(offset), false}, calCount))
ACSIM_QUANT((const LocalTensor<T> &scales, T offset),
            ({acsim::view(scales), scales.GetSize(), nullptr, 0, static_cast<float>(offset), false}, src.GetSize()))
ACSIM_QUANT((const LocalTensor<T> &scales, const LocalTensor<T> &offsets, uint32_t scaleCount, uint32_t offsetCount,
             uint32_t calCount),
            ({acsim::view(scales), scaleCount, acsim::optional_view(offsets), offsetCount, 0, false}, calCount))
ACSIM_QUANT((const LocalTensor<T> &scales, const LocalTensor<T> &offsets),
            ({acsim::view(scales), scales.GetSize(), acsim::optional_view(offsets), offsets.GetSize(), 0, false},
             src.GetSize()))

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
ACSIM_FORWARD void Sum(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                       const LocalTensor<uint8_t> &sharedTmpBuffer, const SumParams &params)
{
    acsim_sum(acsim::half_or_float<T>(), acsim::view(dst), acsim::view(src), acsim::optional_view(sharedTmpBuffer),
              params.outter, params.inner, params.n);
}

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
ACSIM_FORWARD void Sum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const SumParams &params)
{
    acsim_sum(acsim::half_or_float<T>(), acsim::view(dst), acsim::view(src), nullptr, params.outter, params.inner,
              params.n);
}

template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>
ACSIM_FORWARD void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                       const LocalTensor<uint8_t> &sharedTmpBuffer, uint32_t calCount)
{
    acsim_exp_taylor(acsim::half_or_float<T>(), acsim::view(dst), acsim::view(src),
                     acsim::optional_view(sharedTmpBuffer), taylorExpandLevel, isReuseSource, calCount);
}

template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>
ACSIM_FORWARD void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src, uint32_t calCount)
{
    acsim_exp_taylor(acsim::half_or_float<T>(), acsim::view(dst), acsim::view(src), nullptr, taylorExpandLevel,
                     isReuseSource, calCount);
}
} // namespace AscendC

#undef ACSIM_QUANT
#undef ACSIM_QUANT_WITH
