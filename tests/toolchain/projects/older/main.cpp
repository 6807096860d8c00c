#include "shift_tiling.h"

#include <cstdio>
#include <cstring>

#ifdef __CCE_KT_TEST__
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void shift(GM_ADDR x, float amount, ShiftTiling tiling, GM_ADDR workspace);
#else
#include "acl/acl.h"
#include "aclrtlaunch_shift.h"
#endif

constexpr uint32_t BLOCKS = 4, LENGTH = 256;
constexpr size_t SIZE = LENGTH * sizeof(float), SYSTEM_WORKSPACE = 16 << 20;

static bool run(float *values, ShiftTiling tiling)
{
#ifdef __CCE_KT_TEST__
    auto *x = (uint8_t *)AscendC::GmAlloc(SIZE), *workspace = (uint8_t *)AscendC::GmAlloc(SYSTEM_WORKSPACE + SIZE);
    std::memcpy(x, values, SIZE);
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(shift, BLOCKS, x, 0.5f, tiling, workspace);
    std::memcpy(values, workspace + SYSTEM_WORKSPACE, SIZE);
    AscendC::GmFree(x);
    AscendC::GmFree(workspace);
    return true;
#else
    void *x, *workspace;
    aclrtStream stream;
    return !(aclInit(nullptr) || aclrtSetDevice(0) || aclrtCreateStream(&stream) ||
             aclrtMalloc(&x, SIZE, ACL_MEM_MALLOC_HUGE_FIRST) ||
             aclrtMalloc(&workspace, SYSTEM_WORKSPACE + SIZE, ACL_MEM_MALLOC_HUGE_FIRST) ||
             aclrtMemcpy(x, SIZE, values, SIZE, ACL_MEMCPY_HOST_TO_DEVICE) ||
             ACLRT_LAUNCH_KERNEL(shift)(BLOCKS, stream, x, 0.5f, &tiling, workspace) ||
             aclrtSynchronizeStream(stream) ||
             aclrtMemcpy(values, SIZE, (uint8_t *)workspace + SYSTEM_WORKSPACE, SIZE, ACL_MEMCPY_DEVICE_TO_HOST));
#endif
}

int main()
{
    float values[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        values[i] = float(i);
    bool right = run(values, {LENGTH / BLOCKS});
    for (uint32_t i = 0; i < LENGTH; i++)
        right = right && values[i] == float(i) + 0.5f;
    std::puts(right ? "every value is right" : "wrong");
    return !right;
}
