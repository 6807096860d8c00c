// dav-3510's choices of algorithm, which kernels and the host's sizing functions both take. The first is the default.
#pragma once

#include <stdint.h>

namespace AscendC
{
#define ACSIM_ALGORITHMS(Name, first, second, default_config)                                                          \
    enum class Name##Algo{first, second};                                                                              \
    struct Name##Config {                                                                                              \
        Name##Algo algo = Name##Algo::first;                                                                           \
    };                                                                                                                 \
    constexpr Name##Config default_config = {};

ACSIM_ALGORITHMS(Atan, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION, defaultAtanConfig)
ACSIM_ALGORITHMS(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION, defaultCosConfig)
ACSIM_ALGORITHMS(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION, defaultErfConfig)
ACSIM_ALGORITHMS(Power, INTRINSIC, DOUBLE_FLOAT_TECH, defaultPowerConfig)
ACSIM_ALGORITHMS(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION, defaultSinConfig)
ACSIM_ALGORITHMS(Tanh, INTRINSIC, SUBSECTION_COMPENSATION, DEFAULT_TANH_CONFIG)
#undef ACSIM_ALGORITHMS

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
constexpr FmodConfig DEFAULT_FMOD_CONFIG = {};
} // namespace AscendC
