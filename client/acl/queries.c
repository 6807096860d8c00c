/* Facts about the devices and about element types. */
#include "state.h"

#include <acsim/half.h>

aclError aclrtGetDeviceCount(uint32_t *count)
{
    HOST_ENTER();
    ACL_REQUIRE(count);
    return acl_result(acsim_device_count(count));
}

aclError aclrtGetVersion(int32_t *majorVersion, int32_t *minorVersion, int32_t *patchVersion)
{
    HOST_ENTER();
    ACL_REQUIRE(majorVersion);
    ACL_REQUIRE(minorVersion);
    ACL_REQUIRE(patchVersion);
    *majorVersion = ACL_MAJOR_VERSION;
    *minorVersion = ACL_MINOR_VERSION;
    *patchVersion = ACL_PATCH_VERSION;
    return ACL_SUCCESS;
}

aclError aclrtGetRunMode(aclrtRunMode *runMode)
{
    HOST_ENTER();
    ACL_REQUIRE(runMode);
    *runMode = ACL_HOST;
    return ACL_SUCCESS;
}

const char *aclrtGetSocName(void)
{
    return acsim_soc_default()->name;
}

aclError aclrtCheckArchCompatibility(const char *socVersion, int32_t *canCompatible)
{
    HOST_ENTER();
    ACL_REQUIRE(socVersion);
    ACL_REQUIRE(canCompatible);
    const acsim_soc *soc = acsim_soc_find(socVersion);
    *canCompatible = soc && soc->chip == acsim_soc_default()->chip;
    return ACL_SUCCESS;
}

aclError aclrtQueryDeviceStatus(int32_t deviceId, aclrtDeviceStatus *deviceStatus)
{
    HOST_ENTER();
    ACL_REQUIRE(deviceStatus);
    ACL_TRY(acl_check_device_id(deviceId));
    *deviceStatus = ACL_RT_DEVICE_STATUS_NORMAL;
    return ACL_SUCCESS;
}

/* -1 for an attribute that acsim does not have. */
static int64_t attribute_of(const acsim_soc *soc, int64_t device, aclrtDevAttr attribute)
{
    switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
        return soc->cube_cores;
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
        return soc->vector_cores;
    case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE:
        return soc->chip->memory_size[ACSIM_UB];
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
        return (int64_t)soc->gm_size;
    case ACL_DEV_ATTR_L2_CACHE_SIZE:
        return (int64_t)soc->l2_size;
    case ACL_DEV_ATTR_PHY_CHIP_ID:
        return device;
    case ACL_DEV_ATTR_IS_VIRTUAL: /* asks whether it is a slice of a chip */
        return 0;
    case ACL_DEV_ATTR_NPU_ARCH:
        return soc->chip->arch;
    default:
        return -1;
    }
}

static aclError get_attribute(int64_t device, aclrtDevAttr attribute, int64_t *value)
{
    ACL_REQUIRE(value);
    ACL_TRY(acl_check_device_id(device));
    int64_t found = attribute_of(acsim_soc_default(), device, attribute);
    if (found < 0)
        return acl_fail(ACL_ERROR_RT_PARAM_INVALID, "acsim's devices have no attribute %d", (int)attribute);
    *value = found;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t *value)
{
    HOST_ENTER();
    return get_attribute(deviceId, attr, value);
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t *value)
{
    HOST_ENTER();
    static const aclrtDevAttr attributes[] = {
        [ACL_DEVICE_INFO_AI_CORE_NUM] = ACL_DEV_ATTR_AICORE_CORE_NUM,
        [ACL_DEVICE_INFO_VECTOR_CORE_NUM] = ACL_DEV_ATTR_VECTOR_CORE_NUM,
        [ACL_DEVICE_INFO_L2_SIZE] = ACL_DEV_ATTR_L2_CACHE_SIZE,
    };
    if ((unsigned)deviceInfo > ACL_DEVICE_INFO_L2_SIZE)
        return acl_fail(ACL_ERROR_INVALID_PARAM, "%d is no aclDeviceInfo", (int)deviceInfo);
    return get_attribute(deviceId, attributes[deviceInfo], value);
}

static aclError get_core_limit(aclrtDevResLimitType type, uint32_t *value)
{
    ACL_REQUIRE(value);
    if ((unsigned)type > ACL_RT_DEV_RES_VECTOR_CORE)
        return acl_fail(ACL_ERROR_RT_PARAM_INVALID, "%d is no aclrtDevResLimitType", (int)type);
    *value = type == ACL_RT_DEV_RES_CUBE_CORE ? acsim_soc_default()->cube_cores : acsim_soc_default()->vector_cores;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t *value)
{
    HOST_ENTER();
    ACL_TRY(acl_check_device_id(deviceId));
    return get_core_limit(type, value);
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t *value)
{
    HOST_ENTER();
    return get_core_limit(type, value);
}

float aclFloat16ToFloat(aclFloat16 value)
{
    return acsim_half_to_float(value);
}

aclFloat16 aclFloatToFloat16(float value)
{
    return acsim_float_to_half(value);
}

size_t aclDataTypeSize(aclDataType dataType)
{
    static const uint8_t sizes[] = {
        [ACL_BOOL] = 1,        [ACL_UINT1] = 1,       [ACL_INT4] = 1,        [ACL_INT8] = 1,
        [ACL_UINT8] = 1,       [ACL_HIFLOAT8] = 1,    [ACL_FLOAT8_E5M2] = 1, [ACL_FLOAT8_E4M3FN] = 1,
        [ACL_FLOAT8_E8M0] = 1, [ACL_FLOAT6_E3M2] = 1, [ACL_FLOAT6_E2M3] = 1, [ACL_FLOAT4_E2M1] = 1,
        [ACL_FLOAT4_E1M2] = 1, [ACL_FLOAT16] = 2,     [ACL_BF16] = 2,        [ACL_INT16] = 2,
        [ACL_UINT16] = 2,      [ACL_FLOAT] = 4,       [ACL_INT32] = 4,       [ACL_UINT32] = 4,
        [ACL_COMPLEX32] = 4,   [ACL_DOUBLE] = 8,      [ACL_INT64] = 8,       [ACL_UINT64] = 8,
        [ACL_COMPLEX64] = 8,   [ACL_COMPLEX128] = 16,
    };
    return (size_t)dataType < sizeof sizes ? sizes[dataType] : 0;
}
