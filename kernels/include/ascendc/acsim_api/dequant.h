// AscendDequant and AscendAntiQuant.
#pragma once

#include "library_base.h"
#include "vector_types.h"

#include <acsim/dequant.h>

namespace AscendC
{
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
};

// What is left 0 comes from the tensors' own shapes.
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};
} // namespace AscendC

namespace acsim
{
// A tensor or a scalar, for a C call. It lives until the call returns.
struct factor {
    factor() = default;
    template <class T> ACSIM_FORWARD factor(const AscendC::LocalTensor<T> &entries) : tensor(entries) {}
    template <class T> ACSIM_FORWARD factor(const T &scalar) : value(static_cast<float>(scalar)) {}
    ACSIM_FORWARD operator acsim_factor() const { return {tensor, value}; }

    optional_view tensor;
    float value = 0;
};

template <class T, class S, bool is_vector>
ACSIM_FORWARD void dequant(acsim_local dst, acsim_local src, factor scale, optional_view tmp, acsim_dequant_shape shape)
{
    static_assert(dtype_of<T> == ACSIM_F16 ? is_vector && dtype_of<S> == ACSIM_U64
                                           : is_in<T>(T_F32 | T_BF16) && is_in<S>(T_F32 | T_BF16),
                  "AscendDequant: half takes a tensor of uint64_t, and float and bfloat16_t take either of those two");
    acsim_dequant(dtype_of<T>, dtype_of<S>, dst, src, scale, tmp, shape);
}

// Without DequantParams, the rows are as long as the tensor of scales.
ACSIM_FORWARD acsim_dequant_shape rows_like_scales(uint32_t count, uint32_t scales, int64_t limit)
{
    return {scales ? count / scales : 0, scales, scales, false, limit};
}

template <bool transposed, class T, class S, class Scale>
ACSIM_FORWARD void antiquant(const AscendC::LocalTensor<T> &dst, const AscendC::LocalTensor<S> &src, factor offset,
                             const Scale &scale, optional_view tmp, uint32_t k, const AscendC::AntiQuantShapeInfo &info)
{
    static_assert(is_in<T>(T_F16 | T_BF16) && is_in<S>(on_3510<> ? T_I8 : T_I8 | T_I4),
                  "AscendAntiQuant: " ACSIM_CHIP " does not have it for these types");
    uint32_t groups = transposed ? info.scaleWidth : info.scaleHeight;
    if constexpr (is_tensor<Scale>)
        if (groups == 0 && scale.GetShapeInfo().shapeDim == 2)
            groups = scale.GetShapeInfo().shape[transposed];
    acsim_antiquant(dtype_of<T>, dtype_of<S>, view(dst), view(src), offset, factor(scale), tmp,
                    {src.GetSize(), k, groups, transposed});
}
} // namespace acsim

#define ACSIM_TMP_PARAMETER , const LocalTensor<uint8_t> &sharedTmpBuffer

#define ACSIM_DEQUANT_WITH(tmp_parameter, tmp, Scale, last, ...)                                                       \
    template <class dstT, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                       \
    ACSIM_FORWARD void AscendDequant(const LocalTensor<dstT> &dst, const LocalTensor<int32_t> &src,                    \
                                     const Scale &deqScale ACSIM_UNWRAP tmp_parameter, last)                           \
    {                                                                                                                  \
        acsim::dequant<dstT, scaleT, acsim::is_tensor<Scale>>(acsim::view(dst), acsim::view(src), deqScale, tmp,       \
                                                              __VA_ARGS__);                                            \
    }
#define ACSIM_DEQUANT(...)                                                                                             \
    ACSIM_DEQUANT_WITH((ACSIM_TMP_PARAMETER), sharedTmpBuffer, __VA_ARGS__) ACSIM_DEQUANT_WITH((), {}, __VA_ARGS__)
#define ACSIM_DEQUANT_ROWS(Scale)                                                                                      \
    ACSIM_DEQUANT(Scale, DequantParams params,                                                                         \
                  {params.m, params.n, params.calCount, mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW, -1})

#define ACSIM_ANTIQUANT(factors, offset, tmp_parameter, tmp)                                                           \
    template <class S, class T, bool isTranspose>                                                                      \
    ACSIM_FORWARD void AscendAntiQuant(const LocalTensor<T> &dst, const LocalTensor<S> &src,                           \
                                       ACSIM_UNWRAP factors ACSIM_UNWRAP tmp_parameter, uint32_t k,                    \
                                       const AntiQuantShapeInfo &shapeInfo = {})                                       \
    {                                                                                                                  \
        acsim::antiquant<isTranspose>(dst, src, offset, scale, tmp, k, shapeInfo);                                     \
    }
#define ACSIM_ANTIQUANTS(Factor)                                                                                       \
    ACSIM_ANTIQUANT((const Factor &offset, const Factor &scale), offset, (ACSIM_TMP_PARAMETER), sharedTmpBuffer)       \
    ACSIM_ANTIQUANT((const Factor &offset, const Factor &scale), offset, (), {})                                       \
    ACSIM_ANTIQUANT((const Factor &scale), {}, (ACSIM_TMP_PARAMETER), sharedTmpBuffer)

namespace AscendC
{
ACSIM_DEQUANT_ROWS(LocalTensor<scaleT>)
ACSIM_DEQUANT_ROWS(scaleT)
ACSIM_DEQUANT(LocalTensor<scaleT>, int64_t calCount = -1,
              acsim::rows_like_scales(src.GetSize(), deqScale.GetSize(), calCount))
ACSIM_ANTIQUANTS(LocalTensor<T>)
ACSIM_ANTIQUANTS(T)
} // namespace AscendC

#undef ACSIM_ANTIQUANT
#undef ACSIM_ANTIQUANTS
#undef ACSIM_DEQUANT
#undef ACSIM_DEQUANT_ROWS
#undef ACSIM_DEQUANT_WITH
#undef ACSIM_TMP_PARAMETER
