// The language's keywords and built-in variables, as far as a header can carry them. This is all that plain g++ needs;
// under `acsim cc`, rewritten.h then hands some of the keywords to the rewriter.
#pragma once

#include <acsim/core.h>

#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif

#if __NPU_ARCH__ == 2201
#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#ifndef __DAV_C220__
#define __DAV_C220__ 1
#endif
#elif __NPU_ARCH__ == 3510
#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 310
#endif
#ifndef __DAV_C310__
#define __DAV_C310__ 1
#endif
#else
#error "acsim emulates dav-2201 and dav-3510, and __NPU_ARCH__ names neither"
#endif

// Where a function runs.
#define __global__
#define __aicore__
#define __host__
#define __host_aicore__
#define __vector__
#define __cube__
#define __mix__(cube_cores, vector_cores)
#define __schedmode__(mode)
#define __simd_vf__
#define __simd_callee__
#define __disable_kernel_type_autoinfer__
#ifndef __forceinline__
#define __forceinline__ inline __attribute__((always_inline))
#endif

// Address spaces.
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __ssbuf__
#define __local_mem__ __ubuf__
#define __kfc_workspace__
#define __BLOCK_LOCAL__ thread_local
#ifndef GM_ADDR
// Spaced as the toolkit spaces it, since programs repeat the definition.
// clang-format off
#define GM_ADDR __gm__ uint8_t*
// clang-format on
#endif

// Marks every forwarding function. Inlined even at -O0, so that the C call returns into the user's own function,
// which is how a finding gets its line.
#ifdef __clang__
#define ACSIM_FORWARD inline __attribute__((always_inline, nodebug))
#else
#define ACSIM_FORWARD inline __attribute__((always_inline, artificial))
#endif

extern __thread int64_t block_idx __asm__("acsim_block_idx");
extern __thread int64_t block_num __asm__("acsim_block_num");
extern __thread int32_t g_coreType __asm__("acsim_core_type");

// A unit test's implicit core counts as a vector core until SetGCoreType says otherwise.
#define ASCEND_IS_AIV (g_coreType != ACSIM_CORE_CUBE)
#define ASCEND_IS_AIC (g_coreType == ACSIM_CORE_CUBE)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_AICORE constexpr(true)

constexpr uint64_t ASC_UB_SIZE = __NPU_ARCH__ == 3510 ? 248 << 10 : (192 << 10) - 256;
constexpr uint64_t ASC_L1_SIZE = __NPU_ARCH__ == 3510 ? 512 << 10 : (512 << 10) - 256;
constexpr uint64_t ASC_L0A_SIZE = 64 << 10, ASC_L0B_SIZE = 64 << 10;
constexpr uint64_t ASC_L0C_SIZE = (__NPU_ARCH__ == 3510 ? 256 : 128) << 10;
constexpr uint64_t ASC_BT_SIZE = (__NPU_ARCH__ == 3510 ? 4 : 1) << 10;

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY = ACSIM_KERNEL_VECTOR,
    KERNEL_TYPE_AIC_ONLY = ACSIM_KERNEL_CUBE,
    KERNEL_TYPE_MIX_AIV_1_0 = ACSIM_KERNEL_MIX_0_1,
    KERNEL_TYPE_MIX_AIC_1_0 = ACSIM_KERNEL_MIX_1_0,
    KERNEL_TYPE_MIX_AIC_1_1 = ACSIM_KERNEL_MIX_1_1,
    KERNEL_TYPE_MIX_AIC_1_2 = ACSIM_KERNEL_MIX_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

// Without the rewriter, SetKernelMode chooses the cores.
#define KERNEL_TASK_TYPE(key, type)
#define KERNEL_TASK_TYPE_DEFAULT(type)

// dav-2201 is the default, so a unit that was given no chip does not overrule the program's other units.
#if !defined(ACSIM_SOC) && __NPU_ARCH__ == 3510
#define ACSIM_SOC "dav-3510"
#endif
#ifdef ACSIM_SOC
namespace acsim
{
[[maybe_unused]] static const bool soc_declared = acsim_soc_declare(ACSIM_SOC);
}
#endif
