// The normalisations.
#pragma once

#include "library_base.h"
#include "norm_tilings.h"

#include <acsim/norm.h>

namespace AscendC
{
struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};

struct WelfordUpdateConfig {
    constexpr WelfordUpdateConfig(bool inPlace) : isInplace(inPlace) {}
    bool isInplace;
};

struct WelfordFinalizeConfig {
    constexpr WelfordFinalizeConfig(bool corrects) : isCorrection(corrects) {}
    bool isCorrection;
};

inline constexpr LayerNormConfig LNCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NOBETA = {ReducePattern::AR, -1, true, false};
inline constexpr NormalizeConfig NLCFG_NOGAMMA = {ReducePattern::AR, -1, false, true};
inline constexpr NormalizeConfig NLCFG_NOOPT = {ReducePattern::AR, -1, true, true};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {false};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {false};

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct NormalizePara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateParam {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t abComputeLength;
    float nRec;
};

struct WelfordFinalizePara {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t headCount;
    uint32_t headCountLength;
    uint32_t tailCount;
    uint32_t tailCountLength;
    float abRec;
    float rRec;
    float rRecWithCorrection = 0;
};
} // namespace AscendC

namespace acsim
{
template <class T> constexpr acsim_dtype normalised_type()
{
    if constexpr (__NPU_ARCH__ == 3510 && dtype_of<T> == ACSIM_BF16)
        return ACSIM_BF16;
    else
        return half_or_float<T>();
}

template <class T, class U, class Para, class Config>
ACSIM_FORWARD acsim_norm_rows norm_rows(const Para &para, const Config &config)
{
    static_assert(dtype_of<U> == dtype_of<T> || dtype_of<U> == ACSIM_F32,
                  "gamma and beta are float or of the source's type");
    return {para.aLength, para.rLength, para.rLengthWithPadding, dtype_of<U>, config.isNoGamma, config.isNoBeta};
}

template <const AscendC::WelfordFinalizeConfig &config>
ACSIM_FORWARD acsim_welford_counts welford_counts(const AscendC::WelfordFinalizePara &para)
{
    static_assert(!config.isCorrection || __NPU_ARCH__ == 3510, "only dav-3510 has isCorrection");
    return {para.rnLength,        para.abLength,  para.headCount,
            para.headCountLength, para.tailCount, para.tailCountLength,
            para.abRec,           para.rRec,      config.isCorrection ? para.rRecWithCorrection : para.rRec};
}
} // namespace acsim

#define ACSIM_UB_OF(T) const LocalTensor<T> &
#define ACSIM_NORM_TENSORS(S, W)                                                                                       \
    ACSIM_UB_OF(T)                                                                                                     \
    dst, ACSIM_UB_OF(S) mean, ACSIM_UB_OF(S) variance, ACSIM_UB_OF(T) src, ACSIM_UB_OF(W) gamma, ACSIM_UB_OF(W) beta
#define ACSIM_NORM(type, tmp)                                                                                          \
    {                                                                                                                  \
        acsim::type<T>(), acsim::view(dst), acsim::view(mean), acsim::view(variance), acsim::view(src),                \
            acsim::view(gamma), acsim::view(beta), tmp, static_cast<float>(epsilon), isReuseSource                     \
    }
#define ACSIM_WELFORD_TENSORS(U)                                                                                       \
    ACSIM_UB_OF(U) mean, ACSIM_UB_OF(U) variance, ACSIM_UB_OF(U) inMean, ACSIM_UB_OF(U) inVariance
#define ACSIM_WELFORD(tmp)                                                                                             \
    {                                                                                                                  \
        acsim::view(mean), acsim::view(variance), acsim::view(inMean), acsim::view(inVariance), tmp                    \
    }

#define ACSIM_NORM_CALLS(TMP, tmp)                                                                                     \
    template <class T, bool isReuseSource = false>                                                                     \
    ACSIM_FORWARD void LayerNorm(ACSIM_NORM_TENSORS(T, T), ACSIM_UNWRAP TMP T epsilon, const LayerNormTiling &tiling)  \
    {                                                                                                                  \
        acsim_layer_norm(ACSIM_NORM(half_or_float, tmp), acsim::twin(tiling));                                         \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false>                                          \
    ACSIM_FORWARD void BatchNorm(ACSIM_NORM_TENSORS(T, T), ACSIM_UNWRAP TMP T epsilon, const BatchNormTiling &tiling)  \
    {                                                                                                                  \
        acsim_batch_norm(ACSIM_NORM(half_or_float, tmp), acsim::twin(tiling));                                         \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isReuseSource = false>                                                                     \
    ACSIM_FORWARD void GroupNorm(ACSIM_NORM_TENSORS(T, T), ACSIM_UNWRAP TMP T epsilon, const GroupNormTiling &tiling)  \
    {                                                                                                                  \
        acsim_group_norm(ACSIM_NORM(half_or_float, tmp), acsim::twin(tiling));                                         \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false>                                          \
    ACSIM_FORWARD void DeepNorm(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(T) mean, ACSIM_UB_OF(T) variance, ACSIM_UB_OF(T) src,  \
                                ACSIM_UB_OF(T) gx, ACSIM_UB_OF(T) beta, ACSIM_UB_OF(T) gamma,                          \
                                ACSIM_UNWRAP TMP T alpha, T epsilon, const DeepNormTiling &tiling)                     \
    {                                                                                                                  \
        acsim_deep_norm(ACSIM_NORM(half_or_float, tmp), acsim::view(gx), static_cast<float>(alpha),                    \
                        acsim::twin(tiling));                                                                          \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isBasicBlock = false>                                                                      \
    ACSIM_FORWARD void RmsNorm(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(T) src, ACSIM_UB_OF(T) gamma,                           \
                               ACSIM_UNWRAP TMP T epsilon, const RmsNormTiling &tiling)                                \
    {                                                                                                                  \
        acsim_rms_norm(acsim::half_or_float<T>(), acsim::view(dst), acsim::view(src), acsim::view(gamma), tmp,         \
                       static_cast<float>(epsilon), acsim::twin(tiling));                                              \
    }                                                                                                                  \
                                                                                                                       \
    template <class U, class T, bool isReuseSource = false, const LayerNormConfig &config = LNCFG_NORM>                \
    ACSIM_FORWARD void LayerNorm(ACSIM_NORM_TENSORS(float, U), float epsilon,                                          \
                                 ACSIM_UNWRAP TMP const LayerNormPara &para, const LayerNormSeparateTiling &tiling)    \
    {                                                                                                                  \
        static_assert(!config.isOnlyOutput, "isOnlyOutput must be false");                                             \
        static_assert(config.isOutputRstd || __NPU_ARCH__ == 3510, "only dav-3510 gives the variance here");           \
        acsim_layer_norm_rows(ACSIM_NORM(normalised_type, tmp), acsim::norm_rows<T, U>(para, config),                  \
                              config.isOutputRstd, acsim::twin(tiling));                                               \
    }                                                                                                                  \
                                                                                                                       \
    template <class U, class T, bool isReuseSource = false, const NormalizeConfig &config = NLCFG_NORM>                \
    ACSIM_FORWARD void Normalize(ACSIM_UB_OF(T) dst, ACSIM_UB_OF(float) rstd, ACSIM_UB_OF(float) mean,                 \
                                 ACSIM_UB_OF(float) variance, ACSIM_UB_OF(T) src, ACSIM_UB_OF(U) gamma,                \
                                 ACSIM_UB_OF(U) beta, ACSIM_UNWRAP TMP float epsilon, const NormalizePara &para)       \
    {                                                                                                                  \
        static_assert(!config.isOnlyOutput && config.reducePattern == ReducePattern::AR,                               \
                      "isOnlyOutput must be false, and the pattern AR");                                               \
        acsim_normalize(ACSIM_NORM(normalised_type, tmp), acsim::norm_rows<T, U>(para, config), acsim::view(rstd));    \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isReuseSource = false>                                                                     \
    ACSIM_FORWARD void LayerNormGrad(ACSIM_UB_OF(T) dx, ACSIM_UB_OF(T) resForGamma, ACSIM_UB_OF(T) dy,                 \
                                     ACSIM_UB_OF(T) x, ACSIM_UB_OF(T) variance, ACSIM_UB_OF(T) mean,                   \
                                     ACSIM_UB_OF(T) gamma, ACSIM_UNWRAP TMP T epsilon,                                 \
                                     const LayerNormGradTiling &tiling, const LayerNormGradShapeInfo &info = {})       \
    {                                                                                                                  \
        acsim_layer_norm_grad({acsim::half_or_float<T>(), acsim::view(dx), acsim::view(resForGamma), acsim::view(dy),  \
                               acsim::view(x), acsim::view(variance), acsim::view(mean), acsim::view(gamma), tmp,      \
                               static_cast<float>(epsilon), isReuseSource, static_cast<uint32_t>(info.dataFormat)},    \
                              acsim::twin(tiling));                                                                    \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isReuseSource = false>                                                                     \
    ACSIM_FORWARD void LayerNormGradBeta(ACSIM_UB_OF(T) dgamma, ACSIM_UB_OF(T) dbeta, ACSIM_UB_OF(T) resForGamma,      \
                                         ACSIM_UB_OF(T) dy, ACSIM_UNWRAP TMP const LayerNormGradBetaTiling &tiling)    \
    {                                                                                                                  \
        acsim_layer_norm_grad_beta(acsim::half_or_float<T>(), acsim::view(dgamma), acsim::view(dbeta),                 \
                                   acsim::view(resForGamma), acsim::view(dy), tmp, acsim::twin(tiling));               \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, class U, bool isReuseSource = false, const WelfordUpdateConfig &config = WFUPDATE_DEFAULT_CFG>  \
    ACSIM_FORWARD void WelfordUpdate(ACSIM_WELFORD_TENSORS(U), ACSIM_UB_OF(T) x,                                       \
                                     ACSIM_UNWRAP TMP const WelfordUpdateParam &para)                                  \
    {                                                                                                                  \
        static_assert(acsim::dtype_of<U> == ACSIM_F32, "means and variances are float");                               \
        acsim_welford_update(                                                                                          \
            ACSIM_WELFORD(tmp), acsim::normalised_type<T>(), acsim::view(x),                                           \
            {para.rnLength, para.abLength, para.abComputeLength, para.nRec, config.isInplace, isReuseSource});         \
    }                                                                                                                  \
                                                                                                                       \
    template <bool isReuseSource = false, const WelfordFinalizeConfig &config = WFFINALIZE_DEFAULT_CFG>                \
    ACSIM_FORWARD void WelfordFinalize(ACSIM_WELFORD_TENSORS(float), ACSIM_UNWRAP TMP const WelfordFinalizePara &para) \
    {                                                                                                                  \
        acsim_welford_finalize(ACSIM_WELFORD(tmp), acsim::welford_counts<config>(para), nullptr);                      \
    }                                                                                                                  \
                                                                                                                       \
    template <bool isReuseSource = false, const WelfordFinalizeConfig &config = WFFINALIZE_DEFAULT_CFG>                \
    ACSIM_FORWARD void WelfordFinalize(ACSIM_WELFORD_TENSORS(float), ACSIM_UB_OF(int32_t) counts,                      \
                                       ACSIM_UNWRAP TMP const WelfordFinalizePara &para)                               \
    {                                                                                                                  \
        acsim_welford_finalize(ACSIM_WELFORD(tmp), acsim::welford_counts<config>(para), acsim::optional_view(counts)); \
    }

namespace AscendC
{
ACSIM_NORM_CALLS((ACSIM_UB_OF(uint8_t) sharedTmpBuffer, ), acsim::optional_view(sharedTmpBuffer))
ACSIM_NORM_CALLS((), nullptr)
} // namespace AscendC

#undef ACSIM_UB_OF
#undef ACSIM_NORM
#undef ACSIM_NORM_CALLS
#undef ACSIM_NORM_TENSORS
#undef ACSIM_WELFORD
#undef ACSIM_WELFORD_TENSORS
