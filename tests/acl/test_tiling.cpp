#include <acl/acl_rt_api.h>
#include <tiling/tiling_api.h>

#include "acl/fixture.h"

using namespace platform_ascendc;

namespace optiling
{
// clang-format off
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint8_t, tag);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 2, shape);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint32_t, length);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Example, Outer)
// clang-format on
} // namespace optiling

Test(tiling, data_is_saved_in_the_kernels_layout)
{
    optiling::Outer tiling;
    const uint16_t shape[] = {0x0201, 0x0403, 0xffff};
    tiling.set_length(7);
    tiling.inner.set_tag(9);
    tiling.inner.set_shape(shape);
    tiling.set_scale(1.0F);
    uint8_t saved[25] = {};
    saved[24] = 0xee;
    tiling.SaveToBuffer(saved, sizeof saved);
    const uint8_t expected[] = {7, 0, 0, 0, 0, 0, 0, 0, 9, 0, 1, 2, 3, 4, 0, 0, 0, 0, 0x80, 0x3f, 0, 0, 0, 0, 0xee};
    cr_expect(tiling.GetDataSize() == 24 && memcmp(saved, expected, sizeof saved) == 0);
    cr_expect(tiling.get_length() == 7 && tiling.inner.get_shape()[1] == 0x0403);
}

static uint64_t size_of(const PlatformAscendC *platform, CoreMemType memory)
{
    uint64_t size = 0;
    platform->GetCoreMemSize(memory, size);
    return size;
}

Test(platform, first_name_decides_the_part)
{
    cr_expect(PlatformAscendCManager::GetInstance("Ascend310P3") == nullptr);
    PlatformAscendC *platform = PlatformAscendCManager::GetInstance("Ascend910_9372");
    cr_assert(platform && platform == PlatformAscendCManager::GetInstance());
    cr_expect(platform->GetCoreNumAic() == 20 && platform->GetCoreNumAiv() == 40 && platform->GetCoreNum() == 40);
    cr_expect(platform->GetSocVersion() == SocVersion::ASCEND910B && platform->GetCurNpuArch() == NpuArch::DAV_2201);
    cr_expect(size_of(platform, CoreMemType::UB) == 196352 && size_of(platform, CoreMemType::L1) == 524032);
    cr_expect(size_of(platform, CoreMemType::L0_C) == 131072 && size_of(platform, CoreMemType::L2) == 201326592);
    cr_expect(platform->CalcTschNumBlocks(7, 20, 40) == 4 && platform->CalcTschNumBlocks(41, 20, 40) == 0);
    cr_expect(platform->CalcTschNumBlocks(7, 0, 40) == 7 && platform->GetLibApiWorkSpaceSize() == 16777216);
}

Test(platform, default_is_the_declared_part)
{
    acsim_soc_declare("dav-3510");
    PlatformAscendC *platform = PlatformAscendCManager::GetInstance();
    cr_expect(platform->GetSocVersion() == SocVersion::ASCEND950 && size_of(platform, CoreMemType::UB) == 253952);
    platform->ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
    cr_expect(size_of(platform, CoreMemType::UB) == 253952 - 16384);
}

Test(overloads, forward_typed_pointers_and_timeouts, .init = acl_start, .fini = acl_stop, .timeout = 60)
{
    uint32_t *device, *host;
    aclrtEvent event;
    OK(aclrtMalloc(&device, 4));
    OK(aclrtMallocHost(&host, 4));
    OK(aclrtCreateEvent(&event, ACL_EVENT_SYNC));
    *host = 31;
    close_gate(stream);
    OK(aclrtMemcpyAsync(device, 4, host, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    OK(aclrtRecordEvent(event, stream));
    GIVES(507046, aclrtSynchronizeStream(stream, 1));
    GIVES(507047, aclrtSynchronizeEvent(event, 1));
    open_gate();
    OK(aclrtSynchronizeDevice(-1));
    cr_expect(read_word(device) == 31);
}
