// MatmulConfig, its presets, and tilings that are fixed at compile time. Most settings only change speed on a device.
#pragma once

#include "matmul_tiling_data.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255
};

// Programs fill these structures by position.
struct MatmulConfig {
    bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
    uint32_t basicM = 0, basicN = 0, basicK = 0;
    bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
    uint32_t stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0;
    bool enUnitFlag = true, isPerTensor = false, hasAntiQuantOffset = false, doIBShareNorm = false;
    bool doSpecialMDL = false, enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false, intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false;
    bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 64 << 10;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false, enableRelu = false;
};

struct MatmulShapeParams {
    uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
};

struct MatmulQuantParams {
    bool isPerTensor = false, hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
    bool isNBatch = false;
    BatchMode batchMode = BatchMode::NONE;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
};

struct MatmulFuncParams {
    bool intrinsicsCheck = false, enVecND2NZ = false, enableDoubleCache = false, enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::ORDER_M;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true, enableUBReuse = false, isPartialOutput = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
    bool enableRelu = false;
};

struct MatmulBiasParams {
    bool enableSetBias = true;
};

namespace acsim
{
// Each group of parameters has members of the same names as MatmulConfig's.
#define ACSIM_TAKE(name) config.name = params.name;
#define ACSIM_CONFIG_PART(Params, body)                                                                                \
    constexpr void configure(MatmulConfig &config, const Params &params)                                               \
    {                                                                                                                  \
        body                                                                                                           \
    }
// clang-format off
ACSIM_CONFIG_PART(MatmulShapeParams, ACSIM_TAKE(singleCoreM) ACSIM_TAKE(singleCoreN) ACSIM_TAKE(singleCoreK)
                  ACSIM_TAKE(basicM) ACSIM_TAKE(basicN) ACSIM_TAKE(basicK))
ACSIM_CONFIG_PART(MatmulQuantParams, ACSIM_TAKE(isPerTensor) ACSIM_TAKE(hasAntiQuantOffset))
ACSIM_CONFIG_PART(MatmulBatchParams, ACSIM_TAKE(isNBatch) ACSIM_TAKE(batchMode) ACSIM_TAKE(isBiasBatch)
                  ACSIM_TAKE(bmmOutMode))
ACSIM_CONFIG_PART(MatmulFuncParams, ACSIM_TAKE(intrinsicsCheck) ACSIM_TAKE(enVecND2NZ) ACSIM_TAKE(enableDoubleCache)
                  ACSIM_TAKE(enableL1CacheUB) ACSIM_TAKE(doMTE2Preload) ACSIM_TAKE(iterateOrder)
                  ACSIM_TAKE(scheduleType) ACSIM_TAKE(enableReuse) ACSIM_TAKE(enableUBReuse)
                  ACSIM_TAKE(isPartialOutput) ACSIM_TAKE(isA2B2Shared) ACSIM_TAKE(isEnableChannelSplit)
                  ACSIM_TAKE(enableKdimReorderLoad) ACSIM_TAKE(enableL1BankConflictOptimise) ACSIM_TAKE(enableRelu))
ACSIM_CONFIG_PART(MatmulBiasParams, ACSIM_TAKE(enableSetBias))
// clang-format on
#undef ACSIM_CONFIG_PART
#undef ACSIM_TAKE

// What every preset takes.
constexpr MatmulConfig preset(bool MatmulConfig::*mode, bool longRows, bool manyBatches, bool vectorLayout,
                              BatchMode batchMode, bool unitFlags)
{
    MatmulConfig config;
    config.*mode = true;
    config.intrinsicsCheck = longRows;
    config.isNBatch = manyBatches;
    config.enVecND2NZ = vectorLayout;
    config.batchMode = batchMode;
    config.enUnitFlag = unitFlags;
    return config;
}
} // namespace acsim

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false, bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1, bool isMsgReuse = true,
                                       IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT, bool enUnitFlag = true,
                                       bool enableMixDualMaster = false, BatchOutMode bmmOutMode = SINGLE_BATCH)
{
    auto config = acsim::preset(&MatmulConfig::doNorm, intrinsicsLimit, batchLoop, isVecND2NZ, bmmMode, enUnitFlag);
    config.enableReuse = isMsgReuse;
    config.iterateOrder = iterateOrder;
    config.scheduleType = scheduleType;
    config.enableMixDualMaster = enableMixDualMaster;
    config.bmmOutMode = bmmOutMode;
    return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false, uint32_t doMTE2Preload = 0,
                                    bool isVecND2NZ = false, bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true, bool enableUBReuse = true,
                                    bool enableL1CacheUB = false, bool enableMixDualMaster = false,
                                    bool enableKdimReorderLoad = false, bool enableL1BankConflictOptimise = false)
{
    auto config = acsim::preset(&MatmulConfig::doMultiDataLoad, intrinsicsLimit, batchLoop, isVecND2NZ, BatchMode::NONE,
                                enUnitFlag);
    acsim::configure(config, MatmulQuantParams{isPerTensor, hasAntiQuantOffset});
    config.doMTE2Preload = doMTE2Preload;
    config.enableReuse = isMsgReuse;
    config.enableUBReuse = enableUBReuse;
    config.enableL1CacheUB = enableL1CacheUB;
    config.enableMixDualMaster = enableMixDualMaster;
    config.enableKdimReorderLoad = enableKdimReorderLoad;
    config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                           bool isPerTensor = false, bool hasAntiQuantOffset = false)
{
    auto config = GetMDLConfig(intrinsicsLimit, batchLoop, doMTE2Preload, isVecND2NZ, isPerTensor, hasAntiQuantOffset);
    config.doMultiDataLoad = false;
    config.doSpecialMDL = true;
    return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, bool intrinsicsLimit = false,
                                      bool batchLoop = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1)
{
    auto config = acsim::preset(&MatmulConfig::doBasicBlock, intrinsicsLimit, batchLoop, false, bmmMode, false);
    acsim::configure(config, MatmulShapeParams{0, 0, 0, basicM, basicN, basicK});
    return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool isVecND2NZ = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool isDoubleCache = false, bool enUnitFlag = true)
{
    auto config =
        acsim::preset(&MatmulConfig::doIBShareNorm, intrinsicsLimit, batchLoop, isVecND2NZ, bmmMode, enUnitFlag);
    config.enableDoubleCache = isDoubleCache;
    return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128), CFG_IBSHARE_NORM = GetIBShareNormConfig();

template <MatmulConfigMode mode, class... Params> constexpr MatmulConfig GetMMConfig(const Params &...params)
{
    const MatmulConfig presets[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = presets[static_cast<int>(mode)];
    (acsim::configure(config, params), ...);
    return config;
}

// A field of -1 is taken from the TCubeTiling at run time.
struct MatmulApiStaticTiling {
#define ACSIM_AS_OPEN_FIELD(type, name) type name = -1;
    ACSIM_CUBE_TILING_FIELDS(ACSIM_AS_OPEN_FIELD)
#undef ACSIM_AS_OPEN_FIELD
    MatmulConfig cfg = CFG_NORM;
};
