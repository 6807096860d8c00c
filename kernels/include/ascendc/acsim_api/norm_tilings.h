// What kernels and host code both name, for the SoftMax family, the normalisations and the library's reductions.
#pragma once

#include "tiling_struct.h"

#include <acsim/norm_tiling.h>
#include <acsim/softmax.h>

#define ACSIM_NORM_TILINGS(X)                                                                                          \
    X(SoftMaxTiling, acsim_softmax_tiling, ACSIM_SOFTMAX_FIELDS)                                                       \
    X(LogSoftMaxTiling, acsim_softmax_tiling, ACSIM_SOFTMAX_FIELDS)                                                    \
    X(LayerNormTiling, acsim_layer_norm_tiling, ACSIM_LAYER_NORM_FIELDS)                                               \
    X(DeepNormTiling, acsim_layer_norm_tiling, ACSIM_LAYER_NORM_FIELDS)                                                \
    X(LayerNormSeparateTiling, acsim_separate_norm_tiling, ACSIM_SEPARATE_NORM_FIELDS)                                 \
    X(RmsNormTiling, acsim_rms_norm_tiling, ACSIM_RMS_NORM_FIELDS)                                                     \
    X(BatchNormTiling, acsim_batch_norm_tiling, ACSIM_BATCH_NORM_FIELDS)                                               \
    X(GroupNormTiling, acsim_group_norm_tiling, ACSIM_GROUP_NORM_FIELDS)                                               \
    X(LayerNormGradTiling, acsim_norm_grad_tiling, ACSIM_NORM_GRAD_FIELDS)                                             \
    X(LayerNormGradBetaTiling, acsim_norm_grad_beta_tiling, ACSIM_NORM_GRAD_BETA_FIELDS)

ACSIM_NORM_TILINGS(ACSIM_KERNEL_TILING)

namespace AscendC
{
// A is an axis that stays, and R one that is reduced. The calls take only the first two.
enum class ReducePattern : uint32_t {
    AR,
    RA,
    R,
    ARA,
    ARAR,
    ARARA,
    ARARAR,
    ARARARA,
    ARARARAR,
    ARARARARA,
    RAR,
    RARA,
    RARAR,
    RARARA,
    RARARAR,
    RARARARA,
};
} // namespace AscendC
