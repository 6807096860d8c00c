// The library's reductions, but for Sum.
#pragma once

#include "library_base.h"

#include <acsim/axis.h>

namespace AscendC
{
struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

namespace Pattern::Reduce
{
struct AR {
    static constexpr bool acsim_down_columns = false;
};
struct RA {
    static constexpr bool acsim_down_columns = true;
};
} // namespace Pattern::Reduce
} // namespace AscendC

#define ACSIM_AXIS_CALL(ID, Name, on_2201, on_3510, TMP, tmp)                                                          \
    template <class T, class pattern, bool isReuseSource = false>                                                      \
    ACSIM_FORWARD void Reduce##Name(const LocalTensor<T> &dst, const LocalTensor<T> &src,                              \
                                    ACSIM_UNWRAP TMP const uint32_t srcShape[], bool srcInnerPad)                      \
    {                                                                                                                  \
        static_assert((__NPU_ARCH__ == 3510 ? +(on_3510) : +(on_2201)) >> acsim::dtype_of<T> & 1,                      \
                      "this chip has no Reduce" #Name " for this type");                                               \
        acsim_reduce_axis({ACSIM_AXIS_##ID, acsim::dtype_of<T>, srcShape[0], srcShape[1], pattern::acsim_down_columns, \
                           srcInnerPad, isReuseSource},                                                                \
                          acsim::view(dst), acsim::view(src), tmp);                                                    \
    }
#define ACSIM_AXIS_TMP (const LocalTensor<uint8_t> &sharedTmpBuffer, )
#define ACSIM_AS_AXIS_CALLS(ID, Name, on_2201, on_3510)                                                                \
    ACSIM_AXIS_CALL(ID, Name, on_2201, on_3510, ACSIM_AXIS_TMP, acsim::optional_view(sharedTmpBuffer))                 \
    ACSIM_AXIS_CALL(ID, Name, on_2201, on_3510, (), nullptr)

#define ACSIM_MEAN_CALLS(TMP, tmp)                                                                                     \
    template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,                       \
              int32_t reduceDim = -1>                                                                                  \
    ACSIM_FORWARD void Mean(const LocalTensor<T> &dst, const LocalTensor<T> &src,                                      \
                            ACSIM_UNWRAP TMP const MeanParams &params)                                                 \
    {                                                                                                                  \
        static_assert(sizeof(accType) >= sizeof(T), "accType is narrower than the source");                            \
        acsim_mean(acsim::half_or_float<T>(), acsim::half_or_float<accType>(), acsim::view(dst), acsim::view(src),     \
                   tmp, params.outter, params.inner, params.n);                                                        \
    }                                                                                                                  \
                                                                                                                       \
    template <class T, bool isReuseSource = false>                                                                     \
    ACSIM_FORWARD void ReduceXorSum(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<T> &src1, \
                                    ACSIM_UNWRAP TMP uint32_t calCount)                                                \
    {                                                                                                                  \
        static_assert(acsim::dtype_of<T> == ACSIM_I16, "ReduceXorSum takes only int16_t");                             \
        acsim_xor_sum(acsim::view(dst), acsim::view(src0), acsim::view(src1), tmp, isReuseSource, calCount);           \
    }

namespace AscendC
{
ACSIM_AXIS_REDUCTIONS(ACSIM_AS_AXIS_CALLS) // NOLINT(misc-redundant-expression,bugprone-branch-clone)
ACSIM_MEAN_CALLS(ACSIM_AXIS_TMP, acsim::optional_view(sharedTmpBuffer))
ACSIM_MEAN_CALLS((), nullptr)
} // namespace AscendC

#undef ACSIM_AS_AXIS_CALLS
#undef ACSIM_AXIS_CALL
#undef ACSIM_MEAN_CALLS
#undef ACSIM_AXIS_TMP
