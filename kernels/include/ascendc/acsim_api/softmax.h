// The SoftMax family.
#pragma once

#include "library_base.h"
#include "norm_tilings.h"

namespace AscendC
{
enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    constexpr SoftmaxConfig(bool checksTiling, uint32_t rows = 0, uint32_t length = 0,
                            SoftmaxMode outputMode = SoftmaxMode::SOFTMAX_NORMAL)
        : isCheckTiling(checksTiling), oriSrcM(rows), oriSrcK(length), mode(outputMode)
    {
    }

    bool isCheckTiling;
    uint32_t oriSrcM;
    uint32_t oriSrcK;
    SoftmaxMode mode;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375;
};

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo &shapeInfo, uint32_t dataTypeSize1,
                                                 uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                 bool isUpdate = false, bool isBasicBlock = false,
                                                 bool isDataFormatNZ = false, bool isFlashOutputBrc = false)
{
    const acsim_softmax_tiling made = acsim_softmax_split({ACSIM_SOFTMAX_FLASH_V2, dataTypeSize1, dataTypeSize2,
                                                           isUpdate, isBasicBlock, isFlashOutputBrc, isDataFormatNZ},
                                                          shapeInfo.srcM, shapeInfo.srcK, localWorkSpaceSize);
#define ACSIM_AS_COPY(type, name) made.name,
    return {ACSIM_SOFTMAX_FIELDS(ACSIM_AS_COPY)};
#undef ACSIM_AS_COPY
}
} // namespace AscendC

namespace acsim
{
// U is the type of the sums and maxima.
template <class T, class U>
constexpr acsim_softmax_form softmax_form(acsim_softmax_kind kind, bool nz, bool update = false,
                                          bool basic_block = false, bool compact = false)
{
    static_assert(half_or_float<T>() == half_or_float<U>() || dtype_of<U> == ACSIM_F32,
                  "sums and maxima are float or of the source's type");
    return {kind, bits_of<T> / 8, bits_of<U> / 8, update, basic_block, compact && !nz, nz};
}

// The result points into `tmp` and `tiling`.
template <class Tiling, class Info>
ACSIM_FORWARD acsim_softmax_setup softmax_setup(acsim_softmax_form form, const AscendC::ShapeInfo &own,
                                                const Info &info, const Tiling &tiling, const optional_view &tmp,
                                                const AscendC::SoftmaxConfig &config = AscendC::SOFTMAX_DEFAULT_CFG)
{
    return {form,
            info.srcM && info.srcK
                ? acsim_softmax_shape{info.srcM, info.srcK, info.oriSrcK}
                : acsim_softmax_flatten(own.shape, own.shapeDim, own.originalShape, own.originalShapeDim),
            config.oriSrcM ? config.oriSrcK : 0,
            !config.isCheckTiling,
            twin(tiling),
            tmp};
}
} // namespace acsim

#define ACSIM_UB_OF(T) const LocalTensor<T> &
#define ACSIM_SOFTMAX_INFO const SoftMaxShapeInfo &info = {}
#define ACSIM_SOFTMAX_CONFIG const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define ACSIM_FLASH_STATE                                                                                              \
    {                                                                                                                  \
        acsim::view(sum), acsim::view(max), acsim::view(expMax), acsim::view(inSum), acsim::view(inMax)                \
    }
#define ACSIM_V2_SETUP(U, tmp)                                                                                         \
    acsim::softmax_setup(acsim::softmax_form<T, U>(ACSIM_SOFTMAX_FLASH_V2, isDataFormatNZ, isUpdate, isBasicBlock,     \
                                                   config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC),            \
                         src.GetShapeInfo(), info, tiling, tmp, config)

#define ACSIM_WITH_SUMS(Name, KIND, TMP, tmp)                                                                          \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,             \
              ACSIM_SOFTMAX_CONFIG, class U>                                                                           \
    ACSIM_FORWARD void Name(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(U) sum, ACSIM_UB_OF(U) max, ACSIM_UB_OF(T) src,            \
                            ACSIM_UNWRAP TMP const SoftMaxTiling &tiling, ACSIM_SOFTMAX_INFO)                          \
    {                                                                                                                  \
        acsim_softmax(acsim::softmax_setup(acsim::softmax_form<T, U>(KIND, isDataFormatNZ), src.GetShapeInfo(), info,  \
                                           tiling, tmp, config),                                                       \
                      acsim::view(dst), acsim::optional_view(sum), acsim::optional_view(max), acsim::view(src));       \
    }

#define ACSIM_SOFTMAX_CALLS(TMP, tmp)                                                                                  \
    ACSIM_WITH_SUMS(SoftMax, ACSIM_SOFTMAX, TMP, tmp)                                                                  \
    ACSIM_WITH_SUMS(SimpleSoftMax, ACSIM_SOFTMAX_SIMPLE, TMP, tmp)                                                     \
                                                                                                                       \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false, ACSIM_SOFTMAX_CONFIG>                    \
    ACSIM_FORWARD void SoftMax(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(T) src, ACSIM_UNWRAP TMP const SoftMaxTiling &tiling,   \
                               ACSIM_SOFTMAX_INFO)                                                                     \
    {                                                                                                                  \
        acsim_softmax(acsim::softmax_setup(acsim::softmax_form<T, float>(ACSIM_SOFTMAX, false), src.GetShapeInfo(),    \
                                           info, tiling, tmp, config),                                                 \
                      acsim::view(dst), nullptr, nullptr, acsim::view(src));                                           \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false, class U>                                 \
    ACSIM_FORWARD void SoftmaxFlash(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(U) sum, ACSIM_UB_OF(U) max, ACSIM_UB_OF(T) src,    \
                                    ACSIM_UB_OF(T) expMax, ACSIM_UB_OF(U) inSum, ACSIM_UB_OF(U) inMax,                 \
                                    ACSIM_UNWRAP TMP const SoftMaxTiling &tiling, bool isUpdate = false,               \
                                    ACSIM_SOFTMAX_INFO)                                                                \
    {                                                                                                                  \
        acsim_softmax_flash(acsim::softmax_setup(acsim::softmax_form<T, U>(ACSIM_SOFTMAX_FLASH, false, isUpdate),      \
                                                 src.GetShapeInfo(), info, tiling, tmp),                               \
                            acsim::view(dst), acsim::view(src), ACSIM_FLASH_STATE, nullptr);                           \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,                   \
              bool isDataFormatNZ = false, ACSIM_SOFTMAX_CONFIG, class U>                                              \
    ACSIM_FORWARD void SoftmaxFlashV2(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(U) sum, ACSIM_UB_OF(U) max, ACSIM_UB_OF(T) src,  \
                                      ACSIM_UB_OF(T) expMax, ACSIM_UB_OF(U) inSum, ACSIM_UB_OF(U) inMax,               \
                                      ACSIM_UNWRAP TMP const SoftMaxTiling &tiling, ACSIM_SOFTMAX_INFO)                \
    {                                                                                                                  \
        acsim_softmax_flash(ACSIM_V2_SETUP(U, tmp), acsim::view(dst), acsim::view(src), ACSIM_FLASH_STATE, nullptr);   \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,                   \
              bool isDataFormatNZ = false, ACSIM_SOFTMAX_CONFIG>                                                       \
    ACSIM_FORWARD void SoftmaxFlashV2(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(T) outReduceMax, ACSIM_UB_OF(T) sum,             \
                                      ACSIM_UB_OF(T) max, ACSIM_UB_OF(T) src, ACSIM_UB_OF(T) expMax,                   \
                                      ACSIM_UB_OF(T) inSum, ACSIM_UB_OF(T) inMax,                                      \
                                      ACSIM_UNWRAP TMP const SoftMaxTiling &tiling, ACSIM_SOFTMAX_INFO)                \
    {                                                                                                                  \
        static_assert(!isDataFormatNZ, "with outReduceMax the format is ND");                                          \
        acsim_softmax_flash(ACSIM_V2_SETUP(T, tmp), acsim::view(dst), acsim::view(src), ACSIM_FLASH_STATE,             \
                            acsim::optional_view(outReduceMax));                                                       \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, class U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,          \
              bool isDataFormatNZ = false, ACSIM_SOFTMAX_CONFIG>                                                       \
    ACSIM_FORWARD void SoftmaxFlashV3(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(U) mean, ACSIM_UB_OF(U) sum, ACSIM_UB_OF(U) max, \
                                      ACSIM_UB_OF(T) src, ACSIM_UB_OF(T) expMax, ACSIM_UB_OF(U) inMean,                \
                                      ACSIM_UB_OF(U) inSum, ACSIM_UB_OF(U) inMax,                                      \
                                      ACSIM_UNWRAP TMP const SoftMaxTiling &tiling, const SoftMaxParams &params)       \
    {                                                                                                                  \
        static_assert(acsim::dtype_of<T> == ACSIM_F16 && acsim::dtype_of<U> == ACSIM_F32,                              \
                      "SoftmaxFlashV3 takes half, with float statistics");                                             \
        acsim_softmax_flash_v3(                                                                                        \
            acsim::softmax_setup(acsim::softmax_form<T, U>(ACSIM_SOFTMAX_FLASH_V3, false, isUpdate),                   \
                                 src.GetShapeInfo(), params, tiling, tmp),                                             \
            acsim::view(dst), acsim::view(src), ACSIM_FLASH_STATE,                                                     \
            {acsim::view(mean), acsim::view(inMean), params.loopCnt, params.splitMeanCnt, params.alpha});              \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>                                        \
    ACSIM_FORWARD void SoftmaxGrad(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(T) grad, ACSIM_UB_OF(T) src,                        \
                                   ACSIM_UNWRAP TMP const SoftMaxTiling &tiling, bool isFront = false,                 \
                                   ACSIM_SOFTMAX_INFO)                                                                 \
    {                                                                                                                  \
        const acsim_softmax_kind kind = isFront ? ACSIM_SOFTMAX_GRAD_FRONT : ACSIM_SOFTMAX_GRAD;                       \
        acsim_softmax_grad(acsim::softmax_setup(acsim::softmax_form<T, T>(kind, isDataFormatNZ), src.GetShapeInfo(),   \
                                                info, tiling, tmp),                                                    \
                           acsim::view(dst), acsim::view(grad), acsim::view(src));                                     \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isBasicBlock = false, bool isDataFormatNZ = false>                                         \
    ACSIM_FORWARD void SoftmaxGradFront(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(T) grad, ACSIM_UB_OF(T) src,                   \
                                        ACSIM_UNWRAP TMP const SoftMaxTiling &tiling, ACSIM_SOFTMAX_INFO)              \
    {                                                                                                                  \
        acsim_softmax_grad(acsim::softmax_setup(acsim::softmax_form<T, T>(ACSIM_SOFTMAX_GRAD_FRONT, isDataFormatNZ),   \
                                                src.GetShapeInfo(), info, tiling, tmp),                                \
                           acsim::view(dst), acsim::view(grad), acsim::view(src));                                     \
    }

namespace AscendC
{
ACSIM_SOFTMAX_CALLS((ACSIM_UB_OF(uint8_t) sharedTmpBuffer, ), acsim::optional_view(sharedTmpBuffer))
ACSIM_SOFTMAX_CALLS((), acsim::optional_view())

template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>
ACSIM_FORWARD void LogSoftMax(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(T) sum, ACSIM_UB_OF(T) max, ACSIM_UB_OF(T) src,
                              ACSIM_UB_OF(uint8_t) sharedTmpBuffer, const LogSoftMaxTiling &tiling, ACSIM_SOFTMAX_INFO)
{
    acsim_softmax(acsim::softmax_setup(acsim::softmax_form<T, T>(ACSIM_SOFTMAX_LOG, isDataFormatNZ), src.GetShapeInfo(),
                                       info, tiling, sharedTmpBuffer),
                  acsim::view(dst), acsim::optional_view(sum), acsim::optional_view(max), acsim::view(src));
}

template <class T1, class T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
ACSIM_FORWARD bool AdjustSoftMaxRes(ACSIM_UB_OF(T1) softMaxRes, ACSIM_UB_OF(T2) maxTensor, uint32_t from, T1 to,
                                    const SoftMaxShapeInfo &info)
{
    acsim_softmax_form form =
        acsim::softmax_form<T1, T1>(ACSIM_SOFTMAX, isDataFormatNZ, false, false, stepSizeMode != 0);
    form.sum_size = acsim::softmax_form<T2, T2>(ACSIM_SOFTMAX, false).size;
    return acsim_softmax_adjust(form, {info.srcM, info.srcK, info.oriSrcK}, acsim::view(softMaxRes),
                                acsim::view(maxTensor), from, static_cast<float>(to));
}
} // namespace AscendC

#undef ACSIM_SOFTMAX_CONFIG
#undef ACSIM_FLASH_STATE
#undef ACSIM_UB_OF
#undef ACSIM_SOFTMAX_INFO
#undef ACSIM_SOFTMAX_CALLS
#undef ACSIM_V2_SETUP
#undef ACSIM_WITH_SUMS
