// What the rewriter of `acsim cc` turns launches, kernels and on-chip arrays into.
#pragma once

#include "dialect.h"

#include <acsim/arrays.h>
#include <acsim/launch.h>
#include <acsim/scalar.h>

namespace acsim
{
// The second value of <<<>>>. Older programs pass a null pointer, for a cache control block that is no longer used.
struct dynamic_ub {
    uint64_t size = 0;
    template <class T> ACSIM_FORWARD dynamic_ub(T bytes) : size(bytes) {}
    template <class T> ACSIM_FORWARD dynamic_ub(T *) {}
    ACSIM_FORWARD dynamic_ub(decltype(nullptr)) {}
};

// While one lives, the next kernel that its thread calls is submitted rather than run.
class launch
{
public:
    ACSIM_FORWARD launch(int64_t blocks, dynamic_ub dynamic = 0, void *stream = nullptr)
    {
        acsim_launch_arm(&armed, blocks, dynamic.size, stream);
    }
    template <class Blocks, class Threads, class Size, class Stream> launch(Blocks, Threads, Size, Stream)
    {
        static_assert(sizeof(Blocks) == 0, "a launch with four values is a SIMT launch, which acsim does not run");
    }
    launch(const launch &) = delete;
    ACSIM_FORWARD ~launch() { acsim_launch_disarm(&armed); }
    ACSIM_FORWARD void called_from(const void *return_address) { armed.return_address = return_address; }

private:
    acsim_armed_launch armed;
};

// Arguments reach a device as bytes, and each core has its own.
template <class Body> __attribute__((artificial)) inline void run_core(const void *arguments)
{
    alignas(Body) unsigned char copy[sizeof(Body)];
    __builtin_memcpy(copy, arguments, sizeof(Body));
    (*reinterpret_cast<Body *>(copy))();
}

// How the unit was compiled.
struct build {
    bool manual_sync;
    bool pointers_observed;
};

template <class Body> ACSIM_FORWARD acsim_kernel describe(const char *name, acsim_kernel_type type, const Body &body)
{
    acsim_kernel kernel{};
    kernel.name = name;
    kernel.entry = run_core<Body>;
    kernel.args = &body;
    kernel.args_size = sizeof body;
    kernel.type = type;
    kernel.arch = static_cast<acsim_arch>(__NPU_ARCH__);
    return kernel;
}

template <class Body> ACSIM_FORWARD void kernel(const char *name, acsim_kernel_type type, build how, Body body)
{
    acsim_kernel kernel = describe(name, type, body);
    kernel.manual_sync = how.manual_sync;
    kernel.pointers_observed = how.pointers_observed;
    acsim_kernel_call(&kernel);
}

constexpr int ratio(int cube_cores, int vector_cores)
{
    return cube_cores * 10 + vector_cores;
}

template <int Ratio> struct mix {
    static_assert(Ratio == 1 || Ratio == 10 || Ratio == 11 || Ratio == 12,
                  "__mix__ takes (0, 1), (1, 0), (1, 1) or (1, 2)");
    static constexpr acsim_kernel_type type = Ratio == 1    ? ACSIM_KERNEL_MIX_0_1
                                              : Ratio == 10 ? ACSIM_KERNEL_MIX_1_0
                                              : Ratio == 11 ? ACSIM_KERNEL_MIX_1_1
                                                            : ACSIM_KERNEL_MIX_1_2;
};

template <KernelMetaType Type> struct task_type {
    static_assert(Type <= KERNEL_TYPE_MIX_AIC_1_2, "dav-2201 and dav-3510 do not have this kernel type");
    static constexpr acsim_kernel_type type = static_cast<acsim_kernel_type>(Type);
};

static ACSIM_FORWARD uint64_t launch_key()
{
#ifdef ACSIM_FIXED_TILING_KEY
    return ACSIM_FIXED_TILING_KEY;
#else
    return acsim_next_tiling_key();
#endif
}

template <class T> ACSIM_FORWARD void mark_workspace(T *workspace)
{
    acsim_set_system_workspace(const_cast<void *>(static_cast<const void *>(workspace)));
}

// Under HAVE_WORKSPACE the kernel sees only what follows the system's part.
template <class Pointer> ACSIM_FORWARD void split_workspace(Pointer &workspace)
{
    mark_workspace(workspace);
    if (workspace)
        workspace = reinterpret_cast<Pointer>(reinterpret_cast<uintptr_t>(workspace) + ACSIM_SYSTEM_WORKSPACE_SIZE);
}

// `Site` is a type of the declaration's own.
template <class Site> struct array_at {
    acsim_memory memory;
    template <class Array> ACSIM_FORWARD operator Array &() const
    {
        static char site;
        return *static_cast<Array *>(acsim_array(memory, &site, sizeof(Array)));
    }
};

template <class Site> ACSIM_FORWARD array_at<Site> on_chip_array(acsim_memory memory, Site)
{
    return {memory};
}

struct dynamic_array {
    template <class Array> ACSIM_FORWARD operator Array &() const
    {
        return *static_cast<Array *>(acsim_dynamic_array());
    }
};

ACSIM_FORWARD void forget_memory()
{
    __asm__ volatile("" ::: "memory");
}

ACSIM_FORWARD constexpr void reload()
{
    if (!__builtin_is_constant_evaluated())
        forget_memory();
}
} // namespace acsim
