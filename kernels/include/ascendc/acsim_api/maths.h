// The high-level library's maths and activations. A default argument stands for the overload that takes no count.
#pragma once

#include "library_base.h"
#include "vector_types.h"
#if __NPU_ARCH__ == 3510
#include "maths_configs.h"
#endif

#include <acsim/maths.h>

namespace acsim
{
constexpr int64_t whole_source = INT64_MIN;

#define ACSIM_AS_TYPES(id, name, overloads, sizing, on_2201, added, ...) on_this_chip(on_2201, added),
constexpr unsigned maths_types[] = {ACSIM_MATHS(ACSIM_AS_TYPES)};
#undef ACSIM_AS_TYPES

template <class T> ACSIM_FORWARD double number(const T &scalar)
{
    return static_cast<std::conditional_t<std::is_integral_v<T>, double, float>>(scalar);
}

// `src` is the first source that is a tensor. The scalar takes the place of `other`, or of the first if `reversed`.
template <acsim_maths_id id, unsigned options, bool reversed = false, class T>
ACSIM_FORWARD void maths(acsim_local dst, const AscendC::LocalTensor<T> &src, optional_view other, double scalar,
                         optional_view tmp, int64_t count)
{
    static_assert(is_in<T>(maths_types[id]), ACSIM_CHIP " does not have this function for this type");
    constexpr bool precise = options & ACSIM_MATHS_PRECISE;
    static_assert(id != ACSIM_MATHS_POWER || (precise ? is_in<T>(T_REAL | T_BF16) : dtype_of<T> != ACSIM_BF16),
                  "Power: this algorithm does not take this type");
    static_assert(!precise || (id != ACSIM_MATHS_ATAN && id != ACSIM_MATHS_FMOD) || dtype_of<T> == ACSIM_F32,
                  "this algorithm takes only float");
    const acsim_local first = view(src);
    acsim_maths_apply({id, dtype_of<T>, options}, dst, reversed ? nullptr : &first, reversed ? &first : other, scalar,
                      tmp, count == whole_source ? src.GetSize() : count);
}
} // namespace acsim

// The template parameters after T, and the options that they make.
#define ACSIM_PLAIN (bool isReuseSource = false), isReuseSource
#define ACSIM_GELU_FLAGS                                                                                               \
    (bool highPrecision = false, bool highPerformance = false),                                                        \
        (highPrecision ? ACSIM_MATHS_PRECISE : 0) | (highPerformance ? ACSIM_MATHS_RECIPROCAL : 0)
#if __NPU_ARCH__ == 3510
#define ACSIM_CONFIGURED(Name)                                                                                         \
    (bool isReuseSource = false, const Name##Config &config = acsim::default_config<Name##Config>),                    \
        isReuseSource | (config.algo == Name##Algo{} ? 0 : ACSIM_MATHS_PRECISE)
namespace acsim
{
template <class Config> inline constexpr Config default_config = {};
}
#else
#define ACSIM_CONFIGURED(Name) ACSIM_PLAIN
#endif

// The parameters after dst, each with its comma, and what acsim::maths gets for them.
#define ACSIM_ONE_SOURCE (const LocalTensor<T> &src, ), false, (src, {}, 0)
#define ACSIM_TWO_SOURCES (const LocalTensor<T> &src0, const LocalTensor<T> &src1, ), false, (src0, src1, 0)
#define ACSIM_SCALAR_EXPONENT (const LocalTensor<T> &src, const T &scalar, ), false, (src, {}, acsim::number(scalar))
#define ACSIM_SCALAR_BASE (const T &scalar, const LocalTensor<T> &src, ), true, (src, {}, acsim::number(scalar))
#define ACSIM_GATED (const LocalTensor<T> &src0, const LocalTensor<T> &src1, float beta, ), false, (src0, src1, beta)

#define ACSIM_COUNT (int64_t count)
#define ACSIM_OPTIONAL_COUNT (int64_t count = acsim::whole_source)

#define ACSIM_WITH_TMP (const LocalTensor<uint8_t> &sharedTmpBuffer, ), sharedTmpBuffer
#define ACSIM_WITHOUT_TMP                                                                                              \
    (), {}

#define ACSIM_OVERLOAD_OF(id, Name, settings, options, sources, reversed, arguments, last, tmp_parameter, tmp)         \
    template <class T, ACSIM_UNWRAP settings>                                                                          \
    ACSIM_FORWARD void Name(const LocalTensor<T> &dst,                                                                 \
                            ACSIM_UNWRAP sources ACSIM_UNWRAP tmp_parameter ACSIM_UNWRAP last)                         \
    {                                                                                                                  \
        acsim::maths<ACSIM_MATHS_##id, (options), reversed>(acsim::view(dst), ACSIM_UNWRAP arguments, tmp, count);     \
    }
#define ACSIM_OVERLOAD(...) ACSIM_OVERLOAD_OF(__VA_ARGS__)
#define ACSIM_OVERLOADS(...) ACSIM_OVERLOAD(__VA_ARGS__, ACSIM_WITH_TMP) ACSIM_OVERLOAD(__VA_ARGS__, ACSIM_WITHOUT_TMP)

// clang-format off
// The `overloads` of the table's rows.
#define ACSIM_MATHS_AS_OWN(id, Name)
#define ACSIM_MATHS_AS_UNARY(id, Name) ACSIM_OVERLOADS(id, Name, ACSIM_PLAIN, ACSIM_ONE_SOURCE, ACSIM_OPTIONAL_COUNT)
#define ACSIM_MATHS_AS_BINARY(id, Name) ACSIM_OVERLOADS(id, Name, ACSIM_PLAIN, ACSIM_TWO_SOURCES, ACSIM_OPTIONAL_COUNT)
#define ACSIM_MATHS_AS_COUNTED(id, Name) ACSIM_OVERLOADS(id, Name, ACSIM_PLAIN, ACSIM_ONE_SOURCE, ACSIM_COUNT)
#define ACSIM_MATHS_AS_GELU(id, Name) ACSIM_OVERLOADS(id, Name, ACSIM_GELU_FLAGS, ACSIM_ONE_SOURCE, ACSIM_COUNT)
#define ACSIM_MATHS_AS_TUNED(id, Name)                                                                                 \
    ACSIM_OVERLOADS(id, Name, ACSIM_CONFIGURED(Name), ACSIM_ONE_SOURCE, ACSIM_OPTIONAL_COUNT)
#define ACSIM_MATHS_AS_BARE(id, Name)                                                                                  \
    ACSIM_OVERLOAD(id, Name, ACSIM_PLAIN, ACSIM_ONE_SOURCE, ACSIM_OPTIONAL_COUNT, ACSIM_WITHOUT_TMP)
#define ACSIM_MATHS_AS_CLAMP(id, Name)                                                                                 \
    ACSIM_OVERLOADS(id, Name, ACSIM_PLAIN, (const LocalTensor<T> &src, ), false, (src, {}, acsim::number(scalar)),     \
                    (T scalar, int64_t count))
#define ACSIM_AS_OVERLOADS(id, Name, overloads, ...) ACSIM_MATHS_AS_##overloads(id, Name)

namespace AscendC
{
ACSIM_MATHS(ACSIM_AS_OVERLOADS)
ACSIM_OVERLOADS(FMOD, Fmod, ACSIM_CONFIGURED(Fmod), ACSIM_TWO_SOURCES, ACSIM_OPTIONAL_COUNT)
ACSIM_OVERLOADS(POWER, Power, ACSIM_CONFIGURED(Power), ACSIM_TWO_SOURCES, ACSIM_OPTIONAL_COUNT)
ACSIM_OVERLOADS(POWER, Power, ACSIM_CONFIGURED(Power), ACSIM_SCALAR_EXPONENT, ACSIM_OPTIONAL_COUNT)
ACSIM_OVERLOADS(POWER, Power, ACSIM_CONFIGURED(Power), ACSIM_SCALAR_BASE, ACSIM_OPTIONAL_COUNT)
ACSIM_OVERLOADS(REGLU, ReGlu, ACSIM_PLAIN, ACSIM_TWO_SOURCES, ACSIM_COUNT)
ACSIM_OVERLOADS(SWIGLU, SwiGLU, ACSIM_PLAIN, ACSIM_GATED, ACSIM_OPTIONAL_COUNT)
ACSIM_OVERLOAD(SILU, Silu, ACSIM_PLAIN, ACSIM_ONE_SOURCE, ACSIM_COUNT, ACSIM_WITHOUT_TMP)
ACSIM_OVERLOAD(SWISH, Swish, ACSIM_PLAIN, (const LocalTensor<T> &src, ), false, (src, {}, acsim::number(beta)),
               (int64_t count, T beta), ACSIM_WITHOUT_TMP)
// clang-format on

template <class T, class U, bool isReuseSource = false>
ACSIM_FORWARD void Axpy(const LocalTensor<T> &dst, const LocalTensor<U> &src, U scalarValue,
                        const LocalTensor<uint8_t> &sharedTmpBuffer, int64_t count)
{
    static_assert(std::is_same_v<T, U> || std::is_same_v<T, float>, "Axpy: dst is float, or of the type of src");
    acsim::maths<ACSIM_MATHS_AXPY, std::is_same_v<T, U> ? 0 : ACSIM_MATHS_FLOAT_DST>(
        acsim::view(dst), src, {}, acsim::number(scalarValue), sharedTmpBuffer, count);
}

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};

inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

#define ACSIM_CUMSUM_OF(tmp_parameter, tmp)                                                                            \
    template <class T, const CumSumConfig &config = defaultCumSumConfig>                                               \
    ACSIM_FORWARD void CumSum(const LocalTensor<T> &dst, const LocalTensor<T> &lastRow, const LocalTensor<T> &src,     \
                              ACSIM_UNWRAP tmp_parameter const CumSumInfo &info)                                       \
    {                                                                                                                  \
        static_assert(__NPU_ARCH__ == 2201 || config.algorithm == CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE,        \
                      "CumSum: acsim does not have the Sklansky algorithm");                                           \
        const acsim::optional_view last = config.outputLastRow ? lastRow : acsim::optional_view(), scratch = tmp;      \
        acsim_cumsum(acsim::half_or_float<T>(), acsim::view(dst), last, acsim::view(src), scratch, info.outter,        \
                     info.inner, config.isLastAxis);                                                                   \
    }
#define ACSIM_CUMSUM(...) ACSIM_CUMSUM_OF(__VA_ARGS__)
ACSIM_CUMSUM(ACSIM_WITH_TMP)
ACSIM_CUMSUM(ACSIM_WITHOUT_TMP)
} // namespace AscendC

#undef ACSIM_AS_OVERLOADS
#undef ACSIM_CONFIGURED
#undef ACSIM_COUNT
#undef ACSIM_CUMSUM
#undef ACSIM_CUMSUM_OF
#undef ACSIM_GATED
#undef ACSIM_GELU_FLAGS
#undef ACSIM_MATHS_AS_BARE
#undef ACSIM_MATHS_AS_BINARY
#undef ACSIM_MATHS_AS_CLAMP
#undef ACSIM_MATHS_AS_COUNTED
#undef ACSIM_MATHS_AS_GELU
#undef ACSIM_MATHS_AS_OWN
#undef ACSIM_MATHS_AS_TUNED
#undef ACSIM_MATHS_AS_UNARY
#undef ACSIM_ONE_SOURCE
#undef ACSIM_OPTIONAL_COUNT
#undef ACSIM_OVERLOAD
#undef ACSIM_OVERLOADS
#undef ACSIM_OVERLOAD_OF
#undef ACSIM_PLAIN
#undef ACSIM_SCALAR_BASE
#undef ACSIM_SCALAR_EXPONENT
#undef ACSIM_TWO_SOURCES
#undef ACSIM_WITHOUT_TMP
#undef ACSIM_WITH_TMP
