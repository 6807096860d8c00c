// The older way to run a kernel on the host. It needs no rewriting, so plain g++ can compile it.
#pragma once

#define ACSIM_HOST_UNIT

#include "acsim_api/launch.h"
#include "acsim_api/transitive.h"
#include "kernel_operator.h"

enum class KernelMode { MIX_MODE = 0, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC
{
ACSIM_FORWARD void *GmAlloc(size_t size)
{
    return acsim_gm_alloc(size);
}

ACSIM_FORWARD void GmFree(void *ptr)
{
    acsim_gm_free(ptr);
}

ACSIM_FORWARD void SetKernelMode(KernelMode mode)
{
    acsim_set_blocking_type(mode == KernelMode::AIV_MODE      ? ACSIM_KERNEL_MIX_0_1
                            : mode == KernelMode::AIC_MODE    ? ACSIM_KERNEL_MIX_1_0
                            : mode == KernelMode::MIX_AIC_1_1 ? ACSIM_KERNEL_MIX_1_1
                                                              : ACSIM_KERNEL_MIX_1_2);
}
} // namespace AscendC

namespace acsim
{
// The launch blocks, so the cores can share the caller's arguments by reference.
template <class Function, class... Arguments>
ACSIM_FORWARD void run_blocking(const char *name, Function &&function, int64_t blocks, Arguments... arguments)
{
    auto body = [&] { function(arguments...); };
    acsim_kernel kernel = describe(name, ACSIM_KERNEL_MIX_1_2, body);
    acsim_launch_blocking(&kernel, blocks);
}
} // namespace acsim

#define ICPU_RUN_KF(function, ...) ::acsim::run_blocking(#function, function, __VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) acsim_set_next_tiling_key(key)
